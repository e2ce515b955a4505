from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.rewrite.builder import Builder
from irlens.core.bufferization.rewrite.linalg import on_buffers
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter

RULES.register("vector.transfer_write")(on_buffers)


@RULES.register("vector.transfer_read", "vector.gather")
def read(rewriter: Rewriter, builder: Builder, op: Operation, operands: list[SSAValue]) -> Sequence[SSAValue]:
    return builder.remake(operands, op.result_types).results
