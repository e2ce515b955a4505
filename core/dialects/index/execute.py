"""The index dialect, on a 64-bit target. Its arithmetic is arith's."""

from xdsl.ir import Operation

from irlens.core.dialects.arith.execute import integer_comparison
from irlens.core.ir.assembly.directives import enum_case
from irlens.core.ir.attributes import attribute
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.emitting.elementwise import Kernel, elementwise


@elementwise("index.cmp")
def _compare(op: Operation) -> Kernel:
    return integer_comparison(op, enum_case(attribute(op, "pred")))


@EXECUTION.register("index.sizeof")
def _sizeof(code: Code, op: Operation) -> None:
    code.line(f"{code.name(op.results[0])} = 64")
