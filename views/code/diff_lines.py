"""A diff in one column, as the pane and the picture show it."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from irlens.core.records.diff import Diff, Row, Run, Span
from irlens.core.support.phrasing import counted

SAME, ADDED, REMOVED, GAP = " ", "+", "−", "⋯"
_CONTEXT = 3


class DiffLine(NamedTuple):
    sign: str
    before: int  # 0 where that text does not have the line; of a gap, its first line
    after: int
    text: str
    spans: tuple[Span, ...] = ()  # the words that differ
    is_rewired: bool = False


def diff_lines(diff: Diff, old: list[str], new: list[str]) -> Iterator[DiffLine]:
    """Of each change the removed lines and then the added ones, with a few unchanged lines around it."""
    groups = [list(parts) for _, parts in groupby(diff.parts, type)] if diff.rows else []
    for index, parts in enumerate(groups):
        rows = [part for part in parts if isinstance(part, Row)]
        for row in rows:
            if row.before:
                yield DiffLine(REMOVED, row.before, 0, old[row.before - 1], row.before_spans)
        for row in rows:
            if row.after:
                yield DiffLine(ADDED, 0, row.after, new[row.after - 1], row.after_spans, row.rewired)
        runs = [part for part in parts if isinstance(part, Run)]
        yield from _unchanged(runs, new, _CONTEXT * (index > 0), _CONTEXT * (index < len(groups) - 1))


def _unchanged(runs: list[Run], new: list[str], head: int, tail: int) -> Iterator[DiffLine]:
    befores = [line for run in runs for line in range(run.before, run.before + run.length)]
    afters = [line for run in runs for line in range(run.after, run.after + run.length)]

    def lines(start: int, end: int) -> Iterator[DiffLine]:
        return (DiffLine(SAME, befores[at], afters[at], new[afters[at] - 1]) for at in range(start, end))

    if (skipped := len(afters) - head - tail) < 2:
        yield from lines(0, len(afters))
    else:
        yield from lines(0, head)
        yield DiffLine(GAP, befores[head], afters[head], counted(skipped, "unchanged line"))
        yield from lines(head + skipped, len(afters))
