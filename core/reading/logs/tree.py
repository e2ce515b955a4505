"""The nest of modules and functions through time. It holds offsets into dumps, and no text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from irlens.core.reading.logs.dump import Dump
from irlens.core.reading.symbols import bare_symbol
from irlens.core.reading.tokens import FUNCTION_ENDINGS, SYMBOL

NO_DUMP = -1  # stands for the top module while the log has not shown it
EMPTY_MODULE = Dump("", "module {\n}", "", "", True, 2)
_MAX_DEPTH = 30
_HEAD = re.compile(rf'\s*+(?:"([\w$.]++)"|([\w$.]++)(?:(?>(?: [a-z_]++| "\w++")*) ({SYMBOL}))?)')
_SYM_NAME = re.compile(r'sym_name = "([^"\n]*+)"')
_SHORT_MODULE = re.compile(r"\A( *+)(?=module\b)")

Key = tuple[str, str]  # an op's name and its symbol


@dataclass(eq=False, slots=True)
class Node:
    """One state of an op: `start:end` of a dump's body, where it is indented by `indent`."""

    dump: int
    start: int
    end: int
    indent: int
    digest: int | None = None  # of a whole dump
    children: list[Slot] | None = None  # found when first needed
    extras: list[Slot] = field(default_factory=list)  # fragments that have no place in the text
    edited: int | None = None  # the first step that replaced something inside


@dataclass(eq=False, slots=True)
class Slot:
    """The place of one op in its parent, and each state that it has had there."""

    key: Key
    parent: Slot | None
    steps: list[int]
    nodes: list[Node]
    folders: tuple[str, ...] = ()  # of a fragment with no place, in a dump folder

    def at(self, step: int) -> Node | None:
        count = bisect_right(self.steps, step)
        return self.nodes[count - 1] if count else None

    def lineage(self) -> list[Slot]:
        """From the top module down to this op."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    @property
    def is_function(self) -> bool:
        return self.key[0].endswith(FUNCTION_ENDINGS)

    @property
    def label(self) -> str:
        return f"{self.key[0]} @{self.key[1]}" if self.key[1] else self.key[0]


def key_of(body: str, start: int, end: int) -> Key:
    found = _HEAD.match(body, start, end)
    if found is None:
        return "", ""
    if found[2]:
        return "builtin.module" if found[2] == "module" else found[2], bare_symbol(found[3] or "")
    # In generic form the symbol is a property on the first line, or an attribute on the last.
    first_end, last_start = body.find("\n", start, end), body.rfind("\n", start, end)
    named = _SYM_NAME.search(body, start, end if first_end < 0 else first_end)
    named = named or _SYM_NAME.search(body, max(last_start, start), end)
    return found[1], named[1] if named else ""


class Tree:
    def __init__(self, read: Callable[[int], Dump]) -> None:
        self.read = read
        self.root = Slot(("builtin.module", ""), None, [-1], [Node(NO_DUMP, 0, len(EMPTY_MODULE.body), 0)])

    def descendants(self, slot: Slot, node: Node, depth: int = 0) -> Iterator[Slot]:
        """What passes can run on inside one state of an op, as it all stands now."""
        if node.children is None:
            is_leaf = slot.is_function or depth > _MAX_DEPTH
            node.children = [] if is_leaf else list(self._children(slot, node))
        for child in (*node.children, *node.extras):
            yield child
            yield from self.descendants(child, child.nodes[-1], depth + 1)

    def program(self, step: int) -> str:
        node = self.root.at(step) or self.root.nodes[0]
        dump = self.read(node.dump)
        return f"{dump.prologue}{self.render(node, step)}\n{dump.epilogue}"

    def render(self, node: Node, step: int, indent: int | None = None) -> str:
        """The op's text, with what was replaced inside it up to that step."""
        body = self.read(node.dump).body
        pieces, at = [], node.start
        if node.edited is not None and node.edited <= step:
            for child in node.children or ():
                first, now = child.nodes[0], child.at(step)
                if now and (now is not first or (now.edited is not None and now.edited <= step)):
                    inner = self.render(now, step, first.indent)
                    pieces += [body[at : first.start], _spelled_in(child, inner)]
                    at = first.end
            closing = max(body.rfind("\n", at, node.end), at)
            pieces.append(body[at:closing])
            at = closing
            added = filter(None, (extra.at(step) for extra in node.extras))
            pieces += ["\n" + self.render(each, step, node.indent + 2) for each in added]
        text = "".join([*pieces, body[at : node.end]])
        margin = " " * ((indent or 0) - node.indent)
        return margin + text.replace("\n", "\n" + margin) if margin else text

    def _children(self, slot: Slot, node: Node) -> Iterator[Slot]:
        body, indent = self.read(node.dump).body, node.indent + 2
        start = None
        for line in _shallow_lines(indent).finditer(body, node.start, node.end):
            is_inside = line.end() - line.start() - 2 == indent
            if is_inside and line[0][-1] in "}^":
                continue
            if start is not None:
                key = key_of(body, start, end := line.start())
                if key[0].endswith(FUNCTION_ENDINGS) or body.find("\n", start, end) >= 0:
                    yield Slot(key, slot, [-1], [Node(node.dump, start, end, indent)])
            start = line.start() + 1 if is_inside else None


def _spelled_in(slot: Slot, text: str) -> str:
    """A dump says `module`, which only parses at the top or directly in another module."""
    if slot.parent and slot.parent.key[0] != "builtin.module":
        return _SHORT_MODULE.sub(r"\1builtin.", text, count=1)
    return text


@lru_cache(maxsize=64)
def _shallow_lines(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,{indent}}}+\S")
