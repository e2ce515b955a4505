"""`irlens steps`: the steps of a pipeline or a log."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from irlens.app.commands.common import INPUT_HELP, Answer, add_common_options, answer_each
from irlens.app.subject import Subject
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import Step


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=INPUT_HELP)
    parser.add_argument("--show", type=int, metavar="N", help="print the IR of step N instead")
    add_common_options(parser)


def run(arguments: Namespace) -> int:
    if arguments.show is not None:
        arguments.step = arguments.show
        return answer_each(arguments.inputs, arguments, _show)
    return answer_each(arguments.inputs, arguments, _list)


def _show(subject: Subject) -> Answer:
    text = subject.text
    steps = [_step_data(step) for step in subject.timeline.steps]
    if doubt := subject.timeline.steps[subject.index].uncertain:
        print(Diagnostic(doubt, file=subject.text_name(subject.index), severity="note"), file=sys.stderr)
    return Answer({"steps": steps, "index": subject.index, "ir": text}, [text.rstrip("\n")])


def _list(subject: Subject) -> Answer:
    steps, failure = subject.timeline.steps, subject.failure
    errors = (
        tuple(each for each in subject.diagnostics(failure) if each.severity == "error") if failure else ()
    )
    data = {"steps": [_step_data(step) for step in steps], **({"error": str(errors[0])} if errors else {})}
    return Answer(data, map(_step_line, steps), errors[:1])


def _step_data(step: Step) -> dict[str, Any]:
    data = {"index": step.index, "pass": step.name, "changed": step.changed, "failed": step.failed}
    extras = {
        "scope": step.scope,
        "before": step.before,
        "uncertain": step.uncertain,
        "command": step.command,
        "messages": list(map(str, step.diagnostics)),
    }
    return data | {key: value for key, value in extras.items() if value}


def _step_line(step: Step) -> str:
    state = "FAILED" if step.failed else "changed" if step.changed else "" if step.index == 0 else "no change"
    line = f"{step.index:>5}  {state:<9}  {'before ' * step.before}{step.spec or step.name}"
    errors = [each.message for each in step.diagnostics if each.severity == "error"]
    remarks = [step.scope and f"[{step.scope}]", step.uncertain and "(uncertain)", *errors[:1]]
    return "  ".join(filter(None, [line, *remarks]))
