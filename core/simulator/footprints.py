"""The parts of one buffer that accesses touch, as cells of a map that is as small as can be."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irlens.core.simulator.stop import Stop

_MOST_CELLS = 1 << 28


class Strided(NamedTuple):
    start: int  # in bytes
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements
    width: int  # of an element, in bytes


Footprint = Strided | tuple[NDArray[np.int64], int]  # or the addresses of single elements, and their width
CellMaps = tuple[tuple[int, ...], list[Any], Callable[[int], int]]


def cell_maps(footprints: Sequence[Footprint], total_bytes: int) -> CellMaps:
    """The map's shape, each footprint's NumPy index in it, and the address of a cell with a flat index."""
    views = [each for each in footprints if isinstance(each, Strided)]
    boxes = _as_boxes(views) if len(views) == len(footprints) else None
    return boxes or _by_element(footprints, total_bytes)


def _as_boxes(views: Sequence[Strided]) -> CellMaps | None:
    """Tiles of one array are boxes in it. Cutting it only along their edges gives about a cell for each."""
    layouts = {each[1:] for each in views}
    spans = {
        (shape, strides, width): [(1, width)]
        + [(stride * width, size) for size, stride in zip(shape, strides, strict=True) if size > 1 and stride]
        for shape, strides, width in layouts
    }
    steps = sorted({step for each in spans.values() for step, _ in each})
    if steps[0] < 0 or any(larger % smaller for smaller, larger in pairwise(steps)):
        return None
    extents = {layout: _extents(each, steps) for layout, each in spans.items()}
    if None in extents.values():
        return None
    lengths = np.array([larger // smaller for smaller, larger in pairwise(steps)], np.int64)
    lows = np.array([each.start for each in views], np.int64)[:, None] // steps
    lows[:, :-1] %= lengths
    highs = lows + [extents[each[1:]] for each in views]
    if (highs[:, :-1] > lengths).any():
        return None
    edges = [np.union1d(low, high) for low, high in zip(lows.T, highs.T, strict=True)]
    shape = tuple(len(each) - 1 for each in edges)
    if np.prod(shape, dtype=float) > _MOST_CELLS:
        return None
    cuts = [
        map(slice, each.searchsorted(low).tolist(), each.searchsorted(high).tolist())
        for each, low, high in zip(edges, lows.T, highs.T, strict=True)
    ]

    def address_of(cell: int) -> int:
        corner = np.unravel_index(cell, shape)
        return sum(int(each[at]) * step for each, at, step in zip(edges, corner, steps, strict=True))

    return shape, list(zip(*cuts, strict=True)), address_of


def _extents(spans: Sequence[tuple[int, int]], steps: Sequence[int]) -> list[int] | None:
    """A view's size along each step. One long run, as of a collapsed view, may fill several."""
    extents = [1] * len(steps)
    for step, size in spans:
        axis = steps.index(step)
        while size > 1:
            room = steps[axis + 1] // steps[axis] if axis + 1 < len(steps) else size
            if extents[axis] > 1 or (size > room and size % room):
                return None
            extents[axis], size, axis = min(size, room), max(1, size // room), axis + 1
    return extents


def _by_element(footprints: Sequence[Footprint], total_bytes: int) -> CellMaps:
    unit = gcd(*(each[-1] for each in footprints), *(int(np.ravel(each[0])[:1].sum()) for each in footprints))
    if total_bytes // unit > _MOST_CELLS:
        raise Stop("limit", f"shares a buffer of more than {_MOST_CELLS:,} elements in no regular tiles")
    places = []
    for each in footprints:
        if isinstance(each, Strided):
            grids = np.indices(each.shape, np.int64, sparse=True)
            offsets = sum(grid * stride for grid, stride in zip(grids, each.strides, strict=True))
            starts = np.ravel(offsets) * each.width + each.start
        else:
            starts = each[0]
        places.append(starts[:, None] // unit + np.arange(each[-1] // unit))
    return (total_bytes // unit,), places, lambda cell: cell * unit
