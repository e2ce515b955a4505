"""A branch's operands may share buffers with the arguments of its successors."""

from xdsl.ir import BlockArgument, Operation

from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model


def receiving_arguments(branch: Operation) -> dict[int, BlockArgument]:
    """By operand. The operands of a branch end with the arguments of each successor in turn."""
    arguments = [argument for block in branch.successors for argument in block.args]
    return dict(enumerate(arguments, len(branch.operands) - len(arguments)))


@MODELS.register("cf.br", "cf.cond_br", "cf.switch")
class Branch(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(receiving_arguments(op)[index], definite=False),))
