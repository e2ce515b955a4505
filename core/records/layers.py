"""Rows of the tree of layers, and what a search finds. All of their strings are plain text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LayerRow:
    path: str
    title: str
    aside: str
    depth: int
    has_children: bool
    is_expanded: bool
    is_current: bool = False  # the innermost layer around the selected op
    differs: str = ""


@dataclass(frozen=True, slots=True)
class Hit:
    kind: str  # "layer", "weight", "value", "op", "attribute" or "note"
    title: str
    aside: str
    op: int | None  # its outline index; a note has none
    layer: str | None = None  # the path, if it is a layer that was found
