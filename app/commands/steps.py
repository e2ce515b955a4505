"""`irlens steps`: the steps of a pipeline or a log."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from irlens.app.commands.answers import Answer, answer_each
from irlens.app.commands.log_summaries import list_phases, list_times, steps_of_dispatch, with_milestones
from irlens.app.commands.options import (
    INPUT_HELP,
    add_common_options,
    add_comparing_options,
    add_input_option,
    usage_error,
)
from irlens.app.subject import Subject
from irlens.core.reading.logs.phases import dispatch_of
from irlens.core.reading.weight_store import whole
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import Step
from irlens.core.records.timing import time_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=INPUT_HELP)
    parser.add_argument("--show", type=int, metavar="N", help="print the IR of step N instead")
    parser.add_argument("--phases", action="store_true", help="list the phases and their dispatches instead")
    parser.add_argument(
        "--timing", action="store_true", help="list a log's pass times instead, slowest first"
    )
    parser.add_argument("--dispatch", metavar="NAME", help="only the steps that touch this dispatch")
    parser.add_argument("--costs", action="store_true", help="add what each step costs")
    parser.add_argument(
        "--check",
        action="store_true",
        help="simulate each step; exit 1 if a result changes, 3 if one is not known",
    )
    add_input_option(parser, "for --check: once for each argument, in order; they are tried first")
    add_comparing_options(parser, "--check")
    add_common_options(parser)


def run(arguments: Namespace) -> int:
    if arguments.arrays and not arguments.check:
        raise usage_error("--input is for --check")
    arguments.reads_every_step = arguments.costs or arguments.check
    arguments.prints_steps = arguments.reads_every_step or bool(arguments.dispatch)
    instead = [arguments.phases, arguments.timing, arguments.dispatch, arguments.show is not None]
    if any(instead[:3]) and sum(map(bool, [*instead, arguments.reads_every_step])) > 1:
        raise usage_error("--phases, --timing and --dispatch each make a list of their own")
    if arguments.phases or arguments.timing:
        return answer_each(arguments.inputs, arguments, list_phases if arguments.phases else list_times)
    if arguments.show is not None:
        if arguments.costs or arguments.check:
            raise usage_error("--show prints IR, so it cannot be used with --costs or --check")
        arguments.step = arguments.show
        return answer_each(arguments.inputs, arguments, _show)
    return answer_each(arguments.inputs, arguments, partial(_list, arguments))


def _show(subject: Subject) -> Answer:
    text = whole(subject.text)
    steps = [_step_data(step) for step in subject.timeline.steps]
    if doubt := subject.timeline.steps[subject.index].uncertain:
        print(Diagnostic(doubt, file=subject.text_name(subject.index), severity="note"), file=sys.stderr)
    return Answer({"steps": steps, "index": subject.index, "ir": text}, [text.rstrip("\n")])


def _list(arguments: Namespace, subject: Subject) -> Answer:
    if isinstance(subject.source, str) and not subject.choices.pipeline:
        from irlens.app.commands.costing import check_choices

        check_choices(subject)  # no pass has read the text
    steps, errors = subject.timeline.steps, subject.errors
    if arguments.dispatch:
        steps = steps_of_dispatch(steps, arguments.dispatch)
    listed = [_step_data(step) for step in steps] if arguments.json or arguments.reads_every_step else []
    data = {"steps": listed, **({"error": str(errors[0])} if errors else {})}
    answer = Answer(data, map(_step_line, steps), errors[:1])
    if arguments.dispatch:
        answer = with_milestones(answer, subject, arguments.dispatch)
    if arguments.costs or arguments.check:
        from irlens.app.commands.step_columns import with_check, with_costs

        answer = with_costs(answer, subject) if arguments.costs else answer
        answer = with_check(answer, subject, arguments) if arguments.check else answer
    return answer


def _step_data(step: Step) -> dict[str, Any]:
    data = {"index": step.index, "pass": step.name, "changed": step.changed, "failed": step.failed}
    extras = {
        "scope": step.scope,
        "dispatch": dispatch_of(step),
        "seconds": not step.spec and step.seconds,
        "is_mean": step.is_mean,
        "before": step.before,
        "uncertain": step.uncertain,
        "command": step.command,
        "messages": list(map(str, step.diagnostics)),
    }
    return data | {key: value for key, value in extras.items() if value}


def _step_line(step: Step) -> str:
    state = "FAILED" if step.failed else "changed" if step.changed else "" if step.index == 0 else "no change"
    line = f"{step.index:>5}  {state:<9}  {'before ' * step.before}{step.spec or step.name}"
    cause = step.error.message if step.error else ""
    took = "" if step.spec else time_of(step)
    remarks = [step.scope and f"[{step.scope}]", took, step.uncertain and "(uncertain)", cause]
    return "  ".join(filter(None, [line, *remarks]))
