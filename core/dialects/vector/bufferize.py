"""What vector reads and writes do to their tensors."""

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr

from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, destination
from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.semantics.types import sizes_of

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


@MODELS.register("vector.scatter")
class Scatter(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=True)


@MODELS.register("vector.transfer_write")
class TransferWrite(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=not _overwrites_all(op))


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
