"""Layout ops: moving, tilizing, untilizing and casting. Other ops are built on these."""

from math import isqrt, prod

from irlens.core.records.device import Device
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    alignment,
    cores_of,
    has_even_shards,
    in_shards,
    is_padded,
    largest_divisor,
    page,
    page_count,
    row_bytes,
    row_dtype,
    same_shards,
    shard_tiles,
    tile,
    tiles,
)
from irlens.core.tenstorrent.dtypes import DType
from irlens.core.tenstorrent.layout import DRAM, TILE, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, Value, rule
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import footprint

_WIDE_ROW_TILES = 32  # rows that are wider may be cut into square blocks, to occupy more cores


@rule("to_device", "from_device", "write_tensor")
def _transfer(run: Launcher, work: Work, source: Value, *_: Value) -> Value:
    result = run.new(work.result, "result")
    run.program("transfer", ())
    return result


@rule("to_memory_config")
def _to_memory_config(run: Launcher, work: Work, source: Value) -> Value:
    return copied(run, source, work.result)


@rule("to_layout")
def _to_layout(run: Launcher, work: Work, source: Value) -> Value:
    if source.spec.tiled == work.result.tiled:
        return cast(run, source, work.result)
    return (tilized if work.result.tiled else untilized)(run, source, work.result)


@rule("typecast")
def _typecast(run: Launcher, work: Work, source: Value) -> Value:
    return cast(run, source, work.result)


def moved(run: Launcher, source: Value, wanted: TensorSpec) -> Value:
    """`source` in the memory of `wanted`. A temporary that it was copied from is freed."""
    spec = source.spec
    if (spec.memory == wanted.memory and not spec.memory.is_sharded) or same_shards(spec, wanted):
        return source
    result = copied(run, source, spec.with_memory(wanted.memory).with_shard(wanted.shard))
    run.drop(source)
    return result


def copied(run: Launcher, source: Value, wanted: TensorSpec, label: str = "copy") -> Value:
    spec, device = source.spec, run.device
    is_reshard = spec.memory.is_sharded and wanted.memory.is_sharded
    if is_reshard and not spec.tiled and spec.shard[1] != wanted.shard[1]:
        source = copied(run, source, spec.with_memory(DRAM))  # rows cannot be cut anew in one step
        result = copied(run, source, wanted, label)
        run.drop(source)
        return result
    result = run.new(wanted, label)
    size = tile(wanted) if wanted.tiled else row_bytes(wanted)
    if spec.memory.is_sharded:
        name = "reshard" if is_reshard else "sharded to interleaved"
        ends = [each for each in (wanted, spec) if in_shards(each)]
        run.program(name, cores_of(ends[0], device) if ends else device.core_count)
    elif wanted.memory.is_sharded:
        staging = 4 * round_up(size + device.dram.alignment, device.dram.alignment)
        shard = 0 if in_shards(wanted) else footprint(wanted, device).bytes_per_bank
        run.program("interleaved to sharded", cores_of(wanted, device), shard, staging)
    else:
        run.program("copy", page_count(spec), 2 * round_up(size, alignment(device, spec)))
    return result


def cast(run: Launcher, source: Value, wanted: TensorSpec) -> Value:
    spec, result = source.spec, run.new(wanted, "cast copy")
    if same_shards(spec, wanted) and tile(spec) == tile(wanted):
        run.program("typecast", cores_of(spec, run.device))
    else:
        run.program("typecast", page_count(spec), 2 * page(spec), 2 * page(wanted))
    return result


def with_dtype(run: Launcher, source: Value, dtype: DType) -> Value:
    if source.spec.dtype == dtype:
        return source
    result = cast(run, source, source.spec.with_dtype(dtype))
    run.drop(source)
    return result


def with_tiling(
    run: Launcher, source: Value, tiled: bool, dtype: DType | None = None, unpads: bool = False
) -> Value:
    spec = source.spec
    if spec.tiled == tiled:
        return source
    wanted = spec.with_tiling(tiled).with_dtype(dtype or row_dtype(spec))
    if spec.memory.is_sharded and not any(size % TILE for size in spec.shard):
        wanted = wanted.with_shard(spec.shard)
    result = tilized(run, source, wanted) if tiled else untilized(run, source, wanted, unpads)
    run.drop(source)
    return result


