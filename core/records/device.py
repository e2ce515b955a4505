"""A many-core device, as far as memory goes."""

from dataclasses import dataclass
from typing import NamedTuple


class Core(NamedTuple):
    """A place in the grid: `x` is the column and `y` the row."""

    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


@dataclass(frozen=True, slots=True)
class Memory:
    """One kind of memory. Sizes and addresses are those of one bank: a core's L1, or a DRAM channel."""

    size: int
    reserved_base: int  # the first address that a program may use
    alignment: int

    @property
    def capacity(self) -> int:
        return self.size - self.reserved_base


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    columns: int
    rows: int
    l1: Memory
    dram: Memory
    dram_banks: int

    @property
    def core_count(self) -> int:
        return self.columns * self.rows

    @property
    def cores(self) -> tuple[Core, ...]:
        """Every core, row by row."""
        return tuple(Core(x, y) for y in range(self.rows) for x in range(self.columns))

    def core_index(self, core: Core) -> int:
        return core.y * self.columns + core.x
