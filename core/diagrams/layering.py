"""Puts any view's diagram into the model's layers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from irlens.core.diagrams.alike_inputs import with_alike_inputs_joined
from irlens.core.diagrams.layer_flow import Flow
from irlens.core.diagrams.layer_wording import layer_lines, role_of_layer, shapes_into
from irlens.core.diagrams.ports import with_ports
from irlens.core.diagrams.sight import OTHERS, Sight, layer_id
from irlens.core.diagrams.tree import Tree
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.hierarchy import Model
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import symbol_of
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.source import Site
from irlens.core.support.phrasing import at_most, counted

_FEW_ARGUMENTS = 4


class Remark(NamedTuple):
    """What a view adds to a layer's box."""

    lines: Sequence[Line]
    heat: float | None


def in_layers(diagram: Diagram, sight: Sight, remarks: Mapping[Layer, Remark]) -> Diagram:
    """Drops what is out of sight, and joins the closed layers as the ops in them are joined."""
    placer = _Placer(diagram, sight)
    for layer, parent in sight.boxes.items():
        placer.add_layer(layer, parent, remarks[layer])
    placer.add_others()
    flow = Flow(sight, placer.items, placer.vertices, diagram)
    is_odd = any(layer.differs for layer in sight.boxes)
    layered = replace(
        diagram,
        nodes=tuple(item for item in placer.items.values() if isinstance(item, Node)),
        boxes=tuple(item for item in placer.items.values() if isinstance(item, Box)),
        edges=tuple(flow.edges),
        legend=(*diagram.legend, *[(Role.WARNING, "differs from the blocks beside it")] * is_odd),
        title=f"{diagram.title} of {sight.top.path}" if sight.top else diagram.title,
        columns=(),
        is_layered=True,
        empty="",
    )
    return with_ports(with_alike_inputs_joined(layered), flow.shapes, dict(_entries_of_later_repeats(sight)))


def _entries_of_later_repeats(sight: Sight) -> Iterator[tuple[str, str]]:
    """They take what the repeat before them gives, which is not drawn."""
    for layer in sight.open:
        runs = (each for each in (layer, *layer.ancestors()) if each.repeats > 1 and each in sight.open)
        if any(sight.shown_repeat(run) is not run.children[0] for run in runs):
            shapes = shapes_into(sight.layers.model_of(layer).graph, sight.shown_repeat(layer))
            if len(shapes) == 1:
                yield layer_id(layer), shapes[0]


