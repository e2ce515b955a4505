"""Which values a loop, condition or branch passes on, whether they are tensors or buffers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.semantics.loops import loop_of

CHOICES = ("scf.if", "scf.index_switch", "scf.execute_region", "affine.if", "memref.alloca_scope")


class Handover(NamedTuple):
    giver: Operation
    operand: int
    target: SSAValue
    is_round: bool = False  # back to the top of a loop

    @property
    def source(self) -> SSAValue:
        return self.giver.operands[self.operand]


def handovers(op: Operation) -> Iterator[Handover]:
    """Those into and out of the op's regions, or to its successors."""
    if loop := loop_of(op):
        yield from _last_operands(op, loop.carried)
        yield from _ending(loop.body, op.results)
        yield from _ending(loop.body, loop.carried, is_round=True)
    elif op.name == "scf.while":
        before, after = (region.block for region in op.regions)
        yield from _last_operands(op, before.args)
        yield from _ending(before, after.args)
        yield from _ending(before, op.results)
        yield from _ending(after, before.args, is_round=True)
    elif op.name in CHOICES:
        for block in (block for region in op.regions for block in region.blocks):
            yield from _ending(block, op.results)
    elif op.successors:
        yield from _last_operands(op, [each for block in op.successors for each in block.args])


def _ending(block: Block, targets: Sequence[SSAValue], is_round: bool = False) -> Iterator[Handover]:
    if (end := block.last_op) and not end.successors:
        yield from (each._replace(is_round=is_round) for each in _last_operands(end, targets))


def _last_operands(op: Operation, targets: Sequence[SSAValue]) -> Iterator[Handover]:
    first = len(op.operands) - len(targets)
    return (Handover(op, first + number, each) for number, each in enumerate(targets) if first >= 0)
