"""The globals of `ml_program`. They hold tensors, which take no device memory."""

from xdsl.ir import Operation

from irlens.core.ir.attributes import attribute
from irlens.core.simulator.calls import Calls
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import is_array
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.ownership import shared
from irlens.core.simulator.stop import Stop, unsupported
from irlens.core.simulator.weights import constant_value


def _values(machine: Machine) -> dict[Operation, object]:
    return {}


def _global(code: Code, op: Operation) -> Operation:
    symbol = attribute(op, "global")
    declared = code.machine.state(Calls).symbol(op, symbol)
    if declared.name != "ml_program.global":
        raise unsupported(f"{symbol} is no ml_program.global")
    return declared


@EXECUTION.register("ml_program.global_load", "ml_program.global_load_const")
def _load(code: Code, op: Operation) -> None:
    values, declared = code.machine.state(_values), _global(code, op)

    def load() -> object:
        if declared not in values:
            if (initial := attribute(declared, "value")) is None:
                raise Stop("undefined", f"reads {attribute(op, 'global')} before anything is stored in it")
            values[declared] = constant_value(code.machine, initial)
        return values[declared]

    # Without values, a load of a fixed shape needs no weights, so they may be external or elided.
    if code.machine.values or not (is_array(op.results[0].type) and code.leave_out(op, is_unknown=False)):
        code.call(op, load)


@EXECUTION.register("ml_program.global_store")
def _store(code: Code, op: Operation) -> None:
    values, declared = code.machine.state(_values), _global(code, op)

    def store(value: object) -> None:
        values[declared] = shared(value)

    code.call(op, store)
