"""One op followed through the steps of a timeline."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from irlens.core.reading.changes.matching import match_ops
from irlens.core.reading.logs.alone import function_alone
from irlens.core.reading.logs.phases import dispatch_named, dispatch_of
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.statements import FUNCTION_START, Aliases
from irlens.core.records.diff import Event, Match
from irlens.core.records.source import Site
from irlens.core.records.steps import Step, Timeline

_LONG = 200_000  # characters; in a longer text, an op is sought only in its own function
_FUNCTION_NAME = re.compile(r'@"?([^\s("]+)')


class _Hop:
    """An op's way from one text to the other. Offsets are in the whole texts, indices in `parts`."""

    def __init__(self, before: str, after: str, offset: int, backward: bool) -> None:
        self.after, self.parts, self._shifts = after, (before, after), (0, 0)
        if len(after) > _LONG and (name := _function_at(self.parts[backward], offset)):
            old, new = function_alone(before, name), function_alone(after, name)
            if old and new and offset in (old, new)[backward].span:
                self.parts, self._shifts = (old.text, new.text), (old.shift, new.shift)
        self.op = _op_at(self.parts[backward], offset - self._shifts[backward])
        self._matching = match_ops(*self.parts)
        self.match = (self._matching.predecessor if backward else self._matching.successor)(self.op)

    def offsets(self, match: Match) -> tuple[int, int]:
        (before, after), shifts = self.parts, self._shifts
        return _offset(before, match.before) + shifts[0], _offset(after, match.after) + shifts[1]

    def event(self, step: int, match: Match, guessed: bool) -> Event:
        old, new = (outline_of(each).ops for each in self.parts)
        name, site = new[match.after].name, _site_at(self.after, self.offsets(match)[1])
        if name == old[match.before].name:
            return Event(step, "changed", name, site, guessed)
        names = (new[each.after].name for each in self._matching.became.get(match.before, ()))
        return Event(step, "became", name, site, guessed, tuple(x for x in dict.fromkeys(names) if x != name))


def follow_op(before_text: str, after_text: str, op: int, backward: bool = False) -> Match | None:
    """The op that a selection moves to. With `backward`, `op` is in the later text."""
    if before_text == after_text:
        return Match(op, op)
    given, other = (after_text, before_text) if backward else (before_text, after_text)
    if (offset := _carried_over(given, other, _offset(given, op))) is not None:
        found = _op_at(other, offset)
        return Match(found, op) if backward else Match(op, found)
    hop = _Hop(before_text, after_text, _offset(given, op), backward)
    if not hop.match:
        return None
    before, after = hop.offsets(hop.match)
    return replace(hop.match, before=_op_at(before_text, before), after=_op_at(after_text, after))


def later_events(timeline: Timeline, step: int, op: int) -> Iterator[Event]:
    """Each event is worked out when it is asked for."""
    text, guessed = timeline.text(step), False
    function = _function_at(text, offset := _offset(text, op))
    for later in [each for each in timeline.steps[step + 1 :] if each.changed]:
        if _is_elsewhere(later, function):
            continue
        before, text = text, timeline.text(later.index)
        if (moved := _carried_over(before, text, offset)) is not None:
            offset = moved
            continue
        hop = _Hop(before, text, offset, backward=False)
        if (match := hop.match) is None:
            yield Event(later.index, "vanished", outline_of(hop.parts[0]).ops[hop.op].name, None, guessed)
            return
        offset, guessed = hop.offsets(match)[1], guessed or match.guessed
        function = _function_at(text, offset)
        if match.changed:
            yield hop.event(later.index, match, guessed)
            guessed = False


def earlier_events(timeline: Timeline, step: int, op: int) -> Iterator[Event]:
    """The latest first, ending with the op's appearance."""
    steps = timeline.steps
    changing = [steps[0], *(each for each in steps[1 : step + 1] if each.changed)]
    index, guessed = changing[-1].index, False
    text = timeline.text(index)
    function = _function_at(text, offset := _offset(text, op))
    for later, earlier in pairwise(reversed(changing)):
        if earlier.index and _is_elsewhere(later, function) and _is_elsewhere(earlier, function):
            continue
        before = timeline.text(earlier.index)
        moved = _carried_over(text, before, offset)
        if moved is None:
            hop = _Hop(before, text, offset, backward=True)
            if (match := hop.match) is None:
                break
            moved, guessed = hop.offsets(match)[0], guessed or match.guessed
            function = _function_at(before, moved)
            if match.changed:
                yield hop.event(index, match, guessed)
                guessed = False
        text, offset, index = before, moved, earlier.index
    site = _site_at(text, offset)
    yield Event(index, "appeared", outline_of(text).ops[site.op].name, site, guessed)


def _is_elsewhere(step: Step, function: str) -> bool:
    if step.function:
        return function not in ("", step.function)
    dispatch = dispatch_of(step)
    return bool(function) and "dispatch_" in dispatch and dispatch != dispatch_named(function)


def _function_at(text: str, offset: int) -> str:
    """The name of the printed function that holds the offset, if one does."""
    starts = [found.end() for found in FUNCTION_START.finditer(text) if found.end() <= offset]
    named = _FUNCTION_NAME.search(text, starts[-1], text.find("\n", starts[-1])) if starts else None
    alone = named and function_alone(text, named[1])
    return named[1] if named and alone and offset in alone.span else ""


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


def _site_at(text: str, offset: int) -> Site:
    outline = outline_of(text)
    return outline.site(outline.ops[_op_at(text, offset)])
