"""A multiply and an add that round only once, which NumPy lacks."""

from fractions import Fraction

import numpy as np

from irlens.core.simulator.elements import Array

_SPLITTER = 2.0**27 + 1
_SAFE = 2.0**400  # between its reciprocal and itself, no step on f64 overflows or underflows


def fused_multiply_add(left: Array, right: Array, addend: Array) -> Array:
    if left.dtype != np.float64:  # the product is exact in f64
        return np.asarray(_add_to_odd(left.astype(np.float64) * right, addend), left.dtype)
    left, right, addend = np.broadcast_arrays(left, right, addend)
    product, lost = _two_product(left, right)
    total, rest = _two_sum(addend, product)
    is_plain = (left == 0) | (right == 0) | ~np.isfinite(left) | ~np.isfinite(right)
    result = np.where(is_plain, product + addend, total + _add_to_odd(rest, lost))
    sizes = np.abs([left, right, np.where(addend == 0, 1, addend)])
    is_extreme = ~is_plain & ~((sizes > 1 / _SAFE) & (sizes < _SAFE)).all(0)
    result[is_extreme] = list(map(_exactly, left[is_extreme], right[is_extreme], addend[is_extreme]))
    return result


def _exactly(left: float, right: float, addend: float) -> float:
    if not np.isfinite(addend):
        return addend
    exact = Fraction(left) * Fraction(right) + Fraction(addend)
    try:
        return float(exact)
    except OverflowError:
        return np.inf if exact > 0 else -np.inf


def _two_sum(left: Array, right: Array) -> tuple[Array, Array]:
    """The rounded sum, and what rounding took from it."""
    total = left + right
    share = total - left
    return total, (left - (total - share)) + (right - share)


def _two_product(left: Array, right: Array) -> tuple[Array, Array]:
    def halves(value: Array) -> tuple[Array, Array]:
        high = value * _SPLITTER - (value * _SPLITTER - value)
        return high, value - high

    product, (a, b), (c, d) = left * right, halves(left), halves(right)
    return product, a * c - product + a * d + b * c + b * d


def _add_to_odd(left: Array, right: Array) -> Array:
    """An inexact sum gets an odd last bit, so that a second rounding cannot take it for a tie."""
    total, lost = _two_sum(left, right)
    moves = (np.abs(lost) > 0) & (np.asarray(total).view(np.int64) % 2 == 0)
    return np.where(moves, np.nextafter(total, np.copysign(np.inf, lost)), total)
