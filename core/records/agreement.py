"""How a run's result compares with the one that the user expects."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Agreement:
    key: str  # `result0`
    status: Literal["same", "differs", "not comparable"]
    sentence: str
    largest_error: float | None = None  # absolute; None where the shapes differ
    index: tuple[int, ...] = ()  # where that is
    tolerance: float = 0.0  # relative
