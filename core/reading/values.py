"""Definitions and uses of SSA values, resolved over an outline."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from irlens.core.reading.outline import Block, Op, Outline, Region
from irlens.core.reading.symbols import is_function
from irlens.core.reading.tokens import COMMENT, STRING, VALUE
from irlens.core.records.source import Diagnostic
from irlens.core.support.collector import collector_paused

_MENTION = re.compile(rf"{STRING}|{COMMENT}|({VALUE})(?:#(\d{{1,9}}))?")
_RESULT = re.compile(rf"{COMMENT}|({VALUE})(?:\s*:\s*(\d{{1,5}}))?")
_ASSIGNED = re.compile(rf"\s*(?:=(?![=>])|(?>(?:,\s*{VALUE}\s*)*)\)\s*(?:=(?![=>])|in\b))")
_USED_BEFORE = re.compile(r"(?:(?:=|\bto|\bstep|\bin)\s*\(?|\b(?:ins|outs)\s*\(|[\[{])\s*$")
_EMPTY_REGION = re.compile(r"\{\s*+\}")
# IREE's dispatch regions list their arguments as a function does, and these may hide outer names.
_ARGUMENT_LIST = re.compile(rf"(?:=|\bcount)\s*+\((?=\s*+(?:{VALUE}\s*+:|\)))")
# These spell their block arguments inside the region, so each value before it is a use.
_NO_HEADER_ARGUMENTS = ("linalg.generic", "tensor.", "scf.if", "scf.index_switch", "affine.if")


@dataclass(eq=False, slots=True)
class Value:
    """A result of `op`, or an argument of one of its blocks. With no `op`, it is used but not defined."""

    name: str  # `%x`, or `%x#1` for one of several results under one name
    start: int  # of the name where it is defined, or else first used
    op: Op | None
    number: int = 0  # among the op's results or the block's arguments
    is_argument: bool = False
    uses: list[Use] = field(default_factory=list, repr=False)


@dataclass(eq=False, slots=True)
class Use:
    value: Value
    op: Op
    start: int
    end: int


@dataclass(eq=False, slots=True, repr=False)
class Values:
    """Each list is indexed by `Op.index`."""

    results: list[list[Value]]
    operands: list[list[Use]]  # in the order of the text
    header_arguments: dict[Region, list[Value]]  # those written before the region, as in `scf.for %i`
    label_arguments: dict[Block, list[Value]]  # those written in a label
    undefined: list[Value]

    def arguments(self, block: Block) -> list[Value]:
        """A block's arguments, wherever they are written."""
        is_entry = block.region.blocks[0] is block
        header = self.header_arguments.get(block.region, []) if is_entry else []
        return self.label_arguments.get(block) or header

    def entry_arguments(self, op: Op) -> list[Value]:
        """Those of the first block of its first region, such as a function's."""
        return self.arguments(op.regions[0].blocks[0]) if op.regions and op.regions[0].blocks else []

    def all_arguments(self, op: Op) -> list[Value]:
        return [each for block in op.blocks() for each in self.arguments(block)]

    def shared_arguments(self, region: Region) -> list[Value]:
        """`stablehlo.while` names the arguments of both its regions once, before the first."""
        op = region.owner
        is_body = op is not None and op.name.endswith("hlo.while") and region is not op.regions[0]
        return self.header_arguments.get(op.regions[0], []) if op and is_body else []


@lru_cache(maxsize=4)
def values_of(outline: Outline) -> Values:
    with collector_paused():
        return _Resolver(outline).run()


def faults_of(outline: Outline) -> list[Diagnostic]:
    """What is plainly broken in the text: the scanner's faults, else each use of an undefined value."""
    return outline.faults or [
        Diagnostic(f"use of undefined value {value.name}", *outline.position(value.start))
        for value in values_of(outline).undefined[:100]
    ]


