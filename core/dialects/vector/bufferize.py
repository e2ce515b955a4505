"""What vector reads and writes do to their tensors, and the same ops on buffers."""

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr

from irlens.core.dialects.linalg.bufferize import on_buffers
from irlens.core.dialects.scf.bufferize import with_direct, without
from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, destination
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.types import is_tensor, sizes_of

MODELS.register("vector.transfer_read", "vector.gather")(Model)


@MODELS.register("vector.mask")
class Mask(Model):
    def has_work(self, op: Operation) -> bool:
        return True  # the op in its region may be on tensors although its results are not


@MODELS.register("vector.yield")
class Yield(Model):
    def access(self, op: Operation, index: int) -> Access:
        mask = op.parent_op()
        return Access(reads=True, aliases=(Alias(mask.results[index]),) if mask else (), pinned="nature")


@MODELS.register("vector.transfer_write", "vector.scatter")
class Write(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=op.name == "vector.scatter" or not _overwrites_all(op))


def _overwrites_all(op: Operation) -> bool:
    order, parent = op.get_attr_or_prop("permutation_map"), op.parent_op()
    if not isinstance(order, AffineMapAttr) or (parent and parent.name == "vector.mask"):
        return False
    lanes = dict(zip(order.data.results, sizes_of(op.operands[0].type), strict=True))
    sizes = enumerate(sizes_of(op.operands[1].type))
    indices = op.operands[2:]  # a mask would come last, and is no constant 0
    return all(folded(index) == 0 for index in indices) and all(
        size is not None and size <= (lanes.get(AffineDimExpr(dim)) or 1) for dim, size in sizes
    )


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
