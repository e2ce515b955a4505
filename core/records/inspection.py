"""What the inspector says about one op. All of its strings are plain text."""

from dataclasses import dataclass

from irlens.core.records.diagram import AddPass, Role
from irlens.core.records.source import Site


@dataclass(frozen=True, slots=True)
class Link:
    """Words that lead to another op."""

    text: str
    site: Site


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    text: str = ""
    notes: tuple[str, ...] = ()  # quieter lines below the text
    links: tuple[Link, ...] = ()
    role: Role = Role.PLAIN
    action: AddPass | None = None
    source: tuple[str, int] | None = None  # a file of the model's source, and a line of it


@dataclass(frozen=True, slots=True)
class Tile:
    """A rectangle of a tensor, in elements."""

    row: int
    column: int
    rows: int
    columns: int


@dataclass(frozen=True, slots=True)
class TileFigure:
    """Where a tile lies in two dimensions of its tensor."""

    rows: int
    columns: int
    tile: Tile
    enclosing: tuple[Tile, ...] = ()  # the slices that it was cut from, outermost first
    others: tuple[Tile, ...] = ()  # the same slice in other iterations
    caption: str = ""


@dataclass(frozen=True, slots=True)
class Cell:
    x: int
    y: int
    label: str = ""  # left out where it does not fit
    role: Role = Role.COMPUTE
    fill: float = 1.0  # the part of the cell that is filled, from 0 to 1
    tooltip: str = ""


@dataclass(frozen=True, slots=True)
class GridFigure:
    """A grid of cores or banks. Those without a cell are drawn empty."""

    columns: int
    rows: int
    cells: tuple[Cell, ...] = ()
    caption: str = ""


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    rows: tuple[Row, ...] = ()
    figure: TileFigure | GridFigure | None = None
    leads: bool = False  # whether it comes before the operands, as one with a figure does


@dataclass(frozen=True, slots=True)
class Inspection:
    site: Site
    title: str
    subtitle: str = ""
    sections: tuple[Section, ...] = ()
