"""The places where control flow hands values on: into loops, out of regions, along branches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from xdsl.dialects import cf
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.building.editing import BRANCHES, branch_operands, set_branch_operands
from irlens.core.ir.semantics.nesting import blocks_of
from irlens.core.ir.semantics.region_flow import leaving, region_successors, successor_inputs
from irlens.core.reading.traits import PARENT, traits_of

Receiver = Block | Operation


@dataclass(eq=False)
class Join:
    """The last `count` operands of any sender become the last arguments or results of any receiver."""

    senders: list[Operation]
    receivers: list[Receiver]
    count: int

    def sent(self, sender: Operation) -> Sequence[SSAValue]:
        return sender.operands[len(sender.operands) - self.count :]

    def received(self, receiver: Receiver) -> Sequence[SSAValue]:
        values: Sequence[SSAValue] = receiver.args if isinstance(receiver, Block) else receiver.results
        return values[len(values) - self.count :]


def joins_of(op: Operation) -> Iterator[Join]:
    """Those into and out of the op's own regions. Branches have to be split first."""
    blocks = blocks_of(op)
    for block in blocks:
        branches = [use.operation for use in block.uses]
        if branches and not only_continues(block) and all(each.name == "cf.br" for each in branches):
            yield Join(branches, [block], len(block.args))
    ends = (end for number in range(len(op.regions)) for end in leaving(op, number))
    if traits_of(op.name).is_parallel or not all(traits_of(end.name).yields for end in ends):
        return
    senders: dict[tuple[int, ...], list[Operation]] = {}
    for source, successors in region_successors(op).items():
        senders.setdefault(successors, []).extend(leaving(op, source))
    for successors, each in senders.items():
        receivers: list[Receiver] = [op if to == PARENT else op.regions[to].block for to in successors]
        yield Join(each, receivers, len(successor_inputs(op, successors[0])))


def only_continues(block: Block) -> bool:
    """Whether one `cf` branch leads to the block, and passes nothing."""
    uses = list(block.uses)
    return not block.args and len(uses) == 1 and uses[0].operation.name in BRANCHES


@contextmanager
def branches_split(top: Operation) -> Iterator[None]:
    """Gives a block of its own to each edge of a choice that needs one. Those left empty go again."""
    made: dict[Operation, list[Block]] = {}
    for branch in [op for op in top.walk() if op.name in ("cf.cond_br", "cf.switch")]:
        region, groups, last = branch.parent_region(), branch_operands(branch), branch.parent
        assert region and last
        for number, target in enumerate(branch.successors):
            if not only_continues(target):
                edge = Block([cf.BranchOp(target, *groups[number])])
                region.insert_block_after(edge, last)
                branch.successors[number], groups[number], last = edge, [], edge
                made.setdefault(branch, []).append(edge)
        set_branch_operands(branch, groups)
    yield
    for branch, edges in made.items():
        groups = branch_operands(branch)
        for number, edge in enumerate(branch.successors):
            if edge in edges and edge.parent and (jump := edge.first_op) and jump is edge.last_op:
                branch.successors[number], groups[number] = jump.successors[0], list(jump.operands)
                edge.parent.erase_block(edge)
        set_branch_operands(branch, groups)
