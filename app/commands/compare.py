"""`irlens compare`: two pipelines, tools or logs, step by step."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from irlens.app.commands.answers import Answer, answer_each
from irlens.app.commands.costing import check_choices
from irlens.app.commands.options import (
    INPUT_HELP,
    add_common_options,
    changed,
    choices_of,
    pipeline_argument,
    usage_error,
)
from irlens.app.commands.sessions import with_session
from irlens.app.commands.tables import HEADINGS, footnotes
from irlens.app.inputs import open_subjects
from irlens.app.session.format import is_session
from irlens.app.subject import Subject
from irlens.core.costs.wording import SIDE_BY_SIDE, costs_data, divergence_sentence
from irlens.core.reading.changes.unified import unified
from irlens.core.records.comparison import Comparison, Pair, Side
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import shortened
from irlens.core.support.tables import table
from irlens.passes.inquiry.compare import compare


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help=INPUT_HELP)
    add("other", nargs="?", metavar="OTHER", help="the second input (default: the same)")
    add(
        "--against",
        type=pipeline_argument,
        metavar="PIPELINE",
        help="the second pipeline (default: the same)",
    )
    add("--against-tool", metavar="PATH", help="the second tool; '' for the built-in passes")
    add("--diff", action="store_true", help="also print how the IR differs where it first does")
    add_common_options(parser)
    parser.set_defaults(reads_every_step=True)


def run(arguments: Namespace) -> int:
    if arguments.other is None and arguments.against is None and arguments.against_tool is None:
        raise usage_error("give a second input, --against or --against-tool")
    is_own = arguments.other and is_session(arguments.other)  # it brings its own options
    second = changed(arguments.given if is_own else arguments)
    if arguments.against is not None:
        second.pipeline = arguments.against
    if arguments.against_tool is not None:
        second.tool = arguments.against_tool
    choices = choices_of(with_session(second, arguments.other) if is_own else second)
    others = open_subjects(arguments.other, choices) if arguments.other else None

    def answer(left: Subject) -> Answer:
        if others is not None and left.module >= len(others):
            raise InputError(f"it has no module {left.module} to compare with", file=arguments.other)
        right = others[left.module] if others else replace(left, choices=choices)
        for subject in (left, right):
            check_choices(subject)
        found = compare(left.timeline, right.timeline, ("A", "B"), arguments.function, arguments.device)
        lines, row = _lines(found), found.first_divergence
        if arguments.diff and row is not None:
            reached = found.pairs[row].reached
            lines += unified(left.timeline.text(reached[0]), right.timeline.text(reached[1]))
        rows = [
            {"left": _data(found.left, pair.left), "right": _data(found.right, pair.right), "same": pair.same}
            for pair in found.pairs
        ]
        errors = left.errors + right.errors
        return Answer({"other": right.file, "rows": rows, "first_divergence": row}, lines, errors)

    return answer_each([arguments.input], arguments, answer)


def _data(side: Side, step: int | None) -> dict[str, Any] | None:
    costs = None if step is None else side.costs[step]
    if step is None or costs is None:
        return None
    return {
        "index": step,
        "pass": side.steps[step].name,
        "failed": side.steps[step].failed,
        **costs_data(costs),
    }


def _lines(found: Comparison) -> list[str]:
    heading = [HEADINGS[name] for name in SIDE_BY_SIDE]
    rows = [["", "A", *heading, "", "", "B", *heading], *(_row(found, pair) for pair in found.pairs)]
    names = (1, len(heading) + 4)
    lines = table(rows, [column for column in range(len(rows[0])) if column not in names])
    return [
        *lines,
        *footnotes([*found.left.costs, *found.right.costs], SIDE_BY_SIDE),
        divergence_sentence(found),
    ]


def _row(found: Comparison, pair: Pair) -> list[str]:
    return [*_cells(found.left, pair.left), "=" if pair.same else "≠", *_cells(found.right, pair.right)]


def _cells(side: Side, index: int | None) -> list[str]:
    costs = None if index is None else side.costs[index]
    if index is None or costs is None:
        return [""] * (2 + len(SIDE_BY_SIDE))
    step = side.steps[index]
    name = shortened(str(step.spec or step.name), 43) + " FAILED" * step.failed
    return [str(index), name, *map(costs.format, SIDE_BY_SIDE)]
