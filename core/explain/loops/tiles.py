"""Where a slice lies in the tensor that it ultimately comes from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import islice

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.semantics.index_formulas import Formula, combine, evaluate
from irlens.core.ir.semantics.index_sources import index_formula, updated_value
from irlens.core.ir.semantics.index_values import extents, iterations, loop_variables, steps_of
from irlens.core.ir.semantics.slices import Slice, slice_of
from irlens.core.records.inspection import Tile, TileFigure

_MAX_ITERATIONS = 4096
_MAX_CHAIN = 200
Window = list[tuple[Formula, Formula]]  # for each dimension of the root: the start, and the extent covered


@dataclass(frozen=True, slots=True)
class Placement:
    root: SSAValue  # what is cut
    variables: dict[SSAValue, int]  # the iteration that is drawn
    spans: tuple[tuple[int, int], ...]  # start and end in each dimension
    dims: tuple[int, ...]  # those that are drawn
    figure: TileFigure
    is_complete: bool  # whether `figure.others` has every iteration


def place(op: Operation) -> Placement | None:
    """None unless the op is a slice whose root has a known shape and whose offsets can be worked out."""
    root, chain = _chain(op)
    shape = [count.exact or 0 for count in extents(root)] if root else []
    if root is None or not shape or 0 in shape or len(chain[0].sizes) != len(shape):
        return None
    windows = _windows(chain, len(shape))
    ranges = loop_variables(part for window in windows for span in window for part in span)
    shown: dict[Hashable, int] = {}
    for each in ranges:
        steps = steps_of(each, shown)
        if not steps:
            return None
        shown[each.variable] = steps[1] if steps[1:] else steps[0]  # the first would hide a wrong offset
    spans = _spans(windows[-1], shown)
    if spans is None:
        return None
    by_interest = sorted(
        range(len(shape)), key=lambda dim: (spans[dim] != (0, shape[dim]), shape[dim] > 1, dim)
    )
    dims = tuple(sorted(by_interest[-2:]))
    tried = list(islice(iterations(ranges), _MAX_ITERATIONS + 1))

    def tiles(pairs: list[tuple[Window, Mapping[Hashable, int]]]) -> tuple[Tile, ...]:
        found = (_spans(window, known) for window, known in pairs)
        return tuple(dict.fromkeys(_tile(each, dims) for each in found if each))

    whole = _tile(tuple((0, size) for size in shape), dims)
    enclosing = tiles([(window, shown) for window in windows[:-1]])
    others = tiles([(windows[-1], known) for known in tried if known])
    figure = TileFigure(whole.rows, whole.columns, _tile(spans, dims), enclosing, others)
    variables = {each.variable: shown[each.variable] for each in ranges if each.variable}
    return Placement(
        _before_loops(chain[0].whole), variables, spans, dims, figure, len(tried) <= _MAX_ITERATIONS
    )


def _chain(op: Operation) -> tuple[SSAValue | None, list[Slice]]:
    """The root, and the slices that lead from it to the op."""
    cut = slice_of(op)
    if cut is None:
        return None, []
    chain, root = [cut], cut.whole
    for _ in range(_MAX_CHAIN):
        if earlier := updated_value(root):
            root = earlier
        elif not isinstance(root.owner, Block) and (cut := slice_of(root.owner)):
            chain.insert(0, cut)
            root = cut.whole
        else:
            break
    return root, chain


def _before_loops(value: SSAValue) -> SSAValue:
    """A carried value goes by the name that it had when it entered the loops."""
    while isinstance(value.owner, Block) and (earlier := updated_value(value)):
        value = earlier
    return value


def _windows(chain: list[Slice], rank: int) -> list[Window]:
    window: Window = [(0, 1)] * rank
    strides: list[Formula] = [1] * rank
    kept, windows = list(range(rank)), []
    for cut in chain:
        window = list(window)
        for dim, offset, size, stride in zip(kept, cut.offsets, cut.sizes, cut.strides, strict=False):
            start = combine("+", window[dim][0], combine("*", index_formula(offset), strides[dim]))
            strides[dim] = combine("*", strides[dim], index_formula(stride))
            last = combine("*", combine("+", index_formula(size), -1), strides[dim])
            window[dim] = start, combine("+", last, 1)
        kept = [dim for at, dim in enumerate(kept) if at not in cut.dropped]
        windows.append(window)
    return windows


def _spans(window: Window, known: Mapping[Hashable, int]) -> tuple[tuple[int, int], ...] | None:
    spans = []
    for start, extent in ((evaluate(start, known), evaluate(extent, known)) for start, extent in window):
        if start is None or extent is None:
            return None
        spans.append((start, start + extent))
    return tuple(spans)


def _tile(spans: tuple[tuple[int, int], ...], dims: tuple[int, ...]) -> Tile:
    (top, bottom), (left, right) = [(0, 1), *(spans[dim] for dim in dims)][-2:]
    return Tile(top, left, bottom - top, right - left)
