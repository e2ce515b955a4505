from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineMap

from irlens.core.semantics.bufferization.literals import folded, sizes_of
from irlens.core.semantics.bufferization.model import MODELS, Access, Model, destination

MODELS.register("vector.transfer_read", "vector.gather")(Model)


@MODELS.register("vector.transfer_write")
class TransferWrite(Model):
    def access(self, op: Operation, index: int) -> Access:
        return destination(op.results[0], reads=not _overwrites_all(op))


def _overwrites_all(op: Operation) -> bool:
    written, shape = (sizes_of(operand.type) for operand in op.operands[:2])
    order = op.get_attr_or_prop("permutation_map")
    indices = op.operands[2:]  # a mask would come last, and is no constant 0
    return (
        isinstance(order, AffineMapAttr)
        and order.data == AffineMap.identity(len(shape))
        and all(folded(index) == 0 for index in indices)
        and all(size is not None and size <= (lanes or 0) for size, lanes in zip(shape, written, strict=True))
    )
