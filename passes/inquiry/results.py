"""Whether two arrays agree, up to what reordering a reduction may change."""

from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.comparison import Difference
from irlens.core.support.narrow_floats import epsilon_of

_MOST_CELLS = 128  # along each side of the picture
_FEWEST_FOR_BIAS, _SIGMAS = 8, 4


def is_float(values: NDArray[Any]) -> bool:
    return values.dtype.kind not in "iubO"


def tolerance_of(dtype: Any) -> float:
    """Half of the type's digits."""
    return sqrt(epsilon_of(np.dtype(dtype)))


def difference(
    function: str, output: str, expected: NDArray[Any], actual: NDArray[Any], tolerance: float
) -> Difference | None:
    """NaN in `expected`, as from memory that was never written, allows anything."""
    old, new = expected.astype(np.float64), actual.astype(np.float64)
    errors = errors_of(old, new)
    if is_float(expected) or is_float(actual):
        # A sum that cancels is small, but its error is as large as that of its neighbours.
        sizes = np.abs(old[np.isfinite(old) & (old != 0)])
        typical = float(np.median(sizes)) if sizes.size else 0.0
        allowed = tolerance * (np.where(np.isfinite(old), np.abs(old), 0) + typical)
        wrong = (errors > allowed) & (old != new) & ~np.isnan(old)
    else:
        wrong, tolerance = np.asarray(expected != actual), 0.0
        errors = np.maximum(errors, 1)  # f64 cannot tell large integers apart
    if not wrong.any():
        return None
    errors = np.where(wrong, errors, 0)
    index = tuple(int(each) for each in np.unravel_index(int(wrong.argmax()), wrong.shape))
    pooled, block = _pooled(errors.reshape(-1, errors.shape[-1] if errors.ndim else 1))
    return Difference(
        function,
        output,
        expected.shape,
        index,
        float(old[index]),
        float(new[index]),
        int(wrong.sum()),
        float(errors.max()),
        tolerance,
        pooled,
        block,
    )


def bias_of(expected: NDArray[Any], actual: NDArray[Any]) -> float:
    """By what share all elements are too large, or shifted one way. 0 if chance explains it."""
    old, new = expected.astype(np.float64).ravel(), actual.astype(np.float64).ravel()
    known = np.isfinite(old) & np.isfinite(new)
    old, errors = old[known], new[known] - old[known]
    if old.size < _FEWEST_FOR_BIAS or not (total := np.abs(old).sum()):
        return 0.0
    sums = [
        terms.sum()
        for terms in (errors * np.sign(old), errors)
        if abs(terms.sum()) > _SIGMAS * terms.std() * sqrt(terms.size)
    ]
    return float(max(sums, key=abs, default=0) / total)


def _pooled(matrix: NDArray[np.float64]) -> tuple[NDArray[np.float64], tuple[int, int]]:
    rows, columns = (ceil(size / _MOST_CELLS) for size in matrix.shape)
    for axis, step in enumerate((rows, columns)):
        matrix = np.maximum.reduceat(matrix, np.arange(0, matrix.shape[axis], step), axis=axis)
    return matrix, (rows, columns)


def errors_of(expected: NDArray[Any], actual: NDArray[Any]) -> NDArray[np.float64]:
    """Infinite where either is NaN or infinite."""
    with np.errstate(all="ignore"):
        errors = np.abs(actual.astype(np.float64) - expected.astype(np.float64))
    return np.asarray(np.nan_to_num(errors, nan=np.inf, posinf=np.inf))
