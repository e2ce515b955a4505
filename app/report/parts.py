"""Makes the diffs, the views and the device's run of a report."""

from collections.abc import Iterator, Mapping, Sequence

from irlens.app.report.content import DevicePart, StepDiff, ViewPart
from irlens.core.diagrams.layout import lay_out
from irlens.core.explain.catalog import VIEWS
from irlens.core.explain.device_run import run_on_device
from irlens.core.explain.pictures import diagram_of
from irlens.core.reading.changes.unified import unified
from irlens.core.records.arrays import ArrayFile
from irlens.core.records.diagram import without_actions
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.layout import Focus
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


def view_parts(requests: Mapping[str, ViewRequest], wanted: Mapping[str, Focus]) -> Iterator[ViewPart]:
    """The wanted ones, each with its layers open as given, and then each other that has a finding."""
    for name in dict.fromkeys([*wanted, *requests]):
        request, focus = requests[name], wanted.get(name, Focus())
        try:
            findings = VIEWS[name].load().explain(request).findings
            if findings or name in wanted:
                layout = lay_out(without_actions(diagram_of(name, request, focus)), focus)
                yield ViewPart(name, layout, findings[:_MOST_FINDINGS], len(findings[_MOST_FINDINGS:]))
        except InputError as error:
            if name in wanted:
                yield ViewPart(name, None, error=str(error))


def device_part(request: ViewRequest, inputs: Sequence[ArrayFile | None]) -> DevicePart | None:
    """None for a step that puts nothing in memory, or that cannot be simulated."""
    if "memref<" not in request.text and "ttnn." not in request.text:
        return None
    try:
        return DevicePart(run_on_device(request.text, request.function, request.device, inputs))
    except InputError:
        return None
