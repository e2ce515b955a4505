"""Puts each dump in its place in the tree, and says whether it changed anything."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from irlens.core.reading.logs.dump import Dump
from irlens.core.reading.logs.headers import Header
from irlens.core.reading.logs.likeness import features, is_same, overlap, references
from irlens.core.reading.logs.phases import NO_PLACE, SEVERAL_PLACES
from irlens.core.reading.logs.tree import NO_DUMP, Key, Node, Slot, Tree, key_of
from irlens.core.reading.statements import Aliases

_CLEAR_LEAD = 0.05  # by which the best of several places must beat the next
_PARTIAL = "the log has not shown the whole module yet, so this holds only the ops dumped so far"


class Placed(NamedTuple):
    slot: Slot
    changed: bool
    uncertain: str


class Placer:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._slots: dict[Key, dict[Slot, None]] | None = None  # the ops that exist now
        self._passes: dict[Slot, list[Header]] = defaultdict(list)  # that ran on each since its parent's dump
        self._features: dict[Node, frozenset[str]] = {}
        self._references: dict[Node, frozenset[str]] = {}
        self._latest: dict[str, Slot] = {}  # for each op name
        self._is_interleaved = False  # whether the log has come back to an op that it had left
        self._marks_top = False  # whether this log has kept the blank lines that tell the top op

    def place(self, index: int, header: Header, dump: Dump, folders: tuple[str, ...]) -> Placed:
        root, key = self.tree.root, key_of(dump.body, 0, len(dump.body))
        node = Node(index, 0, len(dump.body), 0, hash((dump.prologue, dump.body, dump.epilogue)))
        is_module = key[0] == "builtin.module"
        has_aliases = bool(dump.prologue or dump.epilogue)
        self._marks_top |= is_module and dump.blank_lines == 2
        is_top = len(folders) == 1 if folders else is_module and (has_aliases or dump.blank_lines == 2)
        slot, uncertain = (root, "") if is_top or header.op else self._find(key, node, header, folders)
        if slot is None:
            slot = self._add(key, node, folders)
            changed = True
        else:
            changed = self._replace(slot, node)
        if slot is not root:
            self._is_interleaved |= self._was_left(slot) and not uncertain
            self._passes[slot].append(header)
            self._latest[key[0]] = slot
        if root.nodes[-1].dump == NO_DUMP:
            uncertain = _PARTIAL
        return Placed(slot, changed and index > 0, uncertain)

    def _existing(self) -> dict[Key, dict[Slot, None]]:
        if self._slots is None:
            self._slots = defaultdict(dict)
            for slot in self.tree.descendants(self.tree.root, self.tree.root.nodes[-1]):
                self._slots[slot.key][slot] = None
        return self._slots

    def _find(
        self, key: Key, node: Node, header: Header, folders: tuple[str, ...]
    ) -> tuple[Slot | None, str]:
        places = list(self._existing().get(key, ()))
        if folders:
            places = [slot for slot in places if _is_in(slot, folders)]
        stray = Slot(key, None, [], [node])
        if key[0] == "builtin.module" and not folders and self._may_be_top(stray, bool(places)):
            places.append(self.tree.root)
        if not places:
            return None, f"{NO_PLACE} {stray.label}, so it was put at the end of the top module"
        if len(places) == 1:
            return places[0], ""
        places = _closest(places, self._symbols(stray, node), lambda s: self._symbols(s, s.nodes[-1]))
        if len(places) > 1:
            places = _closest(places, self._named(node, node), lambda s: self._named(s.nodes[-1], node))
        if len(places) == 1:
            return places[0], ""
        leader = max((self._passes[slot] for slot in places), key=len)
        scores = [self._likeness(node, slot.nodes[-1]) + self._turn(slot, header, leader) for slot in places]
        best, second = sorted(scores, reverse=True)[:2]
        doubt = f"{len(places)} {SEVERAL_PLACES} {stray.label}; it replaces the one most like it"
        return places[scores.index(best)], "" if best - second > _CLEAR_LEAD else doubt

    def _may_be_top(self, module: Slot, has_rivals: bool) -> bool:
        node, root = module.nodes[0], self.tree.root
        if not self._marks_top or self.tree.read(node.dump).blank_lines != 1:
            return True
        inside = self._symbols(module, node)
        return not has_rivals and (not inside or bool(inside & self._symbols(root, root.nodes[-1])))

    def _was_left(self, slot: Slot) -> bool:
        return bool(self._passes[slot]) and self._latest.get(slot.key[0]) is not slot

    def _turn(self, slot: Slot, header: Header, leader: list[Header]) -> float:
        """Siblings run the same passes in the same order, so one that is behind shows whose turn it is."""
        done = len(self._passes[slot])
        if done < len(leader) and leader[done] != header:
            return -0.3
        if self._is_interleaved:
            return 0.04 * (done < len(leader))
        # One thread finishes an op before it starts the next.
        return -0.3 if self._was_left(slot) else (0.2 if done else 0.04) * (done < len(leader))

    def _symbols(self, slot: Slot, node: Node) -> frozenset[str]:
        """The ops inside, each with its depth. Lowering renames an op but keeps its symbol."""
        top, inside = len(slot.lineage()), self.tree.descendants(slot, node)
        symbols = frozenset(f"{len(each.lineage()) - top} {each.key[1] or each.key[0]}" for each in inside)
        if not slot.steps:  # they were found for a slot that is not in the tree
            node.children = None
        return symbols

    def _named(self, node: Node, newest: Node) -> frozenset[str]:
        if node not in self._references:
            self._references[node] = references(self.tree.render(node, newest.dump))
        return self._references[node]

    def _likeness(self, node: Node, other: Node) -> float:
        if node.digest == other.digest:
            return 1
        for each in (node, other):
            if each not in self._features:
                self._features[each] = features(self.tree.render(each, node.dump), self._aliases(each))
        return overlap(self._features[node], self._features[other])

    def _add(self, key: Key, node: Node, folders: tuple[str, ...]) -> Slot:
        slot = Slot(key, self.tree.root, [node.dump], [node], folders)
        self.tree.root.nodes[-1].extras.append(slot)
        self._enter(slot, node)
        return slot

    def _replace(self, slot: Slot, node: Node) -> bool:
        old = slot.nodes[-1]
        if old.digest is not None and old.edited is None:
            if old.digest == node.digest:
                return False
            changed = True
        else:
            # What was put back has no aliases, so those of the top module are the only ones.
            was, now = self.tree.render(old, node.dump), self.tree.read(node.dump).body
            changed = not is_same(was, self._aliases(old), now, self._aliases(node))
        if slot is self.tree.root:
            self._slots = None
            self._passes.clear()
            self._features.clear()
            self._references.clear()
        else:
            self._features.pop(old, None)
            self._references.pop(old, None)
            for inner in self.tree.descendants(slot, old):
                self._existing()[inner.key].pop(inner, None)
        slot.steps.append(node.dump)
        slot.nodes.append(node)
        if slot is not self.tree.root:
            self._enter(slot, node)
        return changed

    def _enter(self, slot: Slot, node: Node) -> None:
        for each in (slot, *self.tree.descendants(slot, node)):
            self._existing()[each.key][each] = None
        for outer in slot.lineage()[:-1]:
            if outer.nodes[-1].edited is None:
                outer.nodes[-1].edited = node.dump

    def _aliases(self, node: Node) -> Aliases:
        return _aliases_in(self.tree.read(node.dump).prologue)


def _closest(places: list[Slot], own: frozenset[str], theirs: Callable[[Slot], frozenset[str]]) -> list[Slot]:
    """Those that share the most symbols with a dump, or all where none shares any."""
    scores = [overlap(own, theirs(slot)) if own else 0 for slot in places]
    best = max(scores)
    return [slot for slot, score in zip(places, scores, strict=True) if score == best]


@lru_cache(maxsize=8)
def _aliases_in(prologue: str) -> Aliases:
    return Aliases(prologue)


def _is_in(slot: Slot, folders: tuple[str, ...]) -> bool:
    """A dump folder has a folder for each op, named after the op and its symbol."""
    if slot.folders:
        return slot.folders == folders
    names = [f"{each.key[0]}_{each.key[1] or 'no-symbol-name'}" for each in slot.lineage()[1:]]
    return [re.sub(r"\W", "_", name) for name in names] == [re.sub(r"\W", "_", name) for name in folders[1:]]
