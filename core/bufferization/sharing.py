"""Decides, operand by operand, which tensors of one function share a buffer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from networkx.utils import UnionFind
from xdsl.ir import SSAValue

from irlens.core.bufferization.conflicts import Clash, find_clash
from irlens.core.bufferization.flow import Flow, Operand
from irlens.core.bufferization.groups import Group, Read, position_of
from irlens.core.bufferization.options import Options
from irlens.core.bufferization.records import Cause
from irlens.core.bufferization.schedule import decision_order


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why an operand cannot use its own buffer."""

    cause: Cause
    clash: Clash | None = None
    culprit: SSAValue | None = None
    write: Operand | None = None


class Sharing:
    """No group ever holds a conflict, so joining two only has to check one against the other."""

    def __init__(self, flow: Flow, options: Options, analysed: bool) -> None:
        self.flow = flow
        self.analysed = analysed
        self.refusals: dict[Operand, Refusal] = {}
        self._checks_parallel = options.check_parallel_regions
        self.groups = {value: self._new_group(value) for value in flow.values}
        for call, summary in flow.summaries.items():
            for pair in summary.shared_results:
                self._join([self.groups[call.results[index]] for index in pair])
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

    def _new_group(self, value: SSAValue) -> Group:
        flow, reads = self.flow, []
        if self.analysed and (uses := list(filter(flow.needs_contents, flow.uses.get(value, ())))):
            definitions = flow.definitions(value)
            for use in uses:
                spans = {span for each in definitions for span in flow.order.may_lie_between(each, use.place)}
                reads.append(Read(use, definitions, sorted(spans)))
        position = flow.order.position(value)
        return Group([value], reads, position, position, None if flow.is_writable(value) else value)

    def _decide(self, operand: Operand) -> None:
        values = [operand.value, *(alias.value for alias in operand.access.aliases)]
        groups = list(dict.fromkeys(self.groups[value] for value in values))
        writes, by_nature = operand.access.writes, operand.access.always_writes_in_place
        if self.analysed:
            refusal = self._objection(operand, groups)
        else:
            refusal = Refusal("not analysed") if writes and not by_nature else None
        if refusal:
            self.refusals[operand] = refusal
        if not refusal or by_nature:
            group = self._join(groups)
            if writes:
                group.add_write(operand)
                if self._shared_origin(operand):
                    group.parallel_write = operand

    def _join(self, groups: list[Group]) -> Group:
        largest = max(groups, key=lambda group: group.weight)
        for group in groups:
            if group is not largest:
                largest.absorb(group)
                self.groups.update(dict.fromkeys(group.values, largest))
        return largest

    def _objection(self, operand: Operand, groups: list[Group]) -> Refusal | None:
        own = [operand] if operand.access.writes else []
        write = next(iter(own + [group.writes[0] for group in groups if group.writes]), None)
        if write is None:
            return None
        if read_only := next((group.read_only for group in groups if group.read_only), None):
            return Refusal("not writable", culprit=read_only, write=write)
        if any(group.reads for group in groups):
            for each in own + [group.parallel_write for group in groups if group.parallel_write]:
                if origin := self._shared_origin(each):
                    return Refusal("parallel", culprit=origin, write=each)
        clash = next(filter(None, self._clashes(own, groups)), None)
        return Refusal("conflict", clash) if clash else None

    def _shared_origin(self, write: Operand) -> SSAValue | None:
        """The written tensor's origin, if that lies outside the parallel loop that the write is in."""
        region = write.place.block.parallel if write.place.block and self._checks_parallel else None
        origins = self.flow.origins(write.value) if region else ()
        return next((each for each in origins if self.flow.order.block_of(each).parallel is not region), None)

    def _clashes(self, own: list[Operand], groups: list[Group]) -> Iterator[Clash | None]:
        for write in own:
            for group in groups:
                yield from self._clashes_of_write(write, group)
        for pair in combinations(groups, 2):
            small, large = sorted(pair, key=lambda group: group.weight)
            for write in small.writes:
                yield from self._clashes_of_write(write, large)
            for read in small.reads:
                for span in read.spans:
                    yield from (find_clash(self.flow, read, write) for write in large.writes_in(span))

    def _clashes_of_write(self, write: Operand, group: Group) -> Iterator[Clash | None]:
        position = position_of(write)
        yield from (find_clash(self.flow, read, write) for read in group.reads_around(position))
        if write.place.model.separate_writes:
            yield from (Clash(other.value, write, other) for other in group.writes_in((position, position)))

    def is_written(self, value: SSAValue) -> bool:
        return bool(self.groups[value].writes)

    def are_equivalent(self, one: SSAValue, other: SSAValue) -> bool:
        """Whether they are sure to be the same buffer, whole."""
        return bool(self._equivalence[one] is self._equivalence[other])

    @cached_property
    def _equivalence(self) -> "UnionFind[SSAValue]":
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
