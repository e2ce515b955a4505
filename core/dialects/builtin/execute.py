"""The builtin dialect."""

from xdsl.ir import Attribute, Operation

from irlens.core.ir.types import is_buffer
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import element_of, is_array
from irlens.core.simulator.stop import unsupported


def _held_as(type_: Attribute) -> tuple[object, ...]:
    return is_array(type_), is_buffer(type_), element_of(type_).dtype, element_of(type_).bits


@EXECUTION.register("builtin.unrealized_conversion_cast")
def _cast(code: Code, op: Operation) -> None:
    """Only a cast between types whose values are held alike, such as index and i64, has a meaning."""
    if list(map(_held_as, op.operand_types)) != list(map(_held_as, op.result_types)):
        raise unsupported("a cast between these types has no meaning of its own")
    code.assign(code.names(op.results), code.kept(op, op.operands))
