"""`irlens sweep`: what each value of a pass option costs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from irlens.app.commands.answers import Answer, answer_each
from irlens.app.commands.costing import check_choices
from irlens.app.commands.options import INPUT_HELP, add_common_options, changed, usage_error
from irlens.app.commands.tables import HEADINGS, footnotes
from irlens.app.subject import Subject
from irlens.core.costs.wording import costs_data, empty_l1_advice, fit_word, why_best
from irlens.core.records.comparison import Trial, best_trial
from irlens.core.records.pass_values import nearby_values
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec
from irlens.core.support.phrasing import suggestion
from irlens.core.support.tables import table
from irlens.passes.inquiry.sweep import try_value
from irlens.passes.pipeline import format_pipeline


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=INPUT_HELP)
    add(
        "--vary", required=True, metavar="PASS.OPTION", help="PASS is a name, or a place in -p counted from 1"
    )
    add(
        "--value",
        dest="values",
        action="append",
        metavar="VALUE",
        help="once for each value to try (default: from a quarter to four times the present one)",
    )
    add_common_options(parser)
    parser.set_defaults(prints_steps=False)


def run(arguments: Namespace) -> int:
    passes = arguments.pipeline
    position, option = _chosen(passes, arguments.vary)
    values = arguments.values or nearby_values(passes[position], option)
    if not values:
        raise usage_error(f"-p gives '{option}' no numbers to start from; name its values with --value")
    engine_only = changed(arguments, pipeline=())  # the pipeline as given need not work

    def answer(subject: Subject) -> Answer:
        check_choices(subject)
        given, choices = (subject.text, passes, position, option), subject.choices
        trials = [
            try_value(*given, each, choices.engine, choices.function, choices.device) for each in values
        ]
        best = best_trial(trials)
        rows = [[option, "L1", *HEADINGS.values(), ""], *(_row(each, each is best) for each in trials)]
        lines = [*table(rows, range(2, 2 + len(HEADINGS))), *footnotes(each.costs for each in trials)]
        lines += filter(None, [empty_l1_advice(trials, passes)])
        data = {"trials": [_data(each, passes) for each in trials], "best": best and best.value}
        errors = (
            () if any(each.costs for each in trials) else (Diagnostic(trials[0].error, file=subject.file),)
        )
        return Answer(data, lines, errors)

    return answer_each(arguments.inputs, engine_only, answer)


def _chosen(passes: Sequence[PassSpec], vary: str) -> tuple[int, str]:
    name, _, option = vary.rpartition(".")
    if not name or not option:
        raise usage_error("--vary takes a pass and one of its options, as in tile-linalg.sizes")
    places = [at for at, spec in enumerate(passes) if name in (spec.name, str(at + 1))]
    if not places:
        raise usage_error(f"-p has no pass '{name}'{suggestion(name, (spec.name for spec in passes))}")
    if len(places) > 1:
        spellings = " or ".join(f"{at + 1}.{option}" for at in places)
        raise usage_error(f"-p has '{name}' {len(places)} times; choose one with --vary {spellings}")
    return places[0], option


def _row(trial: Trial, is_best: bool) -> list[str]:
    cells = [trial.costs.format(name) if trial.costs else "" for name in HEADINGS]
    return [
        trial.value,
        fit_word(trial.costs),
        *cells,
        f"← {why_best(trial.costs)}" if is_best and trial.costs else trial.error,
    ]


def _data(trial: Trial, passes: Sequence[PassSpec]) -> dict[str, Any]:
    pipeline = format_pipeline([*passes[: trial.position], trial.spec, *passes[trial.position + 1 :]])
    outcome = costs_data(trial.costs) if trial.costs else {"error": trial.error}
    outcome |= {"declined": trial.error} if trial.costs and trial.error else {}
    return {"value": trial.value, "pipeline": pipeline, **outcome}
