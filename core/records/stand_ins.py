"""What a run used in place of weights that are not in the text."""

from dataclasses import dataclass

from irlens.core.support.phrasing import format_shape

RESTS_ON_STAND_INS = "on stand-ins for elided weights"


@dataclass(frozen=True, slots=True)
class StandIn:
    """Equal records stand for equal values, given the same seed."""

    name: str  # of the resource; `__elided__` for all that the printer left out
    shape: tuple[int, ...]  # without sizes of 1
    dtype: str
    below: int | None = None  # where it holds indices into a small table
    positive: bool = False  # where a matrix goes under a root

    def __str__(self) -> str:
        return f"{self.name} ({f'{format_shape(self.shape)} {self.dtype}'.strip()})"
