"""The table of dispatches, for the terminal and the window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from irlens.core.records.source import Site
from irlens.core.support.phrasing import format_bytes, format_count


@dataclass(frozen=True, slots=True)
class DispatchRow:
    """A figure is None where it is not known."""

    name: str
    is_exported: bool
    site: Site
    last_op: int  # the outline index of the last op inside it
    launches: tuple[Site, ...]
    ops: str
    shape: str
    layer: str
    iterations: int | None
    bytes_in: int | None
    bytes_out: int | None
    tile_sizes: str
    stack_bytes: int | None
    shared_bytes: int | None
    is_over_limit: bool
    sites: dict[str, Site]  # for a column, the op that its figure comes from


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    value: Callable[[DispatchRow], Any]
    format: Callable[[Any], str] | None = None  # text has none

    def text(self, row: DispatchRow) -> str:
        value = self.value(row)
        return "?" if value is None else self.format(value) if self.format else value


COLUMNS = (
    Column("Line", lambda row: row.site.line, str),
    Column("Dispatch", lambda row: row.name),
    Column("Launches", lambda row: len(row.launches), str),
    Column("Iterations", lambda row: row.iterations, format_count),
    Column("In", lambda row: row.bytes_in, format_bytes),
    Column("Out", lambda row: row.bytes_out, format_bytes),
    Column("Stack", lambda row: row.stack_bytes, format_bytes),
    Column("Shared", lambda row: row.shared_bytes, format_bytes),
    Column("Shape", lambda row: row.shape),
    Column("Ops", lambda row: row.ops),
    Column("Layer", lambda row: row.layer),
    Column("Tile sizes", lambda row: row.tile_sizes),
)


def columns_for(rows: Sequence[DispatchRow]) -> list[Column]:
    """Without those that have nothing to say at this step."""
    has_stack = any(row.stack_bytes is not None for row in rows)
    return [each for each in COLUMNS if any(map(each.value, rows)) or (each.title == "Stack" and has_stack)]


@dataclass(frozen=True, slots=True)
class Milestone:
    """The first step of a log at which a dispatch has something: tile sizes, or a buffer of some kind."""

    title: str
    step: int
    made_by: str
    detail: str  # the sizes, or the largest buffer

    @property
    def origin(self) -> str:
        return f"from {self.made_by} (step {self.step}): {self.detail}"

    @property
    def sentence(self) -> str:
        return f"{self.title} {self.origin}"
