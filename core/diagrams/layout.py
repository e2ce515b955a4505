"""From a diagram to coordinates.

A box that no edge crosses is laid out alone, and is then one rectangle to whatever holds it. Only the
others become Graphviz clusters. That keeps each call small, and lets unconnected parts be packed.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Literal

import networkx as nx

from irlens.core.diagrams.blocks import Block, pack
from irlens.core.diagrams.columns import Columns
from irlens.core.diagrams.dot import place_with_dot
from irlens.core.diagrams.dot_source import Graph
from irlens.core.diagrams.folding import Folded, fold, summarised
from irlens.core.diagrams.isolation import isolate
from irlens.core.diagrams.lanes import place_in_lanes
from irlens.core.diagrams.metrics import BOX_PAD, face_of
from irlens.core.diagrams.tree import Tree
from irlens.core.diagrams.wrapping import wrapped
from irlens.core.records.diagram import Diagram, Edge, Node
from irlens.core.records.layout import Card, Focus, Layout, Rect
from irlens.core.support.phrasing import counted


def lay_out(diagram: Diagram, focus: Focus | None = None) -> Layout:
    focus = focus or Focus()
    if focus.isolate is not None:
        neighbourhood = isolate(diagram, focus.isolate)
        diagram, focus = (neighbourhood, focus) if neighbourhood else (diagram, replace(focus, isolate=None))
    folded = fold(diagram, focus)
    if not folded.visible:
        return Layout(diagram.title, note=diagram.note, empty=diagram.empty, focus=focus)
    cards = {id: _card(folded, id) for id in folded.visible}
    block = _in_columns(diagram, folded, cards) or _Arranger(diagram, folded, cards).contents(None)
    roles = {card.role for card in cards.values()} | {route.role for route in block.routes}
    return Layout(
        diagram.title,
        block.width,
        block.height,
        tuple(replace(card, rect=block.rects[id]) for id, card in cards.items()),
        tuple(block.routes),
        tuple(block.bands),
        tuple(entry for entry in diagram.legend if entry[0] in roles),
        _note(diagram, folded),
        focus=focus,
    )


def _in_columns(diagram: Diagram, folded: Folded, cards: dict[str, Card]) -> Block | None:
    """None if there are no columns, or if folding has made groups that stand in none."""
    numbers = {id: number for number, column in enumerate(diagram.columns) for id in column}
    tops = folded.tree.children[None]
    if not numbers.keys() >= {*tops, *folded.open}:
        return None
    places = {id: place for place, id in enumerate(folded.tree.items)}
    inside = {id: sorted(folded.tree.children[id], key=places.__getitem__) for id in folded.open}
    sizes = {id: (card.face.width, card.face.height) for id, card in cards.items()}
    return Columns({id: numbers[id] for id in tops}, inside, sizes, folded.edges).block()


def _note(diagram: Diagram, folded: Folded) -> str:
    sentences = [diagram.note]
    collapsed = sum(folded.is_collapsed(id) and bool(folded.tree.children.get(id)) for id in folded.visible)
    if collapsed:
        sentences.append(f"{counted(collapsed, 'box is', 'boxes are')} collapsed.")
    if folded.edges_left_out:
        sentences.append("Those of their edges that a longer path implies are left out.")
    return " ".join(sentences).strip()


def _card(folded: Folded, id: str) -> Card:
    tree, item = folded.tree, folded.tree.items[id]
    kind: Literal["node", "empty", "open", "collapsed"] = "open" if id in folded.open else "empty"
    covers = item.covers
    if isinstance(item, Node):
        kind = "node"
    elif folded.is_collapsed(id):
        kind, item = "collapsed", summarised(tree, id)
        covers += tuple(op for hidden in tree.descendants(id) for op in tree.ops(hidden))
    face = face_of(item, has_toggle=kind in ("open", "collapsed"))
    tooltip = item.tooltip
    if not tooltip and (face.title, face.rows) != (item.title, item.lines):
        tooltip = "\n".join([item.title, *(line.text for line in item.lines)])
    rect = Rect(0, 0, face.width, face.height)
    if isinstance(item, Node):
        return Card(id, kind, rect, face, item.role, item.site, covers, tooltip, item.action)
    return Card(id, kind, rect, face, item.role, item.site, covers, tooltip, None, item.layer, item.heat)


class _Arranger:
    def __init__(self, diagram: Diagram, folded: Folded, cards: dict[str, Card]) -> None:
        self.diagram, self.tree, self.cards, self.open = diagram, folded.tree, cards, folded.open
        edges = folded.edges
        if diagram.lanes:  # a band cannot pass through a box, so an edge stops at the box instead
            edges = [lifted for edge in edges if (lifted := _between_siblings(self.tree, edge))]
        self.crossed: set[str] = set()
        for edge in edges:
            self.crossed |= set(self.tree.ancestors(edge.source)) ^ set(self.tree.ancestors(edge.target))
        self.edges: dict[str | None, list[Edge]] = defaultdict(list)
        for edge in edges:
            self.edges[self.tree.parent[self._outermost(edge.source)]].append(edge)

    def _outermost(self, id: str) -> str:
        """The item, or the outermost cluster around it in the same call to Graphviz."""
        while (parent := self.tree.parent[id]) in self.crossed:
            id = str(parent)
        return id

    def contents(self, box: str | None) -> Block:
        joined: nx.utils.UnionFind[str] = nx.utils.UnionFind()
        for edge in self.edges[box]:
            joined.union(self._outermost(edge.source), self._outermost(edge.target))
        parts: dict[str, tuple[list[str], list[Edge]]] = defaultdict(lambda: ([], []))
        for id in self.tree.children[box]:
            parts[joined[id]][0].append(id)
        for edge in self.edges[box]:
            parts[joined[self._outermost(edge.source)]][1].append(edge)
        return pack([self._connected(members, edges) for members, edges in parts.values()])

    def _connected(self, members: list[str], edges: list[Edge]) -> Block:
        everything, clusters = list(members), {}
        for id in everything:
            if id in self.crossed:
                clusters[id] = self.tree.children[id]
                everything += clusters[id]
        alone = {id: self._alone(id) for id in everything}
        sizes = {id: (block.width, block.height) for id, block in alone.items()}
        lane_of = {id: self._lane(id) for id in members}
        if self.diagram.lanes and any(lane_of.values()):
            down = self.diagram.direction == "down"
            block = place_in_lanes(lane_of, sizes, edges, self.diagram.lanes, down)
        elif edges:
            direction = "down" if self.diagram.is_layered else self.diagram.direction
            block = place_with_dot(Graph(members, clusters, sizes, edges, direction))
        else:
            return alone[members[0]]
        for id in everything:
            if id not in clusters:
                block.place(alone[id], *block.rects[id][:2])
        return wrapped(block) if self.diagram.is_layered and not block.bands else block

    def _lane(self, id: str) -> str:
        item = self.tree.items[id]
        return item.lane or "" if isinstance(item, Node) else ""

    def _alone(self, id: str) -> Block:
        face = self.cards[id].face
        block = Block(face.width, face.height)
        if id in self.open and id not in self.crossed:
            inside = self.contents(id)
            block.width = max(face.width, inside.width + 2 * BOX_PAD)
            block.place(inside, (block.width - inside.width) / 2, face.height + BOX_PAD)
            block.height += BOX_PAD
        block.rects[id] = Rect(0, 0, block.width, block.height)
        return block


def _between_siblings(tree: Tree, edge: Edge) -> Edge | None:
    if tree.parent[edge.source] == tree.parent[edge.target]:
        return edge
    paths = ([id, *tree.ancestors(id)][::-1] for id in (edge.source, edge.target))
    ends = next(((a, b) for a, b in zip(*paths, strict=False) if a != b), None)
    return ends and replace(edge, source=ends[0], target=ends[1])
