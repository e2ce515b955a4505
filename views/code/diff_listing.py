"""A diff as the lines that the diff pane shows. It uses no Qt, so that a worker can make it."""

from array import array
from bisect import bisect_right
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from irlens.core.records.diff import Diff, Row, Run, Span
from irlens.core.support.phrasing import counted
from irlens.views.code.listing import Listing

SAME, ADDED, REMOVED, GAP = " ", "+", "−", "⋯"
_CONTEXT = 3


@dataclass(frozen=True, slots=True, eq=False)
class DiffListing:
    """Each sequence has one item for each line shown."""

    listing: Listing
    signs: str
    numbers: Sequence[int]  # in the earlier text for a removed line, else in the later one
    spans: dict[int, tuple[Span, ...]]  # the words that differ, by line shown
    rewired: frozenset[int]
    summary: str

    def lines_showing(self, later_lines: Container[int]) -> set[int]:
        shown = enumerate(zip(self.numbers, self.signs, strict=True), 1)
        return {line for line, (number, sign) in shown if number in later_lines and sign in (SAME, ADDED)}

    def line_showing(self, later_line: int) -> int | None:
        at = -1
        while later_line in self.numbers[at + 1 :]:
            at = self.numbers.index(later_line, at + 1)
            if self.signs[at] in (SAME, ADDED):
                return at + 1
        return None


def list_diff(diff: Diff, before: str, after: str) -> DiffListing:
    writer = _Writer(before.split("\n"), after.split("\n"))
    groups = [(kind, list(parts)) for kind, parts in groupby(diff.parts, key=type)]
    for position, (kind, parts) in enumerate(groups if diff.rows else ()):
        if kind is Row:
            writer.add_changes([part for part in parts if isinstance(part, Row)])
        else:
            runs = [part for part in parts if isinstance(part, Run)]
            lines = [line for run in runs for line in range(run.after, run.after + run.length)]
            writer.add_context(lines, _CONTEXT * (position > 0), _CONTEXT * (position < len(groups) - 1))
    counts = [f"{count:,} {kind}" for kind in ("added", "removed", "changed") if (count := diff.count(kind))]
    listing, signs = Listing.of("\n".join(writer.lines)), "".join(writer.signs)
    numbers = array("i", writer.numbers)
    return DiffListing(listing, signs, numbers, writer.spans, frozenset(writer.rewired), ", ".join(counts))


@dataclass
class _Writer:
    old: list[str]
    new: list[str]
    lines: list[str] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    spans: dict[int, tuple[Span, ...]] = field(default_factory=dict)
    rewired: set[int] = field(default_factory=set)
    _headers: list[int] | None = None

    def add_changes(self, rows: list[Row]) -> None:
        for row in rows:
            if row.before:
                self._add(REMOVED, row.before, self.old[row.before - 1], row.before_spans)
        for row in rows:
            if row.after:
                self._add(ADDED, row.after, self.new[row.after - 1], row.after_spans)
                if row.rewired:
                    self.rewired.add(len(self.lines))

    def add_context(self, lines: list[int], head: int, tail: int) -> None:
        skipped = lines[head : len(lines) - tail] if len(lines) > head + tail + 1 else []
        for line in lines[:head] if skipped else lines:
            self._add(SAME, line, self.new[line - 1])
        if skipped:
            place = self._function_at(skipped[-1]) if tail else ""
            self._add(GAP, skipped[0], f"// {counted(len(skipped), 'unchanged line')}{place}")
            for line in lines[len(lines) - tail :]:
                self._add(SAME, line, self.new[line - 1])

    def _function_at(self, line: int) -> str:
        if self._headers is None:
            self._headers = [n for n, text in enumerate(self.new, 1) if ".func " in text and "@" in text]
        if not (count := bisect_right(self._headers, line)):
            return ""
        return ", then in @" + self.new[self._headers[count - 1] - 1].partition("@")[2].partition("(")[0]

    def _add(self, sign: str, number: int, text: str, spans: tuple[Span, ...] = ()) -> None:
        self.lines.append(text)
        self.signs.append(sign)
        self.numbers.append(number)
        if spans:
            self.spans[len(self.lines)] = spans
