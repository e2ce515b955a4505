"""Coordinates from Graphviz. It is given numbered rectangles, never any of the diagram's text."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from typing import Any

import networkx as nx

from irlens.core.diagrams.blocks import Block, Size, ranks_of, route_of
from irlens.core.diagrams.labels import untangle
from irlens.core.diagrams.metrics import BOX_PAD, label_rows, label_size
from irlens.core.records.diagram import Edge, Role
from irlens.core.records.layout import Point, Rect, Route
from irlens.core.records.source import InputError

_POINTS_PER_INCH = 72
_STDERR = 2
_MOST_TOPS = 6
_ATTEMPTS = ("newrank=true", "newrank=false", "newrank=true remincross=false mclimit=0.01")
# dot's time goes with the number of ranks that edges pass, more than with the number of nodes.
_PASSES_AT_FULL_EFFORT, _MOST_PASSES = 250, 900
_HURRY = "nslimit=1 mclimit=0.1"


@dataclass(frozen=True)
class Graph:
    """Rectangles of fixed size, and clusters that grow around theirs under a header."""

    members: Sequence[str]
    clusters: Mapping[str, Sequence[str]]
    sizes: Mapping[str, Size]  # of a cluster, its header's
    edges: Sequence[Edge]
    direction: str


def place_with_dot(graph: Graph) -> Block:
    """dot loses its way in about one clustered graph in a thousand; other settings get it through."""
    for options in _ATTEMPTS:
        source = _Source(graph)
        with suppress(ValueError, KeyError, OSError):
            block = _read(graph, source, _run_dot(source.text(options)))
            if _is_sound(graph, block):
                return block
    raise InputError("Graphviz cannot lay this graph out; choose one function, or isolate an op")


def _run_dot(text: str) -> Any:
    import pygraphviz  # slow to import, and the window's process never needs it

    with _silenced():
        return json.loads(pygraphviz.AGraph(string=text).draw(format="json0", prog="dot"))


@contextmanager
def _silenced() -> Iterator[None]:
    """Graphviz writes its inner troubles straight to standard error."""
    saved = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)


def _is_sound(graph: Graph, block: Block) -> bool:
    return all(
        block.rects[cluster].contains(rect.x + 1, rect.y + 1)
        and block.rects[cluster].contains(rect.right - 1, rect.bottom - 1)
        for cluster, members in graph.clusters.items()
        for rect in map(block.rects.__getitem__, members)
    )


def _read(graph: Graph, source: "_Source", drawn: Mapping[str, Any]) -> Block:
    ids = {name: id for id, name in source.names.items()}
    block = Block()
    for item in drawn["objects"]:
        id = ids.get(item["name"])
        if id is None:
            continue
        if id in graph.clusters:
            left, low, right, high = map(float, item["bb"].split(","))
            block.rects[id] = Rect(left, -high, right - left, high - low)
        else:
            block.rects[id] = _around(_point(item["pos"]), graph.sizes[id])
    routed = {int(item["id"]): item for item in drawn.get("edges", ()) if item.get("id") and item.get("pos")}
    for index, edge in enumerate(graph.edges):
        if index in routed:
            block.routes.append(_route(edge, routed[index], index in source.reversed))
        elif edge.style != "invisible":
            block.routes.append(_shortcut(edge, block.rects[edge.source], block.rects[edge.target]))
    texts = (rect._replace(height=graph.sizes[id][1]) for id, rect in block.rects.items())
    block.routes = untangle(block.routes, texts)
    return _trimmed(block)


class _Source:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names: dict[str, str] = {}
        self.leaves: dict[str, list[str]] = {}
        self.holders: dict[str, tuple[str, ...]] = {}
        for id in graph.members:
            self._name(id, ())
        plain = [id for id in self.names if id not in graph.clusters]
        pairs = [(e.source, e.target) for e in graph.edges if e.ranks]
        self.ranks = ranks_of(plain, [pair for pair in pairs if not any(id in graph.clusters for id in pair)])
        self.flow: nx.DiGraph[str] = nx.DiGraph(pairs)
        self.anchored: set[str] = set()
        self.reversed: set[int] = set()
        self.passes = 0
        self.unrouted: set[int] = set()  # the longest edges of a tangle, which dot would take minutes over
        spans = [abs(self._rank(edge.source, max) - self._rank(edge.target, min)) for edge in graph.edges]
        for index in sorted(range(len(spans)), key=spans.__getitem__):
            self.passes += max(spans[index] - 1, 0)
            if self.passes > _MOST_PASSES:
                self.unrouted.add(index)

    def _rank(self, id: str, pick: Callable[[Iterator[int]], int]) -> int:
        return pick(self.ranks[leaf] for leaf in self.leaves[id])

    def _name(self, id: str, holders: tuple[str, ...]) -> None:
        inside = self.graph.clusters.get(id, ())
        self.names[id], self.holders[id] = f"{'cluster' if inside else 'n'}{len(self.names)}", holders
        for child in inside:
            self._name(child, (*holders, id))
        self.leaves[id] = [leaf for child in inside for leaf in self.leaves[child]] or [id]

    def text(self, attempt: str) -> str:
        edges = [self._edge(*each) for each in enumerate(self.graph.edges) if each[0] not in self.unrouted]
        effort = _HURRY if self.passes + len(self.ranks) > _PASSES_AT_FULL_EFFORT else ""
        rankdir = "LR" if self.graph.direction == "right" else "TB"
        return "\n".join(
            [
                "digraph { graph [compound=true nodesep=0.28 ranksep=0.36]",
                f"graph [rankdir={rankdir} {effort} {attempt}]",
                'node [shape=box fixedsize=true label=""] edge [arrowsize=0.7]',
                *map(self._member, self.graph.members),
                *edges,
                "}",
            ]
        )

    def _member(self, id: str) -> str:
        name, (width, height) = self.names[id], self.graph.sizes[id]
        if id not in self.graph.clusters:
            return f"{name} [width={width / _POINTS_PER_INCH:.4f} height={height / _POINTS_PER_INCH:.4f}]"
        anchor = f"a{name} [shape=point width=0.01]" if id in self.anchored else ""
        inside = "\n".join(map(self._member, self.graph.clusters[id]))
        return (
            f"subgraph {name} {{ margin={BOX_PAD} label={_spacer((width, height - 6))}\n{anchor}\n{inside} }}"
        )

    def _leads(self, start: str, end: str) -> bool:
        return start != end and start in self.flow and end in self.flow and nx.has_path(self.flow, start, end)

    def _edge(self, index: int, edge: Edge) -> str:
        options = ["style=invis" if edge.style == "invisible" else f"id={index}"]
        if edge.style != "invisible" and (rows := label_rows(edge.label)):
            options.append(f"label={_spacer(label_size(rows))}")
        # dot lets an unconstrained edge wander, so one that the flow already orders is given as part of it.
        if not edge.ranks and self._leads(edge.target, edge.source):
            self.reversed.add(index)
            edge = replace(edge, source=edge.target, target=edge.source)
            options.append("dir=back")
        elif not edge.ranks and not self._leads(edge.source, edge.target):
            options.append("constraint=false")
        ends = []
        for id, other, clip, pick in (
            (edge.source, edge.target, "ltail", max),
            (edge.target, edge.source, "lhead", min),
        ):
            if id not in self.graph.clusters:
                ends.append(self.names[id])
            elif id == other or id in self.holders[other]:  # dot cannot clip an edge that stays inside
                self.anchored.add(id)
                ends.append(f"a{self.names[id]}")
            else:
                ends.append(self.names[pick(self.leaves[id], key=self.ranks.__getitem__)])
                options.append(f"{clip}={self.names[id]}")
        statement = f"{ends[0]} -> {ends[1]} [{' '.join(options)}]"
        if edge.ranks and f"lhead={self.names[edge.target]}" in options:
            statement += "".join(
                f"\n{ends[0]} -> {top} [style=invis weight=0]"
                for top in self._tops(edge.target)
                if top != ends[1]
            )
        return statement

    def _tops(self, cluster: str) -> list[str]:
        """Where a cluster's flow starts. What feeds the cluster as a whole has to lie before them."""
        inside = set(self.leaves[cluster])
        tops = (
            id for id in self.leaves[cluster] if id not in self.flow or inside.isdisjoint(self.flow.pred[id])
        )
        return [self.names[id] for id in islice(tops, _MOST_TOPS)]


