"""Which step inserted a cost. It needs no rerun, so it works on logs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from irlens.core.costs.jumps import ops_behind, written_shares
from irlens.core.costs.kinds import counts_of
from irlens.core.costs.measure import measure_costs
from irlens.core.costs.series import timeline_costs
from irlens.core.costs.wording import maker_of
from irlens.core.reading.changes.history import earlier_events, follow_op
from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.scanner import outline_of
from irlens.core.records.costs import COSTS, Blame, Costs
from irlens.core.records.diff import Event
from irlens.core.records.source import InputError, Site
from irlens.core.records.steps import Step, Timeline

_NEEDS_RERUN = "Finding the passes that caused it needs a rerun: give the input with -p and --tool."
_MOST_OTHERS = 3
_FEW = ("allocations", "copies", "copied_bytes", "layout_conversions")  # costs of ops that can be followed
_MOST_FALLS = 8


@dataclass(frozen=True, slots=True)
class Question:
    cost: str
    op: int | None = None  # only this op of the last step's text, by its index in the outline
    function: str | None = None
    device: str | None = None


def cost_of_op(text: str, op: int) -> str | None:
    """The cost to ask about when this op is selected."""
    outline = outline_of(text)
    return next(reversed(counts_of(outline, outline.ops[op])), None)


def op_on_line(text: str, line: int, question: Question) -> int:
    shares = written_shares(text, question.cost, question.function, question.device)
    lines = {outline_of(text).ops[op].line: op for op in sorted(shares, reverse=True)}
    if line not in lines:
        near = sorted(sorted(lines, key=lambda each: abs(each - line))[:8])
        hint = f"the nearest lines that do are {', '.join(map(str, near))}" if near else "no line does"
        raise InputError(f"no op on this line adds to '{question.cost}'; {hint}", line)
    return lines[line]


def level(costs: Costs, name: str) -> int | None:
    """The actual cost; for bytes copied, those that are known."""
    is_measured = costs.actual["copies"] is not None
    return costs.known_copied_bytes if name == "copied_bytes" and is_measured else costs.actual[name]


def lasting_rises(levels: Sequence[int | None]) -> list[int]:
    """For each step, how much of its rise no later step takes back. A rise out of the unknown counts."""
    known: list[int] = []
    for each in levels:
        known.append(each if each is not None else known[-1] if known else 0)
    floors = list(accumulate(reversed(known), min))[::-1]
    return [0, *(max(0, floor - before) for before, floor in zip(known, floors[1:], strict=False))]


def blame_log(
    timeline: Timeline, last_step: int, question: Question, costs: Sequence[Costs] | None = None
) -> Blame:
    found = find_inserter(timeline, last_step, question, costs)
    return replace(found, remarks=(*found.remarks, _NEEDS_RERUN)) if found.inserted_by else found


def find_inserter(
    timeline: Timeline, last_step: int, question: Question, costs: Sequence[Costs] | None = None
) -> Blame:
    name, steps = question.cost, timeline.steps
    if question.op is not None:
        return _inserter_of_op(timeline, last_step, question, question.op)
    measured = timeline_costs(timeline, question.function, question.device, only=name)
    series = list(islice(measured if costs is None else costs, last_step + 1))
    value, levels = series[-1].actual[name], [level(each, name) for each in series]
    rises = lasting_rises(levels)
    step = rises.index(max(rises))
    why_unknown = series[-1].unknown.get(name, "")
    if levels[-1] is None or (value is None and not rises[step]):
        return Blame(name, None, f"The cost is unknown at step {last_step}: {why_unknown}.")
    if not rises[step]:
        return Blame(name, value, _nobody(timeline.text(last_step), question, value or 0))
    texts = timeline.text(step - 1), timeline.text(step)
    sites = ops_behind(*texts, name, question.function, question.device).added
    if name in _FEW:
        sites = _lasting(timeline, step, sites, levels)
    cost, maker = COSTS[name], maker_of(steps, step)
    sentence = f"Inserted by {_title(maker, step)}: {cost.phrase(rises[step])}{_where(texts[1], sites)}."
    others = sorted((at for at, rise in enumerate(rises) if rise and at != step), key=lambda at: -rises[at])
    remarks = [f"{_title(maker_of(steps, at), at)} added {cost.phrase(rises[at])}." for at in others]
    remarks[_MOST_OTHERS:] = []
    remarks += [f"Only what is known is counted: {why_unknown}."] * (value is None)
    return Blame(name, value, sentence, maker.name, step, sites, remarks=tuple(remarks))


def _lasting(
    timeline: Timeline, step: int, sites: tuple[Site, ...], levels: Sequence[int | None]
) -> tuple[Site, ...]:
    """Those of a step's ops that no later step removes. Only a step at which the cost falls removes any."""
    text, function = timeline.text(step), timeline.steps[step].function
    falls = [
        at
        for at in range(step + 1, len(levels))
        if levels[at] is not None
        and (levels[at] or 0) < (levels[at - 1] or 0)
        and (not function or timeline.steps[at].function in ("", function))
    ]
    places: dict[Site, int | None] = {site: site.op for site in sites}  # None where the trail is lost
    for fall in falls[:_MOST_FALLS]:
        before, after = timeline.text(fall - 1), timeline.text(fall)
        for site, op in list(places.items()):
            was = None if op is None else follow_op(text, before, op)
            now = was and match_ops(before, after).forward.get(was.after)
            places[site] = now.after if now else None
            if was and not now:
                del places[site]
        text = after
    return tuple(places) or sites


