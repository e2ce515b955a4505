"""The outline: ops, regions, blocks and values of any MLIR text, found without knowing a dialect."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from irlens.core.records.source import Diagnostic, Site


@dataclass(eq=False, slots=True)
class Op:
    """Offsets are into the outline's text. `start:end` runs from the first result to the location."""

    index: int  # position in `Outline.ops`, which is the order of the text
    name: str  # with its dialect, even where the text leaves that out
    start: int
    name_start: int
    name_end: int
    end: int
    line: int  # of the name
    block: Block
    regions: tuple[Region, ...] = ()

    @property
    def parent(self) -> Op | None:
        return self.block.region.owner

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def head_end(self) -> int:
        """Where its first region starts, or else its end."""
        return self.regions[0].start if self.regions else self.end

    def ancestors(self) -> Iterator[Op]:
        op = self.parent
        while op is not None:
            yield op
            op = op.parent

    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region.blocks]

    def children(self) -> Iterator[Op]:
        return (op for region in self.regions for block in region.blocks for op in block.ops)

    def __repr__(self) -> str:
        return f"<{self.name} on line {self.line}>"


@dataclass(eq=False, slots=True, repr=False)
class Block:
    """`start:header_end` is the label with its arguments, which is empty where none is written."""

    region: Region
    label: str
    start: int
    header_end: int
    ops: list[Op] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Region:
    """`start:end` includes the braces. The top of the text is a region with no owner and no braces."""

    owner: Op | None
    start: int
    end: int
    blocks: list[Block] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Alias:
    name: str  # with its `#` or `!`
    start: int
    value_start: int
    end: int


@dataclass(eq=False, slots=True, repr=False)
class Outline:
    text: str
    top: Region
    ops: list[Op]
    aliases: dict[str, Alias]
    metadata: list[tuple[int, int]]  # each `{-# … #-}`
    faults: list[Diagnostic]  # what the scanner recovered from
    only: Container[int] | None = None  # if given, values are resolved only for the ops of these indices

    @property
    def top_ops(self) -> list[Op]:
        return [op for block in self.top.blocks for op in block.ops]

    def site(self, op: Op) -> Site:
        return Site(op.index, op.line, op.name_start - self.text.rfind("\n", 0, op.name_start))

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column. It counts from the top, so use it for errors and not in loops."""
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def last_line(self, op: Op) -> int:
        return op.line + self.text.count("\n", op.name_start, op.end)

    def is_generic(self, op: Op) -> bool:
        return self.text[op.name_start] == '"'

    def own_spans(self, op: Op) -> list[tuple[int, int]]:
        """The op's text after its name, in the pieces that lie between its regions."""
        spans, start = [], op.name_end
        for region in op.regions:
            spans.append((start, region.start))
            start = region.end
        return [*spans, (start, op.end)]

    def own_text(self, op: Op) -> str:
        """The op's text after its name, with `{}` for each region."""
        if not op.regions:
            return self.text[op.name_end : op.end]
        return "{}".join(self.text[start:end] for start, end in self.own_spans(op))

    def subtree(self, op: Op) -> list[Op]:
        """The op and everything inside it, in the order of the text."""
        last = op
        while inner := [block for region in last.regions for block in region.blocks if block.ops]:
            last = inner[-1].ops[-1]
        return self.ops[op.index : last.index + 1]
