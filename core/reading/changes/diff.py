"""A diff of IR that ignores renumbering, locations and layout, and catches rewired operands."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, zip_longest

from rapidfuzz.distance import Indel

from irlens.core.reading.changes.alignment import Pair, align, gaps, merged, refine, straighten
from irlens.core.reading.changes.wiring import Link, dataflow_keys, find_rewired
from irlens.core.reading.statements import FUNCTION_START, Aliases, Statements, Token, read_statements
from irlens.core.reading.weights import Weights, weights_of
from irlens.core.records.diff import Diff, Row, Run, Span
from irlens.core.support.collector import collector_paused

_HEAD = re.compile(r'(?>%[%,:\d]*+=|)"?+([\w$.]*+|.)')
_MAX_SECOND_TRY = 30_000  # statements
_MAX_COMPARED = 2000  # characters of a statement that decide whether it resembles another


@lru_cache(maxsize=8)
def diff_texts(before: str, after: str) -> Diff:
    if before == after:
        return Diff((Run(1, 1, before.count("\n") + 1),))
    old, new = weights_of(before), weights_of(after)
    with collector_paused():
        parts = tuple(_parts(old.abridged, new.abridged))
    if old.abridged == before and new.abridged == after:
        return Diff(parts)
    place_old, place_new = _in_real_columns(old), _in_real_columns(new)
    return Diff(
        tuple(
            part
            if isinstance(part, Run)
            else replace(
                part,
                before_spans=place_old(part.before, part.before_spans),
                after_spans=place_new(part.after, part.after_spans),
            )
            for part in parts
        )
    )


def _in_real_columns(weights: Weights) -> Callable[[int, tuple[Span, ...]], tuple[Span, ...]]:
    lines, column = weights.abridged.split("\n"), weights.restored_length
    return lambda line, spans: tuple(
        (column(lines[line - 1], a), column(lines[line - 1], b)) for a, b in spans
    )


def _parts(before: str, after: str) -> Iterator[Run | Row]:
    """Names end with their function, so a function with the same text needs no closer look."""
    old_aliases, new_aliases = Aliases(before), Aliases(after)
    old, new = FUNCTION_START.split(before), FUNCTION_START.split(after)
    same = align(old, new) if old_aliases.agree_with(new_aliases) else []
    old_lines, new_lines = (
        list(accumulate((f.count("\n") + 1 for f in side), initial=1)) for side in (old, new)
    )
    i = j = 0
    for next_i, next_j in (*same, (len(old), len(new))):
        if next_i > i or next_j > j:
            yield from _Comparison(
                read_statements("\n".join(old[i:next_i]), old_aliases, old_lines[i]),
                read_statements("\n".join(new[j:next_j]), new_aliases, new_lines[j]),
            ).parts()
        if next_i < len(old):
            yield Run(old_lines[next_i], new_lines[next_j], old_lines[next_i + 1] - old_lines[next_i])
        i, j = next_i + 1, next_j + 1


class _Comparison:
    def __init__(self, old: Statements, new: Statements) -> None:
        self.old, self.new = old, new
        self.old_keys, self.new_keys = [s.key for s in old.shapes], [s.key for s in new.shapes]
        self.token_pairs: dict[Pair, tuple[list[Token], list[Token], list[Pair]]] = {}

    def parts(self) -> Iterator[Run | Row]:
        links, rewired = self._best_links()
        old, new = self.old, self.new
        run_before = run_after = length = 0
        for i, j, places in links:
            rows: list[Row] = []
            if i is not None and j is not None and places is None and i not in rewired:
                before, after = old.lines[i], new.lines[j]
                size = 1
                if i in old.more_lines and j in new.more_lines:
                    size += min(old.more_lines[i][-1] - before, new.more_lines[j][-1] - after)
                if length and before == run_before + length and after == run_after + length:
                    length += size
                    continue
            else:
                before = after = size = 0
                rows = self._rows(i, j, rewired.get(i, []) if i is not None else [], places is None)
            if length:
                yield Run(run_before, run_after, length)
            run_before, run_after, length = before, after, size
            yield from rows
        if length:
            yield Run(run_before, run_after, length)

    def _best_links(self) -> tuple[list[Link], dict[int, list[Pair]]]:
        links = self._links(straighten(align(self.old_keys, self.new_keys), self.old_keys, self.new_keys))
        rewired = find_rewired(self.old, self.new, links)
        if not rewired or len(links) > _MAX_SECOND_TRY:
            return links, rewired
        # Look-alike statements that were paired wrongly seem rewired.
        pairs = align(dataflow_keys(self.old), dataflow_keys(self.new))
        other = self._links(refine(pairs, self.old_keys, self.new_keys))
        other_rewired = find_rewired(self.old, self.new, other)
        return min((links, rewired), (other, other_rewired), key=lambda each: _noise(*each))

    def _links(self, pairs: list[Pair]) -> list[Link]:
        links: list[Link] = []
        i = j = 0
        for next_i, next_j in (*pairs, (len(self.old_keys), len(self.new_keys))):
            if next_i > i or next_j > j:
                links += self._link_gap(range(i, next_i), range(j, next_j))
            links.append((next_i, next_j, None))
            i, j = next_i + 1, next_j + 1
        return links[:-1]

    def _link_gap(self, olds: range, news: range) -> Iterator[Link]:
        """Pairs the statements that are the same op, then those that read much alike."""
        old, new = self.old_keys[olds.start : olds.stop], self.new_keys[news.start : news.stop]
        pairs = align(list(map(_op_name, old)), list(map(_op_name, new))) if old and new else []
        pairs += [
            (i, j)
            for left, right in gaps(pairs, len(old), len(new))
            if len(left) == len(right)
            for i, j in zip(left, right, strict=True)
            if Indel.normalized_similarity(old[i][:_MAX_COMPARED], new[j][:_MAX_COMPARED]) > 0.6
        ]
        i = j = 0
        for next_i, next_j in (*sorted(pairs), (len(old), len(new))):
            yield from ((index, None, []) for index in olds[i:next_i])
            yield from ((None, index, []) for index in news[j:next_j])
            if next_i < len(old):
                yield olds[next_i], news[next_j], self._name_places(olds[next_i], news[next_j])
            i, j = next_i + 1, next_j + 1

    def _tokens(self, i: int, j: int) -> tuple[list[Token], list[Token], list[Pair]]:
        if (i, j) not in self.token_pairs:
            old, new = self.old.tokens(i), self.new.tokens(j)
            self.token_pairs[i, j] = old, new, align([t.key for t in old], [t.key for t in new])
        return self.token_pairs[i, j]

    def _name_places(self, i: int, j: int) -> list[Pair]:
        old_count, new_count = len(self.old.names[i]), len(self.new.names[j])
        if old_count == new_count:
            return list(enumerate(range(old_count)))
        old, new, pairs = self._tokens(i, j)
        old_places, new_places = (
            {at: n for n, at in enumerate(_names_in(side)[:count])}
            for side, count in ((old, old_count), (new, new_count))
        )
        return [(old_places[a], new_places[b]) for a, b in pairs if a in old_places and b in new_places]

    def _rows(self, i: int | None, j: int | None, rewired: list[Pair], reads_same: bool) -> list[Row]:
        if i is None or j is None:
            olds = [] if i is None else self.old.lines_of(i)
            news = [] if j is None else self.new.lines_of(j)
            return [Row(*lines) for lines in zip_longest(olds, news, fillvalue=0)]
        old, new, pairs = self._tokens(i, j)
        old_marks = _unpaired(old, {a for a, _ in pairs}, {a for a, _ in rewired})
        new_marks = _unpaired(new, {b for _, b in pairs}, {b for _, b in rewired})
        return [
            Row(before, after, _spans(old_marks, before), _spans(new_marks, after), reads_same)
            for before, after in zip_longest(self.old.lines_of(i), self.new.lines_of(j), fillvalue=0)
        ]


def _op_name(key: str) -> str:
    found = _HEAD.match(key)
    return found[1] if found else ""


def _noise(links: list[Link], rewired: dict[int, list[Pair]]) -> int:
    return sum(
        (i is not None) + (j is not None) for i, j, places in links if places is not None or i in rewired
    )


def _names_in(tokens: list[Token]) -> list[int]:
    return [at for at, token in enumerate(tokens) if token.key in ("%", "^")]


def _unpaired(tokens: list[Token], paired: set[int], rewired: set[int]) -> list[Token]:
    paired -= {at for place, at in enumerate(_names_in(tokens)) if place in rewired}
    return [token for at, token in enumerate(tokens) if at not in paired]


def _spans(tokens: list[Token], line: int) -> tuple[Span, ...]:
    return tuple(merged([(token.start, token.end) for token in tokens if token.line == line], 1))
