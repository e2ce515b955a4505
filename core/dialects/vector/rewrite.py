"""Vector reads and writes on buffers."""

from xdsl.ir import Operation

from irlens.core.bufferization.rewrite.builder import Builder
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter, Values
from irlens.core.dialects.linalg.rewrite import on_buffers
from irlens.core.dialects.scf.rewrite import with_direct, without
from irlens.core.ir.semantics.types import is_tensor

RULES.register("vector.transfer_write", "vector.scatter")(on_buffers)


@RULES.register("vector.transfer_read", "vector.gather")
def read(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return builder.remake(operands, op.result_types).results


@RULES.register("vector.mask")
def mask(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """Its region holds one op, so whatever that needs is made in front of the mask."""
    body = op.regions[0].block
    rewriter.rewrite_region(op.regions[0], yields_buffers=True)
    *inner, end = body.ops
    for each in inner:
        if not each.name.startswith("vector."):
            builder.insert(body.detach_op(each))
    direct = {result.index: end.operands[result.index] for result in op.results if is_tensor(result.type)}
    end.operands = without(end.operands, direct)
    return with_direct(builder.remake(operands, [each.type for each in end.operands]), direct)
