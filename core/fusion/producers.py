"""Chains of slices from a producer to its consumers, with a verdict for each level."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.tensor.reshapes import RESHAPES, before_reshapes
from irlens.core.fusion.coverage import Flaw, coverage_of, reaches_all, repeating_loops, window_formulas
from irlens.core.fusion.figures import largest_tile, operand_tile_bytes, tile_figures
from irlens.core.fusion.updates import (
    TILED_LOOPS,
    Carry,
    carry_started_by,
    element_uses,
    is_unchanged,
    update_of,
)
from irlens.core.fusion.verdicts import Figures, Level, Obstacle, Verdict, illegal, mention, unsupported
from irlens.core.ir.building.builder import fold_index
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.assertions import has_assertion
from irlens.core.ir.semantics.index_formulas import Formula
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.semantics.windows import Window, kept_dims, result_number, window_of
from irlens.core.ir.tiling import UNCUT, Cut, Tile, tile_of
from irlens.core.ir.types import shape_of
from irlens.core.reading.kinds import LOOPS
from irlens.core.reading.traits import traits_of

_MAX_DEPTH = 64


@dataclass(frozen=True, slots=True)
class Link:
    """A slice, and the loops that carry its source to it."""

    slice: Operation
    carries: tuple[Carry, ...] = ()

    @property
    def is_destination(self) -> bool:
        return not all(map(is_unchanged, self.carries))


@dataclass(frozen=True, slots=True)
class Chain:
    """There is one level for each link, and one more where a tile can be taken above a reduction loop."""

    value: SSAValue
    links: tuple[Link, ...]
    consumer: Operation
    levels: tuple[Level, ...] = ()

    @property
    def producer(self) -> Operation:
        assert isinstance(self.value.owner, Operation)
        return self.value.owner

    @property
    def options(self) -> list[Level]:
        """The legal levels inside a loop."""
        return [each for each in self.levels if each.is_legal and _loops_entered(self.producer, each.place)]

    def default(self, l1_bytes: int) -> Level | None:
        """Of the levels whose tiles fit, the deepest that repeats no work, else the outermost."""
        inside = [level for level in self.options if (level.figures.tile_bytes or 0) <= l1_bytes]
        inside = [level for level in inside if self._staged_bytes(level) <= l1_bytes] or inside[-1:]
        worthwhile = [level for level in inside if level.verdict is Verdict.LEGAL]
        return worthwhile[-1] if worthwhile else next(iter(inside), None)

    def _staged_bytes(self, level: Level) -> int:
        """The tile with those of its operands. Tiling the fused op further can still make these smaller."""
        model = structured(self.producer)
        is_full_rank = len(level.shape) == len(shape_of(self.value))
        staged = model and is_full_rank and operand_tile_bytes(model, result_number(self.value), level.shape)
        return staged or level.figures.tile_bytes or 0


def is_producer(op: Operation) -> bool:
    """Whether its results are worth a verdict. Of these, only those with a `Tile` can be fused."""
    if op.name in RESHAPES:  # it moves no data, so it matters only on the way to an op that does
        source = before_reshapes(op.results[0]).owner
        return isinstance(source, Operation) and is_producer(source)
    return bool(op.results) and (op.name.startswith("linalg.") or op.name == "tensor.pad")


def chains_from(program: Program, value: SSAValue) -> list[Chain]:
    found = dict(_follow(value, (), ()))  # one consumer stands for all that share a chain
    chains = [Chain(value, links, consumer) for links, consumer in found.items()]
    return [replace(chain, levels=tuple(_Judge(program, chain).levels())) for chain in chains]


def _follow(
    value: SSAValue, links: tuple[Link, ...], carries: tuple[Carry, ...]
) -> Iterator[tuple[tuple[Link, ...], Operation]]:
    if len(links) + len(carries) > _MAX_DEPTH:
        return
    for use in element_uses(value):
        user = use.operation
        if user.name == "tensor.extract_slice":
            yield from _follow(user.results[0], (*links, Link(user, carries)), ())
        elif carry := carry_started_by(use):
            below = list(_follow(carry.argument, links, (*carries, carry)))
            yield from below or ([(links, user)] if links else [])
        elif links:
            is_handed_on = user.name == "scf.yield" or (user.name.endswith("insert_slice") and use.index == 1)
            if not (carries and is_handed_on):
                yield links, user


def _regions_entered(producer: Operation, place: Operation) -> list[Operation]:
    """The ops around `place` that are not around the producer, outermost first."""
    return list(takewhile(lambda op: not op.is_ancestor(producer), ancestors(place)))[::-1]


def _loops_entered(producer: Operation, place: Operation) -> list[Operation]:
    return [op for op in _regions_entered(producer, place) if op.name in LOOPS]


def _has_other_users(value: SSAValue) -> bool:
    """Whether anything but slices needs the value, so that it would still be computed whole."""
    for use in element_uses(value):
        if use.operation.name != "tensor.extract_slice":
            carry = carry_started_by(use)
            if carry is None or update_of(carry) is None:
                return True
    return False


class _Judge:
    """Walks down one chain. Below a level that is refused, every level is refused too."""

    def __init__(self, program: Program, chain: Chain) -> None:
        self.program, self.chain, self.producer = program, chain, chain.producer
        self.tile: Tile | None = tile_of(chain.value)
        self.number = 0
        self.blocker: Obstacle | None = None
        self.formulas: list[Formula] = []
        self.cuts: dict[int, Cut] = {}  # for each dimension of the producer's result that is cut
        self.is_destination = False
        self.reads: tuple[Operation, ...] = ()  # the slices of the level above

    def levels(self) -> Iterator[Level]:
        dims = list(range(len(window_of(self.chain.links[0].slice))))
        for link in self.chain.links:
            window = window_of(link.slice)
            self.formulas += window_formulas(window)
            limit = self._limit(link, window, dims)
            obstacle = unsupported(limit) if limit else self._left_out(link) or self._unchecked(link)
            self.reads = (link.slice,)
            dims = [dims[dim] for dim in kept_dims(link.slice)]
            if not link.is_destination:
                yield self._level(link.slice, window, obstacle)
                continue
            self.is_destination = True
            update = update_of(link.carries[0])
            if update is None or link.slice not in update.reads:
                yield self._level(link.slice, window, obstacle or self._irregular(link))
                continue
            coverage, self.reads = coverage_of(update), update.reads
            obstacle = obstacle or self._flaw(coverage.flaw, coverage.loop or update.carries[0].loop)
            for carry in update.carries[coverage.spreading :][:1]:
                yield self._level(carry.loop, coverage.window, obstacle)
                obstacle = self._flaw(Flaw.REVISITED, carry.loop)
            yield self._level(link.slice, window, obstacle)

    def _limit(self, link: Link, window: Window, dims: list[int]) -> str | None:
        """Why irlens cannot make this tile."""
        name = f"`{self.producer.name}`"
        if self.tile is None:
            return f"{name} has no indexing maps or other rule by which to make a tile"
        if link.is_destination and self.producer.name in RESHAPES:
            return f"{name} is a view of its source, so it has no destination for the loop to start from"
        for op in _regions_entered(self.producer, link.slice):
            if traits_of(op.name).flow is None:
                return f"The slice is inside {mention(self.program, op)}, which irlens cannot move ops into"
        for at, span in enumerate(window):
            stride = fold_index(span.stride)
            if not isinstance(stride, int) or stride < 1:
                return "The slice's stride is not a positive constant"
            if not span.is_all_of(link.slice.operands[0], at):
                self.cuts[dims[at]] = self.cuts.get(dims[at], UNCUT).narrowed(span)
        cause = self.tile.obstacle(self.cuts)
        return cause and f"{name} cannot make this tile: {cause}"

    def _left_out(self, link: Link) -> Obstacle | None:
        """Once the loops start from the producer's own destination, only the fused tile has its values."""
        if not self.is_destination:
            return None
        users = [use.operation for read in self.reads for use in element_uses(read.results[0])]
        if link.is_destination or not link.carries:
            users.remove(link.carries[0].loop if link.carries else link.slice)
        if not users:
            return None
        user = mention(self.program, users[0])
        return illegal(f"The {user} needs the tile of the level above, which would not be made")

    def _unchecked(self, link: Link) -> Obstacle | None:
        """An op that asserts has to see every element in its tiles too."""
        if not has_assertion(self.producer):
            return None
        around = _regions_entered(self.reads[0] if self.reads else self.producer, link.slice)
        loops = [op for op in around if op.name in TILED_LOOPS]
        if loops == around and reaches_all(link.slice.operands[0], window_of(link.slice), loops):
            return None
        return illegal(
            f"The `cf.assert` in `{self.producer.name}` would miss the elements that no tile holds"
        )

    def _irregular(self, link: Link) -> Obstacle:
        loop = mention(self.program, link.carries[0].loop)
        return illegal(
            f"The {loop} does more with this tensor than update one tile, so it needs all of it at the start"
        )

    def _flaw(self, flaw: Flaw | None, culprit: Operation) -> Obstacle | None:
        if flaw is None:
            return None
        loop, name = mention(self.program, culprit), f"`{self.producer.name}`"
        reason = {
            Flaw.REVISITED: f"The {loop} revisits each tile, so {name} inside it would reset the sum",
            Flaw.OVERLAPPING: f"The tiles of the {loop} overlap, so {name} would overwrite earlier results",
            Flaw.PARTIAL: f"The {loop} covers only part of the tensor, and the rest would lose its values",
            Flaw.UNPROVEN: f"irlens cannot prove that the {loop} visits each element exactly once",
        }[flaw]
        return unsupported(reason) if flaw is Flaw.UNPROVEN else illegal(reason)

    def _level(self, place: Operation, window: Window, obstacle: Obstacle | None) -> Level:
        self.number += 1
        loops, value = _loops_entered(self.producer, place), self.chain.value
        is_kept = any(_has_other_users(result) for result in self.producer.results)
        figures = tile_figures(value, window, loops, frees_whole=not is_kept and not self.is_destination)
        if obstacle := obstacle or self.blocker:
            verdict, reason = obstacle
            below = Obstacle(verdict, f"It lies below level {self.number}, which is {verdict}")
            self.blocker = self.blocker or below
        else:
            verdict, reason = self._worth(loops, figures, is_kept)
        return Level(self.number, verdict, f"{reason}.", place, largest_tile(window), figures)

    def _worth(self, loops: list[Operation], figures: Figures, is_kept: bool) -> tuple[Verdict, str]:
        if not loops:
            return Verdict.NOT_WORTH_IT, "This slice is in no loop, so fusing here moves nothing into one"
        factor = f"{figures.recompute:.3g}×" if figures.recompute else ""
        if repeating := repeating_loops(loops, self.formulas):
            total = f", {factor} the work in all" if factor else ""
            loop = mention(self.program, repeating[0])
            return Verdict.NOT_WORTH_IT, f"The {loop} would compute the same tile again and again{total}"
        if self.is_destination:
            reason = "Each tile is written just before it is updated, and the tiles cover the tensor once"
        elif figures.recompute and figures.recompute > 1 and not figures.is_estimate:
            reason = f"The tiles overlap, so their shared edges are computed again, {factor} the work in all"
        else:
            reason = "Each tile is computed where it is used"
            reason += "" if is_kept else ", and the whole intermediate is never made"
        return Verdict.LEGAL, reason + ("; the whole value stays for its other user" if is_kept else "")
