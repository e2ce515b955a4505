"""Jobs that ask about many steps: an op's history, costs, blame, check, compare, sweep and the report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from irlens.app.jobs.opening import TextSource, remembered, stamp_of, text_of
from irlens.core.records.arrays import ArrayFile
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.runner import Engine, PipelineRun

if TYPE_CHECKING:
    from irlens.app.report.content import Part, Report
    from irlens.core.records.comparison import Comparison, Trial, Verdict
    from irlens.core.records.costs import Blame, Costs, Jump
    from irlens.core.records.diff import Event
    from irlens.core.records.explanation import ViewRequest
    from irlens.core.records.layout import Focus

Passes = tuple[PassSpec, ...]
Target = tuple[str | None, str | None]  # the function and the device


def history(timeline: PipelineRun, step: int, op: int) -> Iterator[Event]:
    from irlens.core.reading.changes.history import earlier_events, later_events

    yield from earlier_events(timeline, step, op)
    yield from later_events(timeline, step, op)


def jump(before: TextSource, after: TextSource, cost: str, target: Target, coming: Passes) -> Jump:
    from irlens.core.costs.jumps import ops_behind

    return ops_behind(text_of(before), text_of(after), cost, *target, coming)


def blame(timeline: PipelineRun, asked: str | int, target: Target, costs: Sequence[Costs] | None) -> Blame:
    """About the last step. `asked` is a cost's name, or an op of that step."""
    from irlens.passes.inquiry.blame import blame
    from irlens.passes.inquiry.insertion import Question, cost_of_op

    if isinstance(asked, str):
        return blame(timeline, Question(asked, None, *target), costs)
    return blame(timeline, Question(cost_of_op(timeline.text(timeline.last), asked) or "ops", asked, *target))


def check(timeline: PipelineRun, target: Target, inputs: Sequence[ArrayFile | None]) -> Iterator[Verdict]:
    from irlens.core.simulator.array_files import read_arrays
    from irlens.passes.inquiry.check import Setup, check_steps

    return check_steps(timeline, Setup(*target, inputs=tuple(read_arrays(inputs))))


def sweep(
    given: TextSource,
    passes: Passes,
    position: int,
    option: str,
    values: Sequence[str],
    engine: Engine,
    target: Target,
) -> Iterator[Trial]:
    from irlens.passes.inquiry.sweep import try_value

    return (try_value(text_of(given), passes, position, option, value, engine, *target) for value in values)


def continued(run: PipelineRun, passes: Passes) -> PipelineRun:
    """From its last step on, with other passes."""
    return replace(run, given=run.text(run.start), coming=passes, tool_built=None).finished()


def timeline_of_file(
    path: str, passes: Passes, engine: Engine, device: str | None, module: int
) -> PipelineRun:
    """A log as it is, a session with its own passes, and plain IR with those that are given."""
    from irlens.app.inputs import read_input
    from irlens.app.session.format import is_session, read_session
    from irlens.app.session.trust import passes_that_start_programs
    from irlens.core.reading.files import split_modules

    session = read_session(path) if is_session(path) else None
    if session:
        passes, module = session.enabled_passes, session.module
        is_foreign = passes and session.engine.tool not in (None, engine.tool)
        engine = replace(engine, tool=session.engine.tool)
        if is_foreign or passes_that_start_programs(passes, None):
            raise InputError("this session runs a program; open it, and compare from there", file=path)
    source = read_input(path, engine)
    if isinstance(source, str):
        modules = split_modules(source)
        return PipelineRun(modules[min(module, len(modules) - 1)], passes, engine, device).finished()
    run = PipelineRun("", (), engine, device, remembered(path, stamp_of(path), source), len(source.steps) - 1)
    if session and passes and session.start is not None:
        return continued(run.up_to(min(session.start, run.last)), passes)
    return run


def align(left: PipelineRun, right: PipelineRun, labels: tuple[str, str]) -> Comparison:
    """At once, with the costs and the differences still to come."""
    from irlens.core.records.comparison import Comparison, Side
    from irlens.passes.inquiry.compare import align_steps

    a, b = tuple(left.steps), tuple(right.steps)
    return Comparison(
        Side(labels[0], a, (None,) * len(a)), Side(labels[1], b, (None,) * len(b)), align_steps(a, b)
    )


def compare(left: PipelineRun, right: PipelineRun, labels: tuple[str, str], target: Target) -> Comparison:
    from irlens.passes.inquiry.compare import compare as compare_timelines

    return compare_timelines(left, right, labels, *target)


def report_parts(
    timeline: PipelineRun,
    index: int,
    requests: dict[str, ViewRequest],
    shown: dict[str, Focus],
    inputs: Sequence[ArrayFile | None],
) -> Iterator[Part]:
    from irlens.app.report.parts import device_part, step_diffs, view_parts

    yield from step_diffs(timeline)
    requests = {name: replace(each, text=timeline.text(index)) for name, each in requests.items()}
    yield from view_parts(requests, shown)
    if device := device_part(requests["dataflow"], inputs):
        yield device


def report_page(report: Report, theme: str) -> bytes:
    """The worker draws with a Qt of its own."""
    from irlens.app.qt import start_qt

    start_qt(offscreen=True, theme=theme)
    from irlens.app.report.page import report_html

    return report_html(report)


def diff_as_markdown(earlier: TextSource, later: TextSource, title: str) -> str:
    from irlens.core.explain.markdown import diff_markdown

    return diff_markdown(text_of(earlier), text_of(later), title)
