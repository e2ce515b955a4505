"""What goes into a report. Its parts are plain records, and each can be made in the worker."""

from dataclasses import dataclass

from irlens.core.analyses.catalog import VIEWS
from irlens.core.diagrams.layout import lay_out
from irlens.core.reading.changes.diff import unified
from irlens.core.records.costs import Costs
from irlens.core.records.explanation import Finding, ViewRequest
from irlens.core.records.layout import Layout
from irlens.core.records.source import InputError
from irlens.core.records.steps import Step

_MOST_LINES, _LONGEST_LINE, _MOST_FINDINGS = 600, 400, 200


@dataclass(frozen=True, slots=True)
class StepDiff:
    step: int
    lines: tuple[str, ...]  # as `diff -u` has them
    added: int
    removed: int
    left_out: int  # lines


@dataclass(frozen=True, slots=True)
class ViewPart:
    """`layout` is None, and `error` says why, where the view cannot use the text."""

    name: str
    layout: Layout | None
    findings: tuple[Finding, ...] = ()
    left_out: int = 0  # findings
    error: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    command: str  # makes this report again
    pipeline: str
    steps: tuple[Step, ...]
    costs: tuple[Costs | None, ...]
    diffs: tuple[StepDiff, ...]
    views: tuple[ViewPart, ...]
    notes: str = ""
    step: int | None = None  # the one that the views show; None is the last


def step_diff(step: int, before: str, after: str) -> StepDiff:
    lines = unified(before, after)
    shown = tuple(
        line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines[:_MOST_LINES]
    )
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    return StepDiff(step, shown, added, removed, len(lines) - len(shown))


def view_part(view_name: str, request: ViewRequest) -> ViewPart:
    try:
        analysis = VIEWS[view_name].load()
        findings, layout = analysis.explain(request).findings, lay_out(analysis.draw(request))
    except InputError as error:
        return ViewPart(view_name, None, error=str(error))
    return ViewPart(view_name, layout, findings[:_MOST_FINDINGS], len(findings[_MOST_FINDINGS:]))
