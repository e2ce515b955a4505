"""Jobs about the ops of a step: where they are, what they touch, and where a selection goes."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from irlens.app.jobs.opening import TextSource, text_of
from irlens.core.records.explanation import Choice, ViewRequest
from irlens.core.records.source import Diagnostic, Site
from irlens.core.records.steps import Step

if TYPE_CHECKING:
    from irlens.core.records.diff import Match
    from irlens.core.records.inspection import Inspection

_MAX_MENTIONS, _MAX_BLAMED, _MAX_MESSAGES = 500, 8, 200
Mentions = dict[int, list[tuple[int, int]]]


@dataclass(frozen=True, slots=True, eq=False)
class OpIndex:
    """Enough of an outline for the window to turn a click into an op at once. Indexed by op."""

    lines: Sequence[int]
    columns: Sequence[int]
    start_columns: Sequence[int]
    header_ends: Sequence[int]  # the line on which its first region opens, or else its last
    last_lines: Sequence[int]
    parents: Sequence[int]  # -1 at the top
    count: int  # as the costs have it
    functions: dict[str, int]
    faults: tuple[Diagnostic, ...]
    frontend: str | None  # the exporter's dialect that it is in

    def site(self, op: int) -> Site:
        return Site(op, self.lines[op], self.columns[op])

    def ancestors(self, op: int) -> tuple[int, ...]:
        found = []
        while (op := self.parents[op]) >= 0:
            found.append(op)
        return tuple(found)

    def op_at(self, line: int, column: int) -> int | None:
        first, stop = bisect_left(self.lines, line), bisect_right(self.lines, line)
        if first < stop:
            return max((op for op in range(first, stop) if self.start_columns[op] <= column), default=first)
        around = (stop - 1, *self.ancestors(stop - 1)) if stop else ()
        return next((op for op in around if self.last_lines[op] >= line), None)


def op_count(text: str) -> int:
    from irlens.core.costs.tally import shares_of

    return len(shares_of(text, "ops"))


def index_ops(text: str) -> OpIndex:
    from irlens.core.reading.frontends import frontend_in
    from irlens.core.reading.scanner import outline_of
    from irlens.core.reading.symbols import functions, symbol_of
    from irlens.core.reading.values import faults_of

    outline = outline_of(text)
    ops = outline.ops
    header_ends = (op.line + text.count("\n", op.name_start, op.head_end) for op in ops)
    return OpIndex(
        lines=array("i", (op.line for op in ops)),
        columns=array("i", (outline.site(op).column for op in ops)),
        start_columns=array("i", (op.start - text.rfind("\n", 0, op.start) for op in ops)),
        header_ends=array("i", header_ends),
        last_lines=array("i", map(outline.last_line, ops)),
        parents=array("i", (op.parent.index if op.parent else -1 for op in ops)),
        count=op_count(text),
        functions={name: op.index for op in functions(outline) if (name := symbol_of(outline, op))},
        faults=tuple(faults_of(outline)),
        frontend=frontend_in(outline),
    )


def follow(known: TextSource, op: int, text: str, backward: bool) -> Match | None:
    """Where an op of the `known` step is in `text`."""
    from irlens.core.reading.changes.history import follow_op

    return follow_op(text, text_of(known), op, True) if backward else follow_op(text_of(known), text, op)


def follow_stepwise(steps: Sequence[TextSource], op: int, backward: bool) -> Match | None:
    """Where an op of the first of these steps is in the last. None if it is lost on the way."""
    match = None
    for known, following in pairwise(steps):
        if (match := follow(known, op, text_of(following), backward)) is None:
            break
        op = match.before if backward else match.after
    return match


def first_named(name: str, text: str) -> int | None:
    from irlens.core.reading.scanner import outline_of

    return next((op.index for op in outline_of(text).ops if op.name == name), None)


def place_messages(step: Step, text: str) -> list[tuple[Diagnostic, list[Site]]]:
    """The errors and warnings of a log's step, each with the ops of its dump that it may be about."""
    from irlens.core.reading.logs.failure import ops_blamed
    from irlens.core.reading.scanner import outline_of

    outline = outline_of(text)

    def sites(message: str) -> list[Site]:
        blamed = ops_blamed(outline, message, step.tool_output, step.function)
        return [outline.site(op) for op in blamed[:_MAX_BLAMED]]

    messages = step.diagnostics[:_MAX_MESSAGES]
    return [(each, sites(each.message)) for each in messages if each.severity != "note"]


def first_blamed(step: Step, text: str) -> int | None:
    return next((sites[0].op for _, sites in place_messages(step, text) if sites), None)


def inspect_op(request: ViewRequest, op: int) -> Inspection:
    from irlens.core.explain.inspection.inspect import inspect

    return inspect(request, op)


def choices_for(request: ViewRequest, op: int) -> list[Choice]:
    from irlens.core.explain.choices import choices

    return choices(request, op)


def mentions(text: str, op: int) -> Mentions:
    """By line: where the op's results are used, and where its operands are defined."""
    from irlens.core.reading.scanner import outline_of
    from irlens.core.reading.values import values_of

    values = values_of(outline_of(text))
    spans = {(use.start, use.end) for value in values.results[op] for use in value.uses[:_MAX_MENTIONS]}
    defined = (use.value for use in values.operands[op][:_MAX_MENTIONS] if use.value.op)
    spans |= {(value.start, value.start + len(value.name.partition("#")[0])) for value in defined}
    found: Mentions = {}
    line, counted_to = 1, 0
    for start, end in sorted(spans):
        line, counted_to = line + text.count("\n", counted_to, start), start
        line_start = text.rfind("\n", 0, start) + 1
        found.setdefault(line, []).append((start - line_start, end - line_start))
    return found


def producer(text: str, op: int) -> int | None:
    """Of several, the nearest that is not a constant."""
    from irlens.core.reading.scanner import outline_of
    from irlens.core.reading.values import values_of

    producers = [use.value.op for use in values_of(outline_of(text)).operands[op] if use.value.op]
    best = max(producers, key=lambda each: (not each.name.endswith("constant"), each.index), default=None)
    return best.index if best else None


def user(text: str, op: int) -> int | None:
    """The first user of its results, or else of its regions' arguments."""
    from irlens.core.reading.scanner import outline_of
    from irlens.core.reading.values import values_of

    outline = outline_of(text)
    values = values_of(outline)
    defined = values.results[op] or values.all_arguments(outline.ops[op])
    return min((use.op.index for value in defined for use in value.uses), default=None)


def definition(text: str, op: int | None, line: int, column: int) -> tuple[int, int] | None:
    """Where the value, symbol or alias at that place is defined; with none there, the op's first operand."""
    from irlens.core.reading.definitions import definition_at
    from irlens.core.reading.scanner import outline_of

    outline = outline_of(text)
    offset = definition_at(
        outline, op, len("\n".join(["", *text.split("\n", line)[: line - 1]])) + column - 1
    )
    return None if offset is None else outline.position(offset)
