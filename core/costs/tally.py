"""The costs that stand in the text, added up function by function."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter

from cachetools import LRUCache, cached

from irlens.core.costs.kinds import counts_of, may_count
from irlens.core.costs.pieces import pieces_of
from irlens.core.costs.volume import copied_bytes
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of, scan
from irlens.core.reading.statements import Aliases
from irlens.core.reading.symbols import ops_in
from irlens.core.reading.traits import declared_in
from irlens.core.support.op_table import dialect_folders

_CACHED_CHARACTERS = 32 << 20


@dataclass(slots=True)
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # by cost; `copied_bytes` has the known ones
    unsized: Counter[str] = field(default_factory=Counter)  # the copies of unknown bytes, by op name
    names: set[str] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.unsized.update(other.unsized)
        self.names |= other.names


@cached(LRUCache(_CACHED_CHARACTERS, itemgetter(1)))
def tally_of_piece(piece: str) -> tuple[Tally | None, int]:
    """None if the piece was cut wrongly; and its size. Most steps of a log change one function of many."""
    outline = scan(piece)
    return None if outline.faults else _tally(outline, outline.ops), len(piece)


def tally_of(text: str, function: str | None = None) -> Tally:
    if function is None and (total := _by_pieces(text)):
        return total
    outline = outline_of(text)
    return _tally(outline, ops_in(outline, function))


def shares_of(text: str, cost: str, function: str | None = None) -> dict[int, int | None]:
    """What each op adds to a cost other than peak L1, by its index in the outline."""
    outline = outline_of(text)
    ops = ops_in(outline, function)
    if cost == "ops":
        return {op.index: 1 for op in ops if not _is_top_module(op)}
    counted = "copies" if cost == "copied_bytes" else cost
    chosen = [op for op in ops if may_count(op.name) and counted in counts_of(outline, op)]
    amounts = copied_bytes(outline, chosen) if cost == "copied_bytes" else [1] * len(chosen)
    return {op.index: amount for op, amount in zip(chosen, amounts, strict=True)}


def _by_pieces(text: str) -> Tally | None:
    *functions, rest = pieces_of(text)
    total, aliases = Tally(), Aliases(rest)
    if any(value.count("<") > value.count(">") - value.count("->") for value in aliases.written.values()):
        return None  # an alias of several lines
    for piece in (*functions, rest):
        if aliases.written and piece is not rest and any(name in piece for name in _whole_copies()):
            piece = aliases.spelled_out(piece)
        if (part := tally_of_piece(piece)[0]) is None:
            return None
        total.add(part)
    return total


@cache
def _whole_copies() -> list[str]:
    """The ops whose costs depend on types and maps."""
    return [name for each in dialect_folders() for name, row in declared_in(each).items() if row.copies_whole]


def _tally(outline: Outline, ops: list[Op]) -> Tally:
    tally = Tally(names={op.name for op in ops})
    # A tool wraps its input in a module, which no pass added.
    tally.counts["ops"] = len(ops) - sum(map(_is_top_module, ops[:1]))
    if not any(map(may_count, tally.names)):
        return tally
    counted = [(op, name) for op in ops if may_count(op.name) for name in counts_of(outline, op)]
    tally.counts.update(name for _, name in counted)
    copies = [op for op, name in counted if name == "copies"]
    for op, size in zip(copies, copied_bytes(outline, copies), strict=True):
        if size is None:
            tally.unsized[op.name] += 1
        else:
            tally.counts["copied_bytes"] += size
    return tally


def _is_top_module(op: Op) -> bool:
    return op.index == 0 and op.name == "builtin.module"
