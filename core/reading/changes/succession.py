"""What a removed op became, and what an added op came from."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache

from rapidfuzz.distance import Indel

from irlens.core.reading.changes.side import Side
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import is_function, location_start
from irlens.core.records.diff import Match

_MAX_RIVALS = 60  # of each kind, so that a pass that replaces every op does not take quadratic time
_MAX_SUCCESSORS = 12
# Ops that do the same job at different levels, by the last part of their names, highest level first.
_LINEAGES = (
    r"\w*matmul\w*|\w*mmt4d|\w*matvec|vecmat|dot\w*|conv\w*d\w*|linear generic contract|multi_mma|inner_tiled"
    r" outerproduct|multi_reduction|mfma|wmma fma|fmuladd mulf|muli fmul|mul",
    r"forall|parallel for|while cond_br",
    r"empty|alloc_tensor alloca?|malloc",
    r"extract_slice subview getelementptr",
    r"fill broadcast|splat",
    r"transfer_read \w*load",
    r"insert_slice|parallel_insert_slice copy transfer_write \w*store",
    r"add addf|addi fadd",
    r"sub subf|subi fsub",
    r"max maximumf|maxnumf maximum|maxnum",
    r"region workgroups dispatch",
    r"add|sub|mul|div|max|min|exp|tanh|fill|copy|transpose|broadcast|elementwise map",
)


def find_successors(
    old: Side, new: Side, forward: dict[int, Match], removed: list[Op], added: list[Op]
) -> tuple[dict[int, tuple[Match, ...]], dict[int, Match]]:
    finder = _Finder(old, new, forward, removed, added)
    became: dict[int, tuple[Match, ...]] = {}
    best: dict[int, tuple[float, Match]] = {}
    for op in removed:
        ranked = finder.ranked(op)
        for rank, (score, match) in enumerate(ranked):
            score += not rank
            if match.after not in best or score > best[match.after][0]:
                best[match.after] = score, match
        if matches := [match for _, match in ranked[:_MAX_SUCCESSORS]] or finder.twin(op):
            became[op.index] = tuple(matches)
    origins = {index: match for index, (_, match) in best.items()}
    return became, _copies(old, new, [op for op in added if op.index not in origins]) | origins


def _copies(old: Side, new: Side, added: list[Op]) -> dict[int, Match]:
    """Ops that were cloned from another function, as by inlining, while the original stays."""
    names = {op.name for op in added}
    originals = defaultdict(list)
    for op in old.outline.ops:
        if op.name in names:
            originals[old.meaning(op), old.location(op)].append(op)
    pairs = [
        (alike[0], op)
        for op in added
        if len(alike := originals.get((new.meaning(op), new.location(op)), [])) == 1
        and old.function(alike[0]) != new.function(op)
    ]
    # Any pass may make a constant that another function has too, so one counts only beside other clones.
    routes = {(old.function(was), new.function(now)) for was, now in pairs if "%" in old.meaning(was)}
    return {
        now.index: Match(was.index, now.index, False, True)
        for was, now in pairs
        if (old.function(was), new.function(now)) in routes
    }


class _Finder:
    def __init__(
        self, old: Side, new: Side, forward: dict[int, Match], removed: list[Op], added: list[Op]
    ) -> None:
        self.old, self.new, self.forward = old, new, forward
        self.kept = sorted(forward)
        self.by_place: dict[str, list[Op]] = defaultdict(list)
        self.by_name: dict[str, list[Op]] = defaultdict(list)
        for op in added:
            self.by_name[new.role(op)].append(op)
            for place in new.location(op):
                self.by_place[place].append(op)
        self.kin = {
            name: [other for other in self.by_name if _kinship(name, other) > 0]
            for name in set(map(old.role, removed))
        }

    def ranked(self, op: Op) -> list[tuple[float, Match]]:
        """The added ops that may have taken this one's place, the likeliest first."""
        places, function = self.old.location(op), self.old.function(op)
        role, expected = self.old.role(op), self._expected_index(op)
        located = {each for place in places for each in _nearest(self.by_place.get(place, []), expected)}
        kin = {each for name in self.kin[role] for each in _nearest(self.by_name[name], expected, 8)}
        if places:
            kin = {each for each in kin if not (there := self.new.location(each)) or there & places}
        payload = self._payload(op)
        located |= {each for each in payload if places & self.new.location(each)}
        ranked, shape = [], self.old.shape(op)
        for each in located | kin | payload:
            stays = self.new.function(each) == function
            if stays or each in located or each.name == op.name or function not in self._new_functions:
                likeness = Indel.normalized_similarity(
                    self.old.meaning(op)[:300], self.new.meaning(each)[:300]
                )
                nearness = 1 / (2 + abs(each.index - expected) / 8)
                score = (
                    _kinship(role, self.new.role(each))
                    + (each in payload)
                    + stays
                    + (bool(shape) and shape == self.new.shape(each)) / 2
                    + (likeness + nearness) / 2
                )
                ranked.append((score, Match(op.index, each.index, True, each not in located)))
        ranked.sort(key=lambda pair: (-pair[0], pair[1].after))
        return ranked if located else ranked[:3]

    def _payload(self, op: Op) -> set[Op]:
        """What lives on of a structured op's scalar body."""
        inner = op.children() if op.dialect == "linalg" else ()
        kept = (self.forward.get(each.index) for each in inner if each.name != "linalg.yield")
        return {self.new.outline.ops[match.after] for match in kept if match}

    def twin(self, op: Op) -> list[Match]:
        """A surviving op that reads the same, as after CSE or the merging of equal functions."""
        twins = [
            each
            for each in _nearest(self._survivors.get(op.name, []), op.index)
            if self.old.meaning(each) == self.old.meaning(op)
        ]
        function = self.old.function(op)
        if function in self._new_functions:
            twins = [each for each in twins if each.index < op.index and self.old.function(each) == function]
            twins = [each for each in twins if self._as_written(each) == self._as_written(op)]
        return [Match(op.index, self.forward[each.index].after, False, True) for each in twins[-1:]]

    def _as_written(self, op: Op) -> str:
        return self.old.outline.text[op.name_start : location_start(self.old.outline, op)]

    @cached_property
    def _survivors(self) -> dict[str, list[Op]]:
        ops = defaultdict(list)
        for index in self.kept:
            ops[self.old.outline.ops[index].name].append(self.old.outline.ops[index])
        return ops

    @cached_property
    def _new_functions(self) -> set[str]:
        defined = (op for op in self.new.outline.ops if is_function(op) and op.regions)
        return {"", *(self.new.symbol(op) or op.name for op in defined)}

    def _expected_index(self, op: Op) -> int:
        """Where the op would be in the new text, going by the matched ops on either side of it."""
        at = bisect_left(self.kept, op.index)
        low = self.forward[self.kept[at - 1]] if at else Match(-1, -1)
        end = Match(len(self.old.outline.ops), len(self.new.outline.ops))
        high = self.forward[self.kept[at]] if at < len(self.kept) else end
        old_span, new_span = high.before - low.before, max(high.after - low.after, 0)
        return low.after + (op.index - low.before) * new_span // old_span


