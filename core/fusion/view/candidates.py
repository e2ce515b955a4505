"""Every fusion candidate in a text, whichever pass would take it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from xdsl.ir import Operation

from irlens.core.fusion.consumers import follower, is_consumer
from irlens.core.fusion.elementwise import Pair, pairs_into
from irlens.core.fusion.producers import chains_from, is_producer
from irlens.core.fusion.verdicts import Level, Verdict
from irlens.core.ir import live
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.iree.dispatches.survey import Survey, survey_of
from irlens.core.reading.symbols import ops_in
from irlens.core.records.device import Device
from irlens.core.records.diagram import AddPass
from irlens.core.records.source import Site


@dataclass(frozen=True, slots=True)
class Route:
    """The way from a producer to a consumer, with the levels at which the two could meet."""

    kind: Literal["producer", "consumer", "elementwise"]  # what would move
    producer: Operation
    consumer: Operation
    levels: tuple[Level, ...]
    default: Level | None  # the one that the pass takes by itself


@dataclass(frozen=True, slots=True)
class Candidates:
    program: Program
    device: Device
    routes: tuple[Route, ...]
    joined: tuple[tuple[Operation, Operation], ...]  # ops that already work on one tile
    dispatches: Survey

    def line(self, op: Operation) -> int:
        site = self.program.site(op)
        return site.line if site else 0

    def site(self, route: Route, level: Level) -> Site | None:
        """The slice, or for a consumer the loop, that the level stands for."""
        loop = level.place.parent_op() if route.kind == "consumer" else None
        return self.program.site(loop or level.place)

    def action(self, route: Route, level: Level) -> AddPass | None:
        """The step that fuses exactly there."""
        if not level.is_legal:
            return None
        producer, consumer = self._reference(route.producer), self._reference(route.consumer)
        spelling = {
            "producer": f"fuse-producers{{producer={producer} consumer={consumer} level={level.number}}}",
            "consumer": f"fuse-consumers{{consumer={consumer} level={level.number}}}",
            "elementwise": f"linalg-fuse-elementwise-ops{{producer={producer} consumer={consumer}}}",
        }
        return AddPass(spelling[route.kind], "Fuse here")

    def _reference(self, op: Operation) -> str:
        site = self.program.site(op)
        if site is None:
            return op.name
        neighbours = self.program.outline.ops[max(0, site.op - 1) : site.op + 2]
        shares_line = sum(each.line == site.line for each in neighbours) > 1
        return f"{site.line}:{site.column}" if shares_line else str(site.line)


@lru_cache(maxsize=2)
def candidates_in(text: str, function: str | None, device: Device) -> Candidates:
    program = live.shared(text, function)
    ops = [op for each in ops_in(program.outline, function) if (op := program.op_at(each.index))]
    dispatches = survey_of(text, function)
    routes: list[Route] = []
    joined: list[tuple[Operation, Operation]] = []
    for op in (op for op in ops if is_producer(op) or is_consumer(op)):
        is_tile = (outer := op.parent_op()) is not None and loop_of(outer) is not None
        for pair in {pair.value: pair for pair in reversed(list(pairs_into(program, op)))}.values():
            if level := _fused(program, dispatches, pair):
                routes.append(Route("elementwise", pair.producer, op, (level,), None))
            elif is_tile and pair.producer.parent is op.parent and not pair.level.is_legal:
                joined.append((pair.producer, op))
            else:
                default = pair.level if pair.level.verdict is Verdict.LEGAL else None
                routes.append(Route("elementwise", pair.producer, op, (pair.level,), default))
        routes += _tiled_routes(program, op, device.l1.capacity)
    return Candidates(program, device, tuple(routes), tuple(joined), dispatches)


def _fused(program: Program, dispatches: Survey, pair: Pair) -> Level | None:
    """If the compiler has put both ops in one dispatch."""
    sites = (program.site(op) for op in (pair.producer, pair.consumer) if dispatches.dispatches)
    found = [dispatches.dispatch_around(dispatches.outline.ops[site.op]) if site else None for site in sites]
    if not found or found[0] is None or found[0] is not found[1]:
        return None
    return replace(pair.level, verdict=Verdict.FUSED, reason=f"Both are in the dispatch `{found[0].name}`.")


def _tiled_routes(program: Program, op: Operation, l1_bytes: int) -> Iterator[Route]:
    if found := follower(program, op):
        yield Route("consumer", found.loop, op, found.levels, found.default)
    for result in op.results if is_producer(op) else ():
        for chain in chains_from(program, result):
            # A slice outside all loops, such as one that only drops a dimension, is no case of tiling.
            if chain.options or not all(level.is_legal for level in chain.levels):
                yield Route("producer", op, chain.consumer, chain.levels, chain.default(l1_bytes))
