"""Pages, shards and bytes for each bank, as tt-metal's allocator counts them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from irlens.core.records.device import Core, Device, Memory
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.layout import TILE, CoreRange, MemoryConfig, Place, TensorSpec


@dataclass(frozen=True, slots=True)
class Footprint:
    """What a tensor takes on the device. `bytes_per_bank` is reserved in every bank, used or not."""

    page_bytes: int  # aligned
    pages: int
    pages_per_bank: int
    banks: int  # those that it is spread over: all of them, or for a sharded tensor its shards
    bytes_per_bank: int

    @property
    def total_bytes(self) -> int:
        return self.pages * self.page_bytes


@dataclass(frozen=True, slots=True)
class Share:
    """One bank's part of a tensor. A DRAM bank k stands as core (k, 0)."""

    core: Core
    data_bytes: int  # less than the bank reserves where pages run out, or a shard overhangs the tensor
    rows: range = range(0)  # of the flattened tensor; only for a shard
    columns: range = range(0)


def tensor_bytes(spec: TensorSpec) -> int:
    """The size of the data, with tile padding and without alignment."""
    return _block_bytes(spec, *spec.extent)


def _block_bytes(spec: TensorSpec, rows: int, columns: int) -> int:
    if spec.tiled:
        return ceil_div(rows, TILE) * ceil_div(columns, TILE) * spec.dtype.tile_bytes
    return rows * columns * spec.dtype.element_bytes


def memory_of(place: Place, device: Device) -> Memory:
    return device.l1 if place is Place.L1 else device.dram


def bank_count(place: Place, device: Device) -> int:
    return device.core_count if place is Place.L1 else device.dram_banks


@lru_cache(maxsize=4096)
def footprint(spec: TensorSpec, device: Device) -> Footprint:
    """For a tensor on the device."""
    rows, columns = spec.shard
    if spec.tiled:
        page, pages = spec.dtype.tile_bytes, ceil_div(rows, TILE) * ceil_div(columns, TILE)
    else:
        page, pages = columns * spec.dtype.element_bytes, rows
    page = round_up(page, memory_of(spec.place, device).alignment)
    if spec.memory.is_sharded:
        banks = max(1, shard_count(spec))
        pages_per_bank, pages = pages, pages * banks
    else:
        banks = 1 if spec.memory.kind == "single_bank" else bank_count(spec.place, device)
        pages_per_bank = ceil_div(pages, banks)
    # L1 buffers too are padded to DRAM's alignment, so that the two can be copied into each other.
    bytes_per_bank = round_up(pages_per_bank * page, device.dram.alignment)
    return Footprint(page, pages, pages_per_bank, banks, bytes_per_bank)


def _used_grid(spec: TensorSpec) -> tuple[int, int]:
    (height, width), (rows, columns) = spec.extent, spec.shard
    return ceil_div(height, rows or 1), ceil_div(width, columns or 1)


def shard_count(spec: TensorSpec) -> int:
    """The shards that hold data. Rounding up to tiles can leave fewer than the grid has."""
    rows, columns = _used_grid(spec)
    return rows * columns


def default_core_ranges(memory: MemoryConfig, columns: int) -> tuple[CoreRange, ...]:
    """Block shards lie on the cores as on their grid; others fill the worker grid row by row."""
    if memory.kind == "block_sharded":
        return (CoreRange(Core(0, 0), Core(memory.grid[1] - 1, memory.grid[0] - 1)),)
    full_rows, rest = divmod(memory.grid[0] * memory.grid[1], columns)
    ranges = [CoreRange(Core(0, 0), Core(columns - 1, full_rows - 1))] if full_rows else []
    if rest:
        ranges.append(CoreRange(Core(0, full_rows), Core(rest - 1, full_rows)))
    return tuple(ranges)


def sharded(spec: TensorSpec, most: MemoryConfig, columns: int | None) -> TensorSpec:
    """On as few of the cores in `most.grid` as give shards of the same size, so that none is empty.

    `columns` is the width of the grid of cores, where the cores have to be named.
    """
    cores = most.grid[0] * most.grid[1]
    limits = {"height_sharded": (cores, 1), "width_sharded": (1, cores)}.get(most.kind, most.grid)
    units = [max(1, size // TILE if spec.tiled else size) for size in spec.extent]
    down, across = (ceil_div(n, ceil_div(n, limit)) for n, limit in zip(units, limits, strict=True))
    memory = replace(most, grid=(down, across))
    ranges = default_core_ranges(memory, columns) if columns else ()
    return spec.with_memory(replace(memory, core_ranges=ranges))


def core_ranges(spec: TensorSpec, device: Device) -> tuple[CoreRange, ...]:
    columns = device.columns if spec.place is Place.L1 else device.dram_banks
    return spec.memory.core_ranges or default_core_ranges(spec.memory, columns)


@lru_cache(maxsize=1024)
def shares(spec: TensorSpec, device: Device) -> tuple[Share, ...]:
    """The banks that hold some of a device tensor.

    Interleaved pages are dealt from the first core on; the hardware uses a fixed, shuffled order of cores.
    """
    if spec.memory.is_sharded:
        return _shards(spec, device)
    size = footprint(spec, device)
    laps, rest = divmod(size.pages, size.banks)
    cores = device.cores if spec.place is Place.L1 else [Core(bank, 0) for bank in range(device.dram_banks)]
    return tuple(
        Share(core, (laps + (bank < rest)) * size.page_bytes)
        for bank, core in enumerate(cores[: min(size.banks, size.pages)])
    )


def _shards(spec: TensorSpec, device: Device) -> tuple[Share, ...]:
    (height, width), (rows, columns) = spec.extent, spec.shard
    grid_columns, is_block = spec.memory.grid[1], spec.memory.kind == "block_sharded"
    used_columns = max(1, _used_grid(spec)[1])
    cores = (core for each in core_ranges(spec, device) for core in _cores(each, spec.memory.column_major))
    found = []
    # A grid larger than the device is an error that `constraints` reports; it must not cost time here.
    for number, core in enumerate(islice(cores, bank_count(spec.place, device))):
        row, column = divmod(number, grid_columns if is_block else used_columns)
        down = range(row * rows, min(height, (row + 1) * rows))
        across = range(column * columns, min(width, (column + 1) * columns))
        if down and across:
            found.append(Share(core, _block_bytes(spec, len(down), len(across)), down, across))
    return tuple(found)


def _cores(rectangle: CoreRange, column_major: bool) -> Iterator[Core]:
    xs, ys = (range(first, last + 1) for first, last in zip(*rectangle, strict=True))
    if column_major:
        return (Core(x, y) for x in xs for y in ys)
    return (Core(x, y) for y in ys for x in xs)
