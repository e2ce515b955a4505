"""Jobs for getting about in a model's layers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from irlens.core.records.layers import Hit, LayerRow
from irlens.core.records.layout import Focus
from irlens.core.support.phrasing import counted

if TYPE_CHECKING:
    from irlens.core.reading.layers.hierarchy import Layers
    from irlens.core.reading.layers.layer import Layer


@dataclass(frozen=True, slots=True)
class OpenedLayer:
    focus: Focus
    box: str  # the id of the box that stands for it
    op: int  # the one that says most


def _layers(text: str) -> Layers:
    # Imported late, since the window imports this module too.
    from irlens.core.reading.layers.hierarchy import layers_of
    from irlens.core.reading.scanner import outline_of

    return layers_of(outline_of(text))


def focus_on_op(text: str, focus: Focus, op: int) -> Focus:
    from irlens.core.diagrams.sight import revealing

    return revealing(_layers(text), focus, op)


def focus_on_layer(text: str, function: str | None, focus: Focus, path: str) -> OpenedLayer:
    from irlens.core.diagrams.sight import layer_id, opening

    layer = _layers(text).named(path, function)
    box = layer.parent if layer.parent and layer.parent.repeats > 1 and focus.layer != layer.path else layer
    opened = opening(focus, [layer, *layer.ancestors()])
    return OpenedLayer(opened, layer_id(box), layer.units[0].vertices[0].op.index)


def layer_around(text: str, op: int) -> str | None:
    return next((layer.path for layer in reversed(_layers(text).around(op))), None)


def search(text: str, query: str, function: str | None) -> list[Hit]:
    from irlens.core.explain.search import search

    return search(text, query, function)


def layer_rows(
    text: str, function: str | None, toggled: tuple[tuple[str, bool], ...], op: int | None, chosen: str | None
) -> list[LayerRow]:
    """Only the rows in sight: runs and the way to the selection are expanded, unless the user has said."""
    from irlens.core.reading.layers.hierarchy import drawn_in_layers

    layers, wishes = _layers(text), dict(toggled)
    around = layers.around(op) if op is not None else []
    paths = [layer.path for layer in around]
    around = around[: paths.index(chosen) + 1] if chosen in paths else around

    def rows(layer: Layer, depth: int) -> Iterator[LayerRow]:
        is_short_run = 1 < layer.repeats <= 16 and depth == 0
        is_expanded = wishes.get(layer.path, layer in around[:-1] or is_short_run)
        aside = f"×{layer.repeats}" if layer.repeats > 1 else counted(layer.size, "op")
        is_current = layer in around[-1:]
        has_children = len(layer.units) > 1 and (layer.size > len(layer.units) or bool(layer.children))
        yield LayerRow(
            layer.path, layer.name, aside, depth, has_children, is_expanded, is_current, layer.differs
        )
        for child in layer.children if is_expanded else ():
            yield from rows(child, depth + 1)

    tops = [layer for model in drawn_in_layers(layers, function) for layer in model.root.children]
    return [row for layer in tops for row in rows(layer, 0)]
