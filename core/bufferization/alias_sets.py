"""Tensors that share a buffer, with their reads and writes indexed by position.

A read can conflict only with writes in a few spans of the text. Looking those up, and always from the smaller
of two sets, keeps a long in-place chain close to linear.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from xdsl.ir import SSAValue

from irlens.core.bufferization.flow import Operand
from irlens.core.bufferization.order import Span

_FEW_READS = 16  # scanned in the order of the text, which finds the nearest conflict


@dataclass(eq=False, slots=True)
class Read:
    operand: Operand
    definitions: list[SSAValue]
    spans: list[Span]


def position_of(operand: Operand) -> int:
    return operand.place.start


@dataclass(eq=False, slots=True)
class AliasSet:
    values: list[SSAValue]
    reads: list[Read]
    first: int  # the positions of its first and last tensor
    last: int
    read_only: SSAValue | None
    writes: list[Operand] = field(default_factory=list)  # those in place, by position
    parallel_write: Operand | None = None  # a write that several iterations would make at once
    # Spans of under 2**level positions, by level and by each cell of that width that they touch.
    _cells: dict[int, defaultdict[int, list[tuple[Span, Read]]]] = field(default_factory=dict)
    _indexed: int = 0

    @property
    def weight(self) -> int:
        return len(self.values) + len(self.reads) + len(self.writes)

    def add_write(self, write: Operand) -> None:
        insort(self.writes, write, key=position_of)

    def absorb(self, other: "AliasSet") -> None:
        self.values += other.values
        self.reads += other.reads
        for write in other.writes:
            self.add_write(write)
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.read_only = self.read_only or other.read_only
        self.parallel_write = self.parallel_write or other.parallel_write

    def writes_in(self, span: Span) -> Iterator[Operand]:
        start, stop = (bisect_left(self.writes, end, key=position_of) for end in (span[0], span[1] + 1))
        return (self.writes[index] for index in range(start, stop))

    def reads_around(self, position: int) -> Iterator[Read]:
        if len(self.reads) <= _FEW_READS:
            for read in sorted(self.reads, key=lambda read: position_of(read.operand)):
                if any(low <= position <= high for low, high in read.spans):
                    yield read
            return
        self._index_new_reads()
        for level in sorted(self._cells, reverse=True):  # the longest spans are the likeliest to hold it
            for (low, high), read in reversed(self._cells[level].get(position >> level, ())):
                if low <= position <= high:
                    yield read

    def _index_new_reads(self) -> None:
        for read in self.reads[self._indexed :]:
            for low, high in read.spans:
                level = (high - low).bit_length()
                cells = self._cells.setdefault(level, defaultdict(list))
                for cell in range(low >> level, (high >> level) + 1):
                    cells[cell].append(((low, high), read))
        self._indexed = len(self.reads)
