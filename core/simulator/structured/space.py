"""Operands seen from the iteration space: an axis for each loop, of size 1 where they do not vary."""

from collections.abc import Iterator, Sequence
from operator import mul
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from xdsl.ir.affine import AffineMap

from irlens.core.ir.semantics.structured import is_linear
from irlens.core.simulator.elements import Array
from irlens.core.simulator.emitting.affine_maps import map_function, plain_dimension
from irlens.core.simulator.memrefs import MemRef, Shaped, Sizes, check_index_arrays, outside, reach
from irlens.core.simulator.stop import Stop, unsupported


class Access:
    """How one operand is indexed."""

    def __init__(self, indexing: AffineMap) -> None:
        loops = range(indexing.num_dims)
        self.at = map_function(indexing)
        self.plain = [plain_dimension(result) for result in indexing.results]
        self.is_linear = all(map(is_linear, indexing.results))
        self.used = indexing.used_dims()
        # Two iterations that differ in one of these loops never touch the same element.
        self.separating = {min(dims) for result in indexing.results if len(dims := result.used_dims()) == 1}
        self.is_permutation = None not in self.plain and len(self.used) == len(self.plain)
        if self.is_permutation:
            self._order = [self.plain.index(loop) for loop in sorted(self.used)]
            self._spread = (*(slice(None) if loop in self.used else None for loop in loops), ...)
        elif self.is_linear:
            self._origin = self.at(*[0] * len(loops))
            units = [self.at(*(int(loop == moved) for loop in loops)) for moved in loops]
            self._moves = [
                [to - start for to, start in zip(unit, self._origin, strict=True)] for unit in units
            ]

    def check(self, operand: Shaped, sizes: Sizes) -> None:
        if self.is_permutation or 0 in sizes:
            return
        if not self.is_linear:
            check_index_arrays(operand, self.at(*loop_indices(sizes)))
            return
        for axis, start in enumerate(self._origin):
            low, end = reach(start, sizes, [move[axis] for move in self._moves])
            if low < 0 or end > operand.shape[axis]:
                raise outside(operand, axis, low if low < 0 else end - 1)

    def footprint(self, memref: MemRef, sizes: Sizes) -> MemRef:
        """The elements that a linear map reaches."""
        strides = [sum(map(mul, self._moves[loop], memref.strides)) for loop in self.used]
        offset = memref.offset + sum(map(mul, self._origin, memref.strides))
        return memref.view([sizes[loop] for loop in self.used], strides, offset)

    def view(self, array: Array, sizes: Sizes) -> Array:
        """A copy if the map is not linear."""
        if self.is_permutation:
            return array.transpose(self._order)[self._spread]
        if not self.is_linear:
            return np.array(array[self.at(*loop_indices(sizes))], array.dtype, ndmin=len(sizes), copy=None)
        shape = [size if loop in self.used else 1 for loop, size in enumerate(sizes)]
        strides = [sum(map(mul, move, array.strides)) for move in self._moves]
        first: tuple[Any, ...] = (*(slice(start, None) for start in self._origin), ...)
        return as_strided(array[first], shape, strides)


def loop_indices(sizes: Sizes) -> tuple[Array, ...]:
    return np.indices(sizes, np.int64, sparse=True)


def loop_sizes(accesses: Sequence[Access], operands: Sequence[Shaped], loops: int) -> tuple[int, ...]:
    """Also checks that every operand is as large as the loops take it to be."""
    sizes: dict[int, int] = {}
    for access, operand in zip(accesses, operands, strict=True):
        for axis, (loop, size) in enumerate(zip(access.plain, operand.shape, strict=True)):
            if loop is not None and sizes.setdefault(loop, size) > size:
                raise outside(operand, axis, sizes[loop] - 1)
            if loop is not None and sizes[loop] < size:
                cause = (
                    f"has operands that disagree on the size of loop d{loop}: {sizes[loop]:,} and {size:,}"
                )
                raise Stop("out of bounds", cause, dimension=loop, size=size)
    if len(sizes) < loops:
        raise unsupported("no operand gives the size of one of its loops")
    ordered = tuple(sizes[loop] for loop in range(loops))
    for access, operand in zip(accesses, operands, strict=True):
        access.check(operand, ordered)
    return ordered


def part(view: Array, axis: int, start: int, end: int) -> Array:
    return view if view.shape[axis] == 1 else view[(slice(None),) * axis + (slice(start, end),)]


def pieces(views: Sequence[Array], most: int, *, together: bool) -> Iterator[Sequence[Array]]:
    """Cuts the space until no view, or all of them broadcast `together`, has more than `most` elements."""
    shape = (
        np.broadcast_shapes(*(view.shape for view in views)) if together else max(views, key=np.size).shape
    )
    if np.prod(shape, dtype=float) <= most:
        yield views
        return
    axis = next(axis for axis, size in enumerate(shape) if size > 1)
    length = max(1, int(most // np.prod(shape[axis + 1 :], dtype=float)))
    for start in range(0, shape[axis], length):
        cut = [part(view, axis, start, start + length) for view in views]
        yield from pieces(cut, most, together=together)
