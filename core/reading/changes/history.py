"""One op followed through the steps of a timeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.statements import FUNCTION_START, Aliases
from irlens.core.records.diff import Event, Match
from irlens.core.records.steps import Timeline


def follow_op(before_text: str, after_text: str, op: int, backward: bool = False) -> Match | None:
    """The op that a selection moves to. With `backward`, `op` is in the later text."""
    if before_text == after_text:
        return Match(op, op)
    given, other = (after_text, before_text) if backward else (before_text, after_text)
    if (offset := _carried_over(given, other, _offset(given, op))) is not None:
        found = _op_at(other, offset)
        return Match(found, op) if backward else Match(op, found)
    matching = match_ops(before_text, after_text)
    return matching.predecessor(op) if backward else matching.successor(op)


def later_events(timeline: Timeline, step: int, op: int) -> Iterator[Event]:
    """Each event is worked out when it is asked for."""
    text, guessed = timeline.text(step), False
    offset = _offset(text, op)
    for index in [each.index for each in timeline.steps[step + 1 :] if each.changed]:
        before, text = text, timeline.text(index)
        if (moved := _carried_over(before, text, offset)) is not None:
            offset = moved
            continue
        op = _op_at(before, offset)
        if (match := match_ops(before, text).successor(op)) is None:
            yield Event(index, "vanished", outline_of(before).ops[op].name, None, guessed)
            return
        offset, guessed = _offset(text, match.after), guessed or match.guessed
        if match.changed:
            yield _event(index, before, text, match, guessed)
            guessed = False


def earlier_events(timeline: Timeline, step: int, op: int) -> Iterator[Event]:
    """The latest first, ending with the op's appearance."""
    changing = [0, *(each.index for each in timeline.steps[1 : step + 1] if each.changed)]
    index, guessed = changing.pop(), False
    text = timeline.text(index)
    offset = _offset(text, op)
    for earlier in reversed(changing):
        before = timeline.text(earlier)
        moved = _carried_over(text, before, offset)
        if moved is None:
            if (match := match_ops(before, text).predecessor(_op_at(text, offset))) is None:
                break
            moved, guessed = _offset(before, match.before), guessed or match.guessed
            if match.changed:
                yield _event(index, before, text, match, guessed)
                guessed = False
        text, offset, index = before, moved, earlier
    outline = outline_of(text)
    first = outline.ops[_op_at(text, offset)]
    yield Event(index, "appeared", first.name, outline.site(first), guessed)


def _carried_over(text: str, other: str, offset: int) -> int | None:
    """The same place in the other text, if the function around it is there letter for letter.

    Most steps of a log touch some other function, and this spares outlining them.
    """
    starts = [0, *(found.start() for found in FUNCTION_START.finditer(text)), len(text)]
    count = bisect_right(starts, offset)
    start, end = starts[count - 1], starts[count]
    function = text[start:end]
    at = other.find(function)
    if not start or at < 0 or other.find(function, at + 1) >= 0 or text.count(function) > 1:
        return None
    return at + offset - start if Aliases(text).agree_with(Aliases(other)) else None


def _offset(text: str, op: int) -> int:
    return outline_of(text).ops[op].name_start


def _op_at(text: str, offset: int) -> int:
    ops = outline_of(text).ops
    return min(bisect_left(ops, offset, key=lambda op: op.name_start), len(ops) - 1)


def _event(step: int, before: str, after: str, match: Match, guessed: bool) -> Event:
    outline = outline_of(after)
    op = outline.ops[match.after]
    if op.name == outline_of(before).ops[match.before].name:
        return Event(step, "changed", op.name, outline.site(op), guessed)
    names = (outline.ops[each.after].name for each in match_ops(before, after).became.get(match.before, ()))
    others = tuple(name for name in dict.fromkeys(names) if name != op.name)
    return Event(step, "became", op.name, outline.site(op), guessed, others)
