"""Linalg ops on buffers: they write their outputs and have no results."""

from xdsl.ir import Operation

from irlens.core.bufferization.rewrite.builder import Builder
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter, Values


@RULES.register("linalg.*")
def on_buffers(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """The same op without results, each of which is now in the buffer of its destination."""
    for region in op.regions:
        rewriter.rewrite_region(region)
    builder.remake(operands, [])
    return [operands[index] for index, each in rewriter.flow.operands[op].items() if each.access.writes]
