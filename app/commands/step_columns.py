"""What `--costs` and `--check` add to the list of steps."""

from argparse import Namespace
from collections.abc import Iterable
from math import isfinite
from typing import Any

from irlens.app.commands.answers import Answer
from irlens.app.commands.costing import check_choices, costs_of
from irlens.app.commands.options import inputs_of
from irlens.app.commands.tables import HEADINGS, footnotes
from irlens.app.subject import Subject
from irlens.core.costs.wording import check_sentence, costs_data, uncompared
from irlens.core.records.comparison import Verdict
from irlens.core.records.source import Diagnostic
from irlens.core.support.tables import table


def with_costs(answer: Answer, subject: Subject) -> Answer:
    series = costs_of(subject)
    rows = [list(HEADINGS.values()), *([costs.format(name) for name in HEADINGS] for costs in series)]
    lines = map(_with_column, [" step  pass", *answer.lines], table(rows, range(len(HEADINGS))))
    data = _extended(answer, map(costs_data, series))
    return Answer(data, [*lines, *footnotes(series)], answer.diagnostics)


def with_check(answer: Answer, subject: Subject, arguments: Namespace) -> Answer:
    from irlens.passes.inquiry.check import Setup, check_steps

    check_choices(subject)
    arrays = inputs_of(arguments)
    setup = Setup(arguments.function, arguments.device, arguments.seed, arguments.tolerance, arrays)
    verdicts, steps = list(check_steps(subject.timeline, setup)), subject.timeline.steps
    lines, first = list(answer.lines), int(arguments.costs)  # the table of costs has a heading
    lines[:first] = [_with_column(line, f"{'check':<9}") for line in lines[:first]]
    for row, verdict in enumerate(verdicts, first):
        status = {"differs": "DIFFERS", "same": f"as {verdict.against}"}.get(verdict.status, verdict.status)
        is_new = verdict.sentence and (row == first or verdict.sentence != verdicts[row - first - 1].sentence)
        lines[row] = _with_column(lines[row], f"{status:<9}") + f"  ({verdict.sentence})" * bool(is_new)
    wrong = next((each for each in verdicts if each.status == "differs"), None)
    data = _extended(answer, ({"check": _verdict_data(each)} for each in verdicts))
    data["first_difference"] = wrong and {"step": wrong.step, "pass": steps[wrong.step].name}
    data["not_compared"] = [each.step for each in uncompared(steps, verdicts)]
    sentence, is_open = check_sentence(steps, verdicts), bool(data["not_compared"])
    if not wrong and not is_open and any(each.status == "same" for each in verdicts):
        return Answer(data, [*lines, sentence], answer.diagnostics)
    last = Diagnostic(sentence, file=subject.file, severity="error" if wrong else "warning")
    return Answer(data, lines, (*answer.diagnostics, last), is_open)


def _with_column(line: str, cell: str) -> str:
    """After the number of the step."""
    return f"{line[:5]}  {cell}{line[5:]}"


def _extended(answer: Answer, additions: Iterable[dict[str, Any]]) -> dict[str, Any]:
    steps = [step | added for step, added in zip(answer.data["steps"], additions, strict=True)]
    return {**answer.data, "steps": steps}


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    data: dict[str, Any] = {"status": verdict.status, "against": verdict.against, "reason": verdict.sentence}
    data |= {"line": verdict.op.line} if verdict.op else {}
    if found := verdict.difference:
        numbers = {"expected": found.expected, "actual": found.actual, "largest_error": found.largest_error}
        data |= {
            "function": found.function,
            "output": found.output,
            "index": found.index,
            "wrong": found.wrong,
        }
        data |= {key: each if isfinite(each) else str(each) for key, each in numbers.items()}
        data["tolerance"] = found.tolerance
    return data
