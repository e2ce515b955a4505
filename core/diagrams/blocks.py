"""Parts of a picture that are laid out alone and then put together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt

import networkx as nx

from irlens.core.diagrams.metrics import label_rows
from irlens.core.records.diagram import Edge, Role
from irlens.core.records.layout import Band, Point, Rect, Route

Size = tuple[float, float]
_GAP = 20
_ASPECT = 1.5


@dataclass
class Block:
    width: float = 0
    height: float = 0
    rects: dict[str, Rect] = field(default_factory=dict)
    routes: list[Route] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)

    def taken(self) -> list[Rect]:
        """Its nodes, boxes and labels."""
        return [*self.rects.values(), *(route.label_rect for route in self.routes if route.label_rect)]

    def place(self, other: "Block", dx: float, dy: float) -> None:
        self.width, self.height = max(self.width, dx + other.width), max(self.height, dy + other.height)
        self.rects.update((id, rect.moved(dx, dy)) for id, rect in other.rects.items())
        self.bands += (replace(band, rect=band.rect.moved(dx, dy)) for band in other.bands)
        self.routes += (
            replace(
                route,
                points=tuple((x + dx, y + dy) for x, y in route.points),
                tip=(route.tip[0] + dx, route.tip[1] + dy),
                label_rect=route.label_rect and route.label_rect.moved(dx, dy),
            )
            for route in other.routes
        )


def route_of(edge: Edge, points: Sequence[Point], tip: Point, label_rect: Rect | None) -> Route:
    rows, dashed = label_rows(edge.label), edge.style == "dashed"
    return Route(
        edge.source, edge.target, tuple(points), tip, rows, label_rect, edge.role, dashed, edge.label
    )


def shortcut(edge: Edge, source: Rect, target: Rect) -> Route:
    """A quiet, unlabelled curve from side to side, which passes behind whatever is in its way."""
    start, tip = (source.right, source.y + 12), (target.right, target.y + 18)
    base = tip[0] + 7, tip[1]
    bulge = max(start[0], base[0]) + min(40 + abs(tip[1] - start[1]) / 12, 300)
    quiet = replace(edge, label="", role=Role.MUTED if edge.role is Role.PLAIN else edge.role)
    return route_of(quiet, (start, (bulge, start[1]), (bulge, tip[1]), base), tip, None)


def trimmed(block: Block) -> Block:
    corners = [corner for rect in block.taken() for corner in ((rect.x, rect.y), (rect.right, rect.bottom))]
    xs, ys = zip(*corners, *(point for route in block.routes for point in route.points), strict=True)
    moved = Block()
    moved.place(block, -min(xs), -min(ys))
    moved.width, moved.height = max(xs) - min(xs), max(ys) - min(ys)
    return moved


def ranks_of(ids: Sequence[str], pairs: Sequence[tuple[str, str]]) -> Mapping[str, int]:
    """Each id's depth along the edges. Within a cycle, the order of `ids` decides."""
    position = {id: index for index, id in enumerate(ids)}
    graph: nx.DiGraph[str] = nx.DiGraph(pairs)
    graph.add_nodes_from(ids)
    cycle = {id: index for index, ids in enumerate(nx.strongly_connected_components(graph)) for id in ids}
    graph.remove_edges_from([(a, b) for a, b in pairs if cycle[a] == cycle[b] and position[a] >= position[b]])
    ranks = {id: rank for rank, layer in enumerate(nx.topological_generations(graph)) for id in layer}
    for id in ids:  # a source waits until just before its first user
        if not graph.pred[id] and graph.succ[id]:
            ranks[id] = min(ranks[user] for user in graph.succ[id]) - 1
    return ranks


def pack(blocks: Sequence[Block]) -> Block:
    """In reading order, on shelves, at the width that would be drawn largest on a landscape page."""
    if len(blocks) == 1:
        return blocks[0]
    widest = max(block.width for block in blocks)
    square = sqrt(sum((block.width + _GAP) * (block.height + _GAP) for block in blocks))
    trials = (_shelve(blocks, max(widest, square * factor)) for factor in (0.8, 1, 1.2, 1.4, 1.7, 2.1))
    _, corners = min(trials, key=lambda trial: trial[0])
    packed = Block()
    for block, corner in zip(blocks, corners, strict=True):
        packed.place(block, *corner)
    return packed


def _shelve(blocks: Sequence[Block], limit: float) -> tuple[float, list[Point]]:
    corners: list[Point] = []
    shelf = x = y = column_width = width = height = 0.0
    for block in blocks:
        if corners and (y + block.height > height or x + block.width > limit):  # no room under the last one
            x, y, column_width = x + column_width + _GAP, shelf, 0
            if x + block.width > limit:
                x, y = 0, (shelf := height + _GAP)
        corners.append((x, y))
        column_width = max(column_width, block.width)
        width, height = max(width, x + block.width), max(height, y + block.height)
        y += block.height + _GAP
    return max(width, height * _ASPECT), corners
