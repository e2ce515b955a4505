"""Puts any view's diagram into the model's layers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from irlens.core.diagrams.layer_wording import layer_lines, role_of_layer, shape_of
from irlens.core.diagrams.op_wording import argument_id
from irlens.core.diagrams.ports import with_ports
from irlens.core.diagrams.sight import OTHERS, Sight, layer_id
from irlens.core.diagrams.tree import Tree
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.hierarchy import Model
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import symbol_of
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.support.phrasing import at_most, counted


def in_layers(diagram: Diagram, sight: Sight, remarks: Mapping[Layer, Sequence[Line]]) -> Diagram:
    """Drops what is out of sight, and joins the closed layers as the ops in them are joined."""
    builder = _Builder(diagram, sight)
    for model in sight.models:
        builder.add_layers(model, remarks)
        builder.add_flow(model)
    builder.add_others()
    items = builder.items
    edges = [edge for edge in diagram.edges if edge.source in items and edge.target in items]
    is_odd = any(layer.differs for layer in sight.boxes)
    layered = replace(
        diagram,
        nodes=tuple(item for item in items.values() if isinstance(item, Node)),
        boxes=tuple(item for item in items.values() if isinstance(item, Box)),
        edges=(*edges, *builder.flows.values()),
        legend=(*diagram.legend, *[(Role.WARNING, "differs from the blocks beside it")] * is_odd),
        columns=(),
        lanes=(),
        direction="down",
        wraps=True,
        empty="",
    )
    return with_ports(layered, builder.shapes)


class _Builder:
    def __init__(self, diagram: Diagram, sight: Sight) -> None:
        self.sight, self.layers, self.outline = sight, sight.layers, sight.layers.outline
        self.tree = Tree(diagram)
        self.items: dict[str, Node | Box] = {}
        self.flows: dict[tuple[str, str], Edge] = {}
        self.shapes: dict[str, str] = {}
        self._function_boxes: dict[Op | None, str] = {}
        self._ends: dict[Vertex, str] = {}
        self._vertices: dict[str, Vertex] = {}
        self._has_others = False
        for id in self.tree.children[None]:
            self._place(id, None)
        self._joined = {(self._vertices.get(e.source), self._vertices.get(e.target)) for e in diagram.edges}

    def _place(self, id: str, parent: str | None) -> None:
        """Walks down to the items of single ops in a model's function, and gives those to their layers."""
        item, sight = self.tree.items[id], self.sight
        op = self.outline.ops[item.site.op] if item.site else None
        found = self.layers.vertex_of(op.index) if op else None
        if found and found[0] in sight.models:
            if sight.is_drawn(vertex := found[1]):
                home = sight.homes[vertex.owner or vertex]
                function = self._function_boxes.get(found[0].graph.function)
                self._vertices.update(
                    dict.fromkeys(self._keep(id, layer_id(home) if home else function), vertex)
                )
                if op is vertex.op:
                    self._ends.setdefault(vertex, id)
        elif op in sight.holders and isinstance(item, Box):
            is_function = any(op is model.graph.function for model in sight.models)
            if is_function and sight.top is None:
                self.items[id], self._function_boxes[op] = replace(item, parent=None), id
            for child in self.tree.children.get(id, ()):
                self._place(child, self._function_boxes.get(op))
        elif sight.top is None and (op is None or op in sight.holders):
            self._keep(id, parent)
        elif sight.top is None:
            self._has_others = True
            if sight.shows_others:
                self._keep(id, OTHERS)

    def _keep(self, id: str, parent: str | None) -> list[str]:
        item, inside = self.tree.items[id], list(self.tree.descendants(id))
        self.items[id] = replace(item, box=parent) if isinstance(item, Node) else replace(item, parent=parent)
        self.items.update((each, self.tree.items[each]) for each in inside)
        return [id, *inside]

    def add_layers(self, model: Model, remarks: Mapping[Layer, Sequence[Line]]) -> None:
        sight = self.sight
        for layer, parent in sight.boxes.items():
            if self.layers.model_of(layer) is not model:
                continue
            is_open, shown = layer in sight.open, sight.shown_repeat(layer)
            hidden = [each for repeat in layer.children if repeat is not shown for each in repeat.vertices]
            hidden = layer.vertices if not is_open else hidden if shown is not layer else []
            self.items[layer_id(layer)] = Box(
                layer_id(layer),
                layer.name,
                (*layer_lines(model, layer, shown, is_open), *remarks.get(layer, ())),
                role_of_layer(layer),
                self.outline.site(shown.units[0].vertices[0].op),
                layer_id(parent) if parent else self._function_boxes.get(model.graph.function),
                f"×{layer.repeats}" if layer.repeats > 1 else "",
                f"{layer.path}\nlines {layer.vertices[0].op.line} to {layer.vertices[-1].op.line}",
                layer=layer.path,
                is_closed=not is_open,
                covers=tuple([each.op.index for each in hidden]),
            )

    def add_flow(self, model: Model) -> None:
        """Where the view has no edge of its own. An op that it leaves out is passed through."""
        sight, graph = self.sight, model.graph
        passed: dict[Vertex, list[Vertex]] = {}
        for vertex in graph.vertices:
            for source in vertex.inputs:
                home = sight.homes.get(vertex)
                if home and home is sight.homes.get(source) and home not in sight.open:
                    continue
                if not self._is_between_repeats(source, vertex):
                    self._add_edge(model, sight.counterpart(source), sight.counterpart(vertex), passed)

    def _is_between_repeats(self, source: Vertex, target: Vertex) -> bool:
        sight = self.sight
        for one, other in ((source, target), (target, source)):
            if place := sight.left_out.get(one):
                around = sight.left_out[other][0] if other in sight.left_out else sight.homes.get(other)
                if around and (place[0] is around or place[0] in around.ancestors()):
                    return True
        return False

    def _add_edge(
        self, model: Model, source: Vertex, target: Vertex, passed: dict[Vertex, list[Vertex]]
    ) -> None:
        if source not in self.sight.homes and target not in self.sight.homes:
            return
        origins, end = passed.get(source, [source]), self._end(model, target, source, "to")
        if end is None:
            passed[target] = list(dict.fromkeys([*passed.get(target, ()), *origins]))[:8]
        for origin in origins if end else ():
            start = self._end(model, origin, origin, "from")
            if not end or not start or start == end:
                continue
            self.shapes.setdefault(start, shape_of(model.graph, origin))
            is_joined = (None if origin.is_argument else origin, target) in self._joined
            if not (is_joined and start in self.tree.items and end in self.tree.items):
                self.flows[start, end] = Edge(start, end)

    def _end(self, model: Model, vertex: Vertex, value: Vertex, side: str) -> str | None:
        sight = self.sight
        if sight.top and vertex not in sight.homes:
            return self._port(model, vertex, value, side)
        if vertex.is_argument:
            id = argument_id(vertex.op, vertex.start)
            return id if id in self.items else None
        home = sight.homes.get(vertex)
        return layer_id(home) if home and home not in sight.open else self._ends.get(vertex)

    def _port(self, model: Model, vertex: Vertex, value: Vertex, side: str) -> str:
        """Stands for what lies outside the one layer that is drawn."""
        assert self.sight.top
        ours = {self.sight.top, *self.sight.top.ancestors()}
        beside = next((layer for layer in model.around(vertex) if layer not in ours), None)
        name = beside.label if beside else vertex.action.word
        if vertex.is_argument:
            name = self.outline.text[vertex.start : vertex.end].partition(":")[0]
        id, shape = f"port {side} {value.start}", shape_of(model.graph, value)
        lines, site = (Line(shape),) if shape else (), self.outline.site(vertex.op)
        self.items.setdefault(id, Node(id, f"{side} {name}", lines, Role.BOUNDARY, site))
        return id

    def add_others(self) -> None:
        """Globals are shown by the ops that use them, so they alone make no box."""
        holders = [op for op in self.sight.others() if op.regions]
        if self.sight.top or not (holders or self._has_others):
            return
        names = [f"@{symbol}" if (symbol := symbol_of(self.outline, op)) else op.name for op in holders]
        if not holders and not self.sight.shows_others:
            return
        self.items[OTHERS] = Box(
            OTHERS,
            counted(len(holders), "other function"),
            tuple(map(Line, at_most(4, names))) if not self.sight.shows_others else (),
            Role.MUTED,
            self.outline.site(holders[0]) if holders else None,
            is_closed=not self.sight.shows_others,
            covers=() if self.sight.shows_others else tuple(op.index for op in holders),
        )
