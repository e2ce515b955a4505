"""A many-core device: its memories, and the most that it can do in a given time."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

Bound = Literal["compute", "link", "dram"]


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
class Rates:
    """Peak rates. Those for each cycle are of one core."""

    clock_mhz: int
    matrix_flop_per_cycle: int
    vector_flop_per_cycle: int
    link_bytes_per_cycle: int
    dram_gb_per_second: int

    def flop_per_ns(self, is_matrix: bool) -> float:
        return (
            (self.matrix_flop_per_cycle if is_matrix else self.vector_flop_per_cycle) * self.clock_mhz / 1000
        )

    def least_time(
        self, core_flops: float, is_matrix: bool, link_bytes: float, dram_bytes: float
    ) -> tuple[float, Bound]:
        """Nanoseconds, and what bounds them: the busiest core's FLOP, the busiest link's bytes, or DRAM."""
        times: dict[Bound, float] = {
            "compute": core_flops / self.flop_per_ns(is_matrix),
            "link": link_bytes * 1000 / (self.link_bytes_per_cycle * self.clock_mhz),
            "dram": dram_bytes / self.dram_gb_per_second,
        }
        bound = max(times, key=times.__getitem__)
        return times[bound], bound


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    columns: int
    rows: int
    l1: Memory
    dram: Memory
    dram_banks: int
    rates: Rates | None = None

    @property
    def core_count(self) -> int:
        return self.columns * self.rows

    @property
    def cores(self) -> tuple[Core, ...]:
        """Every core, row by row."""
        return _grid(self.rows, self.columns)

    def core_index(self, core: Core) -> int:
        return core.y * self.columns + core.x


@cache
def _grid(rows: int, columns: int) -> tuple[Core, ...]:
    return tuple(Core(x, y) for y in range(rows) for x in range(columns))
