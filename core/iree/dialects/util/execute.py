"""IREE's util dialect: globals, initializers and calls."""

import operator

from xdsl.ir import Operation

from irlens.core.dialects.func.execute import call
from irlens.core.ir.attributes import attribute
from irlens.core.ir.opaque import op_name
from irlens.core.ir.verbatim import TextType
from irlens.core.iree.dialects.hal.execute import leave_out
from irlens.core.iree.inventory import referenced, symbol_name
from irlens.core.iree.runtime import Runtime
from irlens.core.records.source import Diagnostic
from irlens.core.simulator.calls import Calls, has_body
from irlens.core.simulator.code import EXECUTION, OPAQUE_EXECUTION, START_UP, Code, running_op
from irlens.core.simulator.elements import element_of, is_scalar
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.ownership import shared
from irlens.core.simulator.stop import Stop, Unknown, unsupported
from irlens.core.simulator.weights import constant_value

EXECUTION.register("util.call")(call)
OPAQUE_EXECUTION.register("util.buffer.constant")(leave_out)


@START_UP.register("util.global")
def _find_device(machine: Machine, op: Operation) -> None:
    runtime = machine.state(Runtime)
    device = runtime.inventory.devices.get(symbol_name(op))
    if device and device.op is op and device.has_initial_value:
        runtime.resolve(device)


@START_UP.register("util.initializer")
def _initialize(machine: Machine, op: Operation) -> None:
    """One that cannot be simulated, such as an upload of weights, only spoils the globals that it sets."""
    runtime = machine.state(Runtime)
    try:
        if has_body(op):
            machine.state(Calls).call(op)
    except Stop as stop:
        if stop.kind != "unsupported":
            raise
        culprit = running_op(stop.__traceback__) or op
        message = f"this initializer is not run to its end: {op_name(culprit)} {stop.cause}"
        note = Diagnostic.at(machine.program.site(culprit), message, "note")
        runtime.skipped.append(note)
        machine.findings[note] = None
        for store in (inner for inner in op.walk() if inner.name == "util.global.store"):
            name = referenced(store, "global")
            cause = f"depends on @{name}, whose initializer could not be run"
            runtime.globals.setdefault(runtime.inventory.symbols.get(name, store), Unknown(cause))


def _global(code: Code, op: Operation) -> Operation:
    declared = code.machine.state(Calls).symbol(op, attribute(op, "global"))
    if declared.name != "util.global":
        raise unsupported(f"@{referenced(op, 'global')} is no global that irlens can read")
    return declared


def _initial_value(machine: Machine, declared: Operation) -> object:
    initial, type = attribute(declared, "initial_value"), attribute(declared, "type")
    if initial is not None:
        return constant_value(machine, initial, type)
    if isinstance(type, TextType):
        return None
    if not is_scalar(type):
        raise Stop("undefined", f"reads @{symbol_name(declared)} before anything is stored in it")
    return element_of(type).array(0).item()


@EXECUTION.register("util.global.load")
def _load(code: Code, op: Operation) -> None:
    values, declared = code.machine.state(Runtime).globals, _global(code, op)
    code.call(op, lambda: values[declared] if declared in values else _initial_value(code.machine, declared))


@EXECUTION.register("util.global.store")
def _store(code: Code, op: Operation) -> None:
    values, declared = code.machine.state(Runtime).globals, _global(code, op)

    def store(value: object) -> None:
        values[declared] = shared(value)

    code.call(op, store)


@EXECUTION.register("util.null")
def _null(code: Code, op: Operation) -> None:
    code.assign(code.names(op.results), ["None"])


@EXECUTION.register("util.cmp.eq", "util.cmp.ne")
def _compare(code: Code, op: Operation) -> None:
    holds = operator.eq if op.name == "util.cmp.eq" else operator.ne

    def compare(*values: object) -> int:
        for value in values:
            if isinstance(value, Unknown):
                value.refuse()
        return int(holds(*values))

    code.call(op, compare)


@EXECUTION.register("util.status.check_ok")
def _check_ok(code: Code, op: Operation) -> None:
    runtime, message = code.machine.state(Runtime), attribute(op, "message")

    def check(status: int | Unknown) -> None:
        if not isinstance(status, Unknown) and status:  # work that is not executed does not fail
            raise runtime.fail(status, message.data if message else "")

    code.call(op, check)


@OPAQUE_EXECUTION.register("util.optimization_barrier", "util.assume.int")
def pass_on(code: Code, op: Operation) -> None:
    """For an op that gives back its first operands."""
    code.assign(code.names(op.results), code.kept(op, op.operands[: len(op.results)]))
