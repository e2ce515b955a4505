"""Pools and upsampling."""

from dataclasses import dataclass, replace
from math import gcd, prod

from irlens.core.records.device import Device
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.moves import moved
from irlens.core.tenstorrent.dialects.ttnn.memory.sliding import (
    BLOCK,
    HEIGHT,
    ROW_MAJOR_CHANNELS,
    WIDTH,
    Image,
    Split,
    busy_cores,
    keep_tables,
    kind_named,
    moved_up,
    sharded,
    slice_by_slice,
    slices_of,
    with_halo,
)
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    FACE,
    cores_of,
    largest_divisor,
    row_bytes,
    row_dtype,
    tile,
)
from irlens.core.tenstorrent.layout import DRAM, TILE, Place, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, NoRule, Value, rule
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.windows import Window


@dataclass(frozen=True, slots=True)
class _Pool:
    device: Device
    work: Work
    image: Image

    @property
    def tables_in_dram(self) -> bool:
        return self.work.flag("config_tensors_in_dram")

    @property
    def has_many_divisors(self) -> bool:
        """Windows at the edges then have a table of their own divisors."""
        image, work = self.image, self.work
        overhangs = any(
            image.padded(axis) > image.size[axis] + sum(image.window.padding[axis]) for axis in (0, 1)
        )
        skips_padding = not work.flag("count_include_pad", True) and image.window.is_padded
        return work.name == "ttnn.avg_pool2d" and (overhangs or skips_padding)

    def split(self, kind: str, channel_unit: int = TILE) -> Split:
        device, channels, is_tiled = self.device, self.image.channels, self.work.result.tiled
        rows = ceil_div(self.image.out_pixels, TILE if is_tiled else 1)
        widths = ceil_div(channels, TILE if is_tiled or self.work.inputs[0].tiled else FACE)
        if kind == HEIGHT:
            return Split(kind, busy_cores(rows, device.core_count), 1)
        if kind == WIDTH:
            return Split(kind, 1, largest_divisor(widths, device.core_count))
        columns = largest_divisor(gcd(widths, ceil_div(channels, channel_unit)), device.columns)
        return Split(kind, busy_cores(rows, device.rows), columns)

    def best_split(self) -> Split:
        def needs(split: Split) -> int:
            unit = (1 if split.kind == WIDTH else TILE), TILE
            rows, channels = split.shard(self.image.out_pixels, self.image.channels, unit)
            if not self.work.result.tiled:
                channels = round_up(ceil_div(self.image.channels, split.columns), FACE)
            circular = sum(self.buffers(split)) + sum(self.tables(rows)) * self.tables_in_dram
            return circular + rows * channels * tile(self.work.result) // TILE**2

        if asked := kind_named(self.work.text("applied_shard_scheme")):
            return self.input_split(asked)
        return min((self.split(kind) for kind in (HEIGHT, WIDTH, BLOCK)), key=needs)

    def input_split(self, kind: str) -> Split:
        return self.split(kind, TILE if self.work.inputs[0].tiled else ROW_MAJOR_CHANNELS)

    def input(self, split: Split) -> TensorSpec:
        spec, image = self.work.inputs[0], self.image
        unit = (TILE, TILE) if spec.tiled else (1, ROW_MAJOR_CHANNELS)
        return split.spec(split.shard(image.pixels, image.channels, unit), spec.dtype, spec.tiled)

    def output(self, split: Split) -> TensorSpec:
        result, image = self.work.result, self.image
        shard = split.shard(image.out_pixels, image.channels, (TILE, TILE) if result.tiled else (1, FACE))
        spec = split.spec(shard, result.dtype, result.tiled)
        return spec.with_shape((1, 1, image.out_pixels, image.channels)).with_shard(shard)

    def tables(self, rows: int) -> list[int]:
        return [6 * rows + 2, *[6 * rows] * self.has_many_divisors]

    def buffers(self, split: Split) -> list[int]:
        """Two readers each gather windows, a row for each pixel, for a few tiles of channels at a time."""
        dtype, area = row_dtype(self.work.inputs[0]), prod(self.image.window.kernel)
        width = ceil_div(ceil_div(self.image.channels, split.columns), TILE)
        is_large = area > (FACE if 0 < self.image.channels // split.columns % TILE <= FACE else TILE)
        held = min(width, 4 if is_large and self.work.name == "ttnn.avg_pool2d" else 8)
        windows = 2 * ceil_div(held * (area if area <= FACE else TILE), TILE)
        constants = [2] * (1 + self.has_many_divisors) + [1]
        counts = [*constants, windows, windows, width * self.work.result.tiled]
        return [dtype.tile_bytes * each for each in counts]

    def pooled(self, run: Launcher, source: Value, frees_input: bool) -> tuple[Value, Value]:
        """The halo, and the result."""
        split = Split.of(source.spec)
        output = self.output(split)
        rows = output.shard[0]
        halo = with_halo(run, source, self.image, rows, self.tables_in_dram)
        if frees_input:
            run.free(source)
        if self.work.flag("reallocate_halo_output", True):
            halo = moved_up(run, halo)
        result = run.new(output, "output shards")
        lines = ceil_div(rows, self.image.out(1)) + 1
        by_line = [4 + 4 * lines, *[42 * lines] * self.has_many_divisors]
        tables = keep_tables(run, self.tables(rows) if self.tables_in_dram else by_line, self.tables_in_dram)
        run.program("pool", split.cores(run.device), *self.buffers(split), *tables)
        return halo, result


@rule("max_pool2d", "avg_pool2d")
def _pool(run: Launcher, work: Work, source: Value) -> Value:
    pool, spec = _Pool(run.device, work, Image.of(work)), source.spec
    if spec.memory.is_sharded:
        return moved(run, pool.pooled(run, source, False)[1], work.result)
    split = pool.best_split()

    def computed(image: Image) -> _Pool:
        return replace(pool, image=image.in_whole_tiles() if work.result.tiled else image)

    def layout(image: Image) -> TensorSpec:
        shards = replace(pool, image=image).input(computed(image).input_split(split.kind))
        return shards.with_dtype(row_dtype(spec)).with_tiling(False)

    def needs(image: Image) -> int:
        part, shards = computed(image), layout(image)
        output, pixel = part.output(Split.of(shards)), row_bytes(shards)
        gathering = (shards.shard[0] + 2 + 4 * TILE * spec.tiled) * pixel
        # ttnn counts the result twice here, and forgets its batch.
        rows = part.image.out_pixels // image.batch // shards.memory.grid[0]
        made = round_up(rows, TILE if output.tiled else 1) * pixel
        pooling = sum(part.buffers(Split.of(shards))) + 2 * made
        return part.image.halo_rows(output.shard[0]) * pixel + max(gathering, pooling)

    def compute(piece: Value, image: Image) -> Value:
        halo, result = computed(image).pooled(run, piece, True)
        run.drop(halo)
        return result

    slices = slices_of(run, pool.image, "", work.result.tiled, needs) if spec.place is Place.DRAM else []
    if len(slices) > 1:
        result = slice_by_slice(run, source, slices, work.result.with_memory(DRAM), layout, compute)
    else:
        _, result = pool.pooled(run, sharded(run, source, pool.input(split)), spec.place is Place.DRAM)
    return moved(run, result, work.result)


@rule("upsample")
def _upsample(run: Launcher, work: Work, source: Value) -> Value:
    spec, device = source.spec, run.device
    if spec.tiled:
        raise NoRule("on a tiled operand")
    if "bilinear" in work.text("mode"):
        return _bilinear(run, work, source)
    if not spec.memory.is_sharded:
        result, rows = run.new(work.result, "result"), spec.extent[0]
        depth = 2 if rows > device.core_count else 1
        run.program("upsample", rows, depth * round_up(row_bytes(spec), device.dram.alignment))
        return result
    result = run.new(_enlarged(spec, work.result), "output shards")
    lines = ceil_div(spec.shard[0], spec.shape[2]) + 1
    keep_tables(run, [8 * work.integers("scale_factor")[0] * lines], False)
    run.program("upsample", cores_of(spec, device))
    return moved(run, result, work.result)


def _enlarged(shards: TensorSpec, result: TensorSpec) -> TensorSpec:
    rows = ceil_div(result.extent[0], shards.memory.grid[0])
    return result.with_memory(shards.memory).with_shard((rows, shards.shard[1]))


def _bilinear(run: Launcher, work: Work, source: Value) -> Value:
    batch, height, width, channels = source.spec.shape
    image = Image(batch, (height, width), channels, Window((3, 3), (1, 1), (1, 1), ((1, 1), (1, 1))))
    if not source.spec.memory.is_sharded:
        split = Split(HEIGHT, min(image.pixels, run.device.core_count), 1)
        shard = split.shard(image.pixels, channels, (1, 1))
        source = sharded(run, source, split.spec(shard, source.spec.dtype, False))
    with_halo(run, source, image, source.spec.shard[0], False)
    result, pixel = run.new(_enlarged(source.spec, work.result), "output shards"), row_bytes(source.spec)
    corners = [8 * min(pixel, 512), 8 * pixel]  # four neighbours, for each of two readers
    run.program("upsample", cores_of(source.spec, run.device), *corners, *[2 * tile(source.spec)] * 2)
    return moved(run, result, work.result)
