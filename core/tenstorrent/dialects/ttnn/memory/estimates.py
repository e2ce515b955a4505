"""Estimates of an op's circular buffers: formulas fitted to measurements of ttnn 0.68 on Wormhole."""

import re
from collections.abc import Callable

from irlens.core.records.device import Core, Device
from irlens.core.support.rounding import ceil_div
from irlens.core.tenstorrent.layout import TILE, Place, TensorSpec
from irlens.core.tenstorrent.ops import BINARY, CREATIONS, UNARY
from irlens.core.tenstorrent.runtime.steps import RULES, Launcher, Value
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import shares

_SPLIT_FROM_TILES, _SPLIT_ROW_TILES = 128, 18  # a row this wide is tilized in pieces of that many tiles
_TALL_ROWS = 4096  # from here on, untilizing is double-buffered
_STREAMING_SOFTMAX_TILES = 263
_SHARD_WRITER_BYTES = 128
_MOST_AUTOMATIC_MATMUL_BYTES = 1_179_648  # with no config, larger products are cut into smaller blocks
_BLOCKING = ("per_core_m", "per_core_n", "in0_block_w")

Estimate = tuple[int, tuple[Core, ...]]


def _in_shards(spec: TensorSpec) -> bool:
    return spec.place is Place.L1 and spec.memory.is_sharded


def _leading_shards(work: Work) -> TensorSpec | None:
    return next(filter(_in_shards, (work.result, *work.inputs)), None)


def _tile(spec: TensorSpec) -> int:
    return spec.dtype.tile_bytes


def _tiles(spec: TensorSpec) -> tuple[int, int]:
    """Rows and columns of tiles in a shard, or in all of a tensor that is not sharded."""
    rows, columns = spec.shard
    return max(1, ceil_div(rows, TILE)), max(1, ceil_div(columns, TILE))


def _core_for_each_tile(work: Work, device: Device) -> tuple[Core, ...]:
    return device.cores[: max(rows * columns for rows, columns in map(_tiles, (work.result, *work.inputs)))]


def _nothing(work: Work, device: Device) -> Estimate:
    return 0, ()


def _two_tiles_each(work: Work, device: Device) -> Estimate:
    return 2 * sum(map(_tile, (*work.inputs, work.result))), _core_for_each_tile(work, device)


def _elementwise(work: Work, device: Device) -> Estimate:
    """A queue that lies over the core's own shard costs nothing."""
    sharded, result = _leading_shards(work), work.result
    size = 0
    for spec in (*work.inputs, result):
        if not (sharded and spec.memory == sharded.memory and spec.shape == result.shape):
            is_row = (1, 1, *spec.shape)[-2] == 1 and (1, 1, *result.shape)[-2] > 1
            size += (4 if is_row else 2) * _tile(spec)
    return size, _core_for_each_tile(work, device)


def _retile(work: Work, device: Device) -> Estimate:
    source, result = work.inputs[0], work.result
    if source.tiled == result.tiled:
        return _elementwise(work, device)
    rows, width = _tiles(result)
    depth = 2 if source.tiled and source.shard[0] >= _TALL_ROWS else 1
    tile_bytes = sum(_tile(spec) for spec in (source, result) if not _in_shards(spec))
    is_split = width >= _SPLIT_FROM_TILES or depth * width * tile_bytes > device.l1.capacity
    pieces = ceil_div(width, _SPLIT_ROW_TILES) if is_split else 1
    return depth * (width if pieces == 1 else _SPLIT_ROW_TILES) * tile_bytes, device.cores[: rows * pieces]


def _move(work: Work, device: Device) -> Estimate:
    source, result = work.inputs[0], work.result
    size = 4 * _tile(result) + _SHARD_WRITER_BYTES if result.memory.is_sharded else 2 * _tile(result)
    return 0 if _in_shards(source) else size, _core_for_each_tile(work, device)


def _softmax(work: Work, device: Device) -> Estimate:
    result = work.result
    if work.text("dimension").partition(" ")[0] not in ("", "-1", str(len(result.shape) - 1)):
        return _two_tiles_each(work, device)
    rows, width = _tiles(result)
    block = next(size for size in (8, 6, 4, 3, 2, 1) if width % size == 0)
    tiles = width + 4 * block + 3
    if work.text("numericStable") == "true":
        tiles = 3 * width + 2 * block + 4
        if tiles * _tile(result) > device.l1.capacity:
            tiles = _STREAMING_SOFTMAX_TILES
    return tiles * _tile(result), device.cores[:rows]


def _matmul(work: Work, device: Device) -> Estimate:
    """Each core makes m×n tiles of the result, taking k tiles of the inner dimension at a time."""
    if len(work.inputs) < 2:
        return _two_tiles_each(work, device)
    (left, right, *_), result = work.inputs, work.result
    rows, columns = (max(1, ceil_div(size, TILE)) for size in result.extent)
    inner = max(1, ceil_div((1, 1, *left.shape)[-2 if work.text("transpose_a") == "true" else -1], TILE))
    config = dict(re.findall(r"(\w+)\s*=\s*([1-9]\d{0,8})\b", work.text("matmul_program_config").lower()))
    is_configured = all(key in config for key in _BLOCKING)
    if is_configured:
        m, n, k = (int(config[key]) for key in _BLOCKING)
    else:
        m, n, k = ceil_div(rows, device.rows), ceil_div(columns, device.columns), ceil_div(inner, 8)
        if _in_shards(result):
            (m, n), k = _tiles(result), min(k, 2)  # a guess: none of these was measured
        elif right.extent[0] > right.padded_shape[-2]:  # a batch of products is taken one by one
            m = max(1, ceil_div(result.padded_shape[-2], TILE * device.rows))
    down, across = ceil_div(rows, m), ceil_div(columns, n)
    m, n = int(config.get("out_block_h", m)), int(config.get("out_block_w", n))  # a share may go in blocks
    size = (2 if k < inner else 1) * (m * k * _tile(left) + k * n * _tile(right))
    size += 0 if _in_shards(result) else m * n * _tile(result)
    if down <= device.rows and across <= device.columns:
        cores = tuple(core for core in device.cores if core.y < down and core.x < across)
    else:
        cores = device.cores[: down * across]
    return size if is_configured else min(size, _MOST_AUTOMATIC_MATMUL_BYTES), cores


_ESTIMATES: dict[str, Callable[[Work, Device], Estimate]] = {
    **dict.fromkeys((*CREATIONS, "ttnn.to_device", "ttnn.from_device"), _nothing),
    **{f"ttnn.{name}": _elementwise for name in (*UNARY, *BINARY, "where", "typecast")},
    **dict.fromkeys(("ttnn.reshape", "ttnn.permute", "ttnn.transpose", "ttnn.slice_static"), _two_tiles_each),
    "ttnn.to_layout": _retile,
    "ttnn.to_memory_config": _move,
    "ttnn.softmax": _softmax,
    "ttnn.matmul": _matmul,
    "ttnn.linear": _matmul,
}


def _estimated(run: Launcher, work: Work, *operands: Value) -> Value:
    size, cores = _ESTIMATES[work.name](work, run.device)
    sharded, result = _leading_shards(work), run.new(work.result, "result")
    run.program(work.name, [share.core for share in shares(sharded, run.device)] if sharded else cores, size)
    return result


RULES.update(dict.fromkeys(_ESTIMATES, _estimated))
