"""Which values a loop, condition or branch passes on, whether they are tensors or buffers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from irlens.core.reading.traits import PARENT, Flow, traits_of


class Forwarded(NamedTuple):
    giver: Operation
    operand: int
    target: SSAValue
    is_back_edge: bool = False

    @property
    def source(self) -> SSAValue:
        return self.giver.operands[self.operand]


def forwarded_operands(op: Operation) -> Iterator[Forwarded]:
    """Those into and out of the op's regions, or to its successors."""
    if op.successors:
        yield from _last_operands(op, [each for block in op.successors for each in block.args], False)
    for source, successors in region_successors(op).items():
        for target in sorted(successors):
            for giver in leaving(op, source) if (source, target) != (PARENT, PARENT) else ():
                yield from _last_operands(giver, successor_inputs(op, target), PARENT < target <= source)


def region_successors(op: Operation) -> dict[int, tuple[int, ...]]:
    flow = traits_of(op.name).flow
    return flow.successors(len(op.regions)) if flow else {}


def leaving(op: Operation, region: int) -> list[Operation]:
    """The ops through which control leaves that region, or enters the op."""
    if region == PARENT:
        return [op]
    return [end for block in op.regions[region].blocks if (end := block.last_op) and not end.successors]


def successor_inputs(op: Operation, region: int) -> Sequence[SSAValue]:
    """The results or block arguments that receive what is passed on. Induction variables do not."""
    if region == PARENT:
        return op.results
    arguments = op.regions[region].block.args
    return (
        arguments if traits_of(op.name).flow is Flow.WHILE else arguments[len(arguments) - len(op.results) :]
    )


def _last_operands(op: Operation, targets: Sequence[SSAValue], is_back_edge: bool) -> Iterator[Forwarded]:
    first = len(op.operands) - len(targets)
    return (Forwarded(op, first + n, each, is_back_edge) for n, each in enumerate(targets) if first >= 0)
