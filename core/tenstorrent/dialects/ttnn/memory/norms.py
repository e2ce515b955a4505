"""Softmax, layer norm and RMS norm. They hold whole rows of tiles, and stream rows that are too wide."""

from collections.abc import Sequence

from irlens.core.records.device import Device
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    BF16_TILE,
    F32_TILE,
    accumulates_in_f32,
    cores_of,
    shard_tiles,
    tile,
    tiles,
)
from irlens.core.tenstorrent.layout import TILE, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, Value, rule
from irlens.core.tenstorrent.runtime.work import Work

_STREAMED_SOFTMAX_TILES = 80
_STREAMED_NORM_TILES = 112  # weights or an f32 input halve it, and so does accumulating in f32
_GENERAL_SOFTMAX_BYTES = 512 * 1024


@rule("softmax")
def _softmax(run: Launcher, work: Work, source: Value) -> Value:
    spec, rank = source.spec, len(source.spec.shape)
    axis = (work.axes("dimension") or [rank - 1])[0] - max(1, rank)
    in_f32 = accumulates_in_f32(work, spec.dtype.name == "f32" and not work.text("compute_config"))
    own, inner = tile(spec), F32_TILE if in_f32 else BF16_TILE
    result, (rows, width) = run.new(work.result, "result"), tiles(spec)
    if axis == -1 and rank <= 4:
        run.program("softmax", run.device.core_count, *_row_softmax(run.device, work, width, in_f32))
    elif axis < -2:
        run.program("softmax", rows * width // spec.shape[axis], *[2 * own] * 3, *[own] * 4)
    else:
        length = spec.with_tiling(True).padded_shape[axis] // TILE
        inner = max(BF16_TILE, F32_TILE if in_f32 else own)
        sizes = [length * own] * 2 + [max(own, BF16_TILE)] * 2 + [length * inner] * 2 + [inner] * 3
        if run.device.l1.reserved_base + sum(sizes) > _GENERAL_SOFTMAX_BYTES:
            sizes = [2 * own] * 2 + [own] * 2 + [2 * inner] + [inner] * 4
        run.program("softmax", rows * width // length, *sizes)
    return result


def _row_softmax(device: Device, work: Work, width: int, in_f32: bool) -> list[int]:
    is_stable = work.flag("numericStable")
    own, inner = tile(work.inputs[0]), F32_TILE if in_f32 else BF16_TILE
    block = next(size for size in (8, 6, 4, 3, 2, 1) if width % size == 0 and size <= (4 if in_f32 else 8))

    def rows_of(length: int, held: int) -> list[int]:
        """Input, output, exponentials and, if stable, the row less its maximum."""
        return [held * own, 2 * block * tile(work.result), length * inner, is_stable * length * inner]

    sizes = rows_of(width, width if is_stable else 2 * block)
    single = [inner, BF16_TILE, BF16_TILE, is_stable * inner]  # sum, scaler, mask and maximum
    if sum(sizes) + 5 * inner > 0.9 * device.l1.size:
        length = _STREAMED_SOFTMAX_TILES // block * block
        return [*rows_of(length, length)[:3], length * inner, *single, 3 * inner]
    return [*sizes, *single]


@rule("layer_norm", "rms_norm")
def _norm(run: Launcher, work: Work, source: Value, *_: Value) -> Value:
    spec, is_rms = source.spec, work.name == "ttnn.rms_norm"
    in_f32 = accumulates_in_f32(work, not is_rms and not work.text("compute_config"))
    weights = [each for each in work.optional_inputs(2) if each]
    inner, block = (F32_TILE, 4) if in_f32 else (BF16_TILE, 8)
    result = run.new(work.result, "result")
    if spec.memory.is_sharded:
        sizes = _sharded_norm(run.device, spec, weights, inner, is_rms)
        run.program("layer norm", cores_of(spec, run.device), *sizes)
        return result

    def buffers(length: int, is_streamed: bool) -> list[int]:
        rows = [tile(spec), inner, inner * (is_streamed or not is_rms), *map(tile, weights)]
        statistics = [2 * inner, 2 * inner * (not is_rms), 8 * inner, inner * is_streamed]
        queues = [2 * block * tile(work.result), 2 * block * inner * bool(weights)]
        return [*(length * each for each in rows), *[2 * BF16_TILE] * 2, *statistics, *queues]

    rows, width = tiles(spec)
    length = round_up(width, block)
    sizes = buffers(length, False)
    # ttnn's own sum counts every buffer, and takes a weight that is missing to be bf16.
    missing = (2 - len(weights)) * length * BF16_TILE + is_rms * (length + 2) * inner
    missing += 2 * block * (BF16_TILE + inner * (1 if weights else 2))
    if sum(sizes) + missing >= 0.95 * run.device.l1.size:
        is_heavy = bool(weights) or tile(spec) == F32_TILE
        sizes = buffers(_STREAMED_NORM_TILES // (2 if is_heavy else 1) // (2 if in_f32 else 1), True)
    run.program("layer norm", rows, *sizes)
    return result


def _sharded_norm(
    device: Device, spec: TensorSpec, weights: Sequence[TensorSpec], inner: int, is_rms: bool
) -> list[int]:
    """The cores that share rows exchange partial sums; on a grid of several rows, in two stages."""
    (rows, width), sharers = shard_tiles(spec), spec.memory.grid[1]
    if spec.memory.kind == "width_sharded" and sharers > device.columns:
        gathered, sharers = device.columns + ceil_div(sharers, device.columns) - 1, device.columns
    else:
        gathered = sharers
    statistics = [2 * rows * inner, gathered * inner] * (1 if is_rms else 2)
    kept = [rows * inner, ceil_div(rows, sharers) * inner]
    return [
        *(width * tile(each) for each in weights),
        2 * rows * width * inner,
        3 * BF16_TILE,
        *statistics,
        *kept,
    ]
