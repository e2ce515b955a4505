"""Chains of layout ops, each with a verdict and the way to fold it. The view and the pass both use these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import function_around
from irlens.core.support.phrasing import counted, joined
from irlens.core.tenstorrent.chains.context import Context, Hop
from irlens.core.tenstorrent.chains.shortcuts import REACH, Shortcut, Shortcuts, can_stand_in
from irlens.core.tenstorrent.chains.wording import changes, short_name
from irlens.core.tenstorrent.dtypes import lossy_detour
from irlens.core.tenstorrent.flow import Conversion, Flow, Tensor
from irlens.core.tenstorrent.layout import Place


class Verdict(StrEnum):
    NEEDED = "needed"
    REMOVABLE = "removable"
    LOSSY = "lossy"  # it could be shorter, but then the values would differ
    SPILL = "spill"  # it could be shorter, but it keeps a tensor out of L1 while other ops run


@dataclass(frozen=True, slots=True)
class Chain:
    """Layout ops in a row, each the only user of the one before."""

    conversions: tuple[Conversion, ...]
    hops: tuple[Hop, ...]
    verdict: Verdict
    reason: str
    # For a removable chain, what is left of it, in order; nothing if its result is not used.
    fold: tuple[Shortcut, ...] = ()

    @property
    def source(self) -> Tensor:
        return self.conversions[0].source

    @property
    def result(self) -> Tensor:
        return self.conversions[-1].result

    @property
    def has_layouts(self) -> bool:
        """Casts in TTIR make chains before their tensors have any."""
        return self.source.has_layout or self.result.has_layout

    @property
    def function(self) -> Op | None:
        return function_around(self.conversions[0].op)

    @property
    def bytes_moved(self) -> int:
        return sum(hop.bytes_moved for hop in self.hops)

    @property
    def removed(self) -> list[Conversion]:
        """The ops that folding takes away or replaces."""
        kept = {step.last for step in self.fold if step.cost and not step.plan}
        return [each for each in self.conversions if each not in kept and self.verdict is Verdict.REMOVABLE]


def find_chains(context: Context, lossy: bool = False, spills: bool = False) -> list[Chain]:
    """In the order of the text. With `lossy` or `spills`, chains of that verdict count as removable."""
    chains: list[Chain] = []
    made: dict[tuple[object, ...], Chain] = {}
    for conversions in _runs(context.flow):
        chain = _judge(context, conversions, lossy, spills)
        twin = made.setdefault(_recipe(chain), chain)
        is_gone = chain.verdict is Verdict.REMOVABLE and not any(step.cost for step in chain.fold)
        chains.append(chain if twin is chain or is_gone else _shared(context, chain, twin))
    return _without_unused(context, chains)


def _runs(flow: Flow) -> Iterator[tuple[Conversion, ...]]:
    taken: set[Conversion] = set()
    for first in (each for each in flow.conversions.values() if each not in taken):
        run = [first]
        while len(users := flow.users(run[-1].result)) == 1 and users[0].block is first.op.block:
            following = flow.conversions.get(users[0])
            if following is None or following.source is not run[-1].result:
                break
            run.append(following)
        taken.update(run)
        yield tuple(run)


def _earlier(flow: Flow, tensor: Tensor) -> list[Conversion]:
    found: list[Conversion] = []
    while len(found) < REACH and (conversion := flow.conversion_to(tensor)):
        found.insert(0, conversion)
        tensor = conversion.source
    return found


def _cost(way: Sequence[Shortcut]) -> int:
    return sum(step.cost for step in way)


def _judge(context: Context, conversions: tuple[Conversion, ...], lossy: bool, spills: bool) -> Chain:
    hops = tuple(hop for each in conversions for hop in context.hops(each))
    source, result = conversions[0].source, conversions[-1].result
    shortcuts = Shortcuts(context, _earlier(context.flow, source), conversions)
    way = shortcuts.best(lossy, spills)
    if _cost(way) < len(conversions):
        return Chain(conversions, hops, Verdict.REMOVABLE, _why_removable(conversions, way), way)
    if bypass := shortcuts.bypass():
        reason = f"it undoes a cast that lost nothing, so it can read `{bypass.source.value.name}` instead"
        return Chain(conversions, hops, Verdict.REMOVABLE, reason, (bypass, *way[1:]))
    way = shortcuts.best(lossy=True, spills=True)
    if spill := next((step.spill for step in way if step.spill), None):
        waited = counted(context.work_between(spill[0].op, spill[1].op), "other op runs", "other ops run")
        place = "on the host" if spill[0].result.real.on_host else "in DRAM"
        return Chain(conversions, hops, Verdict.SPILL, f"the tensor waits {place}, out of L1, while {waited}")
    if step := next((step for step in way if step.rounds_through), None):
        reason = f"it could be shorter, but passing through {step.rounds_through} changes the values"
        return Chain(conversions, hops, Verdict.LOSSY, reason)
    reason = f"it {joined(changes(source.real, result.real))}"
    if source.real == result.real:
        reason = "it changes nothing, but its users need this type or a copy of their own"
    return Chain(conversions, hops, Verdict.NEEDED, reason)


def _why_removable(conversions: Sequence[Conversion], way: Sequence[Shortcut]) -> str:
    first, count = way[0], len(conversions)
    if first.retypes_source and first.source.value.op:
        return f"`{first.source.value.op.name}` can create the tensor in that form at once"
    if _cost(way) == 0:
        if first.source is not conversions[0].source:
            return f"it only undoes what was done to `{first.source.value.name}`"
        return "it changes nothing" if count == 1 else "it ends in the state that it started from"
    names = [
        name
        for step in way
        if step.cost
        for name in ([each.name for each in step.plan.steps] if step.plan else [step.last.op.name])
    ]
    shorter = joined([f"`{short_name(name)}`" for name in names])
    ops = f"these {count} ops" if count > 1 else "it"
    return f"{ops} can be replaced by {'one ' * (len(names) == 1)}{shorter}"


def _recipe(chain: Chain) -> tuple[object, ...]:
    """Equal for chains that make the same values in the same state."""
    dtypes = [chain.source.real.dtype, *(each.result.real.dtype for each in chain.conversions)]
    rounding = tuple(dtypes) if lossy_detour(dtypes) else ()
    return chain.source, chain.result.real, rounding, chain.conversions[0].op.block


def _shared(context: Context, chain: Chain, twin: Chain) -> Chain:
    """A second copy in L1 is left alone: the first would have to stay there in the meantime."""
    first, last = twin.conversions[-1], chain.conversions[-1]
    if (
        chain.result.real.place is Place.L1
        or first.op.index > last.op.index
        or context.flow.is_overwritten(chain.source)
        or not can_stand_in(context, twin.result, chain.result)
    ):
        return chain
    reason = f"line {first.op.line} has already made the same, as `{twin.result.value.name}`"
    return replace(chain, verdict=Verdict.REMOVABLE, reason=reason, fold=(Shortcut(twin.result, last, 0),))


def _without_unused(context: Context, chains: list[Chain]) -> list[Chain]:
    """Goes backwards, since a chain is unused once all that read it are folded past it."""
    flow, read, unused = context.flow, set[Tensor](), dict[Tensor, Chain]()
    for chain in sorted(chains, key=lambda chain: -chain.conversions[-1].op.index):
        users = flow.users(chain.result)
        is_fragment = chain.conversions[-1].op.parent is None
        only_converted = all(
            op in flow.conversions and flow.conversions[op].source is chain.result for op in users
        )
        if is_fragment or chain.result in read or not only_converted:
            read.add(chain.fold[0].source if chain.fold else chain.source)
        else:
            reason = "nothing uses its result" + (" once the chains after it are folded" if users else "")
            unused[chain.result] = replace(chain, verdict=Verdict.REMOVABLE, reason=reason, fold=())
    return [unused.get(chain.result, chain) for chain in chains]
