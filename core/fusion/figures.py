"""What a tile weighs, and how much work its loops repeat."""

from collections.abc import Sequence
from itertools import islice

from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.linalg.tile import output_loops
from irlens.core.fusion.verdicts import Figures
from irlens.core.ir.semantics.index_formulas import Formula, combine, evaluate
from irlens.core.ir.semantics.index_sources import index_formula, loop_ranges
from irlens.core.ir.semantics.index_values import (
    extents,
    iterations,
    loop_variables,
    trip_counts,
    upper_bound,
)
from irlens.core.ir.semantics.structured import Structured
from irlens.core.ir.semantics.types import bytes_of, element_count
from irlens.core.ir.semantics.windows import Window

_MAX_TILES = 2048


def largest_tile(window: Window) -> tuple[int | None, ...]:
    return tuple(upper_bound(span.size) for span in window)


def largest_shape(value: SSAValue) -> tuple[int | None, ...]:
    return tuple(count.most for count in extents(value))


def tile_figures(
    whole: SSAValue, window: Window, loops: Sequence[Operation], *, frees_whole: bool
) -> Figures:
    """For tiles of `whole` that are computed once in each iteration of `loops`."""
    tile_bytes, whole_bytes = (
        bytes_of(largest_tile(window), whole.type),
        bytes_of(largest_shape(whole), whole.type),
    )
    computed, is_estimate = _elements_computed(window, loops)
    needed = element_count(largest_shape(whole))
    saved = None if tile_bytes is None or whole_bytes is None else max(0, whole_bytes - tile_bytes)
    recompute = computed / needed if computed is not None and needed else None
    return Figures(tile_bytes, recompute, saved if frees_whole else 0, is_estimate)


def _elements_computed(window: Window, loops: Sequence[Operation]) -> tuple[int | None, bool]:
    """Exactly, by adding up the tiles along the loops that change their size; else an upper bound."""
    volume = combine("*", 1, *(index_formula(span.size) for span in window))
    dimensions = [
        pair for loop in loops for pair in zip(loop_ranges(loop), trip_counts(loop) or (), strict=False)
    ]
    if any(not loop_ranges(loop) for loop in loops):
        return None, False
    trips: dict[object, Formula] = {
        each.variable: combine("ceildiv", combine("+", each.upper, combine("*", each.lower, -1)), each.step)
        for each, _ in dimensions
    }
    summed = loop_variables([volume, *trips.values()])
    if all(each.variable in trips for each in summed):
        variables = {each.variable for each in summed}
        term = combine(
            "*", volume, *(count for variable, count in trips.items() if variable not in variables)
        )
        tried = list(islice(iterations(summed), _MAX_TILES + 1))
        terms = [None if known is None else evaluate(term, known) for known in tried]
        if len(terms) <= _MAX_TILES and None not in terms:
            return sum(each or 0 for each in terms), False
    return element_count([*largest_tile(window), *(count.most for _, count in dimensions)]), True


def operand_tile_bytes(model: Structured, result: int, shape: Sequence[int | None]) -> int | None:
    """What all operands weigh when a tile of that result has this shape."""
    cut = dict(zip(output_loops(model, result) or (), shape, strict=False))
    sizes = [cut.get(loop, size) for loop, size in enumerate(model.loop_ranges())]
    if None in sizes:
        return None
    first, last = [0] * len(sizes), [(size or 1) - 1 for size in sizes]
    return sum(
        bytes_of([abs(at.eval(last, []) - at.eval(first, [])) + 1 for at in indexing.results], operand.type)
        or 0
        for operand, indexing in zip(model.op.operands, model.indexing_maps, strict=True)
    )
