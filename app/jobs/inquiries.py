"""Jobs that ask about many steps: an op's history, costs, blame, check, compare, sweep and the report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from irlens.app.jobs.opening import LogName, TextSource, stamp_of, text_of
from irlens.app.jobs.route import Route, RouteTimeline
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.runner import Engine, run_pipeline

if TYPE_CHECKING:
    from irlens.app.report.content import Report, StepDiff, ViewPart
    from irlens.core.records.comparison import Comparison, Trial, Verdict
    from irlens.core.records.costs import Blame, Costs, Jump
    from irlens.core.records.diff import Event
    from irlens.core.records.explanation import ViewRequest

Passes = tuple[PassSpec, ...]
Target = tuple[str | None, str | None]  # the function and the device


def history(route: Route, step: int, op: int) -> Iterator[Event]:
    from irlens.core.reading.changes.history import earlier_events, later_events

    timeline = RouteTimeline(route)
    yield from earlier_events(timeline, step, op)
    yield from later_events(timeline, step, op)


def measure_each(steps: Sequence[tuple[TextSource, Passes]], target: Target) -> Iterator[Costs]:
    """Each step comes with the passes that follow it."""
    from irlens.core.costs.measure import measure_costs

    return (measure_costs(text_of(source), *target, coming) for source, coming in steps)


def jump(before: TextSource, after: TextSource, cost: str, target: Target, coming: Passes) -> Jump:
    from irlens.core.costs.jumps import ops_behind

    return ops_behind(text_of(before), text_of(after), cost, *target, coming)


def blame(
    route: Route,
    start: int,
    asked: str | int,
    engine: Engine,
    target: Target,
    costs: Sequence[Costs] | None,
) -> Blame:
    """About the route's last step. `asked` is a cost's name, or an op of that step."""
    from irlens.passes.inquiry.blame import blame as blame_by_rerun
    from irlens.passes.inquiry.insertion import Question, blame_log, cost_of_op

    timeline = RouteTimeline(route)
    last = len(timeline.steps) - 1
    if isinstance(asked, str):
        question = Question(asked, None, *target)
    else:
        question = Question(cost_of_op(timeline.text(last), asked) or "ops", asked, *target)
    if last > start and timeline.steps[last].spec:
        done = [step.spec for step in timeline.steps[start + 1 :] if step.spec]
        return blame_by_rerun(timeline.text(start), done, engine, question, first_step=start)
    return blame_log(timeline, last, question, costs)


def check(route: Route, target: Target) -> Iterator[Verdict]:
    from irlens.passes.inquiry.check import Setup, check_steps

    return check_steps(RouteTimeline(route), Setup(*target))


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


def rerouted(start: Route, passes: Passes, engine: Engine) -> Route:
    """The route, continued by those passes."""
    last = start.log_steps + len(start.rest) - 1
    run = run_pipeline(text_of(start.source(last)), passes, engine)
    steps = (replace(step, index=last + step.index) for step in run.steps[1:])
    return replace(start, rest=(*start.rest, *zip(steps, run.texts[1:], strict=True)))


def route_of_file(path: str, passes: Passes, engine: Engine, module: int) -> Route:
    """A log as it is, a session with its own passes, and plain IR with those that are given."""
    from irlens.app.inputs import read_input
    from irlens.app.session.format import is_session, read_session
    from irlens.app.session.trust import passes_that_start_programs
    from irlens.core.reading.files import split_modules
    from irlens.core.records.steps import Step

    session = read_session(path) if is_session(path) else None
    if session:
        passes, module = tuple(entry.spec for entry in session.passes if entry.enabled), session.module
        is_foreign = passes and session.engine.tool not in (None, engine.tool)
        engine = replace(engine, tool=session.engine.tool)
        if is_foreign or passes_that_start_programs(passes, None):
            raise InputError("this session runs a program; open it, and compare from there", file=path)
    source = read_input(path, engine)
    if isinstance(source, str):
        modules = split_modules(source)
        text = modules[min(module, len(modules) - 1)]
        return rerouted(Route(None, 0, ((Step(0, "input"), text),)), passes, engine)
    log, count = LogName(path, stamp_of(path)), len(source.steps)
    log.remember(source)
    if session and passes and session.start is not None:
        return rerouted(Route(log, min(session.start + 1, count), ()), passes, engine)
    return Route(log, count, ())


def align(left: Route, right: Route, labels: tuple[str, str]) -> Comparison:
    """At once, with the costs and the differences still to come."""
    from irlens.core.records.comparison import Comparison, Side
    from irlens.passes.inquiry.compare import align_steps

    a, b = (tuple(RouteTimeline(route).steps) for route in (left, right))
    return Comparison(
        Side(labels[0], a, (None,) * len(a)), Side(labels[1], b, (None,) * len(b)), align_steps(a, b)
    )


def compare(left: Route, right: Route, labels: tuple[str, str], target: Target) -> Comparison:
    from irlens.passes.inquiry.compare import compare as compare_timelines

    return compare_timelines(RouteTimeline(left), RouteTimeline(right), labels, *target)


def report_parts(
    route: Route,
    index: int,
    request: ViewRequest,
    settings: dict[str, tuple[tuple[str, str], ...]],
    shown: str,
) -> Iterator[StepDiff | ViewPart]:
    """Of the views of step `index`, the one in sight and then each that has a finding."""
    from irlens.app.report.parts import step_diff, view_part

    timeline = RouteTimeline(route)
    for step in timeline.steps[1:]:
        if step.changed:
            yield step_diff(step.index, timeline.text(step.index - 1), timeline.text(step.index))
    for name in dict.fromkeys([shown, *settings]):
        part = view_part(name, replace(request, text=timeline.text(index), settings=settings[name]))
        if part.findings or name == shown:
            yield part


def report_page(report: Report, theme: str) -> bytes:
    """The worker draws with a Qt of its own."""
    from irlens.app.qt import start_qt

    start_qt(offscreen=True, theme=theme)
    from irlens.app.report.page import report_html

    return report_html(report)


def diff_as_markdown(earlier: TextSource, later: TextSource, title: str) -> str:
    from irlens.core.explain.markdown import diff_markdown

    return diff_markdown(text_of(earlier), text_of(later), title)
