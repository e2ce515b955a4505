"""A picture before layout. All of its strings are plain text."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from irlens.core.records.source import Site


class Role(StrEnum):
    """What a thing means. The theme turns it into a colour and a second signal."""

    PLAIN = "plain"
    COMPUTE = "compute"
    VIEW = "view"  # slices, reshapes and casts
    MEMORY = "memory"  # allocations, copies and frees
    BOUNDARY = "boundary"  # arguments and returned values
    OPAQUE = "opaque"
    PARALLEL = "parallel"
    SEQUENTIAL = "sequential"
    REDUCTION = "reduction"
    LOSSY = "lossy"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"
    MUTED = "muted"


@dataclass(frozen=True, slots=True)
class AddPass:
    """What a click does: add this pass to the pipeline, after the step on show."""

    spelling: str
    label: str
    amends: tuple[str, ...] = ()  # if given, it adds no pass: its `name:value` items go into one of these


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    stressed: bool = False


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    title: str
    lines: tuple[Line, ...] = ()
    role: Role = Role.PLAIN
    site: Site | None = None
    box: str | None = None
    badge: str = ""  # a word at the top right: a verdict, a count
    tooltip: str = ""
    action: AddPass | None = None
    lane: str | None = None
    covers: tuple[int, ...] = ()  # outline indices of the ops folded into it


@dataclass(frozen=True, slots=True)
class Box:
    """A function, loop or other group around nodes and boxes. It may be empty."""

    id: str
    title: str
    lines: tuple[Line, ...] = ()
    role: Role = Role.PLAIN
    site: Site | None = None
    parent: str | None = None
    badge: str = ""
    tooltip: str = ""
    layer: str | None = None  # the path of the layer that it stands for
    is_closed: bool = False  # whether what it holds is left out of the diagram until it is expanded
    covers: tuple[int, ...] = ()  # outline indices of the ops that are left out
    heat: float | None = None  # from 0 to 1, where boxes are coloured by a figure


@dataclass(frozen=True, slots=True)
class Edge:
    """Each end is a node or a box."""

    source: str
    target: str
    label: str = ""
    role: Role = Role.PLAIN
    style: Literal["solid", "dashed", "invisible"] = "solid"  # an invisible edge only orders its ends
    ranks: bool = True  # False for back edges and annotations, which must not move their ends


@dataclass(frozen=True, slots=True)
class Diagram:
    title: str
    nodes: tuple[Node, ...] = ()
    boxes: tuple[Box, ...] = ()
    edges: tuple[Edge, ...] = ()
    legend: tuple[tuple[Role, str], ...] = ()  # only the roles in use are drawn
    direction: Literal["down", "right"] = "down"
    lanes: tuple[str, ...] = ()  # bands along the direction of flow; each node then names its lane
    columns: tuple[tuple[str, ...], ...] = ()  # if given, the outermost nodes and boxes from left to right
    is_layered: bool = False  # layers run downwards whatever the direction, and may break into columns
    note: str = ""  # a caveat to show with the picture
    empty: str = ""  # with nothing to draw: why, and what would fill it


def without_actions(diagram: Diagram) -> Diagram:
    """For a picture in which nothing can be clicked."""
    return replace(diagram, nodes=tuple(replace(node, action=None) for node in diagram.nodes))
