"""Runs of equal blocks, and the blocks beside them that are almost equal."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import count
from operator import eq
from typing import NamedTuple

from irlens.core.reading.layers.actions import Kind
from irlens.core.reading.layers.layer import Layer

_LONGEST_PERIOD = 48
_LIKENESS = 0.7
_SMALLEST_BLOCK = 3  # units


class Run(NamedTuple):
    start: int
    period: int
    times: int

    @property
    def end(self) -> int:
        return self.start + self.period * self.times


def with_runs(parts: list[Layer], block: Callable[[Sequence[Layer]], Layer], longest: int = 0) -> list[Layer]:
    """Puts each run in one layer. `block` makes one layer of the parts of a period."""
    runs = _find_runs(parts, longest or _LONGEST_PERIOD)
    result: list[Layer] = []
    done = 0
    for run, following in zip(runs, [*(each.start for each in runs[1:]), len(parts)], strict=False):
        repeats = [_whole(parts[at : at + run.period], block) for at in range(run.start, run.end, run.period)]
        model = parts[run.start : run.start + run.period]
        before, after = parts[done : run.start], parts[run.end : following]
        if run.period > 1 and (size := _size_of_likeness(model, before[::-1], -1)):
            before[-size:] = [_whole(before[-size:], block)]
        result += [*before, _run_of(repeats)]
        done = run.end
        if run.period > 1 and (size := _size_of_likeness(model, after, 1)):
            result.append(_whole(after[:size], block))
            done += size
    return result + parts[done:]


def _whole(parts: Sequence[Layer], block: Callable[[Sequence[Layer]], Layer]) -> Layer:
    return parts[0] if len(parts) == 1 else block(parts)


def _run_of(repeats: list[Layer]) -> Layer:
    name = repeats[0].name
    name = name.rstrip("0123456789").rstrip("._ ") if name != repeats[1].name else name
    run = Layer.around(name or "block", repeats, is_block=True)
    run.repeats, run.is_named = len(repeats), repeats[0].is_named and repeats[0].name != repeats[1].name
    return run


def _find_runs(parts: list[Layer], longest: int) -> list[Run]:
    """Those that save most come first, and the others take what is left."""
    tokens = [part.signature for part in parts]
    candidates = []
    for period in range(1, min(longest, len(parts) // 2) + 1):
        equal = bytes(map(eq, tokens, tokens[period:]))
        for found in re.finditer(b"\1{%d,}" % period, equal):
            candidates.append(_candidate(found.start(), found.end() + period, period))
    heapq.heapify(candidates)
    taken, runs = bytearray(len(parts)), []
    while candidates:
        _, period, start, end = heapq.heappop(candidates)
        if taken.find(1, start, end) >= 0:
            for free in re.compile(b"\0{%d,}" % (2 * period)).finditer(taken, start, end):
                heapq.heappush(candidates, _candidate(free.start(), free.end(), period))
        elif run := _in_phase(parts, start, end, period):
            runs.append(run)
            taken[run.start : run.end] = b"\1" * (run.end - run.start)
    return sorted(runs)


def _candidate(start: int, end: int, period: int) -> tuple[float, int, int, int]:
    times = (end - start) // period
    return -(times - 1) * period * (0.6 if times == 2 else 1), period, start, end


def _in_phase(parts: list[Layer], start: int, end: int, period: int) -> Run | None:
    """A block ends where paths meet. Two slight ops are no run, nor are parallel branches."""
    times, slack = divmod(end - start, period)
    start = max(range(start, start + slack + 1), key=lambda at: _weight(parts[at], parts[at + period - 1]))
    first, second = (
        [unit for part in parts[at : at + period] for unit in part.units] for at in (start, start + period)
    )
    if times == 2 and not any(unit.action.kind >= Kind.MATMUL for unit in first) and len(first) < 3:
        return None
    feeds_next = not set(second).isdisjoint(user for unit in first for user in unit.users)
    is_numbered = len({part.name.rstrip("0123456789") for part in parts[start : start + times]}) == 1
    are_named = any(part.is_named for part in parts[start : start + period])
    is_mixed = any(
        part.repeats > 1 or (part.is_block and part.kind is Kind.CONV) for part in parts[start:end]
    )
    is_mixed |= are_named and len({part.signature for part in parts[start : start + period]}) < period
    if period > 1 and (are_named + is_mixed + (times == 2) > 1):  # such a likeness is mostly chance
        return None
    if are_named and period == 1 and parts[start].name != parts[start + 1].name:
        return Run(start, period, times) if is_numbered else None
    return Run(start, period, times) if feeds_next else None


def _weight(first: Layer, last: Layer) -> tuple[bool, bool, Kind]:
    attends = any(unit.action.kind in (Kind.SOFTMAX, Kind.ATTENTION) for unit in first.units)
    return attends, len(last.units[-1].inputs) > 1, first.kind


def _words(layers: Sequence[Layer]) -> list[str]:
    words = []
    for unit in (unit for layer in layers for unit in layer.units if unit.signature):
        words += [unit.action.word, *(f"{unit.action.word}: {word}" for word in unit.signature[1:])]
    return words


def _likeness(model: list[str], other: list[str]) -> float:
    if min(len(model), len(other)) < max(len(model), len(other)) / 2 or len(model) > 1000:
        return 0
    return SequenceMatcher(None, model, other, autojunk=False).ratio()


def _size_of_likeness(block: list[Layer], parts: list[Layer], direction: int) -> int:
    """How many of these neighbours, nearest first, make a block almost like this one."""
    model, first, period = _words(block), block[0], len(block)
    sizes = range(max(period - 1, 2), min(period + 2, len(parts)) + 1)
    trials = [parts[:size][::direction] for size in sizes]
    trials = [each for each in trials if (each[0].kind, each[0].is_block) == (first.kind, first.is_block)]
    best = max(((_likeness(model, _words(trial)), -len(trial)) for trial in trials), default=(0, 0))
    return -best[1] if best[0] > _LIKENESS + 0.1 else 0


def mark_odd_ones(parts: list[Layer]) -> None:
    """Says how a block beside a run differs from that run's, unless others differ in the same way."""
    counts = Counter(part.signature for part in parts if part.repeats == 1)
    for place, part in enumerate(parts):
        if part.repeats > 1 or counts[part.signature] > 1:
            continue
        for run in parts[max(place - 1, 0) : place + 2][::-1]:
            if run.name != "stage" and resembles(part, run):
                part.differs = _difference(run.split()[0], part)


