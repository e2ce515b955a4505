from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.rewrite.builder import Builder
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter


@RULES.register("linalg.*")
def on_buffers(
    rewriter: Rewriter, builder: Builder, op: Operation, operands: list[SSAValue]
) -> Sequence[SSAValue]:
    """The same op without results, each of which is now in the buffer of its destination."""
    for region in op.regions:
        rewriter.rewrite_region(region)
    builder.remake(operands, [])
    return [operands[index] for index, each in rewriter.flow.operands[op].items() if each.access.writes]
