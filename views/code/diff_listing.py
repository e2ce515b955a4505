"""A diff as the lines that the diff pane shows. It uses no Qt, so that a worker can make it."""

from array import array
from bisect import bisect_left
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import starmap, zip_longest

from irlens.core.records.diff import Diff, Span
from irlens.views.code.diff_lines import ADDED, GAP, SAME, DiffLine, diff_lines
from irlens.views.code.listing import Listing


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
    new = after.split("\n")
    lines = list(diff_lines(diff, before.split("\n"), new))
    headers = [n for n, text in enumerate(new, 1) if ".func " in text and "@" in text] if lines else []

    def text_of(line: DiffLine, following: DiffLine | None) -> str:
        if line.sign != GAP:
            return line.text
        if not following or not (count := bisect_left(headers, following.after)):
            return f"// {line.text}"
        name = new[headers[count - 1] - 1].partition("@")[2].partition("(")[0]
        return f"// {line.text}, then in @{name}"

    counts = [f"{count:,} {kind}" for kind in ("added", "removed", "changed") if (count := diff.count(kind))]
    return DiffListing(
        Listing.of("\n".join(starmap(text_of, zip_longest(lines, lines[1:])))),
        "".join(line.sign for line in lines),
        array("i", (line.after or line.before for line in lines)),
        {shown: line.spans for shown, line in enumerate(lines, 1) if line.spans},
        frozenset(shown for shown, line in enumerate(lines, 1) if line.is_rewired),
        ", ".join(counts),
    )