class _Resolver:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.text = outline, outline.text
        self.values = Values([[] for _ in outline.ops], [[] for _ in outline.ops], {}, {}, [])
        self.visible: dict[str, list[Value]] = {}
        self.waiting: list[tuple[str, int, Use]] = []  # uses that a later block may still define
        self.open_blocks: list[tuple[Block, dict[str, int]]] = []  # of the regions that have several

    def run(self) -> Values:
        # An explicit stack, since nesting may be deeper than Python's.
        stack = [self._walk_region(self.outline.top)]
        while stack:
            if inner := next(stack[-1], None):
                stack.append(self._walk_region(inner))
            else:
                stack.pop()
        undefined: dict[str, Value] = {}
        for _, _, use in self.waiting:
            use.value = undefined.setdefault(use.value.name, use.value)
            use.value.uses.append(use)
        self.values.undefined = list(undefined.values())
        return self.values

    def _walk_region(self, region: Region) -> Iterator[Region]:
        visible, first_waiting = self.visible, len(self.waiting)
        shadowed: list[tuple[str, list[Value] | None]] = []

        def define(name: str, group: list[Value]) -> None:
            shadowed.append((name, visible.get(name)))
            visible[name] = group

        for argument in self.values.header_arguments.get(region) or self.values.shared_arguments(region):
            define(argument.name, [argument])
        last_starts = self._last_definitions(region) if len(region.blocks) > 1 else {}
        outer_count = len(self.open_blocks)
        for block in region.blocks:
            self.open_blocks[outer_count:] = [(block, last_starts)] if last_starts else []
            for argument in self._read_label(block):
                define(argument.name, [argument])
            only = self.outline.only
            for op in block.ops if only is None else [op for op in block.ops if op.index in only]:
                self._read_operands(op)
                yield from op.regions
                for name, group in self._read_results(op):
                    define(name, group)
        del self.open_blocks[outer_count:]
        self.waiting[first_waiting:] = [use for use in self.waiting[first_waiting:] if not self._bind(*use)]
        for name, outer in reversed(shadowed):
            if outer is None:
                del visible[name]
            else:
                visible[name] = outer

    def _bind(self, name: str, number: int, use: Use) -> bool:
        group = self.visible.get(name, ())
        if number >= len(group):
            return False
        use.value = group[number]
        use.value.uses.append(use)
        return True

    def _read_label(self, block: Block) -> list[Value]:
        if not block.label:
            return []
        names = [found for found in _MENTION.finditer(self.text, block.start, block.header_end) if found[1]]
        owner = block.region.owner
        arguments = [Value(found[1], found.start(), owner, n, True) for n, found in enumerate(names)]
        self.values.label_arguments[block] = arguments
        return arguments

    def _read_results(self, op: Op) -> Iterator[tuple[str, list[Value]]]:
        results = self.values.results[op.index]
        for found in _RESULT.finditer(self.text, op.start, op.name_start):
            if name := found[1]:
                count = int(found[2] or 1)
                names = [name] if count == 1 else [f"{name}#{n}" for n in range(count)]
                group = [Value(each, found.start(), op, len(results) + n) for n, each in enumerate(names)]
                results += group
                yield name, group

    def _read_operands(self, op: Op) -> None:
        is_custom = not self.outline.is_generic(op)
        is_signature = is_custom and is_function(op)
        may_define = is_custom and not op.name.startswith(_NO_HEADER_ARGUMENTS)
        operands = self.values.operands[op.index]
        for piece, (start, end) in enumerate(self.outline.own_spans(op)):
            region = op.regions[piece] if may_define and piece < len(op.regions) else None
            listed = region and op.dialect == "flow" and _ARGUMENT_LIST.search(self.text, start, end)
            empty_region_at = None  # looked for once, and only if a value is unknown
            for found in _MENTION.finditer(self.text, start, end):
                if not (name := found[1]):
                    continue
                if region and (
                    is_signature or (found.start() > listed.start() if listed else self._is_definition(found))
                ):
                    arguments = self.values.header_arguments.setdefault(region, [])
                    arguments.append(Value(name, found.start(), op, len(arguments), True))
                elif not is_signature:
                    use = Use(Value(found[0], found.start(), None), op, found.start(), found.end())
                    if not self._bind(name, int(found[2] or 0), use):
                        if empty_region_at is None:
                            empty_region_at = self._last_empty_region(start, end) if may_define else -1
                        if found.start() < empty_region_at and self._is_definition(found):
                            continue
                        self.waiting.append((name, int(found[2] or 0), use))
                    operands.append(use)

    def _last_empty_region(self, start: int, end: int) -> int:
        """The outline takes `{}` for a dictionary, so `scf.for %i = … {}` has no region."""
        return max((found.start() for found in _EMPTY_REGION.finditer(self.text, start, end)), default=-1)

    def _is_definition(self, found: re.Match[str]) -> bool:
        """Whether a value written before a region names one of that region's arguments."""
        if found[2]:
            return False
        if _ASSIGNED.match(self.text, found.end()):
            return True
        if found[1] in self.visible:
            return False
        is_typed = self.text.startswith(":", found.end())
        if not is_typed and _USED_BEFORE.search(self.text, found.start() - 12, found.start()):
            return False
        return not self._is_defined_in_later_block(found[1])

    def _is_defined_in_later_block(self, name: str) -> bool:
        return any(last_starts.get(name, -1) > block.start for block, last_starts in self.open_blocks)

    def _last_definitions(self, region: Region) -> dict[str, int]:
        """For each name defined directly in the region, where the last block that defines it starts."""
        return {
            found[1]: block.start
            for block in region.blocks
            for span in [(block.start, block.header_end), *((op.start, op.name_start) for op in block.ops)]
            for found in _RESULT.finditer(self.text, *span)
            if found[1]
        }
