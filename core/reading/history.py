"""One op followed through the steps of a timeline."""

from collections.abc import Iterator

from irlens.core.reading.matching import match_ops
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diff import Event, Match
from irlens.core.records.steps import Timeline


def op_history(timeline: Timeline, step: int, op: int) -> list[Event]:
    """Where an op of that step appeared, changed and vanished, and what it became, earliest first."""
    return [*reversed(list(earlier_events(timeline, step, op))), *later_events(timeline, step, op)]


def follow_op(before_text: str, after_text: str, op: int, backward: bool = False) -> Match | None:
    """The op that a selection moves to. With `backward`, `op` is in the later text."""
    if before_text == after_text:
        return Match(op, op)
    matching = match_ops(before_text, after_text)
    return matching.predecessor(op) if backward else matching.successor(op)


def later_events(timeline: Timeline, step: int, op: int) -> Iterator[Event]:
    """Each event is worked out when it is asked for."""
    text, guessed = timeline.text(step), False
    for later in timeline.steps[step + 1 :]:
        if not later.changed:
            continue
        before, text = text, timeline.text(later.index)
        if (match := follow_op(before, text, op)) is None:
            yield Event(later.index, "vanished", outline_of(before).ops[op].name, None, guessed)
            return
        op, guessed = match.after, guessed or match.guessed
        if match.changed:
            yield _event(later.index, before, text, match, guessed)
            guessed = False


def earlier_events(timeline: Timeline, step: int, op: int) -> Iterator[Event]:
    """The latest first, ending with the op's appearance."""
    changing = [0, *(each.index for each in timeline.steps[1 : step + 1] if each.changed)]
    text, index, guessed = timeline.text(step), changing.pop(), False
    while changing:
        before = timeline.text(changing[-1])
        if (match := follow_op(before, text, op, backward=True)) is None:
            break
        guessed = guessed or match.guessed
        if match.changed:
            yield _event(index, before, text, match, guessed)
            guessed = False
        text, op, index = before, match.before, changing.pop()
    outline = outline_of(text)
    yield Event(index, "appeared", outline.ops[op].name, outline.site(outline.ops[op]), guessed)


def _event(step: int, before: str, after: str, match: Match, guessed: bool) -> Event:
    outline = outline_of(after)
    op = outline.ops[match.after]
    if op.name == outline_of(before).ops[match.before].name:
        return Event(step, "changed", op.name, outline.site(op), guessed)
    names = (outline.ops[each.after].name for each in match_ops(before, after).became.get(match.before, ()))
    others = tuple(name for name in dict.fromkeys(names) if name != op.name)
    return Event(step, "became", op.name, outline.site(op), guessed, others)
