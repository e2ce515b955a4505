"""The func dialect. A function's own body is prepared by `Calls`."""

from xdsl.ir import Operation

from irlens.core.simulator.attributes import attribute
from irlens.core.simulator.calls import Calls, has_body
from irlens.core.simulator.code import CALL_STEPS, EXECUTION, Code
from irlens.core.simulator.stop import unsupported


@EXECUTION.register("func.call")
def call(code: Code, op: Operation) -> None:
    calls, reference = code.machine.state(Calls), attribute(op, "callee")
    callee = calls.symbol(op, reference)
    if not has_body(callee):
        raise unsupported(f"{reference} has no body")
    arguments = ", ".join([code.bind(callee), *code.kept(op, op.operands)])
    code.line(f"{code.tuple_of(op.results)} = {code.bind(calls.call)}({arguments})")
    code.cost += CALL_STEPS
