"""Proves that the tiles of a loop nest cover a tensor exactly once, or says how they do not."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from xdsl.ir import Operation, SSAValue

from irlens.core.fusion.updates import Update
from irlens.core.ir.building.motion import is_inside, is_invariant
from irlens.core.ir.semantics.index_formulas import Formula, Unknown, combine, difference, evaluate, unknowns
from irlens.core.ir.semantics.index_sources import Range, extent_formula, index_formula, loop_ranges
from irlens.core.ir.semantics.index_values import iterations, loop_variables, trip_counts
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.windows import Span, Window, linear_terms, same_formula

_MAX_TILES = 20_000  # tried one by one, where the pattern is not one of those known
_MAX_CELLS = 4_000_000


class Flaw(Enum):
    REVISITED = auto()
    OVERLAPPING = auto()
    PARTIAL = auto()
    UNPROVEN = auto()


@dataclass(frozen=True, slots=True)
class Coverage:
    """`spreading` counts the outer loops that move `window` along; any inside them stay within it."""

    spreading: int
    window: Window
    flaw: Flaw | None = None
    loop: Operation | None = None  # the one that revisits


def repeating_loops(loops: Iterable[Operation], formulas: Sequence[Formula]) -> list[Operation]:
    """The loops with a dimension along which the formulas stay the same."""
    ranges = loop_variables(formulas)
    moving = {each.variable for each in ranges}
    bounds = [bound for each in ranges for bound in (each.lower, each.upper, each.step)]
    keys = {
        key[0] if isinstance(key, tuple) else key for each in (*formulas, *bounds) for key in unknowns(each)
    }
    untraced = [key for key in keys if isinstance(key, SSAValue) and key not in moving]
    return [
        loop
        for loop in loops
        if not any(is_inside(value, loop) and not is_invariant([value], loop) for value in untraced)
        and any(
            each.variable not in moving and trips.most != 1
            for each, trips in zip(loop_ranges(loop), trip_counts(loop) or (), strict=False)
        )
    ]


def window_formulas(window: Window) -> list[Formula]:
    return [formula for span in window for formula in span.formulas()]


def coverage_of(update: Update) -> Coverage:
    loops, whole = [carry.loop for carry in update.carries], update.carries[0].init
    reduction = next(iter(repeating_loops(loops, window_formulas(update.window))), None)
    if reduction is None:
        return Coverage(len(loops), update.window, next(_flaws(whole, update.window, loops), None))
    # An inner reduction loop does no harm if its part can be taken before it and put back after it.
    spreading = loops.index(reduction)
    if spreading and reduction.name == "scf.for" and (part := _part_for(update, loops[spreading:])):
        flaw = next(_flaws(whole, part, loops[:spreading]), None)
        if flaw is None or part == update.window:
            return Coverage(spreading, part, flaw)
    return Coverage(len(loops), update.window, Flaw.REVISITED, reduction)


def _part_for(update: Update, loops: Sequence[Operation]) -> Window | None:
    """What holds every tile of these nested loops: all of each dimension along which they move it."""
    part = []
    for dim, span in enumerate(update.window):
        if is_invariant(span.values, loops[0]):
            part.append(span)
            continue
        extent = extent_formula(update.carries[0].init, dim)
        ends = [each for loop in loops for each in as_loop(loop).upper if isinstance(each, SSAValue)]
        sizes = (
            end for end in ends if same_formula(index_formula(end), extent) and is_invariant([end], loops[0])
        )
        size = extent if isinstance(extent, int) else next(sizes, None)
        if size is None:
            return None
        part.append(Span(0, size))
    return tuple(part)


@dataclass(frozen=True, slots=True)
class _Dimension:
    offset: Formula
    size: Formula
    stride: Formula
    extent: Formula

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return self.offset, self.size, self.stride, self.extent


def reaches_all(whole: SSAValue, window: Window, loops: Sequence[Operation]) -> bool:
    """Whether the tiles are proved to hold each element at least once."""
    return all(flaw is Flaw.OVERLAPPING for flaw in _flaws(whole, window, loops))


def _flaws(whole: SSAValue, window: Window, loops: Sequence[Operation]) -> Iterator[Flaw]:
    """Dimensions that share no loop are tiled independently, so each such group is checked alone."""
    from networkx.utils import UnionFind  # slow to import

    ranges = [each for loop in loops for each in loop_ranges(loop)]
    dims = [_Dimension(*span.formulas(), extent_formula(whole, n)) for n, span in enumerate(window)]
    own = {each.variable: each for each in ranges}
    groups = UnionFind([*range(len(dims)), *own])
    for n, dim in enumerate(dims):
        groups.union(n, *(each.variable for each in loop_variables(dim.formulas) if each.variable in own))
    for group in groups.to_sets():
        group_dims = [dim for n, dim in enumerate(dims) if n in group]
        group_ranges = [each for each in ranges if each.variable in group]
        is_known = len(group_dims) == 1 and any(
            is_pattern(group_dims[0], group_ranges) for is_pattern in (_is_regular, _is_shared_out)
        )
        if not is_known:
            yield from _try_each_tile(group_dims, group_ranges)


def _is_regular(dim: _Dimension, ranges: list[Range]) -> bool:
    """Whole, or in equal steps from 0 with a shorter last tile. This holds for dynamic sizes too."""
    if dim.stride != 1 or len(ranges) > 1:
        return False
    if not ranges:
        return same_formula(dim.offset, 0) and same_formula(dim.size, dim.extent)
    loop = ranges[0]
    variable = Unknown(loop.variable)
    scale = linear_terms(dim.offset).get(variable, 0)
    if scale <= 0 or not same_formula(dim.offset, combine("*", difference(variable, loop.lower), scale)):
        return False
    pitch, length = combine("*", loop.step, scale), difference(loop.upper, loop.lower)
    reaches_end = (scale == 1 and same_formula(length, dim.extent)) or same_formula(
        length if loop.step == 1 else combine("ceildiv", length, loop.step),
        combine("ceildiv", dim.extent, pitch),
    )
    divides = isinstance(pitch, int) and isinstance(dim.extent, int) and pitch > 0 and dim.extent % pitch == 0
    # Where the extent is itself a shortened tile, the offset may be taken off inside its `min` or outside.
    rests = difference(dim.extent, dim.offset), combine("+", dim.extent, combine("*", dim.offset, -1))
    is_shortened = any(same_formula(dim.size, combine("min", pitch, rest)) for rest in rests)
    return reaches_end and (is_shortened or (divides and dim.size == pitch))


def _is_shared_out(dim: _Dimension, ranges: list[Range]) -> bool:
    """In a fixed number of equal shares, of which the last may be short or empty: MLIR's `num_threads`."""
    if dim.stride != 1 or len(ranges) != 1:
        return False
    loop = ranges[0]
    if (loop.lower, loop.step) != (0, 1) or not isinstance(loop.upper, int) or loop.upper < 1:
        return False
    variable, share = Unknown(loop.variable), combine("ceildiv", dim.extent, loop.upper)
    offsets = combine("*", variable, share), combine("*", share, variable)
    size = combine("max", 0, combine("min", share, difference(dim.extent, dim.offset)))
    return any(same_formula(dim.offset, offset) for offset in offsets) and same_formula(dim.size, size)


