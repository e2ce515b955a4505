"""Convolutions. The input is sharded and given a halo; a 1×1 convolution is a matrix product."""

from dataclasses import replace
from functools import partial
from math import gcd, prod

from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.attributes import Attributes
from irlens.core.tenstorrent.dialects.ttnn.memory.convolution_blocks import Convolution
from irlens.core.tenstorrent.dialects.ttnn.memory.matmul import Blocking, Product, linear
from irlens.core.tenstorrent.dialects.ttnn.memory.moves import moved, with_tiling
from irlens.core.tenstorrent.dialects.ttnn.memory.rearranging import reshaped
from irlens.core.tenstorrent.dialects.ttnn.memory.sliding import (
    BLOCK,
    HEIGHT,
    ROW_MAJOR_CHANNELS,
    WIDTH,
    Image,
    Split,
    keep_tables,
    moved_up,
    sharded,
    slice_by_slice,
    slices_of,
    with_halo,
)
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import rectangle, row_bytes, row_dtype, shard_tiles
from irlens.core.tenstorrent.dtypes import dtype_named
from irlens.core.tenstorrent.layout import DRAM, TILE, Place, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, NoRule, Value, rule
from irlens.core.tenstorrent.runtime.work import Work


@rule("conv2d", "conv_transpose2d")
def _convolution(
    run: Launcher, work: Work, source: Value, weights: Value, bias: Value | None = None
) -> Value:
    config, compute, spec = work.config("conv2d_config"), work.config("compute_config"), source.spec
    weight_type = dtype_named(config.text("weights_dtype")) or weights.spec.dtype
    is_f32 = spec.dtype.name == weight_type.name == "f32"
    says_kernel = work.text("kernel_size") or work.text("kernel_height")
    image = Image.of(work, None if says_kernel else weights.spec.shape)
    if config.flag("override_sharding_config") or config.flag("override_output_sharding_config"):
        raise NoRule("with a core grid in its config")
    is_one_line = image.window.kernel[0] == image.size[0] == 1
    if is_one_line and image.window.groups == image.channels > 1 and not bias:
        raise NoRule("that is depthwise in one dimension")
    if spec.on_host:
        source = run.new(spec.with_memory(DRAM), "input")
    conv = Convolution(
        run.device,
        image,
        source.spec,
        work.result,
        weight_type,
        bias is not None,
        config,
        compute.flag("fp32_dest_acc_en", is_f32 and not compute.texts),
        compute.flag("packer_l1_acc"),
    )
    slicing = work.text("conv2d_slice_config")
    is_sliced = "l1_full" not in slicing and Place.L1 not in (spec.place, work.result.place)
    if work.name == "ttnn.conv_transpose2d":
        return _transposed(run, conv, source, is_sliced)
    source, conv = _folded(run, conv, source)
    if is_sliced and not conv.is_product:
        return _sliced(run, conv, source, slicing)
    return _in_l1(run, conv, source)


def _in_l1(run: Launcher, conv: Convolution, source: Value) -> Value:
    is_sharded = not conv.is_product or conv.asked_kind or conv.source.memory.is_sharded
    if is_sharded:
        source = _placed(run, conv, source)
    if not conv.is_product:
        return moved(run, _convolved(run, conv, _halo(run, conv, source)), conv.result)
    source = _after(run, conv, source, with_tiling(run, source, True))
    return moved(run, _product(run, conv, source, Split.of(source.spec) if is_sharded else None), conv.result)


def _after(run: Launcher, conv: Convolution, source: Value, copy: Value) -> Value:
    """With `deallocate_activation`, an input in L1 goes as soon as there is a copy of it."""
    if copy is source or not (conv.config.flag("deallocate_activation") and source.spec.place is Place.L1):
        return copy
    run.free(source)
    return moved_up(run, copy)


