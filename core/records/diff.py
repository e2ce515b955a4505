"""What differs between two texts, which op is which, and what happened to one op."""

from dataclasses import dataclass, field
from typing import Literal

from irlens.core.records.source import Site

Span = tuple[int, int]  # columns in one line, counted from 0, the end left out


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a side-by-side diff. Lines count from 1; 0 means that this side has none."""

    before: int
    after: int
    before_spans: tuple[Span, ...] = ()
    after_spans: tuple[Span, ...] = ()
    rewired: bool = False  # it reads the same, but an operand now comes from elsewhere

    @property
    def kind(self) -> Literal["added", "removed", "changed"]:
        return "added" if not self.before else "changed" if self.after else "removed"


@dataclass(frozen=True, slots=True)
class Run:
    """`length` consecutive lines that say the same on both sides."""

    before: int
    after: int
    length: int


@dataclass(frozen=True, slots=True)
class Diff:
    """`parts` go down both texts together.

    A line in no part does not count: it is blank, a comment, an alias's definition, or the rest of an op
    that the other side writes on fewer lines.
    """

    parts: tuple[Run | Row, ...] = ()

    @property
    def rows(self) -> list[Row]:
        return [part for part in self.parts if isinstance(part, Row)]

    def count(self, kind: str) -> int:
        return sum(row.kind == kind for row in self.rows)


@dataclass(frozen=True, slots=True)
class Match:
    """Two ops, by their indexes in the outlines. `changed` is about the op itself, not those inside it."""

    before: int
    after: int
    changed: bool = False
    guessed: bool = False


@dataclass(frozen=True, slots=True)
class Matching:
    """`forward` is keyed by the old op, `backward` by the new one.

    `became` has, for a removed op, what took its place, the likeliest first; `origins` is the reverse.
    """

    forward: dict[int, Match] = field(default_factory=dict)
    backward: dict[int, Match] = field(default_factory=dict)
    added: tuple[int, ...] = ()
    removed: tuple[int, ...] = ()
    became: dict[int, tuple[Match, ...]] = field(default_factory=dict)
    origins: dict[int, Match] = field(default_factory=dict)

    def successor(self, op: int) -> Match | None:
        """Where a selection goes on stepping forward."""
        return self.forward.get(op) or next(iter(self.became.get(op, ())), None)

    def predecessor(self, op: int) -> Match | None:
        return self.backward.get(op) or self.origins.get(op)


@dataclass(frozen=True, slots=True)
class Event:
    """What one step did to an op. `site` is in that step's text, and None once the op has vanished."""

    step: int
    kind: Literal["appeared", "changed", "became", "vanished"]
    name: str  # the op's name from this step on
    site: Site | None
    guessed: bool = False
    others: tuple[str, ...] = ()  # with "became": the names of the other ops that took its place