def resembles(part: Layer, run: Layer) -> bool:
    """Whether the part is almost one more repeat of the run."""
    if run.repeats == 1 or part.repeats > 1:
        return False
    block = run.split()[0]
    is_whole = block.is_block or block.is_named or len(block.units) > _SMALLEST_BLOCK
    if not is_whole or part.signature == block.signature:
        return False
    return _likeness(_words([block]), _words([part])) >= _LIKENESS


def _difference(block: Layer, odd: Layer) -> str:
    usual, found = (
        Counter(unit.action.word for unit in each.units if unit.signature) for each in (block, odd)
    )
    if usual == found:
        usual, found = (Counter(word.rpartition(": ")[2] for word in _words([each])) for each in (block, odd))
    more, fewer = ", ".join(list(found - usual)[:3]), ", ".join(list(usual - found)[:3])
    if more and fewer:
        return f"{more} in place of {fewer}"
    return f"also has {more}" if more else f"has no {fewer}" if fewer else "is wired differently"


def number_blocks(parts: list[Layer]) -> None:
    """Unnamed blocks of one kind are counted through from 0, as frameworks count them."""
    numbers: dict[str, count[int]] = {}
    counts = Counter(part.name for part in parts if part.is_block for _ in range(part.repeats))
    for part in parts:
        if not part.is_named and (
            part.repeats > 1 or (part.is_block and counts[part.name] > 1 and "," not in part.name)
        ):
            stem = "block" if "," in part.name or "×" in part.name else part.name
            for block in part.split() if part.repeats > 1 else [part]:
                block.name = f"{stem}.{next(numbers.setdefault(stem, count()))}"
