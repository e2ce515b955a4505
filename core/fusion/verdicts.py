"""What is decided about one candidate."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from xdsl.ir import Operation

from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.records.source import on_line


class Verdict(StrEnum):
    LEGAL = "legal"
    NOT_WORTH_IT = "not worth it"  # though legal
    ILLEGAL = "illegal"  # it would change the result
    UNSUPPORTED = "unsupported"  # it may be right, but irlens cannot do it, or cannot prove that
    FUSED = "fused"  # by the compiler, into one dispatch


class Obstacle(NamedTuple):
    verdict: Verdict
    reason: str  # without its full stop


def illegal(reason: str) -> Obstacle:
    return Obstacle(Verdict.ILLEGAL, reason)


def unsupported(reason: str) -> Obstacle:
    return Obstacle(Verdict.UNSUPPORTED, reason)


@dataclass(frozen=True, slots=True)
class Figures:
    """Each is None where the sizes are not known."""

    tile_bytes: int | None = None  # of the largest tile
    recompute: float | None = None  # elements computed in all tiles, for each element of the whole
    saved_bytes: int | None = None
    is_estimate: bool = False  # `recompute` is then an upper bound


@dataclass(frozen=True, slots=True)
class Level:
    """Levels count from 1, outermost first. An edge between two untiled ops has the single level 0."""

    number: int
    verdict: Verdict
    reason: str
    place: Operation  # the op that the fused tile would stand before
    shape: tuple[int | None, ...] = ()  # of the largest tile
    figures: Figures = Figures()

    @property
    def is_legal(self) -> bool:
        """Whether a pass can fuse here."""
        return self.verdict in (Verdict.LEGAL, Verdict.NOT_WORTH_IT)


def mention(program: Program, op: Operation) -> str:
    """An op as a sentence names it: "`scf.for` on line 12"."""
    return f"`{op_name(op)}`{on_line(program.site(op))}"
