"""Ops that move elements about. What tiles cannot do is done on rows, between an untilize and a tilize."""

from collections.abc import Callable, Sequence
from math import gcd, prod

from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.moves import moved, untilized, with_dtype, with_tiling
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    FACE,
    alignment,
    cores_of,
    in_shards,
    interleaved,
    is_padded,
    largest_divisor,
    page_count,
    row_bytes,
    row_dtype,
    shard_tiles,
    tile,
    tile_count,
    tiles,
)
from irlens.core.tenstorrent.dtypes import BF16
from irlens.core.tenstorrent.layout import TILE, TensorSpec
from irlens.core.tenstorrent.ops import reshape_is_view
from irlens.core.tenstorrent.runtime.steps import Launcher, NoRule, Value, rule
from irlens.core.tenstorrent.runtime.work import Work

_MOST_READ_BYTES = 4096


def unsharded(run: Launcher, source: Value) -> Value:
    return moved(run, source, interleaved(source.spec))


def _in_bf16(run: Launcher, source: Value, change: Callable[[Value], Value]) -> Value:
    """Block floats are cast for it, and back."""
    cast = with_dtype(run, source, BF16)
    result = with_dtype(run, change(Value(cast.spec)), source.spec.dtype)
    run.drop(cast)
    return result


@rule("permute")
def _permute(run: Launcher, work: Work, source: Value) -> Value:
    return permuted(run, source, work.axes("permutation"), work.result)


@rule("transpose")
def _transpose(run: Launcher, work: Work, source: Value) -> Value:
    first, second = work.axes("dim0", "dim1")
    return transposed(run, source, first, second, work.result)


def transposed(run: Launcher, source: Value, first: int, second: int, place: TensorSpec) -> Value:
    order = list(range(len(source.spec.shape)))
    order[first], order[second] = order[second], order[first]
    return permuted(run, source, order, place)


def permuted(run: Launcher, source: Value, order: Sequence[int], place: TensorSpec) -> Value:
    """Into the memory of `place`."""
    spec, device, rank = source.spec, run.device, len(order)
    shape = tuple(spec.shape[axis] for axis in order)
    shard = place.shard if place.shape == shape else None
    wanted = spec.with_shape(shape).with_memory(place.memory).with_shard(shard)
    moving = [axis - rank for axis in range(rank) if order[axis] != axis]
    if all(spec.shape[axis] == 1 and axis < (-2 if spec.tiled else -1) for axis in moving):
        return moved(run, source, wanted)
    # Where the result's rows and columns come from.
    down, across = (order[axis] - rank for axis in (-2, -1))
    keeps_tiles = {down, across} == {-2, -1}
    if spec.dtype.name == "bfp_bf8" and rank <= 4 and not keeps_tiles:
        return _in_bf16(run, source, lambda cast: permuted(run, cast, order, place))
    if spec.memory.is_sharded and not spec.tiled:
        raise NoRule("on row-major shards")
    if spec.memory.is_sharded and rank <= 4 and -4 not in moving and -3 in moving and -1 in moving:
        # As two or three transposes, which leave their results sharded.
        swap = -3 if down == -1 and across == -3 else -1
        first = transposed(run, source, swap, -2, spec)
        axes = list(range(rank))
        axes[swap], axes[-2] = axes[-2], axes[swap]
        return permuted(run, first, [axes.index(axis) for axis in order], place)
    result, queue, element = run.new(wanted, "permuted copy"), 2 * tile(spec), spec.dtype.element_bytes
    filler = FACE * element if (1, *shape)[-2] % TILE else 0  # for the padding of the result's tiles
    cores = max(tile_count(spec), tile_count(wanted))
    if moving == [-2, -1] and _turns_in_shards(spec, wanted):
        run.program("transpose", cores_of(spec, device))
    elif not spec.tiled and across == -1:
        run.program("permute", spec.extent[0], 2 * round_up(row_bytes(spec), alignment(device, spec)))
    elif not spec.tiled:
        run.program("permute", cores, queue, queue, queue)
    elif moving == [-3, -2] and rank <= 4:
        run.program("transpose", device.core_count, queue, FACE * filler)
    elif keeps_tiles or across in (-2, -1):
        cores = device.core_count if moving == [-2, -1] and rank <= 4 else cores
        run.program("permute", cores, queue, filler * (not keeps_tiles), queue * (across == -2))
    else:
        slack = max(0, alignment(device, spec) - FACE * element)
        run.program("permute", cores, *[queue + 2 * slack] * 3, filler)
    run.drop(source)
    return result


def _turns_in_shards(source: TensorSpec, result: TensorSpec) -> bool:
    """Whether each core holds whole matrices, or a strip of the only one, before and after."""
    if not (in_shards(source) and in_shards(result) and source.shard[1] == source.shape[-1]):
        return False
    if prod(source.shape[:-2]) == 1 and result.shard[0] == result.shape[-2]:
        return True
    return source.shard[0] % source.shape[-2] == 0 and result.shard[1] == result.shape[-1]


@rule("reshape", "view")
def _reshape(run: Launcher, work: Work, source: Value) -> Value:
    return reshaped(run, source, work.result)


