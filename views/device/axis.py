"""An address axis that folds the stretches which nothing ever uses, so that small buffers can be seen."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irlens.views.device.moment import Bank

_FOLD_HEIGHT, _MOST_FOLDS = 17, 3


class AddressAxis:
    """A bank that ran out is drawn to scale, since the size of its gaps is then the point."""

    def __init__(self, bank: Bank, top: float, bottom: float) -> None:
        low, high = bank.memory.reserved_base, bank.memory.size
        self.folds = [] if bank.overflow else _unused(bank, low, high)
        self.addresses = sorted({low, high, *(end for fold in self.folds for end in fold)})
        stretches = list(pairwise(self.addresses))
        shown = high - low - sum(end - start for start, end in self.folds)
        fold_height = min(_FOLD_HEIGHT, (bottom - top) / 6) if shown else bottom - top
        scale = (bottom - top - fold_height * len(self.folds)) / max(shown, 1)
        heights = [fold_height if pair in self.folds else (pair[1] - pair[0]) * scale for pair in stretches]
        self._ys = bottom - np.cumsum([0, *heights])

    def ys(self, addresses: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.interp(np.asarray(addresses, float), self.addresses, self._ys))

    def y(self, address: int) -> float:
        return float(self.ys(address))


def _unused(bank: Bank, low: int, high: int) -> list[tuple[int, int]]:
    rows = bank.trace.buffer_rows
    starts, sizes = rows["address"][bank.buffer_indices], rows["bytes_per_bank"][bank.buffer_indices]
    order = starts.argsort()
    free_from = np.append(low, np.maximum.accumulate((starts + sizes)[order]))
    free_to = np.append(starts[order], high)
    lengths = np.maximum(free_to - free_from, 0)
    used = high - low - lengths.sum()
    longest = lengths.argsort()[-_MOST_FOLDS:]
    return [(int(free_from[at]), int(free_to[at])) for at in longest if lengths[at] > used / 2]