def _placed(run: Launcher, conv: Convolution, source: Value) -> Value:
    spec = source.spec
    if spec.memory.is_sharded:
        (rows, channels), split = spec.shard, Split.of(spec)
        is_block_product = conv.is_product and split.kind == BLOCK
        is_uneven = is_block_product and channels * split.columns != conv.image.channels
        unit = TILE if conv.channel_unit(split.kind) == TILE else gcd(channels, TILE)
        is_usable = not (
            channels % max(unit, ROW_MAJOR_CHANNELS) or is_uneven or (conv.is_product and rows % TILE)
        )
        if is_usable and not conv.config.flag("reshard_if_not_optimal"):
            return source
        best = conv.split(BLOCK if is_uneven else conv.asked_kind or split.kind, unit)
        if is_usable and best == split:
            return source
    else:
        best = conv.split(conv.best_kind(), conv.channel_unit(HEIGHT))
    if conv.is_product and best.kind != HEIGHT:
        source = _after(run, conv, source, with_tiling(run, source, True))
    wanted = best.spec(conv.input_shard(best), spec.dtype, source.spec.tiled)
    return _after(run, conv, source, sharded(run, source, wanted))


def _halo(run: Launcher, conv: Convolution, source: Value, keeps_input: bool = False) -> Value:
    split, config = Split.of(source.spec), conv.config
    if split.kind == WIDTH and not source.spec.tiled and not conv.image.window.is_padded:
        return source
    share = conv.output(split).shard[0]
    halo = with_halo(run, source, conv.image, share, config.flag("config_tensors_in_dram"))
    if config.flag("deallocate_activation"):
        run.free(source)
    elif not keeps_input:
        run.drop(source)
    return moved_up(run, halo) if config.flag("reallocate_halo_output", True) else halo


def _convolved(run: Launcher, conv: Convolution, halo: Value) -> Value:
    device, split, channels = run.device, Split.of(halo.spec), halo.spec.shard[1]
    output = conv.output(split)
    result = run.new(_trimmed(conv, output), "output shards")
    columns = max(split.columns, output.memory.grid[1])
    rows, blocks = output.shard[0], shard_tiles(output)[0] // conv.block(split, channels)[0]
    table = 4 * (ceil_div(rows, conv.image.out(1)) + 4 * blocks)  # where each line of windows starts and ends
    in_dram = conv.config.flag("config_tensors_in_dram")
    tables = keep_tables(run, [2 * rows if in_dram else table], in_dram)
    cores = split._replace(columns=columns).cores(device)
    cores = rectangle(device, cores[-1].y + 1, max(core.x for core in cores) + 1)
    run.program("convolution", cores, *conv.buffers(split, channels, columns == 1), *tables)
    return result


def _through_halo(run: Launcher, conv: Convolution, source: Value, keeps_input: bool = False) -> Value:
    halo = _halo(run, conv, source, keeps_input)
    result = _convolved(run, conv, halo)
    run.drop(halo)
    return result


def _trimmed(conv: Convolution, output: TensorSpec) -> TensorSpec:
    return output.with_shape((1, 1, conv.image.out_pixels, conv.filters)).with_shard(output.shard)


def _product(run: Launcher, conv: Convolution, source: Value, split: Split | None) -> Value:
    flat = (1, 1, conv.image.pixels)
    left = source.spec if split else source.spec.with_shape((*flat, conv.image.channels))
    weights = TensorSpec((conv.image.channels, conv.filters), conv.weights, True, DRAM)
    bias = weights.with_shape((1, conv.filters)) if conv.has_bias else None
    if split:
        result = _trimmed(conv, conv.output(split))
        kind, share = "tall" if split.kind == HEIGHT else "2d", shard_tiles(result)
        blocking = Blocking(kind, share, share, shard_tiles(left)[1], True)
    else:
        result, blocking = conv.result.with_memory(DRAM).with_shape((*flat, conv.filters)), None
    product = Product(left, weights, result.with_tiling(True), bias, conv.in_f32, conv.sums_in_l1)
    made = linear(run, product, blocking)
    if conv.config.flag("deallocate_activation") and source.spec.place is Place.L1:
        run.free(source)
    return made