def reshaped(run: Launcher, source: Value, wanted: TensorSpec) -> Value:
    spec, device = source.spec, run.device
    stays = spec.place is wanted.place and spec.memory.is_sharded == wanted.memory.is_sharded
    if stays and reshape_is_view(spec, wanted.with_memory(spec.memory)):
        return source.seen_as(wanted)
    if spec.dtype.is_block_float:
        return _in_bf16(run, source, lambda cast: reshaped(run, cast, wanted.with_dtype(BF16)))
    is_direct = spec.tiled and wanted.memory.kind != "width_sharded"
    plain = source if is_direct else unsharded(run, source)
    if is_direct and wanted.memory.is_sharded:  # it first reshapes only to learn the shard's shape
        run.new(wanted, "reshaped copy")
    result = run.new(wanted if is_direct else interleaved(wanted), "reshaped copy")
    if spec.tiled:
        run.program("reshape", device.core_count, _map_bytes(spec, wanted), tile(spec), tile(spec))
    else:
        read, written = (row_bytes(interleaved(each)) for each in (spec, wanted))
        readers = 1 if read % written and written % read else 2
        buffers = [2 * (round_up(read, 64) + 64), round_up(written, 64) + 16]
        run.program("reshape", device.core_count, *buffers * readers)
    copy = moved(run, result, wanted)
    run.drop(plain)
    return copy


def _map_bytes(source: TensorSpec, result: TensorSpec) -> int:
    """About: the table of the pieces that make up one tile. A piece is at most half a row of a tile."""
    rows, columns = (min(TILE, size) for size in result.plane)
    pieces = rows * ceil_div(columns, min(FACE, source.plane[1]))
    return 16 * max(2, pieces)


@rule("concat")
def _concat(run: Launcher, work: Work, *parts: Value) -> Value:
    return concatenated(run, parts, work.axes("dim")[0] - len(work.result.shape), work.result)


def concatenated(run: Launcher, parts: Sequence[Value], axis: int, wanted: TensorSpec) -> Value:
    """`axis` is negative."""
    device, specs = run.device, [part.spec for part in parts]
    if len(parts) == 1:
        return moved(run, parts[0], wanted)
    if any(
        spec.tiled and (len(spec.shape) == 1 or spec.shape[axis] != spec.padded_shape[axis]) for spec in specs
    ):
        rows = [with_tiling(run, part, False, unpads=True) for part in parts]
        joined = concatenated(run, rows, axis, wanted.with_tiling(False).with_dtype(rows[0].spec.dtype))
        return with_tiling(run, joined, True)
    joins_rows = axis == -1 and not wanted.tiled
    if joins_rows and any(row_bytes(interleaved(spec)) % alignment(device, spec) for spec in specs):
        turned = [transposed(run, part.reshaped(1, *part.spec.shape), -2, -1, part.spec) for part in parts]
        *outer, height, width = (1, *wanted.shape)
        joined = concatenated(run, turned, -2, wanted.with_shape((*outer, width, height)))
        return transposed(run, joined, -2, -1, wanted)
    result = run.new(wanted, "joined copy")
    if not in_shards(specs[0]):
        row = round_up(row_bytes(wanted), alignment(device, wanted, specs[0]))
        run.program("concat", page_count(wanted), 2 * (tile(wanted) if wanted.tiled else row))
    elif wanted.tiled and len(parts) == 2 and in_shards(wanted):  # through a transpose of each row of tiles
        run.program("concat", cores_of(specs[0], device), *[shard_tiles(wanted)[1] * tile(wanted)] * 3)
    else:
        run.program("concat", cores_of(specs[0], device))
    return result


