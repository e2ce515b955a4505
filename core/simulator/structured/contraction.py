"""Sums of products, as one call of BLAS."""

from math import prod

import numpy as np

from irlens.core.simulator.elements import Array, Element

_EXACT_IN_F64 = 2**53


def contract(left: Array, right: Array, summed: tuple[int, ...], element: Element) -> Array:
    """Both have an axis for each loop. The result keeps the summed ones, with size 1."""
    left, right = _spread(left, right, summed), _spread(right, left, summed)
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


def _spread(own: Array, other: Array, summed: tuple[int, ...]) -> Array:
    """Spreads a factor along the summed axes on which only the other one varies."""
    shape = [max(size, other.shape[axis]) if axis in summed else size for axis, size in enumerate(own.shape)]
    return own if tuple(shape) == own.shape else np.broadcast_to(own, shape)


def _matrix_product(left: Array, right: Array, element: Element) -> Array:
    if element.is_float:
        return np.asarray(left @ right)
    largest = [max(-int(factor.min()), int(factor.max())) for factor in (left, right)]
    if element.bits <= 64 and prod(largest) * left.shape[-1] < _EXACT_IN_F64:
        return element.wrap((left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64))
    return element.wrap(left @ right)
