"""The operations that reductions are made of, under the names that `#vector.kind` gives them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from irlens.core.simulator.elements import Array, Element
from irlens.core.simulator.stop import UNKNOWN
from irlens.core.support.op_table import OpTable

_UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
    **dict.fromkeys(("maxsi", "maxui", "maximumf"), np.maximum),
    **dict.fromkeys(("minsi", "minui", "minimumf"), np.minimum),
}

KIND_OF_OP = OpTable[str]("execute")


def _with_signed_zeros(choose: np.ufunc, negative_wins: bool) -> Callable[[Array, Array], Any]:
    """NumPy takes -0 and +0 for equal; MLIR orders them."""

    def run(left: Array, right: Array) -> Any:
        chosen = choose(left, right)
        if np.all(left) or np.all(right) or not (tied := (left == 0) & (right == 0)).any():
            return chosen
        return np.where(tied, np.where(np.signbit(left) == negative_wins, left, right), chosen)

    return run


maximum = _with_signed_zeros(np.maximum, negative_wins=False)
minimum = _with_signed_zeros(np.minimum, negative_wins=True)
_ORDERING_ZEROS = {"maximumf": maximum, "minimumf": minimum}


@dataclass(frozen=True)
class Combiner:
    kind: str
    element: Element

    @property
    def rounds_often(self) -> bool:
        """Whether the order of the steps shows in the result by more than the last few bits."""
        return self.element.is_float and self.element.bits < 32 and self.kind in ("add", "mul")

    @property
    def identity(self) -> Array:
        element, kind = self.element, self.kind
        if element.is_float:
            known = {"add": -0.0, "mul": 1.0, "maximumf": -np.inf, "minimumf": np.inf}
            return element.array(known.get(kind, np.nan))
        half = 1 << (element.bits - 1)
        return element.wrap(
            {"mul": 1, "and": -1, "minui": -1, "maxsi": -half, "minsi": half - 1}.get(kind, 0)
        )

    def combine(self, left: Array, right: Array) -> Array:
        function = _ORDERING_ZEROS.get(self.kind, _UFUNCS[self.kind])
        return self._narrow(function(self._widen(left), self._widen(right)))

    def combine_scalars(self, left: Any, right: Any) -> Any:
        if self.kind == "assign":
            return right
        if left is UNKNOWN or right is UNKNOWN:
            return UNKNOWN
        return self.combine(self.element.array(left), self.element.array(right)).item()

    def reduce(self, start: Array, values: Array, axes: tuple[int, ...]) -> Array:
        """Folds the axes into `start`, which has size 1 along them."""
        if not values.size:
            return start
        if not self.rounds_often:
            values = self._widen(values)
            first = {"initial": self.identity} if self.element.is_float else {}
            folded = _UFUNCS[self.kind].reduce(values, axes, dtype=values.dtype, keepdims=True, **first)
            if self.kind in _ORDERING_ZEROS and not folded.all():
                winner = self.element.array(-0.0 if self.kind == "minimumf" else 0.0)
                has_winner = (np.signbit(values) == np.signbit(winner)).any(axes, keepdims=True)
                folded = np.where((folded == 0) & has_winner, winner, folded)
            return self.combine(start, self._narrow(folded))
        terms = np.moveaxis(values, axes, range(len(axes))).reshape(-1, *start.shape)
        return self._narrow(_UFUNCS[self.kind].accumulate(np.concatenate([start[None], terms]))[-1])

    def _widen(self, value: Array) -> Array:
        if self.element.is_float:
            return value
        return self.element.unsigned(value) if self.kind.endswith("ui") else self.element.signed(value)

    def _narrow(self, value: Any) -> Array:
        return self.element.array(value) if self.element.is_float else self.element.wrap(value)