def _inserter_of_op(timeline: Timeline, last_step: int, question: Question, op: int) -> Blame:
    """Follows the op back for as long as it is the same kind of cost."""
    text, name = timeline.text(last_step), question.cost
    value = measure_costs(text, question.function, question.device, only=name).actual[name]
    asked = outline_of(text).ops[op]
    subject = f"The `{asked.name}` on line {asked.line}"
    kind = cost_of_op(text, op)
    found: Event | None = None  # where it last took another name, or else appeared
    for event in earlier_events(timeline, last_step, op):
        if (
            found
            and event.site
            and (not kind or cost_of_op(timeline.text(event.step), event.site.op) != kind)
        ):
            break
        found = event if event.kind != "changed" else None
    if not (found and found.step and found.site):
        return Blame(name, value, f"{subject} is already in the input.")
    maker = maker_of(timeline.steps, found.step)
    sentence = f"{subject} was inserted by {_title(maker, found.step)}."
    return Blame(name, value, sentence, maker.name, found.step, (found.site,))


def _title(maker: Step, index: int) -> str:
    return f"`{maker.name}` (step {index}{maker.scope and f', on {maker.scope}'})"


def _where(text: str, sites: Sequence[Site]) -> str:
    if not sites:
        return ""
    ops = outline_of(text).ops
    name = Counter(ops[site.op].name for site in sites).most_common(1)[0][0]
    lines = [str(site.line) for site in sites if ops[site.op].name == name]
    lines = [*sorted(lines[:4], key=int), *["…"] * (len(lines) > 4)]
    return f"; see `{name}` on line{'s' * (len(lines) > 1)} {', '.join(lines)} of that step"


def _nobody(text: str, question: Question, value: int) -> str:
    cost = COSTS[question.cost]
    sentence = (
        f"No pass added any: what is left, {cost.phrase(value)}, comes from the input."
        if value
        else f"{cost.title}: none at this step."
    )
    if predicted := measure_costs(text, question.function, question.device).predicted.get(question.cost):
        return (
            f"{sentence} Bufferization is predicted to add {cost.phrase(predicted)}; "
            "end the pipeline with `one-shot-bufferize` to learn why."
        )
    return sentence
