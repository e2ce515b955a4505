"""These ops are in destination-passing style: each result is the buffer of one of the last operands."""

from xdsl.ir import Operation

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import IREE_MODELS, Access, Model, destination
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values


@IREE_MODELS.register("iree_linalg_ext.*")
class DestinationStyle(Model):
    def applies(self, op: Operation) -> bool:
        outs = op.operands[len(op.operands) - len(op.results) :]
        return bool(op.results) and [each.type for each in outs] == list(op.result_types)

    def access(self, op: Operation, index: int) -> Access:
        result = index - len(op.operands) + len(op.results)
        return destination(op.results[result], reads=True) if result >= 0 else Access(reads=True)


@RULES.register("iree_linalg_ext.*")
def in_place(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """Only the copies around the op are of interest, so it is not remade."""
    return operands[-len(op.results) :]
