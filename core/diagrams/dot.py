"""Runs Graphviz and reads coordinates from it."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from irlens.core.diagrams.blocks import Block, Size, route_of, shortcut, trimmed
from irlens.core.diagrams.dot_source import DotSource, Graph
from irlens.core.diagrams.labels import untangle
from irlens.core.diagrams.metrics import label_rows, label_size
from irlens.core.records.diagram import Edge
from irlens.core.records.layout import Point, Rect, Route
from irlens.core.records.source import InputError
from irlens.core.support.system_libraries import describe_missing

_STDERR = 2
_ATTEMPTS = ("newrank=true", "newrank=false", "newrank=true remincross=false mclimit=0.01")


def place_with_dot(graph: Graph) -> Block:
    """dot loses its way in about one clustered graph in a thousand; other settings get it through."""
    for options in _ATTEMPTS:
        source = DotSource(graph)
        with suppress(ValueError, KeyError, OSError):
            block = _read(graph, source, _run_dot(source.text(options)))
            if _is_sound(graph, block):
                return block
    raise InputError("Graphviz cannot lay this graph out; choose one function, or isolate an op")


def _run_dot(text: str) -> Any:
    try:
        import pygraphviz  # slow to import, and the window's process never needs it
    except ImportError as error:
        raise InputError(describe_missing(error) or f"Graphviz cannot start: {error}") from None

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


def _read(graph: Graph, source: DotSource, drawn: Mapping[str, Any]) -> Block:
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
            block.routes.append(shortcut(edge, block.rects[edge.source], block.rects[edge.target]))
    texts = (rect._replace(height=graph.sizes[id][1]) for id, rect in block.rects.items())
    block.routes = untangle(block.routes, texts)
    return trimmed(block)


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
