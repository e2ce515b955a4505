"""`irlens blame`: the pass that added a cost, and the earlier passes that caused it."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from irlens.app.commands.answers import Answer, answer_each
from irlens.app.commands.costing import check_choices
from irlens.app.commands.options import INPUT_HELP, add_common_options
from irlens.app.subject import Subject
from irlens.core.records.costs import COSTS, Cause
from irlens.passes.inquiry.blame import blame
from irlens.passes.inquiry.insertion import Question, op_on_line


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=INPUT_HELP)
    add(
        "--cost",
        choices=COSTS,
        default="copies",
        metavar="NAME",
        help=f"{', '.join(COSTS)} (default: copies)",
    )
    add("--line", type=int, metavar="N", help="only the op on this line of the chosen step's text")
    add_common_options(parser)
    parser.set_defaults(reads_every_step=True)


def run(arguments: Namespace) -> int:
    def answer(subject: Subject) -> Answer:
        text, question = subject.text, Question(arguments.cost, None, arguments.function, arguments.device)
        check_choices(subject)
        if arguments.line is not None:
            question = replace(question, op=op_on_line(text, arguments.line, question))
        found = blame(subject.timeline.up_to(subject.index), question)
        data = {
            "cost": found.cost,
            "value": found.value,
            "inserted_by": found.inserted_by,
            "caused_by": found.caused_by,
            "enabled_by": found.enabled_by,
            "step": found.step,
            "lines": [site.line for site in found.sites],
            "causes": list(map(_cause_data, found.causes)),
            "reruns": found.reruns,
            "sentences": found.sentences,
        }
        return Answer(data, found.sentences)

    return answer_each(arguments.inputs, arguments, answer)


def _cause_data(cause: Cause) -> dict[str, Any]:
    return {
        "steps": cause.steps,
        "passes": cause.passes,
        "cost_without": cause.cost_without,
        "lines": [site.line for site in cause.sites],
        "lines_step": cause.sites_step,
        "sentence": cause.sentence,
    }