def _nearest(ops: list[Op], index: int, most: int = _MAX_RIVALS) -> list[Op]:
    at = bisect_left(ops, index, key=lambda op: op.index)
    return ops[max(at - most // 2, 0) : at + most // 2]


@lru_cache(maxsize=4096)
def _levels(name: str) -> dict[int, int]:
    stem = name.rpartition(".")[2]
    return {
        lineage: level
        for lineage, levels in enumerate(_LINEAGES)
        for level, pattern in enumerate(levels.split())
        if re.fullmatch(pattern, stem)
    }


@lru_cache(maxsize=65536)
def _kinship(before: str, after: str) -> float:
    """From 0 to 4: how well one op's name fits what the other may be lowered to."""
    if before == after:
        return 4
    if before.rpartition(".")[2] == after.rpartition(".")[2]:
        return 3.5
    later = _levels(after)
    steps = [later[lineage] - level for lineage, level in _levels(before).items() if lineage in later]
    if steps:
        return max(3 - step / 4 if step >= 0 else 1.5 for step in steps)
    if before.startswith("linalg.") and before != "linalg.yield" and 1 in later:
        return 0.5  # the loops around what a structured op became
    return float(Indel.normalized_similarity(before.rpartition(".")[2], after.rpartition(".")[2]) > 0.7)
