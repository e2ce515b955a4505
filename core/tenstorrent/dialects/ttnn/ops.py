"""TTNN: calls into Tenstorrent's op library. There are hundreds, and nearly all are in generic form."""

from xdsl.dialects.builtin import IntegerAttr, TensorType

from irlens.core.ir.assembly.syntax import InvalidOp
from irlens.core.tenstorrent.dialects.ttcore.ops import TenstorrentOp, op_class


class SoftmaxOp(TenstorrentOp):
    def verify_(self) -> None:
        axis = self.properties.get("dimension") or self.attributes.get("dimension")
        tensor = next(iter(self.operand_types), None)
        if isinstance(axis, IntegerAttr) and isinstance(tensor, TensorType):
            rank = tensor.get_num_dims()
            if not -rank <= axis.value.data < rank:
                raise InvalidOp(self, f"is over dimension {axis.value.data}, but its input has {rank}")


OPS = [op_class("ttnn.softmax", base=SoftmaxOp)]
fallback_op = op_class
