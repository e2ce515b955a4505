"""The costs that stand in the text, added up function by function."""

import gc
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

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

_CACHED_PIECES = 2000
_TENSORS = "tensor<"


@dataclass(slots=True)
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # by cost; `copied_bytes` has the known ones
    unsized: Counter[str] = field(default_factory=Counter)  # the copies of unknown bytes, by op name
    names: Counter[str] = field(default_factory=Counter)
    tensors: int = 0  # how often the text names a tensor type

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.unsized.update(other.unsized)
        self.names.update(other.names)

    def patched(self, old: "Tally", new: "Tally") -> "Tally":
        return Tally(
            self.counts + new.counts - old.counts,
            self.unsized + new.unsized - old.unsized,
            self.names + new.names - old.names,
            self.tensors + new.tensors - old.tensors,
        )


# By hash, so that the cache holds no text.
@cached(LRUCache(_CACHED_PIECES), lambda piece, is_sized: (hash(piece), len(piece), is_sized))
def tally_of_piece(piece: str, is_sized: bool) -> Tally | None:
    """None if the piece was cut wrongly. Most steps of a log change one function of many."""
    gc.collect(0)  # the last piece's outline, which has cycles; a command would else keep a million objects
    outline = scan(piece)
    return None if outline.faults else _tally(outline, outline.ops, is_sized)


def tally_of(text: str, function: str | None = None, only: str | None = None) -> Tally:
    """With `only`, the bytes of copies are left out unless that cost needs them."""
    is_sized = only not in ("ops", "allocations", "copies", "layout_conversions")
    if not (tally := function is None and _by_pieces(text, is_sized, only != "ops")):
        outline = outline_of(text)
        tally = _tally(outline, ops_in(outline, function), is_sized)
    tally.tensors = text.count(_TENSORS)
    return tally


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


def _by_pieces(text: str, is_sized: bool, tells_copies: bool) -> Tally | None:
    *functions, rest = pieces_of(text)
    total, aliases = Tally(), Aliases(rest)
    if any(value.count("<") > value.count(">") - value.count("->") for value in aliases.written.values()):
        return None  # an alias of several lines
    for piece in (*functions, rest):
        needs_aliases = tells_copies and aliases.written and piece is not rest
        if needs_aliases and any(name in piece for name in _whole_copies()):
            piece = aliases.spelled_out(piece)
        if (part := tally_of_piece(piece, is_sized)) is None:
            return None
        total.add(part)
    return total


@cache
def _whole_copies() -> list[str]:
    """The ops whose costs depend on types and maps."""
    return [name for each in dialect_folders() for name, row in declared_in(each).items() if row.copies_whole]


def _tally(outline: Outline, ops: list[Op], is_sized: bool) -> Tally:
    tally = Tally(names=Counter([op.name for op in ops]))
    # A tool wraps its input in a module, which no pass added.
    tally.counts["ops"] = len(ops) - sum(map(_is_top_module, ops[:1]))
    if not any(map(may_count, tally.names)):
        return tally
    counted = [(op, name) for op in ops if may_count(op.name) for name in counts_of(outline, op)]
    tally.counts.update(name for _, name in counted)
    copies = [op for op, name in counted if name == "copies" and is_sized]
    for op, size in zip(copies, copied_bytes(outline, copies), strict=True):
        if size is None:
            tally.unsized[op.name] += 1
        else:
            tally.counts["copied_bytes"] += size
    return tally


def _is_top_module(op: Op) -> bool:
    return op.index == 0 and op.name == "builtin.module"