def tilized(run: Launcher, source: Value, wanted: TensorSpec) -> Value:
    spec, is_whole = source.spec, not is_padded(source.spec)
    kind, (rows, width) = spec.memory.kind, tiles(wanted)
    stays_sharded = in_shards(spec) and in_shards(wanted) and kind == wanted.memory.kind
    is_local = stays_sharded and (
        (kind == "height_sharded" and is_whole) or (kind == "width_sharded" and (rows == 1 or not is_whole))
    )
    height = wanted.padded_shape[-2] // TILE
    block = None if spec.memory.is_sharded else _square_block(run, spec, wanted, height)
    result = run.new(wanted, "tiled copy")
    if is_local and is_whole:
        run.program("tilize", cores_of(spec, run.device))
    elif is_local:
        width = shard_tiles(wanted)[1]
        run.program("tilize", cores_of(spec, run.device), 2 * width * tile(spec), row_bytes(spec))
    else:
        cores, width = block or (_row_cores(run.device, rows), width)
        run.program("tilize", cores, width * tile(spec), width * tile(wanted))
    return result


def untilized(run: Launcher, source: Value, wanted: TensorSpec, unpads: bool = False) -> Value:
    """`unpads` asks for the program that drops padding, though there may be none."""
    spec, device, is_whole = source.spec, run.device, not (unpads or is_padded(source.spec))
    rows, width = tiles(spec)
    if in_shards(spec):
        result, (height, width) = run.new(wanted, "row-major copy"), shard_tiles(spec)
        if not is_whole:
            matrices = max(1, height * TILE // spec.padded_shape[-2])  # it holds two of them at a time
            buffers = [(2 * height // matrices if in_shards(wanted) else 2) * width * tile(wanted)]
        elif same_shards(spec, wanted):
            buffers = []
        else:
            queued = (wanted,) if has_even_shards(spec) else (spec, wanted)
            buffers = [min(2, height) * width * tile(each) for each in queued]
        run.program("untilize", cores_of(spec, device), *buffers)
        return result
    height = rows if is_whole else spec.padded_shape[-2] // TILE
    block = None if in_shards(wanted) else _square_block(run, spec, wanted, height)
    cores, depth = _row_cores(device, rows), 2 if is_whole and rows > device.core_count else 1
    most = (device.l1.size // 2 - device.l1.reserved_base) // (2 * tile(spec))
    if block:
        (cores, width), depth = block, 1
    elif is_whole and width > most:  # one core takes the rows piece by piece
        cores, width, depth = 1, largest_divisor(width, most), 1
    result = run.new(wanted, "row-major copy")
    run.program("untilize", cores, depth * width * tile(spec), depth * width * tile(wanted))
    return result


def _row_cores(device: Device, rows: int) -> int:
    """Each takes as many rows of tiles as the others, but for the last."""
    return ceil_div(rows, max(1, ceil_div(rows, device.core_count)))


def _square_block(
    run: Launcher, source: TensorSpec, result: TensorSpec, height: int
) -> tuple[int, int] | None:
    """The cores, and the width in tiles that each holds, if whole rows are not the better split."""
    (rows, width), available = tiles(source), run.device.core_count
    is_too_wide = not run.has_room(width * (tile(source) + tile(result)))
    if not is_too_wide and (width <= _WIDE_ROW_TILES or width <= height <= _WIDE_ROW_TILES):
        return None

    def split(height: int, area: int) -> tuple[int, int]:
        share = ceil_div(area, available)
        sides = range(isqrt(share - 1) + 1 if share else 1, max(width, height) + 1)
        blocks = ((ceil_div(width, side) * ceil_div(height, side), side) for side in sides)
        return next((each for each in blocks if each[0] < available), (1, width))

    matrix_rows = ceil_div(source.plane[0], TILE)
    area = matrix_rows * width if source.tiled else prod(source.plane) // TILE**2
    if not is_too_wide and split(height, area)[0] <= _row_cores(run.device, rows):
        return None
    cores, side = split(matrix_rows, matrix_rows * width)
    return cores, min(side, width)
