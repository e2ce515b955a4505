"""The func dialect. A function's own body is prepared by `Calls`."""

import numpy as np
from xdsl.ir import Operation

from irlens.core.ir.attributes import attribute
from irlens.core.reading.symbols import functions, runs_on_cpu
from irlens.core.simulator.calls import Calls, has_body
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.printing import emit_print, is_library_print
from irlens.core.simulator.stop import unsupported


@EXECUTION.register("func.call")
def call(code: Code, op: Operation) -> None:
    calls, reference = code.machine.state(Calls), attribute(op, "callee")
    callee = calls.symbol(op, reference)
    given = code.kept(op, op.operands)
    if not has_body(callee):
        if is_library_print(name := attribute(callee, "sym_name").data, op):
            emit_print(code, op, unsigned=name.endswith("U64"))
            return
        if not code.machine.values and code.leave_out(op, is_unknown=not _hoisted(code, callee)):
            return
        if (hoisted := _hoisted(code, callee)) is None:
            raise unsupported(f"{reference} has no body")
        callee, given = hoisted, [f"{code.bind(np.asarray)}({each})" for each in given]
    code.call_for_all(op, calls.call, [code.bind(callee), *given])


def _hoisted(code: Code, declaration: Operation) -> Operation | None:
    """tt-mlir declares a function that it moves to the host, and defines it in a `cpu_module`."""
    program = code.machine.program
    for function in functions(program.outline, attribute(declaration, "sym_name").data):
        found = program.op_at(function.index)
        if found and has_body(found) and runs_on_cpu(function):
            return found
    return None