def _folded(run: Launcher, conv: Convolution, source: Value) -> tuple[Value, Convolution]:
    """Where windows do not overlap, each becomes one pixel with more channels."""
    image, window, spec = conv.image, conv.image.window, source.spec
    is_patches = (
        window.kernel == window.stride
        and window.dilation == (1, 1)
        and not any(image.padded(axis) % window.stride[axis] for axis in (0, 1))
    )
    is_read_from_dram = spec.place is Place.DRAM and not (spec.tiled and window.is_padded)
    is_foldable = is_patches and (spec.memory.kind == HEIGHT or is_read_from_dram)
    if window.stride == (1, 1) or not conv.config.flag("enable_kernel_stride_folding", is_foldable):
        return source, conv
    if spec.place is Place.L1:
        raise NoRule("that folds its stride in L1")
    size = ceil_div(image.padded(0), window.stride[0]), ceil_div(image.padded(1), window.stride[1])
    kernel = ceil_div(window.kernel[0], window.stride[0]), ceil_div(window.kernel[1], window.stride[1])
    window = replace(window, kernel=kernel, stride=(1, 1), padding=((0, 0), (0, 0)))
    folded = Image(image.batch, size, image.channels * prod(image.window.stride), window)
    unflattened = reshaped(run, source, spec.with_shape((image.batch, *image.size, image.channels)))
    rows = with_tiling(run, unflattened, False)
    result = run.new(rows.spec.with_shape((1, 1, folded.pixels, folded.channels)), "folded input")
    pixel = round_up(row_bytes(rows.spec), run.device.dram.alignment)
    run.program("fold", run.device.core_count, 2 * prod(image.window.stride) * pixel)
    run.drop(rows)
    return result, replace(conv, image=folded, source=result.spec)


def _sliced(run: Launcher, conv: Convolution, source: Value, slicing: str) -> Value:
    """From DRAM to DRAM, ttnn cuts the image into slices that fit."""
    frees = dict.fromkeys(("deallocate_activation", "reallocate_halo_output"), "true")
    conv = replace(conv, config=Attributes({**conv.config.texts, **frees}))
    whole, spec = conv.image, source.spec

    def computed(image: Image) -> Image:
        return image.in_whole_tiles() if conv.result.tiled and image != whole else image

    def layout(image: Image, kind: str = "") -> TensorSpec:
        part = replace(conv, image=image)
        kind = kind or part.best_kind()
        if image != whole and kind != WIDTH:
            part = replace(part, source=spec.with_tiling(False))
        split = part.split(kind)
        return split.spec(part.input_shard(split), row_dtype(spec), False)

    def needs(image: Image) -> int:
        shards = layout(image)
        return max(replace(conv, image=computed(image)).needs(Split.of(shards), shards.shard))

    def compute(piece: Value, image: Image) -> Value:
        part = replace(conv, image=computed(image), source=piece.spec, result=conv.result.with_tiling(True))
        return _through_halo(run, part, piece)

    slices = slices_of(run, whole, slicing, conv.result.tiled, needs)
    if len(slices) > 1:
        alike = partial(layout, kind=layout(slices[0]).memory.kind)
        return slice_by_slice(run, source, slices, conv.result, alike, compute)
    return moved(run, _through_halo(run, conv, _placed(run, conv, source)), conv.result)


def _transposed(run: Launcher, conv: Convolution, source: Value, is_sliced: bool) -> Value:
    """The halo spreads the pixels apart with zeros, and a convolution of stride 1 follows."""
    image, window = conv.image, conv.image.window
    spread = [
        (image.size[axis] - 1) * window.stride[axis]
        + 2 * window.span(axis)
        - 1
        - sum(window.padding[axis])
        + window.output_padding[axis]
        for axis in (0, 1)
    ]
    padding = (0, spread[0] - image.size[0]), (0, spread[1] - image.size[1])
    sliding = replace(window, stride=(1, 1), padding=padding)
    conv = replace(conv, image=replace(image, window=sliding, spacing=prod(window.stride)))
    if conv.is_product:
        return _in_l1(run, conv, source)
    if is_sliced and not run.has_room(max(conv.needs(conv.split(conv.best_kind())))):
        raise NoRule("in slices")
    result = _through_halo(run, conv, _placed(run, conv, source), keeps_input=True)
    return moved(run, result, conv.result)
