"""The operations that reductions are made of, under the names that `#vector.kind` gives them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from irlens.core.simulator.elements import Array, Element
from irlens.core.simulator.stop import UNKNOWN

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

# arith's op for each kind, and the kinds in the order of its AtomicRMWKind.
KIND_OF_OP = {
    **{f"arith.{kind}{letter}": kind for kind in ("add", "mul") for letter in "if"},
    **{f"arith.{kind}i": kind for kind in ("and", "or", "xor")},
    **{f"arith.{kind}": kind for kind in _UFUNCS if kind.startswith(("min", "max"))},
}
ATOMIC_KINDS = (
    *("add", "add", "and", "assign", "maximumf", "maxnumf", "maxsi", "maxui"),
    *("minimumf", "minnumf", "minsi", "minui", "mul", "mul", "or", "xor"),
)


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
            return element.array({"add": 0.0, "mul": 1.0}.get(kind, -np.inf if "max" in kind else np.inf))
        half = 1 << (element.bits - 1)
        return element.wrap(
            {"mul": 1, "and": -1, "minui": -1, "maxsi": -half, "minsi": half - 1}.get(kind, 0)
        )

    def combine(self, left: Array, right: Array) -> Array:
        return self._narrow(_UFUNCS[self.kind](self._widen(left), self._widen(right)))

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
            folded = _UFUNCS[self.kind].reduce(values, axes, dtype=values.dtype, keepdims=True)
            return self.combine(start, self._narrow(folded))
        terms = np.moveaxis(values, axes, range(len(axes))).reshape(-1, *start.shape)
        return self._narrow(_UFUNCS[self.kind].accumulate(np.concatenate([start[None], terms]))[-1])

    def _widen(self, value: Array) -> Array:
        if self.element.is_float:
            return value
        return self.element.unsigned(value) if self.kind.endswith("ui") else self.element.signed(value)

    def _narrow(self, value: Any) -> Array:
        return self.element.array(value) if self.element.is_float else self.element.wrap(value)
