"""The layers of a text: from names where the exporter left any, and else from the graph.

layers = layers_of(outline)
layers.around(op.index)  # the layers that hold an op, outermost first
layers.ops_in(layers.named("encoder.layer.2"))
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from typing import TypeVar

from irlens.core.reading.layers.graph import FEWEST_OPS, Graph, Vertex, bodies_in
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.layers.named import by_paths, gather_loose, place_by_weights, scopes_of
from irlens.core.reading.layers.paths import Weight, weights_of
from irlens.core.reading.layers.structure import arrange, leaf, name_projections
from irlens.core.reading.layers.units import find_units
from irlens.core.reading.outline import Block, Op, Outline
from irlens.core.reading.symbols import functions, symbol_of
from irlens.core.records.source import InputError
from irlens.core.support.collector import collector_paused
from irlens.core.support.phrasing import counted, suggestion

Item = TypeVar("Item")

_MOST_KERNELS = 16
_MOST_MODELS = 256  # any more functions are a library of kernels, whatever their size
_WORD = re.compile(r"[^\W\d_]+|\d+")


class Model:
    """One function's layers. `root` stands for the function."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        scopes = scopes_of(graph)
        units, side = find_units(graph, scopes)
        name_projections(units)
        self.has_names = bool(scopes) or place_by_weights(graph, units)
        if self.has_names:
            parts = by_paths(units)
        else:
            parts = arrange(list(map(leaf, units)), partial(gather_loose, graph))
        name = symbol_of(graph.outline, graph.function) if graph.function else None
        self.root = Layer(f"@{name}" if name else "", side + units, lambda: [*map(leaf, side), *parts])
        self.whole: Layer | None = None  # see `wrap`
        self._holders: dict[Layer, dict[Vertex, Layer]] = {}

    def wrap(self) -> None:
        """Beside other models, its function is a layer too, and so leads each path."""
        inner = self.root
        self.root = Layer(inner.name, inner.units, lambda: [inner])
        (self.whole,) = self.root.parts  # at once, since a path is kept

    def around(self, vertex: Vertex, singles: bool = False) -> list[Layer]:
        """The layers that hold an op or the op that it serves, outermost first. `singles` adds its own."""
        vertex, layer = vertex.owner or vertex, self.root
        found: list[Layer] = []
        while True:
            if layer not in self._holders:
                self._holders[layer] = {each: part for part in layer.parts for each in part.vertices}
            part = self._holders[layer].get(vertex)
            if part is None or (part.is_single and not singles):
                return found
            found.append(layer := part)

    @cached_property
    def quiet(self) -> dict[Vertex, list[Vertex]]:
        """For an op that computes, those that serve it first."""
        served: dict[Vertex, list[Vertex]] = {}
        for vertex in self.graph.vertices:
            if vertex.owner:
                served.setdefault(vertex.owner, []).append(vertex)
        return served

    @cached_property
    def weights(self) -> dict[Vertex, list[Weight]]:
        users = [vertex for vertex in self.graph.data if len(vertex.operands) > len(vertex.inputs)]
        return {vertex: weights_of(self.graph, vertex) for vertex in users}

    def weight_bytes(self, layer: Layer) -> int:
        """A weight that several of its ops share counts once."""
        used = {each.vertex: each.type for vertex in layer.vertices for each in self.weights.get(vertex, ())}
        counts, types = Counter(map(id, used.values())), {id(type): type for type in used.values()}
        return sum([count * (types[key].bytes or 0) for key, count in counts.items()])

    def own_vertices(self, layer: Layer) -> list[Vertex]:
        """With the quiet ops that serve nothing else."""
        quiet = [
            each for vertex in layer.vertices for each in self.quiet.get(vertex, ()) if not each.is_shared
        ]
        return sorted(layer.vertices + quiet, key=lambda vertex: vertex.start)


