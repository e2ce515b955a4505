"""The builtin dialect."""

from xdsl.ir import Operation

from irlens.core.ir.types import is_buffer
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import element_of, is_array
from irlens.core.simulator.stop import unsupported


@EXECUTION.register("builtin.unrealized_conversion_cast")
def _cast(code: Code, op: Operation) -> None:
    """Only a cast between types whose values are held alike, such as index and i64, has a meaning."""
    sources, results = (
        [
            (is_array(v.type), is_buffer(v.type), element_of(v.type).dtype, element_of(v.type).bits)
            for v in values
        ]
        for values in (op.operands, op.results)
    )
    if sources != results:
        raise unsupported("a cast between these types has no meaning of its own")
    code.assign(code.names(op.results), code.kept(op, op.operands))