def _spacer(size: Size) -> str:
    width, height = (min(ceil(length), 65535) for length in size)
    return (
        f'<<table border="0" fixedsize="true" width="{width}" height="{height}"><tr><td></td></tr></table>>'
    )


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return float(x), -float(y)


def _around(centre: Point, size: Size) -> Rect:
    return Rect(centre[0] - size[0] / 2, centre[1] - size[1] / 2, *size)


def _route(edge: Edge, item: Mapping[str, Any], is_reversed: bool) -> Route:
    words = item["pos"].split(";")[0].split()
    points = [_point(word) for word in words if word[0] not in "es"][:: -1 if is_reversed else 1]
    tip = next((_point(word) for word in words if word[0] in "es"), points[-1])
    rows = label_rows(edge.label)
    middle = _point(item["lp"]) if item.get("lp") else points[len(points) // 2]
    return route_of(edge, points, tip, _around(middle, label_size(rows)) if rows else None)


def _shortcut(edge: Edge, source: Rect, target: Rect) -> Route:
    """A quiet, unlabelled curve from side to side, which passes behind whatever is in its way."""
    start, tip = (source.right, source.y + 12), (target.right, target.y + 18)
    base = tip[0] + 7, tip[1]
    bulge = max(start[0], base[0]) + min(40 + abs(tip[1] - start[1]) / 12, 300)
    quiet = replace(edge, label="", role=Role.MUTED if edge.role is Role.PLAIN else edge.role)
    return route_of(quiet, (start, (bulge, start[1]), (bulge, tip[1]), base), tip, None)


def _trimmed(block: Block) -> Block:
    rects = [*block.rects.values(), *(route.label_rect for route in block.routes if route.label_rect)]
    corners = [corner for rect in rects for corner in ((rect.x, rect.y), (rect.right, rect.bottom))]
    xs, ys = zip(*corners, *(point for route in block.routes for point in route.points), strict=True)
    trimmed = Block()
    trimmed.place(block, -min(xs), -min(ys))
    trimmed.width, trimmed.height = max(xs) - min(xs), max(ys) - min(ys)
    return trimmed