def _try_each_tile(dims: list[_Dimension], ranges: list[Range]) -> Iterator[Flaw]:
    own = {each.variable for each in ranges}
    formulas = [*(formula for dim in dims for formula in dim.formulas), *map(Unknown, own)]
    outer = [each for each in loop_variables(formulas) if each.variable not in own]
    budget = _MAX_TILES
    for around in iterations(outer):
        if around is None:
            yield Flaw.UNPROVEN
            return
        if outer and not around:
            continue  # an enclosing loop that does not run
        tried = list(islice(iterations(ranges, around), budget + 1))
        budget -= len(tried)
        if budget < 0 or None in tried:
            yield Flaw.UNPROVEN
            return
        yield from _check_tiles(dims, around, [each for each in tried if each or (each == {} and not ranges)])


def _check_tiles(
    dims: list[_Dimension], around: dict[Hashable, int], tried: list[dict[Hashable, int]]
) -> list[Flaw]:
    extents = [evaluate(dim.extent, around) for dim in dims]
    tiles = [[[evaluate(each, known) for each in dim.formulas[:3]] for dim in dims] for known in tried]
    if None in extents or any(None in span for tile in tiles for span in tile):
        return [Flaw.UNPROVEN]
    shape = [extent or 0 for extent in extents]
    if math.prod(shape) > _MAX_CELLS:
        return [Flaw.UNPROVEN]
    import numpy as np  # slow to import, and the passes need it for little else

    visits = np.zeros(shape, np.int32)
    for spans in np.array(tiles, np.int64).reshape(len(tiles), len(dims), 3).tolist():
        if any(size <= 0 for _, size, _ in spans):
            continue
        if any(
            step <= 0 or o < 0 or o + (n - 1) * step >= end
            for (o, n, step), end in zip(spans, shape, strict=True)
        ):
            return [Flaw.UNPROVEN]
        visits[tuple(slice(offset, offset + size * step, step) for offset, size, step in spans)] += 1
    return [
        flaw for flaw, cells in ((Flaw.OVERLAPPING, visits > 1), (Flaw.PARTIAL, visits == 0)) if cells.any()
    ]
