"""A picture after layout. Lengths are in pixels, from the top left."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from irlens.core.records.diagram import AddPass, Line, Role
from irlens.core.records.source import Site

Point = tuple[float, float]
LAYER_ID = "layer "  # how the id of a layer's box starts


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.right and self.y <= y <= self.bottom


@dataclass(frozen=True, slots=True)
class Focus:
    """What the user has chosen to see: boxes by id, and an op whose neighbourhood stands alone."""

    collapsed: frozenset[str] = frozenset()
    expanded: frozenset[str] = frozenset()
    isolate: int | None = None
    layer: str | None = None  # the path of a layer that stands alone
    figure: str | None = None  # by which layers are coloured

    def with_layers_of(self, other: "Focus") -> "Focus":
        """A layer's box has one id in all views. The ids of other boxes are a view's own."""

        def mixed(ours: frozenset[str], theirs: frozenset[str]) -> frozenset[str]:
            return frozenset(
                id for id in ours | theirs if id in (theirs if id.startswith(LAYER_ID) else ours)
            )

        collapsed, expanded = mixed(self.collapsed, other.collapsed), mixed(self.expanded, other.expanded)
        return Focus(collapsed, expanded, self.isolate, other.layer, other.figure)


@dataclass(frozen=True, slots=True)
class Face:
    """The text of a node or of a box's header, already wrapped, and the room that it needs."""

    title: str
    badge: str
    rows: tuple[Line, ...]
    button: str
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Card:
    """A node or a box, in its place."""

    id: str
    kind: Literal["node", "empty", "open", "collapsed"]  # the last three are boxes
    rect: Rect
    face: Face
    role: Role
    site: Site | None
    covers: tuple[int, ...]  # the other ops that it stands for
    tooltip: str
    action: AddPass | None
    layer: str | None = None
    heat: float | None = None


@dataclass(frozen=True, slots=True)
class Route:
    source: str
    target: str
    points: tuple[Point, ...]  # a start, then three for each cubic curve
    tip: Point  # of the arrow, whose base is the last point
    label: tuple[str, ...]
    label_rect: Rect | None
    role: Role
    dashed: bool
    tooltip: str


@dataclass(frozen=True, slots=True)
class Band:
    name: str
    index: int
    rect: Rect


@dataclass(frozen=True, slots=True)
class Layout:
    title: str
    width: float = 0
    height: float = 0
    cards: tuple[Card, ...] = ()  # each box before what it holds
    routes: tuple[Route, ...] = ()
    bands: tuple[Band, ...] = ()
    legend: tuple[tuple[Role, str], ...] = ()
    note: str = ""
    empty: str = ""
    focus: Focus = Focus()