class Layers:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.bodies = bodies_in(outline)
        self._graphs: dict[Block, Graph] = {}
        self._models: dict[Block, Model | None] = {}
        self._by_root: dict[Layer, Model] = {}
        largest = set(sorted(self.bodies, key=lambda body: -len(body.ops))[:_MOST_KERNELS])
        large = {
            body for body in self.bodies if len(body.ops) > FEWEST_OPS and not _is_kernel(body.region.owner)
        }
        chosen = largest if len(large) > _MOST_MODELS else largest | large
        self.left_out = len(self.bodies) - len(chosen)
        self.models = self._models_in([body for body in self.bodies if body in chosen])
        self.drawn = _worth_drawing(self.models)
        for model in self.drawn if len(self.drawn) > 1 else ():
            model.wrap()

    def graph(self, body: Block) -> Graph:
        if body not in self._graphs:
            self._graphs[body] = Graph(self.outline, body)
        return self._graphs[body]

    def _models_in(self, bodies: list[Block]) -> list[Model]:
        for body in bodies:
            if body not in self._models:
                self._models[body] = Model(graph) if len((graph := self.graph(body)).data) > 1 else None
        return list(filter(None, map(self._models.get, bodies)))

    def vertex_of(self, op: int) -> tuple[Model, Vertex] | None:
        """For an op at any depth, the op directly in its function that holds it."""
        inner = self.outline.ops[op] if 0 <= op < len(self.outline.ops) else None
        while inner and inner.block not in self._models:
            inner = inner.parent
        model = self._models[inner.block] if inner else None
        if inner is None or model is None:
            return None
        vertices = model.graph.vertices
        return model, vertices[bisect_left(vertices, inner.start, key=attrgetter("start"))]

    def by_vertex(self, items: Iterable[tuple[int, Item]]) -> dict[Vertex, list[Item]]:
        """Each comes with an outline index, and goes to the op that computes there or that it serves."""
        found: dict[Vertex, list[Item]] = {}
        for op, item in items:
            if place := self.vertex_of(op):
                found.setdefault(place[1].owner or place[1], []).append(item)
        return found

    def around(self, op: int) -> list[Layer]:
        """The layers that hold the op of this outline index, outermost first. A run precedes its repeat."""
        found = self.vertex_of(op)
        return found[0].around(found[1]) if found else []

    def model_of(self, layer: Layer) -> Model:
        if (root := layer.root) not in self._by_root:
            self._by_root = {model.root: model for model in self._models.values() if model}
        return self._by_root[root]

    def ops_in(self, layer: Layer) -> set[int]:
        """The outline indices of its ops at any depth, with the quiet ones that serve nothing else."""
        vertices = self.model_of(layer).own_vertices(layer)
        return {index for vertex in vertices for index in range(vertex.op.index, vertex.last + 1)}

    def walk(self, function: str | None = None) -> Iterator[Layer]:
        return (layer for model in self.models_of(function) for layer in model.root.walk())

    def models_of(self, function: str | None) -> list[Model]:
        """Of a text with very many kernels, the smaller ones have layers only when they are asked for."""
        if function is None:
            return self.models
        owners = set(functions(self.outline, function))
        return self._models_in([body for body in self.bodies if body.region.owner in owners])

    def named(self, name: str, function: str | None = None) -> Layer:
        """The layer with this path, or else the outermost whose path ends in these words and numbers."""
        wanted = words_in(name)
        everything = list(self.walk(function))
        for matches in (
            lambda layer: name in (layer.path, layer.label),
            lambda layer: words_in(layer.path)[-len(wanted) :] == wanted,
            lambda layer: words_in(layer.name) == wanted,
            lambda layer: words_in(layer.path)[-1:] == wanted[-1:] and in_order(wanted, words_in(layer.path)),
        ):
            if found := list(filter(matches, everything)):
                return min(found, key=lambda layer: layer.path.count("/"))
        names = list(dict.fromkeys(layer.label for layer in everything))
        hint = suggestion(name, names) or ("; `irlens explain dataflow` lists them" if names else "")
        if function is None and self.left_out:
            hint += f" (not searched: {counted(self.left_out, 'smaller function')})"
        raise InputError(f"there is no layer named '{name}'{hint}")


def drawn_in_layers(layers: Layers, function: str | None = None) -> list[Model]:
    return layers.drawn if function is None else _worth_drawing(layers.models_of(function))


def _worth_drawing(models: list[Model]) -> list[Model]:
    """A small helper beside a larger function is no model of its own."""
    models = [model for model in models if model.root.children and not _is_kernel(model.graph.function)]
    largest = max((len(model.graph.data) for model in models), default=0)
    least = min(largest, max(largest // 4, 2 * FEWEST_OPS))
    return [
        model
        for model in models
        if len(model.graph.data) >= least and (len(model.graph.data) > FEWEST_OPS or model.has_names)
    ]


def _is_kernel(function: Op | None) -> bool:
    """The function of one of IREE's executables is a part of a layer, however many ops it has become."""
    return function is not None and any(op.name.endswith(".executable") for op in function.ancestors())


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def in_order(wanted: list[str], words: list[str]) -> bool:
    rest = iter(words)
    return all(word in rest for word in wanted)


@lru_cache(maxsize=4)
def layers_of(outline: Outline) -> Layers:
    with collector_paused():
        return Layers(outline)
