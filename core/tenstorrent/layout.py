"""The layout model: where a tensor is, and in what form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import prod
from typing import NamedTuple

from irlens.core.records.device import Core
from irlens.core.support.phrasing import format_shape
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dtypes import DType

TILE = 32


class Place(StrEnum):
    HOST = "host"
    DRAM = "DRAM"
    L1 = "L1"


PLACES = {
    "system_memory": Place.HOST,
    "dram": Place.DRAM,
    "trace": Place.DRAM,
    "l1": Place.L1,
    "l1_small": Place.L1,
}


class CoreRange(NamedTuple):
    """A rectangle of cores, both corners included."""

    first: Core
    last: Core

    @property
    def core_count(self) -> int:
        return max(0, self.last.x - self.first.x + 1) * max(0, self.last.y - self.first.y + 1)


@dataclass(frozen=True, slots=True)
class MemoryConfig:
    buffer: str  # a key of PLACES
    kind: str = "interleaved"  # or "single_bank", "height_sharded", …; empty on the host
    grid: tuple[int, int] = (1, 1)  # rows and columns of shards; 1×1 unless sharded
    core_ranges: tuple[CoreRange, ...] = ()  # none for the default placement
    column_major: bool = False  # the order in which shards go to cores

    @property
    def place(self) -> Place:
        return PLACES[self.buffer]

    @property
    def is_sharded(self) -> bool:
        return self.kind.endswith("_sharded")

    @property
    def sharding(self) -> str:
        """`interleaved`, or `block-sharded 8×8`. Empty on the host."""
        words = self.kind.replace("_", "-")
        return f"{words} {format_shape(self.grid)}" if self.is_sharded else words

    def __str__(self) -> str:
        return f"{self.place} {self.sharding}".strip()


HOST = MemoryConfig("system_memory", "")
DRAM = MemoryConfig("dram")
L1 = MemoryConfig("l1")


def covers(shard: Sequence[int], grid: Sequence[int], extent: Sequence[int]) -> bool:
    return all(size * count >= whole for size, count, whole in zip(shard, grid, extent, strict=True))


@dataclass(frozen=True, slots=True)
class TensorSpec:
    """A tensor's shape and layout. Two that are equal need no conversion between them."""

    shape: tuple[int, ...]
    dtype: DType
    tiled: bool = False
    memory: MemoryConfig = HOST
    own_shard: tuple[int, int] | None = None  # in elements, where it is not the even split over the grid

    @property
    def place(self) -> Place:
        return self.memory.place

    @property
    def on_host(self) -> bool:
        return self.memory.buffer == "system_memory"

    @property
    def layout(self) -> str:
        return "tile" if self.tiled else "row-major"

    @property
    def plane(self) -> tuple[int, ...]:
        """The last two dimensions, with 1 for one that it lacks."""
        return (1, 1, *self.shape)[-2:]

    @property
    def padded_shape(self) -> tuple[int, ...]:
        """At least two dimensions; if tiled, the last two are whole tiles."""
        shape = (1, 1, *self.shape)[-max(2, len(self.shape)) :]
        return (*shape[:-2], *(round_up(size, TILE) for size in shape[-2:])) if self.tiled else shape

    @property
    def extent(self) -> tuple[int, int]:
        """Rows and columns once padded and flattened."""
        shape = self.padded_shape
        return prod(shape[:-1]), shape[-1]

    @property
    def shard(self) -> tuple[int, int]:
        """Rows and columns of one shard, in elements. Unless sharded, that is the whole tensor."""
        return self.own_shard or self._even_shard()

    def _even_shard(self) -> tuple[int, int]:
        (height, width), (rows, columns) = self.extent, self.memory.grid
        unit = TILE if self.tiled else 1
        return round_up(ceil_div(height, rows), unit), round_up(ceil_div(width, columns), unit)

    def with_shard(self, shard: tuple[int, int] | None) -> "TensorSpec":
        """Takes a written shard shape, unless it is too small to be true."""
        if shard is None or not self.memory.is_sharded or shard == self._even_shard():
            return replace(self, own_shard=None)
        return replace(self, own_shard=shard if covers(shard, self.memory.grid, self.extent) else None)

    def with_dtype(self, dtype: DType) -> "TensorSpec":
        return self if dtype == self.dtype else replace(self, dtype=dtype)

    def with_tiling(self, tiled: bool) -> "TensorSpec":
        return self if tiled == self.tiled else replace(self, tiled=tiled, own_shard=None)

    def with_memory(self, memory: MemoryConfig) -> "TensorSpec":
        return self if memory == self.memory else replace(self, memory=memory, own_shard=None)

    def with_shape(self, shape: tuple[int, ...]) -> "TensorSpec":
        return self if shape == self.shape else replace(self, shape=shape, own_shard=None)

    def __str__(self) -> str:
        return f"{self.layout} {self.dtype} in {self.memory}".replace("in host", "on the host")
