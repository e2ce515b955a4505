"""Which layers are open, and which repeat of each run is the one that is drawn."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from irlens.core.reading.layers.graph import FEWEST_OPS, Vertex
from irlens.core.reading.layers.hierarchy import Layers, Model, drawn_in_layers
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.outline import Op
from irlens.core.records.layout import LAYER_ID, Focus

OTHERS = f"{LAYER_ID}others"  # the box of all that stands beside a model's functions
_MOST_AT_FIRST = 20  # boxes, beyond which none opens by itself
_FEW_BOXES, _FEW_MODELS = 6, 4


def layer_id(layer: Layer) -> str:
    """It stays the same from step to step."""
    return f"{LAYER_ID}{layer.root.name}/{layer.path}"


def revealing(layers: Layers, focus: Focus, op: int) -> Focus:
    """Opens the boxes on the way to an op."""
    found = layers.vertex_of(op)
    if found and found[0] in drawn_in_layers(layers):
        return opening(focus, found[0].around(found[1], singles=True))
    inner = layers.outline.ops[op]
    holders = Sight(layers, Focus(), None, {}, False).holders
    if inner in holders or not holders:
        return focus
    return replace(
        focus, expanded=focus.expanded | {OTHERS}, collapsed=focus.collapsed - {OTHERS}, layer=None
    )


def opening(focus: Focus, path: list[Layer]) -> Focus:
    """Opens these layers, each in place of the other repeats of its run."""
    ids = set(map(layer_id, path))
    repeats = [layer for layer in path if layer.parent and layer.parent.repeats > 1]
    others = {layer_id(each) for layer in repeats if layer.parent for each in layer.parent.children}
    is_inside = any(layer.path == focus.layer for layer in path)
    return replace(
        focus,
        expanded=(focus.expanded - others) | ids,
        collapsed=focus.collapsed - ids,
        layer=focus.layer if is_inside else None,
    )


def _ways_in(layer: Layer) -> int:
    """The boxes that its inputs take, one outside and one port each. A run is worth opening regardless."""
    inside = set(layer.vertices if layer.repeats == 1 else ())
    return 2 * len({each for vertex in inside for each in vertex.inputs} - inside)


class Sight:
    """`costs` are by op; of a run, the costliest repeat is drawn unless the user has chosen one.

    In a view that `is_detailed`, one op takes much room, so one that stands between blocks has a box too.
    """

    def __init__(
        self,
        layers: Layers,
        focus: Focus,
        function: str | None,
        costs: Mapping[Vertex, int],
        is_detailed: bool,
    ) -> None:
        self.layers, self.focus, self._costs = layers, focus, costs
        self.is_detailed = is_detailed
        self._shown: dict[Layer, Layer] = {}
        self.top = layers.named(focus.layer, function) if focus.layer else None
        self.models = [layers.model_of(self.top)] if self.top else drawn_in_layers(layers, function)
        self.boxes: dict[Layer, Layer | None] = {}  # each with the box that it is in
        self.open: set[Layer] = set()
        self.homes: dict[Vertex, Layer | None] = {}  # for each op that is not in a repeat left out
        self.left_out: dict[Vertex, tuple[Layer, Layer]] = {}  # for the others, their run and their repeat
        are_many = len(self.models) > _FEW_MODELS
        for model in self.models:
            self._at_first = set() if are_many else self._open_at_first(self.top or model.whole or model.root)
            if self.top:
                self._add_box(self.top, None)
            else:
                self.homes.update(dict.fromkeys(model.graph.vertices, model.whole))
                self._add_children(model.root, None)

    def shown_repeat(self, layer: Layer) -> Layer:
        """The layer itself, unless it is a run."""
        if layer.repeats == 1:
            return layer
        if layer not in self._shown:
            chosen = [each for each in layer.children if layer_id(each) in self.focus.expanded]
            self._shown[layer] = chosen[0] if chosen else max(layer.children, key=self.cost)
        return self._shown[layer]

    def cost(self, layer: Layer) -> int:
        return sum([self._costs.get(vertex, 0) for vertex in layer.vertices]) if self._costs else 0

    def _open_at_first(self, top: Layer) -> set[Layer]:
        """The bulk of a model is opened one level, and a small model all the way."""
        if top.size <= FEWEST_OPS:
            return {top, *top.walk()}
        opened, count = {top}, self._parts(top)
        for layer in sorted(self.shown_repeat(top).children, key=lambda layer: -layer.size):
            is_bulk = 2 * layer.size > top.size or (count < _FEW_BOXES and layer.repeats > 1)
            has_layers = (layer.is_block or layer.is_named) and bool(self.shown_repeat(layer).children)
            if is_bulk and has_layers and count + self._parts(layer) + _ways_in(layer) <= _MOST_AT_FIRST:
                opened.add(layer)
                count += self._parts(layer)
        is_function = top.parent is None or top.name[:1] == "@"
        return opened if is_function or top.repeats > 1 or count < _FEW_BOXES else {top}

    def _parts(self, layer: Layer) -> int:
        return len(self.shown_repeat(layer).parts)

    def _add_box(self, layer: Layer, parent: Layer | None) -> None:
        self.boxes[layer], id = parent, layer_id(layer)
        is_wanted = layer in self._at_first or id in self.focus.expanded
        if not (layer is self.top or (is_wanted and id not in self.focus.collapsed)):
            self.homes.update(dict.fromkeys(layer.vertices, layer))
            return
        self.open.add(layer)
        shown = self.shown_repeat(layer)
        for repeat in layer.children if shown is not layer else ():
            if repeat is not shown:
                self.left_out.update(dict.fromkeys(repeat.vertices, (layer, repeat)))
        self.homes.update(dict.fromkeys(shown.vertices, layer))
        self._add_children(shown, layer)

    def _add_children(self, layer: Layer, box: Layer | None) -> None:
        has_blocks = any(part.parts for part in layer.children) or layer.size > FEWEST_OPS
        for child in layer.parts if self.is_detailed and has_blocks else layer.children:
            self._add_box(child, box)

    @cached_property
    def _places(self) -> dict[Vertex, object]:
        return {**self.homes, **self.left_out}

    def at_borders(self, model: Model) -> list[Vertex]:
        """The ops whose inputs may come from another box."""
        places = self._places
        return [
            vertex
            for vertex in model.graph.vertices
            if vertex.inputs
            and (
                (place := places.get(vertex)) is None
                or place in self.open
                or any(places.get(each) is not place for each in vertex.inputs)
            )
        ]

    def is_drawn(self, vertex: Vertex) -> bool:
        """Whether the op stands for itself. A quiet op goes where the op that it serves goes."""
        vertex = vertex.owner or vertex
        if vertex in self.left_out or vertex not in self.homes:
            return False
        return (home := self.homes[vertex]) is None or home in self.open

    @property
    def shows_others(self) -> bool:
        return self.top is None and OTHERS in self.focus.expanded

    @cached_property
    def holders(self) -> set[Op]:
        """The models' functions, and the modules around them."""
        functions = [model.graph.function for model in self.models if model.graph.function]
        return {op for function in functions for op in (function, *function.ancestors())}

    def others(self) -> Iterator[Op]:
        """What stands beside the models' functions."""
        for holder in sorted(self.holders, key=lambda op: op.index):
            if next(op for op in holder.block.ops if op in self.holders) is holder:
                yield from (op for op in holder.block.ops if op not in self.holders)

    def ops(self) -> frozenset[int]:
        """The outline indices of all the ops that a picture may show."""
        indices = {op.index for op in self.holders}
        drawn = {each for each, home in self.homes.items() if home is None or home in self.open}
        drawn -= self.left_out.keys()
        for model in self.models:
            for vertex in [each for each in model.graph.vertices if (each.owner or each) in drawn]:
                indices.update(range(vertex.op.index, vertex.last + 1))
        for op in self.others() if self.shows_others else ():
            indices.update(each.index for each in self.layers.outline.subtree(op))
        return frozenset(indices)

    def counterpart(self, vertex: Vertex) -> Vertex:
        """For an op of a repeat that is left out, the same op of the repeat that is drawn."""
        while vertex in self.left_out:
            run, repeat = self.left_out[vertex]
            own, shown = (
                [unit for unit in each.units if unit.signature] or each.units
                for each in (repeat, self.shown_repeat(run))
            )
            place = next((n for n, unit in enumerate(own) if vertex in unit.vertices + unit.extras), 0)
            ours, theirs = (units[min(place, len(units) - 1)] for units in (own, shown))
            ours_all, theirs_all = ours.extras + ours.vertices, theirs.extras + theirs.vertices
            is_alike = len(ours_all) == len(theirs_all) and vertex in ours_all
            vertex = theirs_all[ours_all.index(vertex) if is_alike else -1 if vertex is ours_all[-1] else 0]
        return vertex