@rule("slice", "slice_static")
def _slice(run: Launcher, work: Work, source: Value) -> Value:
    spec, wanted, device = source.spec, work.result, run.device
    begins, is_strided = work.integers("begins"), any(step != 1 for step in work.integers("step", []))
    if spec.shape == wanted.shape:
        return moved(run, source, wanted)
    if spec.tiled and not is_strided and len(begins) > 1 and not (begins[-1] % TILE or begins[-2] % TILE):
        result = run.new(wanted, "result")
        run.program("slice", tile_count(wanted), 2 * tile(spec))
        return result
    if spec.tiled:
        plain = spec.with_tiling(False).with_dtype(row_dtype(spec))
        source = untilized(run, source, plain.with_memory(interleaved(wanted).memory))
    cut = wanted.with_tiling(False).with_dtype(source.spec.dtype)
    result, rows, unit = run.new(cut, "cut rows"), cut.extent[0], alignment(device, source.spec, cut)
    if in_shards(source.spec) and in_shards(cut):
        run.program("slice", cores_of(cut, device))
    elif is_strided:
        run.program("slice", rows, 2 * round_up(row_bytes(interleaved(cut)), unit))
    else:
        is_offset = begins[-1] * cut.dtype.element_bytes % alignment(device, source.spec)
        page = round_up(row_bytes(interleaved(cut)), unit * (2 if is_offset else 1))
        share = round_up(ceil_div(rows, device.core_count), TILE)
        run.program("slice", rows, 2 * page * largest_divisor(share, _MOST_READ_BYTES // page))
    return with_tiling(run, result, wanted.tiled)


@rule("repeat")
def _repeat(run: Launcher, work: Work, source: Value) -> Value:
    """One program for each axis, from the last to the first."""
    wanted, dtype = work.result, source.spec.dtype
    shape = list((*[1] * len(wanted.shape), *source.spec.shape)[-len(wanted.shape) :])
    if prod(shape) == prod(wanted.shape):
        return source
    rows = with_tiling(run, unsharded(run, source), False)
    for axis in range(-1, -len(shape) - 1, -1):
        if shape[axis] != wanted.shape[axis]:
            page, shape[axis] = row_bytes(rows.spec), wanted.shape[axis]
            size = page * 16 // gcd(page, 8) if axis == -1 else page + 128
            longer = rows.spec.with_shape(tuple(shape)).with_memory(interleaved(wanted).memory)
            result = run.new(longer, "repeated rows")
            run.program("repeat", run.device.core_count, size, size)
            run.drop(rows)
            rows = result
    return moved(run, with_tiling(run, rows, wanted.tiled, dtype=dtype), wanted)


@rule("repeat_interleave")
def _repeat_interleave(run: Launcher, work: Work, source: Value) -> Value:
    spec, axis = source.spec, work.axes("dim")[0] - len(source.spec.shape)
    if axis == -1 or spec.memory.is_sharded:
        raise NoRule("on the last axis" if axis == -1 else "on a sharded operand")
    rows = with_tiling(run, with_dtype(run, source, BF16), False)
    joined = concatenated(run, [rows, rows], -2, rows.spec.with_shape(work.result.shape))
    return moved(run, with_dtype(run, with_tiling(run, joined, spec.tiled), spec.dtype), work.result)


@rule("pad")
def _pad(run: Launcher, work: Work, source: Value) -> Value:
    spec, wanted, device = source.spec, work.result, run.device
    if spec.memory.is_sharded:
        raise NoRule("on a sharded operand")
    if spec.shape == wanted.shape:
        return moved(run, source, wanted)
    if spec.tiled and not any(work.integers("padding")[::2]):  # tiles can be padded only at the end
        source = with_filled_padding(run, source)
        if spec.padded_shape == wanted.padded_shape:
            return source
        dtype = row_dtype(spec)
        own = tile(with_dtype(run, source, dtype).spec)
        result = run.new(wanted.with_dtype(dtype), "padded copy")
        run.program("pad", tile_count(wanted), 2 * own, 2 * own, own)
        return with_dtype(run, result, wanted.dtype)
    rows = wanted.with_tiling(False).with_dtype(with_tiling(run, source, False).spec.dtype)
    result, row = run.new(rows, "padded rows"), round_up(row_bytes(rows), device.l1.alignment)
    staged = round_up(row, device.dram.alignment)
    is_offset = work.integers("padding")[-2] or staged != row
    run.program("pad", rows.extent[0], staged, staged * bool(is_offset), 16 * ceil_div(2048, row) * row)
    return with_tiling(run, result, wanted.tiled, wanted.dtype)


def with_filled_padding(run: Launcher, source: Value) -> Value:
    """In place, but for block floats, which are cast for it."""
    spec = source.spec
    if spec.tiled and is_padded(spec):
        source = with_dtype(run, source, row_dtype(spec))
        run.program("fill padding", prod(spec.shape[:-2]), tile(source.spec) // TILE + 4)
    return source


@rule("embedding")
def _embedding(run: Launcher, work: Work, indices: Value, table: Value) -> Value:
    wanted, device = work.result, run.device
    table = with_tiling(run, table, False)
    rows, width = tiles(wanted)
    if wanted.tiled and not is_padded(wanted):
        result, held = run.new(wanted, "result"), width * (2 if width <= 64 else 1)
        output = 0 if in_shards(wanted) else held * tile(wanted)
        run.program("embedding", rows, held * tile(table.spec), 4 * TILE, output)
        return result
    plain = wanted.with_tiling(False)
    result, count = run.new(plain, "gathered rows"), plain.extent[0]
    unit, depth = alignment(device, indices.spec), 2 if count > device.core_count else 1
    run.program("embedding", count, depth * round_up(row_bytes(table.spec), unit), 8 * unit)
    return with_tiling(run, result, wanted.tiled)


@rule("gather")
def _gather(run: Launcher, work: Work, source: Value, indices: Value) -> Value:
    """Along rows. A core holds a whole row of tiles, unless that is very wide."""
    axis = work.axes("dim")[0]
    table, places = (transposed(run, each, axis, -1, each.spec) for each in (source, indices))
    (_, width), (rows, picks) = tiles(table.spec), tiles(places.spec)
    result = run.new(work.result.with_shape(places.spec.shape), "gathered copy")
    held = width if max(width, picks) <= 60 else 2
    run.program("gather", rows, held * tile(table.spec), tile(places.spec), tile(work.result))
    return transposed(run, result, axis, -1, work.result)
