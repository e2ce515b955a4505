"""Decides, operand by operand, which tensors of one function share a buffer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

from xdsl.ir import SSAValue

from irlens.core.bufferization.alias_sets import AliasSet, Read, position_of
from irlens.core.bufferization.conflicts import RawConflict, find_conflict
from irlens.core.bufferization.flow import Flow, Operand
from irlens.core.bufferization.schedule import decision_order
from irlens.core.ir.bufferizable.options import Options
from irlens.core.records.bufferization import Cause

if TYPE_CHECKING:
    from networkx.utils import UnionFind


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why an operand cannot use its own buffer."""

    cause: Cause
    conflict: RawConflict | None = None
    culprit: SSAValue | None = None
    write: Operand | None = None


class Sharing:
    """No alias set ever holds a conflict, so joining two only has to check one against the other."""

    def __init__(self, flow: Flow, options: Options, analysed: bool) -> None:
        self.flow = flow
        self.analysed = analysed
        self.refusals: dict[Operand, Refusal] = {}
        self._checks_parallel = options.check_parallel_regions
        self.alias_sets = {value: self._new_alias_set(value) for value in flow.values}
        for call, summary in flow.summaries.items():
            for pair in summary.shared_results:
                self._join([self.alias_sets[call.results[index]] for index in pair])
        for operand in flow.all_operands():
            if operand.access.pinned:
                self._decide(operand)
        for op in decision_order(flow, options):
            for operand in flow.operands.get(op, {}).values():
                if not (operand.access.pinned or operand.access.deferred):
                    self._decide(operand)
        for operand in flow.all_operands():
            if operand.access.deferred and not operand.access.pinned:
                self._decide(operand)

    def _new_alias_set(self, value: SSAValue) -> AliasSet:
        flow, reads = self.flow, []
        if self.analysed and (uses := list(filter(flow.needs_contents, flow.uses.get(value, ())))):
            definitions = flow.definitions(value)
            for use in uses:
                spans = {span for each in definitions for span in flow.order.may_lie_between(each, use.place)}
                reads.append(Read(use, definitions, sorted(spans)))
        position = flow.order.position(value)
        return AliasSet([value], reads, position, position, None if flow.is_writable(value) else value)

    def _decide(self, operand: Operand) -> None:
        values = [operand.value, *(alias.value for alias in operand.access.aliases)]
        alias_sets = list(dict.fromkeys(self.alias_sets[value] for value in values))
        writes, by_nature = operand.access.writes, operand.access.always_writes_in_place
        if self.analysed:
            refusal = self._objection(operand, alias_sets)
        else:
            refusal = Refusal("not analysed") if writes and not by_nature else None
        if refusal:
            self.refusals[operand] = refusal
        if not refusal or by_nature:
            alias_set = self._join(alias_sets)
            if writes:
                alias_set.add_write(operand)
                if self._shared_origin(operand):
                    alias_set.parallel_write = operand

    def _join(self, alias_sets: list[AliasSet]) -> AliasSet:
        largest = max(alias_sets, key=lambda alias_set: alias_set.weight)
        for alias_set in alias_sets:
            if alias_set is not largest:
                largest.absorb(alias_set)
                self.alias_sets.update(dict.fromkeys(alias_set.values, largest))
        return largest

    def _objection(self, operand: Operand, alias_sets: list[AliasSet]) -> Refusal | None:
        own = [operand] if operand.access.writes else []
        write = next(iter(own + [alias_set.writes[0] for alias_set in alias_sets if alias_set.writes]), None)
        if write is None:
            return None
        if read_only := next((alias_set.read_only for alias_set in alias_sets if alias_set.read_only), None):
            return Refusal("not writable", culprit=read_only, write=write)
        if any(alias_set.reads for alias_set in alias_sets):
            for each in own + [
                alias_set.parallel_write for alias_set in alias_sets if alias_set.parallel_write
            ]:
                if origin := self._shared_origin(each):
                    return Refusal("parallel", culprit=origin, write=each)
        conflict = next(filter(None, self._conflicts(own, alias_sets)), None)
        return Refusal("conflict", conflict) if conflict else None

    def _shared_origin(self, write: Operand) -> SSAValue | None:
        """The written tensor's origin, if that lies outside the parallel loop that the write is in."""
        region = write.place.block.parallel if write.place.block and self._checks_parallel else None
        origins = self.flow.origins(write.value) if region else ()
        return next((each for each in origins if self.flow.order.block_of(each).parallel is not region), None)

    def _conflicts(self, own: list[Operand], alias_sets: list[AliasSet]) -> Iterator[RawConflict | None]:
        for write in own:
            for alias_set in alias_sets:
                yield from self._conflicts_of_write(write, alias_set)
        for pair in combinations(alias_sets, 2):
            small, large = sorted(pair, key=lambda alias_set: alias_set.weight)
            for write in small.writes:
                yield from self._conflicts_of_write(write, large)
            for read in small.reads:
                for span in read.spans:
                    yield from (find_conflict(self.flow, read, write) for write in large.writes_in(span))

    def _conflicts_of_write(self, write: Operand, alias_set: AliasSet) -> Iterator[RawConflict | None]:
        position = position_of(write)
        yield from (find_conflict(self.flow, read, write) for read in alias_set.reads_around(position))
        if write.place.model.separate_writes:
            yield from (
                RawConflict(other.value, write, other) for other in alias_set.writes_in((position, position))
            )

    def is_written(self, value: SSAValue) -> bool:
        return bool(self.alias_sets[value].writes)

    def are_equivalent(self, one: SSAValue, other: SSAValue) -> bool:
        """Whether they are sure to be the same buffer, whole."""
        return bool(self._equivalence[one] is self._equivalence[other])

    @cached_property
    def _equivalence(self) -> "UnionFind[SSAValue]":
        from networkx.utils import UnionFind  # slow to import

        classes: UnionFind[SSAValue] = UnionFind()
        for op, place in self.flow.order.places.items():
            for position, result in enumerate(op.results):
                carries = place.model.carries(op, position) if result in self.flow.feeders else ()
                source = self._equivalent_source(result, classes, bool(carries))
                if source and all(classes[each.argument] is classes[each.passed_on] for each in carries):
                    classes.union(result, source)
        return classes

    def _equivalent_source(
        self, result: SSAValue, classes: "UnionFind[SSAValue]", is_carried: bool
    ) -> SSAValue | None:
        feeders = self.flow.feeders.get(result, [])
        kept = [
            (operand.value, alias)
            for operand, alias in feeders
            if operand not in self.refusals and (alias.equivalent or is_carried)
        ]
        if definite := next((value for value, alias in kept if alias.definite), None):
            return definite
        is_unanimous = len(kept) == len(feeders) and len({classes[value] for value, _ in kept}) == 1
        return kept[0][0] if is_unanimous else None
