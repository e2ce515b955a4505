"""Decides which boxes are open, so that a picture of any size has a few hundred things in it."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace
from math import ceil

import networkx as nx

from irlens.core.diagrams.tree import Tree
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.layout import Focus
from irlens.core.support.phrasing import counted

MOST_VISIBLE = 500
_MOST_ON_EXPANDING = 150
_DEEPEST_OPEN = 40
_CHUNK_SIZE, _CHUNKS_PER_GROUP = 50, 20
_BUNDLES_PER_BOX, _MOST_BUNDLES = 3, 120


@dataclass
class Folded:
    """What is left to draw. `tree` still holds everything."""

    tree: Tree
    visible: list[str] = field(default_factory=list)
    open: set[str] = field(default_factory=set)
    edges: list[Edge] = field(default_factory=list)
    edges_left_out: int = 0

    def is_collapsed(self, id: str) -> bool:
        item = self.tree.items[id]
        is_closed = isinstance(item, Box) and item.is_closed
        return is_closed or (id not in self.open and bool(self.tree.children.get(id)))


def fold(diagram: Diagram, focus: Focus) -> Folded:
    tree = Tree(diagram)
    chunks = {
        chunk
        for parent, children in list(tree.children.items())
        if len(children) > MOST_VISIBLE
        for chunk in _chunk(tree, parent)
    }
    folded = Folded(tree, open=_fitting(tree, None, MOST_VISIBLE, chunks))
    # The user's choices come second, so that opening one box never closes another.
    for id in focus.expanded - folded.open:
        if tree.children.get(id):
            folded.open |= {id} | _fitting(tree, id, _MOST_ON_EXPANDING, chunks)
    folded.open -= focus.collapsed
    shown_as: dict[str, str] = {}
    for id in tree.descendants(None):
        parent = tree.parent[id]
        if parent is None or (parent in folded.open and shown_as[parent] == parent):
            shown_as[id] = id
            folded.visible.append(id)
        else:
            shown_as[id] = shown_as[parent]
    folded.open &= set(folded.visible)
    _redirect_edges(folded, diagram.edges, shown_as)
    return folded


def summarised(tree: Tree, id: str) -> Node | Box:
    """A collapsed box, saying what it hides."""
    hidden = [tree.items[each] for each in tree.descendants(id)]
    titles = Counter(item.title for item in hidden if isinstance(item, Node) or item.site)
    common = [Line(f"{count:,} × {title}") for title, count in titles.most_common(2) if count > 1]
    box = tree.items[id]
    if not hidden:
        return box
    return replace(box, lines=(*box.lines, Line(f"{titles.total():,} inside", stressed=True), *common))


def _chunk(tree: Tree, parent: str | None) -> list[str]:
    """Gathers a long run of siblings into boxes, and those into boxes in turn."""
    made: list[str] = []
    members, size = tree.children[parent], _CHUNK_SIZE
    while len(members) > 2 * _CHUNKS_PER_GROUP:
        size = ceil(len(members) / ceil(len(members) / size))  # even parts, with no runt at the end
        groups: list[str] = []
        for start in range(0, len(members), size):
            id, inside = f"\0{parent}:{len(made)}", members[start : start + size]
            first, last = (tree.items[each].title.split(" … ") for each in (inside[0], inside[-1]))
            title = f"{first[0]} … {last[-1]}"
            tree.items[id], tree.children[id], tree.parent[id] = Box(id, title), inside, parent
            tree.parent.update(dict.fromkeys(inside, id))
            groups.append(id)
            made.append(id)
        members, size = groups, _CHUNKS_PER_GROUP
    tree.children[parent] = members
    return made


def _fitting(tree: Tree, root: str | None, budget: int, chunks: set[str]) -> set[str]:
    """The boxes under `root` that can be open within the budget, outermost first."""
    opened: set[str] = set()
    count = len(tree.children[root])
    pending = deque((id, 0) for id in tree.children[root])
    while pending:
        id, depth = pending.popleft()
        inside = tree.children.get(id, [])
        is_alone = count == len(opened) + 1
        has_room = is_alone or count + len(inside) <= budget
        if inside and has_room and id not in chunks and depth < _DEEPEST_OPEN:
            opened.add(id)
            count += len(inside)
            pending.extend((child, depth + 1) for child in inside)
    return opened


def _redirect_edges(folded: Folded, edges: tuple[Edge, ...], shown_as: dict[str, str]) -> None:
    bundles: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in edges:
        source, target = shown_as.get(edge.source), shown_as.get(edge.target)
        if source is None or target is None:
            continue
        if (source, target) == (edge.source, edge.target):
            folded.edges.append(edge)
        elif source != target:
            bundles[source, target].append(edge)
    between = [
        pair for pair in bundles if len(bundles) > _MOST_BUNDLES or all(map(folded.is_collapsed, pair))
    ]
    if len(between) > min(_BUNDLES_PER_BOX * len({id for pair in between for id in pair}), _MOST_BUNDLES):
        everything = [*bundles, *((edge.source, edge.target) for edge in folded.edges)]
        for pair in _implied(everything, folded.visible).intersection(between):
            del bundles[pair]
            folded.edges_left_out += 1
    for (source, target), bundle in bundles.items():
        drawn = [edge for edge in bundle if edge.style != "invisible"] or bundle
        merged = replace(drawn[0], source=source, target=target, ranks=any(edge.ranks for edge in bundle))
        if len({edge.label for edge in drawn}) > 1 or len({edge.source for edge in drawn}) > 1:
            merged = replace(merged, label=counted(len(drawn), "edge"))
        if len({edge.role for edge in drawn}) > 1:
            merged = replace(merged, role=Role.PLAIN)
        folded.edges.append(merged)


def _implied(pairs: list[tuple[str, str]], order: list[str]) -> set[tuple[str, str]]:
    """The forward edges that a longer path also makes."""
    position = {id: index for index, id in enumerate(order)}
    forward = [(source, target) for source, target in pairs if position[source] < position[target]]
    needed = nx.transitive_reduction(nx.DiGraph(forward))
    return {pair for pair in forward if not needed.has_edge(*pair)}
