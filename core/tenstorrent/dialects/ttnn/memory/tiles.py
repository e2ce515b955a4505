"""Counts of tiles, rows and cores that all the rules use."""

from math import isqrt, prod

from irlens.core.records.device import Core, Device
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dtypes import BF16, DType
from irlens.core.tenstorrent.layout import DRAM, L1, TILE, Place, TensorSpec
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import memory_of, shares

BF16_TILE, F32_TILE = 2048, 4096
FACE = 16  # half a tile's side


def tile(spec: TensorSpec) -> int:
    return BF16_TILE if spec.dtype.name == "i1" else spec.dtype.tile_bytes  # the device has no booleans


def tiles(spec: TensorSpec) -> tuple[int, int]:
    """Rows and columns of tiles, once tiled and flattened."""
    rows, columns = spec.with_tiling(True).extent
    return rows // TILE, columns // TILE


def tile_count(spec: TensorSpec) -> int:
    return prod(tiles(spec))


def shard_tiles(spec: TensorSpec) -> tuple[int, int]:
    rows, columns = spec.shard
    return ceil_div(rows, TILE), ceil_div(columns, TILE)


def is_padded(spec: TensorSpec) -> bool:
    """Whether its last two dimensions are not whole tiles."""
    return any(size % TILE for size in spec.plane)


def row_bytes(spec: TensorSpec) -> int:
    """Of a row-major tensor, or of one of its shards."""
    return spec.shard[1] * spec.dtype.element_bytes


def row_dtype(spec: TensorSpec) -> DType:
    """That of its row-major copy: block floats exist only as tiles."""
    return BF16 if spec.dtype.is_block_float else spec.dtype


def page(spec: TensorSpec) -> int:
    """What an elementwise kernel takes at a time: a tile, or a row up to a tile's size."""
    return tile(spec) if spec.tiled else min(tile(spec), round_up(row_bytes(spec), TILE))


def page_count(spec: TensorSpec) -> int:
    return tile_count(spec) if spec.tiled else spec.extent[0]


def alignment(device: Device, *specs: TensorSpec) -> int:
    return max(memory_of(spec.place, device).alignment for spec in specs)


def in_shards(spec: TensorSpec) -> bool:
    """A circular buffer can lie over such a tensor, and then costs nothing."""
    return spec.place is Place.L1 and spec.memory.is_sharded


def has_even_shards(spec: TensorSpec) -> bool:
    return not any(whole % part for whole, part in zip(spec.extent, spec.shard, strict=True))


def same_shards(first: TensorSpec, second: TensorSpec) -> bool:
    is_alike = (first.memory.kind, first.shard) == (second.memory.kind, second.shard)
    return is_alike and in_shards(first) and in_shards(second)


def interleaved(spec: TensorSpec) -> TensorSpec:
    return spec.with_memory(L1 if spec.place is Place.L1 else DRAM)


def cores_of(spec: TensorSpec, device: Device) -> list[Core]:
    return [share.core for share in shares(spec, device)]


def rectangle(device: Device, rows: int, columns: int) -> list[Core]:
    return [core for core in device.cores if core.y < rows and core.x < columns]


def accumulates_in_f32(work: Work, default: bool) -> bool:
    return work.config("compute_config").flag("fp32_dest_acc_en", default)


def divisors(number: int) -> list[int]:
    """Largest first."""
    small = [each for each in range(1, isqrt(number) + 1) if number % each == 0]
    return sorted({*small, *(number // each for each in small)}, reverse=True)


def largest_divisor(number: int, most: int) -> int:
    return next(each for each in range(max(1, most), 0, -1) if number % each == 0)
