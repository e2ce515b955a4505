"""Reductions and scans. The kernels work within tiles, so other axes are first swapped into them."""

from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.moves import moved, with_dtype, with_tiling
from irlens.core.tenstorrent.dialects.ttnn.memory.rearranging import reshaped, transposed, with_filled_padding
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    BF16_TILE,
    F32_TILE,
    alignment,
    interleaved,
    largest_divisor,
    row_bytes,
    tile,
    tile_count,
    tiles,
)
from irlens.core.tenstorrent.layout import TILE, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, NoRule, Value, rule
from irlens.core.tenstorrent.runtime.work import Work


@rule("sum", "mean", "max", "min")
def _reduce(run: Launcher, work: Work, source: Value) -> Value:
    spec, rank = source.spec, len(source.spec.shape)
    axes = sorted(axis - rank for axis in work.axes("dim_arg") or range(rank))
    held, place = with_filled_padding(run, source), interleaved(work.result)
    if work.result.dtype.is_block_float:
        held = with_dtype(run, held, work.result.dtype)
    if work.name == "ttnn.sum" and spec.tiled and spec.dtype.name != "f32":
        for axis in [axis for axis in axes if axis < -2]:
            held = _summed_tiles(run, held, axis, place)
            axes.remove(axis)
    for axis in reversed(axes):
        if axis >= -2:
            held = _within_tiles(run, work.name, held, axis, place)
        else:
            turned = transposed(run, held, axis, -2, place)
            held = transposed(run, _within_tiles(run, work.name, turned, -2, place), axis, -2, place)
    return moved(run, reshaped(run, held, place.with_tiling(held.spec.tiled)), work.result)


def _without(spec: TensorSpec, axis: int, place: TensorSpec) -> TensorSpec:
    shape = list(spec.shape)
    shape[axis] = 1
    return spec.with_shape(tuple(shape)).with_memory(place.memory)


def _summed_tiles(run: Launcher, source: Value, axis: int, place: TensorSpec) -> Value:
    spec, result = source.spec, run.new(_without(source.spec, axis, place), "partial result")
    batch, own = largest_divisor(spec.shape[axis], 8), tile(spec)
    run.program("sum of tiles", tile_count(result.spec), 2 * batch * own, BF16_TILE, F32_TILE, 2 * own)
    run.drop(source)
    return result


def _within_tiles(run: Launcher, name: str, source: Value, axis: int, place: TensorSpec) -> Value:
    source = with_tiling(run, source, True)
    spec, own = source.spec, tile(source.spec)
    result = run.new(_without(spec, axis, place), "partial result")
    sizes = [2 * own, (2 if axis == -1 else 1) * BF16_TILE, 2 * own]
    if name == "ttnn.min":  # the maximum of the negated values
        sizes = [*sizes, own, own] if axis == -1 else [*[4 * own] * 4, BF16_TILE]
    run.program("reduce", tile_count(result.spec), *sizes)
    run.drop(source)
    return result


@rule("global_avg_pool2d")
def _global_pool(run: Launcher, work: Work, source: Value) -> Value:
    *outer, height, width, channels = source.spec.shape
    pixels = source.reshaped(*outer, 1, height * width, channels)
    return _within_tiles(run, work.name, pixels, -2, work.result)


@rule("argmax")
def _argmax(run: Launcher, work: Work, source: Value) -> Value:
    spec, device, result = source.spec, run.device, run.new(work.result, "result")
    indices = row_bytes(work.result.with_tiling(False))
    if spec.tiled or not work.flag("use_multicore"):
        run.program("argmax", 1, tile(spec) if spec.tiled else row_bytes(spec), indices)
        return result
    # Each core searches its part of a row, and sends one candidate.
    unit = alignment(device, spec)
    cores = min(device.core_count, ceil_div(row_bytes(spec), unit))
    part, candidates = round_up(ceil_div(row_bytes(spec), cores), unit), round_up(indices, 32)
    run.program("argmax", cores, part, candidates, cores * candidates, cores * round_up(indices // 2, 32))
    return result


@rule("cumsum", "moreh_cumsum", "prod")
def _across_tiles(run: Launcher, work: Work, source: Value) -> Value:
    """These work on a leading axis, tile by tile."""
    source = with_tiling(run, source, True)
    rank = len(source.spec.shape)
    axis = (work.axes("dim", "dim_arg") or [0])[0] - rank
    held = source.reshaped(*[1] * (4 - rank), *source.spec.shape)
    turned, own = transposed(run, held, axis, 0, held.spec), tile(source.spec)
    is_scan = work.name != "ttnn.prod"
    result = run.new(turned.spec if is_scan else _without(turned.spec, 0, turned.spec), "partial result")
    cores = tile_count(turned.spec) // turned.spec.shape[0]
    run.program("accumulate", cores, *([4 * own] * 4 if is_scan else [2 * own, own, own, 2 * own]))
    run.drop(turned)
    return transposed(run, result, axis, 0, work.result)


@rule("topk")
def _top_k(run: Launcher, work: Work, source: Value) -> Value:
    spec = source.spec
    if work.axes("dim")[:1] not in ([], [len(spec.shape) - 1]) or spec.shape[-1] >= 8192:
        raise NoRule("but on rows of under 8,192 elements")
    result, kept = run.new(work.result, "result"), ceil_div(work.integer("k"), TILE)
    run.program("top k", tiles(spec)[0], *[(6 + 3 * kept) * each for each in (tile(spec), BF16_TILE)])
    return result
