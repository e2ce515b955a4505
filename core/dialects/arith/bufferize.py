"""A constant is read-only, and a select may be either of its operands."""

from xdsl.ir import Operation

from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, ReadOnly, View
from irlens.core.ir.semantics.types import is_tensor

MODELS.register("arith.index_cast")(View)
MODELS.register("arith.constant")(ReadOnly)


@MODELS.register("arith.select")
class Select(Model):
    def applies(self, op: Operation) -> bool:
        return not is_tensor(op.operands[0].type)  # a tensor of conditions picks elements, not a buffer

    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.results[0], definite=False),))
