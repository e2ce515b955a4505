"""Costs in words and as JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from irlens.core.records.comparison import WITHIN_ROUNDING, Comparison, Trial, Verdict
from irlens.core.records.costs import COSTS, WORK, Costs
from irlens.core.records.pass_values import passes_into_l1
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.phrasing import at_most, counted

SIDE_BY_SIDE = ("ops", "copies", "copied_bytes", "peak_l1_bytes", "least_ns")
_SHORT = {"allocations": "alloc", "layout_conversions": "conversion"}
_ADAPTOR = "iree-op-pipeline-adaptor"


def change_of(before: Costs, after: Costs, name: str) -> int | None:
    """With what is predicted, if both steps have a prediction. None if either is unknown."""
    old, new = before.total(name), after.total(name)
    if ("predicted" in before.unknown) != ("predicted" in after.unknown):
        old, new = before.actual[name], after.actual[name]
    return None if old is None or new is None else new - old


def change_summary(before: Costs, after: Costs) -> str:
    """As `+9 ops · +1 copy`. Changes in what bufferization would add come last."""
    parts: list[str] = []
    predicted: list[str] = []
    for name, cost in COSTS.items():
        if name in WORK:  # nearly every pass moves these, and the curves show it
            continue
        old, new = before.actual[name], after.actual[name]
        written = 0 if old is None or new is None else new - old
        if change := written or change_of(before, after, name):
            size = cost.phrase(abs(change)).replace(" of copying", " copied").replace(" of L1", " L1")
            size = size.replace(cost.noun, _SHORT[name]) if name in _SHORT else size
            (parts if written else predicted).append(f"{'+' if change > 0 else '−'}{size}")
    return " · ".join([*parts, *[f"predicted {', '.join(predicted)}"] * bool(predicted)])


def describe(costs: Costs, name: str) -> str:
    """One cost in full, as for a tooltip."""
    cost, actual = COSTS[name], costs.actual[name]
    if actual is None:
        return f"unknown: {costs.unknown.get(name, 'it was not measured')}"
    if not costs.is_predicted(name):
        return cost.format(actual)
    if name in WORK:
        return f"{cost.format(actual)}, as predicted for after bufferization"
    if (added := costs.predicted[name]) is None:
        return (
            f"{cost.format(actual)}; what bufferization would add is unknown: {costs.unknown.get(name, '')}"
        )
    return f"{cost.format(actual)}, and bufferization is predicted to add {cost.format(added)}"


def costs_data(costs: Costs) -> dict[str, Any]:
    extras = {"predicted": costs.predicted, "unknown": costs.unknown, "outside_cores": costs.outside_cores}
    return {"costs": costs.actual, "fits_l1": costs.fits_l1} | {
        key: row for key, row in extras.items() if row
    }


def divergence_sentence(comparison: Comparison) -> str:
    row = comparison.first_divergence
    if row is None:
        is_done = all(pair.same for pair in comparison.pairs)
        return "The IR is the same at every step." if is_done else "Comparing…"
    pair = comparison.pairs[row]
    if row == 0:
        return "The IR differs from the start."
    sides = zip("AB", (comparison.left, comparison.right), (pair.left, pair.right), strict=True)
    places = [
        (f"step {step} of {letter}", side.steps[step]) for letter, side, step in sides if step is not None
    ]
    where = " and ".join(place for place, _ in places) + " only" * (len(places) == 1)
    ending = "; by the end it is the same again" if comparison.pairs[-1].same else ""
    return f"The IR first differs after {places[0][1].name} ({where}){ending}."


def fit_word(costs: Costs | None) -> str:
    if costs is None:
        return "fails"
    if leaves_l1_empty(costs):
        return "not used"
    if costs.fits_l1 and costs.outside_cores:
        return f"{counted(costs.outside_cores, 'op')} left in DRAM"
    return {True: "fits", False: "too large", None: "?"}[costs.fits_l1]


def leaves_l1_empty(costs: Costs) -> bool:
    return costs.total("peak_l1_bytes") == 0


def why_best(costs: Costs) -> str:
    return "copies least" if leaves_l1_empty(costs) or costs.outside_cores else "fits, and copies least"


def empty_l1_advice(trials: Sequence[Trial], passes: Sequence[PassSpec]) -> str:
    """For a sweep whose peaks say nothing, since no pass stages the tiles."""
    measured, missing = [each.costs for each in trials if each.costs], passes_into_l1(passes)
    if not (measured and missing and all(map(leaves_l1_empty, measured))):
        return ""
    return f"Nothing is placed in L1. To see what fits, add {','.join(map(str, missing))}"


def unpredicted(shown: Iterable[Costs | None]) -> list[str]:
    """A caveat, if tensor IR shows no copies only because nothing could be predicted for it."""
    reasons = [each.unknown["predicted"] for each in shown if each and "predicted" in each.unknown]
    return [f"What bufferization would add is not known: {why}." for why in reasons[:1]]


def check_sentence(steps: Sequence[Step], verdicts: Sequence[Verdict]) -> str:
    """Where steps that could not run come before a difference, any of them may have made it."""
    if wrong := next((each for each in verdicts if each.status == "differs"), None):
        suspects = [each for each in steps[(wrong.against or 0) + 1 : wrong.step + 1] if each.changed]
        if len(suspects) > 1:
            first, last = suspects[0], suspects[-1]
            who = f"One of steps {first.index} to {last.index} ({first.name} to {last.name})"
        else:
            who = f"{maker_of(steps, wrong.step).name} (step {wrong.step})"
        return f"{who} changes the result of {wrong.sentence}"
    left_out = uncompared(steps, verdicts)
    numbers = at_most(12, (f"{each.step} ({maker_of(steps, each.step).name})" for each in left_out))
    named = f"step{'s' * (len(left_out) > 1)} {', '.join(numbers)}"
    agreeing = [each for each in verdicts if each.status == "same"]
    if not any(steps[each.step].changed or not left_out for each in agreeing):
        why = next((each.sentence for each in verdicts if each.status == "skipped"), "there is only one step")
        return f"Nothing was compared{f' in {named}' if left_out else ''}: {why}"
    caveats = (WITHIN_ROUNDING, RESTS_ON_STAND_INS)
    rests = "".join(f", {words}" for words in caveats if any(words in each.sentence for each in agreeing))
    if left_out:
        extent = " in full" * any(each.is_partial for each in left_out)
        return f"No difference was found{rests}, but {named} could not be compared{extent}."
    return f"{counted(len(agreeing) + 1, 'step')} give the same result{rests}."


def uncompared(steps: Sequence[Step], verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Those of steps that changed the IR, and were not compared in full."""
    return [
        each
        for each in verdicts
        if each.step
        and steps[each.step].changed
        and (each.is_partial or each.status in ("skipped", "reference"))
    ]


def maker_of(steps: Sequence[Step], index: int) -> Step:
    """The step whose pass made this text: a dump printed before its pass shows the work of the one before.

    IREE's adaptor only runs others, so on a nested op it shows the work of the pass that is dumped next.
    """
    step = steps[index]
    if step.before:
        return steps[index - 1] if index else step
    later = steps[index:] if step.path and step.name == _ADAPTOR else ()
    return next((each for each in later if each.path == step.path and each.name != _ADAPTOR), step)
