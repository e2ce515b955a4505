"""Notices a loop that cannot end, because all that decides its exit is as in an earlier turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.nesting import block_of, end_of
from irlens.core.ir.semantics.region_flow import forwarded_operands
from irlens.core.simulator.stop import Stop

TURNS_BETWEEN_LOOKS = 64
_MOST_BYTES = 2**18  # of one array; comparing more would slow down the loops that do end

Sighting = tuple[int, list[object]]  # a turn, and the state in it


@dataclass(frozen=True, slots=True)
class Cycle:
    """Blocks that repeat, and the values from which all later decisions to stay in them follow."""

    op: Operation
    blocks: Sequence[Block]
    state: Sequence[SSAValue]


def while_cycles(op: Operation) -> Iterator[Cycle]:
    before, after = (region.block for region in op.regions)
    if (deciding := _deciding([before, after], end_of(before).operands[:1], [op])) is not None:
        yield Cycle(op, [before, after], [value for value in deciding if value.owner is before])


def branch_cycles(region: Region) -> Iterator[Cycle]:
    places = {block: place for place, block in enumerate(region.blocks)}
    if all(places[target] > places[block] for block in places for target in end_of(block).successors):
        return
    from irlens.core.ir.control_flow import loops_in  # late, since networkx is slow to import

    for blocks in loops_in(region):
        ends = [end_of(block) for block in blocks]
        conditions = [end.operands[0] for end in ends if len(end.successors) > 1 and end.operands]
        if (deciding := _deciding(blocks, conditions, ends)) is not None:
            yield Cycle(ends[-1], blocks, list(filter(_crosses_blocks, deciding)))


def look(earlier: Sighting | None, turn: int, *state: object) -> Sighting | None:
    """Brent's method: compares with one earlier state, which is renewed each time that the turns double."""
    if not turn:
        return None  # most loops end before a second look
    now = list(map(_frozen, state))
    if earlier and earlier[1] == now:
        cause = (
            f"loops without end: all that decides its exit is the same in turns {earlier[0]:,} and {turn:,}"
        )
        raise Stop("limit", cause, first_turn=earlier[0], turn=turn)
    return earlier if earlier and turn < 2 * earlier[0] else (turn, now)


def _frozen(value: object) -> object:
    """Floats go by their bits, so that a NaN equals itself and the two zeros differ."""
    if not isinstance(value, float | np.generic | np.ndarray):
        return value
    array = np.asarray(value)
    if array.nbytes > _MOST_BYTES:
        return object()
    return array.shape, array.tolist() if array.dtype.kind == "O" else array.tobytes()


def _deciding(
    blocks: Sequence[Block], conditions: Sequence[SSAValue], givers: Sequence[Operation]
) -> list[SSAValue] | None:
    """The blocks' values that the conditions come from. None if memory that may change has a say too."""
    sources: dict[SSAValue, list[SSAValue]] = {}
    for passed in (each for op in givers for each in forwarded_operands(op)):
        sources.setdefault(passed.target, []).append(passed.source)
    inside, waiting, found = set(blocks), list(conditions), dict[SSAValue, None]()
    reads_memory = False
    while waiting:
        value = waiting.pop()
        if value in found or block_of(value) not in inside:
            continue
        found[value] = None
        waiting += sources.get(value, ())
        for op in value.owner.walk() if isinstance(value.owner, Operation) else ():
            effects = own_effects(op)
            if effects.unknown or effects.allocates:
                return None
            reads_memory |= bool(effects.reads)
            waiting += op.operands
    everything = map(own_effects, (op for block in blocks for op in block.walk()))
    if reads_memory and any(each.unknown or each.writes or each.frees for each in everything):
        return None
    return list(found)


def _crosses_blocks(value: SSAValue) -> bool:
    home = block_of(value)
    assert home is not None
    return value.owner is home or any(not home.is_ancestor(use.operation) for use in value.uses)