class _Placer:
    def __init__(self, diagram: Diagram, sight: Sight) -> None:
        self.sight, self.layers, self.outline = sight, sight.layers, sight.layers.outline
        self.tree = Tree(diagram)
        self.items: dict[str, Node | Box] = {}
        self.vertices: dict[str, Vertex] = {}  # for each item of the view, the op in a model that it is of
        self._function_boxes: dict[Op | None, str] = {}
        self._models = {model.graph.function: model for model in sight.models}
        self._stand_ins = self._users_of_weights(diagram.edges)
        for id in self.tree.children[None]:
            item = self.tree.items[id]
            if item.site:
                self._place(id, None, ())
            elif sight.top is None or any(
                self._vertex(each) in sight.homes for each in self.tree.descendants(id)
            ):
                self._keep(id, None)  # a card or a key, which stands above the layers

    def _vertex(self, id: str) -> Vertex | None:
        found = self.layers.vertex_of(site.op) if (site := self.tree.items[id].site) else None
        return found and found[1]

    def _users_of_weights(self, edges: Sequence[Edge]) -> dict[str, Site | None]:
        """Where a view draws many arguments, each goes with an op that it is joined to."""
        functions = {model.graph.function.index for model in self.sight.models if model.graph.function}
        arguments = {
            id
            for id, item in self.tree.items.items()
            if isinstance(item, Node) and item.site and item.site.op in functions
        }
        pairs = (
            pair for edge in edges[::-1] for pair in ((edge.target, edge.source), (edge.source, edge.target))
        )
        are_many = self.sight.is_detailed and len(arguments) > _FEW_ARGUMENTS
        return {own: self.tree.items[other].site for own, other in pairs if are_many and own in arguments}

    def _place(self, id: str, function: str | None, groups: tuple[Box, ...]) -> None:
        """Walks down to the items of single ops. `groups` are the boxes on the way that gather several."""
        item, sight = self.tree.items[id], self.sight
        site = self._stand_ins.get(id, item.site)
        op = self.outline.ops[site.op] if site else None
        found = self.layers.vertex_of(op.index) if op else None
        if found and self._models.get(found[0].graph.function) is found[0]:
            model, vertex = found
            self.vertices.update(dict.fromkeys([id, *self.tree.descendants(id)], vertex))
            if sight.is_drawn(vertex):
                self._keep(id, self._within(groups, self._box_of(model, sight.homes[vertex.owner or vertex])))
        elif isinstance(item, Box) and (op is None or op in sight.holders):
            if sight.top is None and op and (owner := self._models.get(op)) and owner.whole:
                if owner.whole not in sight.open:
                    return
                function = layer_id(owner.whole)  # which stands in for the function's box
            elif sight.top is None and op and op in self._models:
                self.items[id], self._function_boxes[op], function = replace(item, parent=None), id, id
            for child in self.tree.children.get(id, ()):
                self._place(child, function, (*groups, item) if op is None else ())
        elif op is None or (op in sight.holders and sight.top is None):
            self._keep(id, function)
        elif sight.shows_others:
            self._keep(id, OTHERS)

    def _box_of(self, model: Model, layer: Layer | None) -> str | None:
        return layer_id(layer) if layer else self._function_boxes.get(model.graph.function)

    def _within(self, groups: tuple[Box, ...], parent: str | None) -> str | None:
        """A box that gathers ops of several layers is repeated in each."""
        for group in groups:
            id = f"{group.id} in {parent}"
            self.items[id], parent = replace(group, id=id, parent=parent), id
        return parent

    def _keep(self, id: str, parent: str | None) -> None:
        item = self.tree.items[id]
        self.items[id] = replace(item, box=parent) if isinstance(item, Node) else replace(item, parent=parent)
        self.items.update((each, self.tree.items[each]) for each in self.tree.descendants(id))

    def add_layer(self, layer: Layer, parent: Layer | None, remark: Remark) -> None:
        sight, model = self.sight, self.layers.model_of(layer)
        is_open, shown = layer in sight.open, sight.shown_repeat(layer)
        hidden = [] if is_open else layer.vertices
        if is_open and shown is not layer:
            hidden = [each for repeat in layer.children if repeat is not shown for each in repeat.vertices]
        quiet = [each for vertex in hidden for each in model.quiet.get(vertex, ())]
        self.items[layer_id(layer)] = Box(
            layer_id(layer),
            layer.name,
            (*layer_lines(model, layer, shown, is_open, not sight.is_detailed), *remark.lines),
            role_of_layer(layer),
            self.outline.site(shown.units[0].vertices[0].op),
            self._box_of(model, parent),
            f"×{layer.repeats}" if layer.repeats > 1 else "",
            f"{layer.path}\nlines {layer.vertices[0].op.line} to {layer.vertices[-1].op.line}",
            layer=layer.path,
            is_closed=not is_open,
            covers=tuple([each.op.index for each in hidden + quiet]),
            heat=remark.heat,
        )

    def add_others(self) -> None:
        """Globals are shown by the ops that use them, so they alone make no box."""
        holders, is_open = [op for op in self.sight.others() if op.regions], self.sight.shows_others
        if self.sight.top or not (holders or is_open):
            return
        names = [f"@{symbol}" if (symbol := symbol_of(self.outline, op)) else op.name for op in holders]
        noun = "other function" if all(op.name.endswith(".func") for op in holders) else "other definition"
        self.items[OTHERS] = Box(
            OTHERS,
            counted(len(holders), noun) if holders else "globals",
            () if is_open else tuple(map(Line, at_most(4, names))),
            Role.MUTED,
            self.outline.site(holders[0]) if holders else None,
            is_closed=not is_open,
            covers=() if is_open else tuple(op.index for op in holders),
        )
