"""What a tile weighs, and how much work its loops repeat."""

from collections.abc import Sequence
from itertools import chain

from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.linalg.tile import output_loops
from irlens.core.fusion.verdicts import Figures
from irlens.core.ir.semantics.index_sources import index_formula, loop_ranges
from irlens.core.ir.semantics.index_values import Count, extents, total_over, upper_bound
from irlens.core.ir.semantics.structured import Structured
from irlens.core.ir.semantics.windows import Window
from irlens.core.ir.types import bytes_of
from irlens.core.reading.types import element_count


def largest_tile(window: Window) -> tuple[int | None, ...]:
    return tuple(upper_bound(span.size) for span in window)


def largest_shape(value: SSAValue) -> tuple[int | None, ...]:
    return tuple(count.most for count in extents(value))


def tile_figures(
    whole: SSAValue, window: Window, loops: Sequence[Operation], *, frees_whole: bool
) -> Figures:
    """For tiles of `whole` that are computed once in each iteration of `loops`."""
    tile_bytes = bytes_of(largest_tile(window), whole.type)
    whole_bytes = bytes_of(largest_shape(whole), whole.type)
    saved = None if tile_bytes is None or whole_bytes is None else max(0, whole_bytes - tile_bytes)
    ranges, needed = list(map(loop_ranges, loops)), element_count(largest_shape(whole))
    sizes = [index_formula(span.size) for span in window]
    computed = total_over(list(chain(*ranges)), sizes) if all(ranges) else Count()
    recompute = computed.most / needed if computed.most is not None and needed else None
    return Figures(tile_bytes, recompute, saved if frees_whole else 0, all(ranges) and computed.exact is None)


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
