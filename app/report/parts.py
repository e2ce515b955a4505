"""Makes the diffs and views of a report."""

from collections.abc import Iterator, Mapping, Sequence

from irlens.app.report.content import StepDiff, ViewPart
from irlens.core.diagrams.layout import lay_out
from irlens.core.explain.catalog import VIEWS
from irlens.core.explain.pictures import diagram_of
from irlens.core.reading.changes.unified import unified
from irlens.core.records.diagram import without_actions
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import InputError
from irlens.core.records.steps import Timeline
from irlens.core.support.phrasing import shortened

_MOST_LINES, _LONGEST_LINE, _MOST_FINDINGS = 600, 400, 200


def step_diffs(timeline: Timeline) -> Iterator[StepDiff]:
    for step in (step.index for step in timeline.steps[1:] if step.changed):
        lines = unified(timeline.text(step - 1), timeline.text(step))
        shown = tuple(shortened(line, _LONGEST_LINE) for line in lines[:_MOST_LINES])
        added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
        yield StepDiff(step, shown, added, removed, len(lines) - len(shown))


def view_parts(requests: Mapping[str, ViewRequest], wanted: Sequence[str]) -> Iterator[ViewPart]:
    """The wanted ones, and then each other that has a finding."""
    parts = (view_part(name, requests[name]) for name in dict.fromkeys([*wanted, *requests]))
    return (part for part in parts if part.name in wanted or part.findings)


def view_part(view_name: str, request: ViewRequest) -> ViewPart:
    try:
        findings = VIEWS[view_name].load().explain(request).findings
        layout = lay_out(without_actions(diagram_of(view_name, request)))
    except InputError as error:
        return ViewPart(view_name, None, error=str(error))
    return ViewPart(view_name, layout, findings[:_MOST_FINDINGS], len(findings[_MOST_FINDINGS:]))
