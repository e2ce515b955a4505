"""Which op of one text is which op of the next: by location where there is one, else by structure."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

from irlens.core.reading.changes.alignment import align
from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.changes.side import Side
from irlens.core.reading.changes.succession import find_successors
from irlens.core.reading.outline import Op
from irlens.core.records.diff import Match, Matching, Run

Key = Callable[[Side, Op], Hashable]


@lru_cache(maxsize=8)
def match_ops(before_text: str, after_text: str) -> Matching:
    return _Matcher(Side(before_text), Side(after_text)).run()


class _Matcher:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.forward: dict[int, Match] = {}
        self.backward: dict[int, Match] = {}

    def run(self) -> Matching:
        old, new = self.old, self.new
        diff = diff_texts(old.outline.text, new.outline.text)
        rows = [row for row in diff.rows if row.kind == "changed"]
        runs = (part for part in diff.parts if isinstance(part, Run))
        same = ((run.before + n, run.after + n) for run in runs for n in range(run.length))
        self._match_lines(same, False, False)
        self._match_lines(((row.before, row.after) for row in rows if row.rewired), True, False)
        self._match_by(Side.symbol, certain=True)
        self._match_by(
            lambda side, op: side.location(op) and (side.location(op), side.meaning(op)), certain=True
        )
        self._match_by(Side.location, certain=True)
        self._match_by(lambda side, op: (side.function(op), side.meaning(op)), certain=True)
        self._match_by(Side.meaning, certain=False)
        self._match_by(lambda side, op: side.is_only_one(op) and (side.function(op),), certain=True)
        self._match_lines(((row.before, row.after) for row in rows), True, True)
        self._match_by(lambda side, op: (side.function(op),), certain=False)
        removed, added = self._unmatched()
        became, origins = find_successors(old, new, self.forward, removed, added)
        indexes = (tuple(op.index for op in ops) for ops in (added, removed))
        return Matching(self.forward, self.backward, next(indexes), next(indexes), became, origins)

    def _unmatched(self) -> tuple[list[Op], list[Op]]:
        return (
            [op for op in self.old.outline.ops if op.index not in self.forward],
            [op for op in self.new.outline.ops if op.index not in self.backward],
        )

    def _match_lines(self, lines: Iterable[tuple[int, int]], changed: bool, guessed: bool) -> None:
        old_at, new_at = self.old.ops_by_line, self.new.ops_by_line
        for before, after in lines:
            for was, now in zip(old_at.get(before, ()), new_at.get(after, ()), strict=False):
                is_free = was.index not in self.forward and now.index not in self.backward
                if is_free and was.name == now.name and self._may_be_same(was, now):
                    self._add(was, now, changed, guessed)

    def _match_by(self, key: Key, certain: bool) -> None:
        """Pairs the leftover ops that share a name and a key. Only a pair without rivals is sure."""
        groups: dict[Hashable, tuple[list[Op], list[Op]]] = defaultdict(lambda: ([], []))
        removed, added = self._unmatched()
        names = {op.name for op in removed} & {op.name for op in added}
        for place, (side, ops) in enumerate(((self.old, removed), (self.new, added))):
            for op in ops:
                if op.name in names and (value := key(side, op)):
                    groups[op.name, value][place].append(op)
        for olds, news in groups.values():
            pairs = (
                align(list(map(self.old.meaning, olds)), list(map(self.new.meaning, news))) if news else []
            )
            for i, j in pairs or enumerate(range(min(len(olds), len(news)))):
                if self._may_be_same(olds[i], news[j]):
                    changed = self.old.meaning(olds[i]) != self.new.meaning(news[j])
                    self._add(olds[i], news[j], changed, not certain or len(olds) + len(news) > 2)

    def _may_be_same(self, was: Op, now: Op) -> bool:
        if not (self.old.has_locations and self.new.has_locations) or self.old.symbol(was):
            return True
        before, after = self.old.location(was), self.new.location(now)
        return not before or not after or bool(before & after)

    def _add(self, was: Op, now: Op, changed: bool, guessed: bool) -> None:
        self.forward[was.index] = self.backward[now.index] = Match(was.index, now.index, changed, guessed)
