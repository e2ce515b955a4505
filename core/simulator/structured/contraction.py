"""Sums of products, as one call of BLAS."""

from math import prod

import numpy as np

from irlens.core.simulator.elements import Array, Element
from irlens.core.simulator.memrefs import Sizes

_EXACT_IN_F64 = 2**53


def contract(left: Array, right: Array, summed: tuple[int, ...], space: Sizes, element: Element) -> Array:
    """A factor has an axis for each loop, or none. The result keeps the summed ones, with size 1."""
    left, right = _spread(left, summed, space), _spread(right, summed, space)
    kept = [axis for axis in range(left.ndim) if axis not in summed]
    rows = [axis for axis in kept if right.shape[axis] == 1]
    columns = [axis for axis in kept if left.shape[axis] == 1 and axis not in rows]
    batch = [axis for axis in kept if axis not in rows and axis not in columns]
    sizes = list(map(max, left.shape, right.shape))
    b, m, k, n = (prod(sizes[axis] for axis in group) for group in (batch, rows, summed, columns))
    product = _matrix_product(
        left.transpose(*batch, *rows, *summed, *columns).reshape(b, m, k),
        right.transpose(*batch, *rows, *summed, *columns).reshape(b, k, n),
        element,
    )
    order = [*batch, *rows, *columns, *summed]
    shaped = product.reshape([1 if axis in summed else sizes[axis] for axis in order])
    return shaped.transpose([order.index(axis) for axis in range(len(order))])


def _spread(factor: Array, summed: tuple[int, ...], space: Sizes) -> Array:
    """A factor that does not vary along a summed axis still counts once for each step on it."""
    own = factor.shape or (1,) * len(space)
    shape = tuple(space[axis] if axis in summed else size for axis, size in enumerate(own))
    return factor if shape == factor.shape else np.broadcast_to(factor, shape)


def _matrix_product(left: Array, right: Array, element: Element) -> Array:
    if element.is_float:
        return np.asarray(left @ right)
    largest = [max(-int(factor.min()), int(factor.max())) for factor in (left, right)]
    if element.bits <= 64 and prod(largest) * left.shape[-1] < _EXACT_IN_F64:
        return element.wrap((left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64))
    return element.wrap(left @ right)
