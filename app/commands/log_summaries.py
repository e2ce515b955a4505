"""What `steps --phases`, `--timing` and `--dispatch` list."""

from collections.abc import Sequence
from dataclasses import replace

from irlens.app.commands.answers import Answer
from irlens.app.subject import Subject
from irlens.core.reading.logs.log import Log
from irlens.core.reading.logs.phases import dispatch_named, dispatch_of, dispatch_steps, phases_of
from irlens.core.records.source import InputError
from irlens.core.records.steps import Step
from irlens.core.records.timing import format_seconds
from irlens.core.support.phrasing import suggestion
from irlens.core.support.tables import table


def list_phases(subject: Subject) -> Answer:
    steps, phases = subject.timeline.steps, []
    rows = [["first", "last", "changed", "dispatches", "phase"]]
    for phase in phases_of(steps):
        own = steps[phase.steps.start : phase.steps.stop]
        dispatches = list(dict.fromkeys(filter(None, map(dispatch_of, own))))
        counts = {"first": own[0].index, "last": own[-1].index, "changed": sum(step.changed for step in own)}
        phases.append({"name": phase.name, "nested": phase.is_nested, **counts, "dispatches": dispatches})
        rows.append([*map(str, counts.values()), str(len(dispatches) or ""), phase.name])
    return Answer({"phases": phases}, table(rows, range(4)), subject.errors[:1])


def list_times(subject: Subject) -> Answer:
    if not (timing := subject.source.timing if isinstance(subject.source, Log) else None):
        raise InputError("it holds no timing report; make a log with --mlir-timing --mlir-print-ir-after-all")
    rows, passes = [["time", "share", "runs", "pass"]], []
    for each in timing.passes:
        name, runs = each.name + " (with the passes that it runs)" * each.runs_others, len(each.steps)
        rows.append([format_seconds(each.seconds), timing.share(each), str(runs or ""), name])
        passes.append(
            {"pass": each.name, "seconds": each.seconds, "runs": runs, "runs_others": each.runs_others}
        )
    return Answer({"seconds": timing.seconds, "passes": passes}, [timing.sentence, *table(rows, range(3))])


def steps_of_dispatch(steps: Sequence[Step], name: str) -> list[Step]:
    known = {
        each: dispatch
        for step in steps
        if (dispatch := dispatch_of(step))
        for each in (dispatch, step.function)
    }
    if not (found := known.get(dispatch_named(name))):
        raise InputError(f"no step ran on a dispatch named '{name}'{suggestion(name, known)}")
    return dispatch_steps(steps, found)


def with_milestones(answer: Answer, subject: Subject, name: str) -> Answer:
    from irlens.core.iree.dispatches.milestones import milestones_of  # slow to import

    found = list(milestones_of(subject.timeline, name))
    listed = [
        {"title": each.title, "step": each.step, "pass": each.made_by, "detail": each.detail}
        for each in found
    ]
    lines = [*answer.lines, *(each.sentence for each in found)]
    return replace(answer, data={**answer.data, "milestones": listed}, lines=lines)
