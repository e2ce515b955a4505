"""Where the analysis puts each operand and each tensor, in the terms of the program's own ops and values."""

from collections.abc import Iterator
from typing import NamedTuple

from networkx.utils import UnionFind
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.bufferization.alias_sets import AliasSet, position_of
from irlens.core.bufferization.analysis import AnalysisState
from irlens.core.bufferization.sharing import Sharing
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.region_flow import forwarded_operands
from irlens.core.reading.kinds import LOOPS
from irlens.core.records.bufferization import Decision


class Placed(NamedTuple):
    op: Operation
    decision: Decision
    aliases: tuple[SSAValue, ...]  # the values that go on in its buffer, or in the new one
    sized_like: SSAValue  # what a new buffer would have to hold


class Shared(NamedTuple):
    """Tensors that will live in one buffer, in the order of the text."""

    function: str
    values: tuple[SSAValue, ...]
    writable: bool


def placed_operands(state: AnalysisState) -> Iterator[Placed]:
    for function in state.graph.calls:
        flow = state.sharings[function].flow
        for each in sorted(flow.all_operands(), key=position_of):
            aliases = tuple(alias.value for alias in each.access.aliases)
            sized_like = flow.copied_result(each) or each.value
            yield Placed(each.op, state.decisions[each.op, each.index], aliases, sized_like)


def shared_buffers(state: AnalysisState) -> Iterator[Shared]:
    for function in state.graph.calls:
        for values, writable in _shared(state, state.sharings[function]):
            yield Shared(state.graph.names.get(function, ""), values, writable)


def _shared(state: AnalysisState, sharing: Sharing) -> Iterator[tuple[tuple[SSAValue, ...], bool]]:
    """The analysis keeps a loop's arguments apart from what they start as, though the buffer is the same."""
    alias_sets, order = sharing.alias_sets, sharing.flow.order
    joined: UnionFind[AliasSet] = UnionFind(alias_sets.values())
    for op in order.places:
        loop = loop_of(op)
        pairs: list[tuple[SSAValue, SSAValue]] = (
            list(zip(loop.carried, op.results, strict=False)) if loop else []
        )
        for each in forwarded_operands(op) if op.name in LOOPS else ():
            decision = state.decisions.get((each.giver, each.operand))
            if (
                decision
                and not decision.cause
                and isinstance(each.target.owner, Block)
                and not each.is_back_edge
            ):
                pairs.append((each.target, each.source))
        for pair in pairs:
            joined.union(*(alias_sets[value] for value in pair if value in alias_sets))
    for parts in sorted(joined.to_sets(), key=lambda parts: min(part.first for part in parts)):
        values = sorted((value for part in parts for value in part.values), key=order.position)
        yield tuple(values), all(part.read_only is None for part in parts)
