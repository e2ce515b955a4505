"""What convolutions and pools share: the image's split over cores, its halo, and slices of it from DRAM."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

from irlens.core.records.device import Core, Device
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.moves import copied
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    cores_of,
    rectangle,
    row_bytes,
    row_dtype,
    shard_tiles,
    tile,
)
from irlens.core.tenstorrent.dtypes import DType
from irlens.core.tenstorrent.layout import TILE, CoreRange, MemoryConfig, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, Value
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.windows import Pair, Window, window_of

HEIGHT, BLOCK, WIDTH = "height_sharded", "block_sharded", "width_sharded"
ROW_MAJOR_CHANNELS = 8  # a row-major pixel is padded to L1's alignment
_WIDE_IMAGE = 200  # a tiled image this wide is sliced into columns
_SLICE_READER_ROWS = 4  # of tiles
_USUAL_SMALL_POOL = 32_768  # slices have to leave room for `l1_small`
_MOST_SLICES = 512


@dataclass(frozen=True, slots=True)
class Image:
    """A window sliding over a batch of images."""

    batch: int
    size: Pair
    channels: int
    window: Window
    spacing: int = 1  # of the pixels in the halo, which a transposed convolution spreads apart

    @classmethod
    def of(cls, work: Work, weights: Sequence[int] | None = None) -> "Image":
        shape = work.inputs[0].shape
        window = window_of(work.name, work, shape, weights)
        batch, height, width = window.flattened or shape[:3]
        if batch < 0:
            batch = prod(shape[:3]) // (height * width)
        image = cls(batch, (height, width), shape[3], window)
        made = () if "transpose" in work.name else (image.out(0), image.out(1))
        if min(image.batch, image.channels, *image.size, *made) < 1:
            raise ValueError("an empty image")
        return image

    def out(self, axis: int) -> int:
        stride, (before, after) = self.window.stride[axis], self.window.padding[axis]
        slack = self.size[axis] + before + after - self.window.span(axis)
        if not self.window.ceil_mode:
            return slack // stride + 1
        return min(ceil_div(slack, stride) + 1, ceil_div(self.size[axis] + before, stride))

    def padded(self, axis: int) -> int:
        size, stride = self.size[axis] + sum(self.window.padding[axis]), self.window.stride[axis]
        return size + (self.window.span(axis) - size) % stride * self.window.ceil_mode

    @property
    def pixels(self) -> int:
        return self.batch * prod(self.size)

    @property
    def out_pixels(self) -> int:
        return self.batch * self.out(0) * self.out(1)

    def in_whole_tiles(self) -> "Image":
        """Padded on the right until each line of the result is whole tiles, as a slice of a tiled one is."""
        vertical, (left, right) = self.window.padding
        right += -self.out(1) % TILE * self.window.stride[1]
        return replace(self, window=replace(self.window, padding=(vertical, (left, right))))

    def halo_rows(self, share: int) -> int:
        """The most padded pixels that a core reads, to make `share` pixels of the result."""
        (down, across), width = self.window.stride, self.padded(1)
        out_height, out_width, height, total = self.out(0), self.out(1), self.padded(0), self.out_pixels

        def corner(pixel: int) -> int:
            row, x = divmod(pixel, out_width)
            return (row // out_height * height + row % out_height * down) * width + x * across

        span = max(corner(min(start + share, total) - 1) - corner(start) for start in range(0, total, share))
        return span + (self.window.span(0) - 1) * width + self.window.span(1)


class Split(NamedTuple):
    """How many cores share the pixels, and how many the channels."""

    kind: str
    rows: int
    columns: int
    is_transposed: bool = False

    @classmethod
    def of(cls, spec: TensorSpec) -> "Split":
        memory = spec.memory
        return cls(memory.kind, *memory.grid, memory.column_major and memory.kind == BLOCK)

    def cores(self, device: Device) -> Sequence[Core]:
        if self.kind != BLOCK:
            return device.cores[: self.rows * self.columns]
        grid = (self.columns, self.rows) if self.is_transposed else (self.rows, self.columns)
        return rectangle(device, *grid)

    def spec(self, shard: Pair, dtype: DType, tiled: bool) -> TensorSpec:
        whole = CoreRange(Core(0, 0), Core(self.rows - 1, self.columns - 1))
        corners = (whole,) if self.is_transposed else ()
        memory = MemoryConfig("l1", self.kind, (self.rows, self.columns), corners, self.is_transposed)
        return TensorSpec((1, 1, self.rows * shard[0], self.columns * shard[1]), dtype, tiled, memory)

    def shard(self, pixels: int, channels: int, unit: Pair) -> Pair:
        height, width = ceil_div(pixels, self.rows), ceil_div(channels, self.columns)
        return round_up(height, unit[0]), round_up(width, unit[1])


def kind_named(text: str) -> str:
    """The sharding that an attribute asks for, or nothing."""
    return next((kind for kind in (HEIGHT, BLOCK, WIDTH) if kind in text), "")


def busy_cores(units: int, available: int, multiple: int = 1) -> int:
    """The most cores that leave none without work, when each takes the same multiple of units."""
    for cores in range(available, 1, -1):
        if (cores - 1) * round_up(ceil_div(units, cores), multiple) < units:
            return cores
    return 1


def sharded(run: Launcher, source: Value, wanted: TensorSpec) -> Value:
    result = copied(run, source, wanted, "input shards")
    run.drop(source)
    return result


def with_halo(run: Launcher, source: Value, image: Image, share: int, tables_in_dram: bool) -> Value:
    """Each core gathers all the pixels that its windows cover, padding included."""
    spec, split = source.spec, Split.of(source.spec)
    rows, width, dtype = image.halo_rows(share), spec.shard[1], row_dtype(spec)
    result = run.new(split.spec((rows, width), dtype, False), "input with halo")
    # Two readers each have a table of runs of padding, and one of pieces to copy.
    lines = ceil_div(rows, image.padded(1)) + 1 if image.spacing == 1 else rows // image.spacing
    pieces = lines + (rows // TILE if spec.tiled else 0)
    senders = ceil_div(rows, spec.shard[0]) + 1
    tables = [
        4 + 2 * lines * image.window.is_padded,
        4 + 3 * pieces + 6 * senders * (1 + spec.tiled),
    ] * 2
    padding = [round_up(width * dtype.element_bytes, run.device.l1.alignment)] * 2
    untilized = [2 * ceil_div(width, TILE) * dtype.tile_bytes * spec.tiled] * 2
    read_tables = keep_tables(run, tables, tables_in_dram)
    run.program("halo", split.cores(run.device), *padding, *untilized, *read_tables)
    return result


def keep_tables(run: Launcher, sizes: Sequence[int], in_dram: bool) -> Sequence[int]:
    """Index tables stay in `l1_small`, or are read from DRAM into the circular buffers that are returned."""
    if not in_dram:
        run.small_bytes += sum(round_up(size, run.device.dram.alignment) for size in sizes)
    return sizes if in_dram else ()


def moved_up(run: Launcher, source: Value) -> Value:
    """Frees it and takes the highest gap, so that the gap which its input left is not wasted."""
    run.free(source)
    return run.new(source.spec, source.label)


def slices_of(
    run: Launcher, image: Image, config: str, tiled: bool, needs: Callable[[Image], int]
) -> list[Image]:
    """The fewest slices that each fit, unless the slice config gives their number."""
    height, width = image.size
    by_height = (width < _WIDE_IMAGE or height > width) if tiled else height > 3 * width
    axes = [0] if "height" in config else [1] if "width" in config else [0, 1] if by_height else [1, 0]
    if asked := int(next(iter(re.findall(r"\b\d{1,4}\b", config)), 0)):
        return _cut(image, axes[0], asked, tiled)
    for axis in axes:
        units = ceil_div(image.out(axis), TILE if tiled and axis else 1)
        for number in range(1, min(_MOST_SLICES, units) + 1):
            slices = _cut(image, axis, number, tiled)
            if run.has_room(max(map(needs, set(slices))) + _USUAL_SMALL_POOL - 1):
                return slices
    return slices


def _cut(image: Image, axis: int, number: int, tiled: bool) -> list[Image]:
    window, total, unit = image.window, image.out(axis), TILE if tiled and axis else 1
    if number == 1:
        return [image]
    stride, (before, after), whole = window.stride[axis], window.padding[axis], image.size[axis]
    each, rest = divmod(ceil_div(total, unit), number)
    slices, start = [], 0
    for place in range(number if each else rest):
        end = min(total, start + unit * (each + (place < rest)))
        first, last = start * stride - before, (end - 1) * stride - before + window.span(axis)
        size = (whole if end == total else min(whole, last)) - max(0, first)
        trailing = max(after if end == total else 0, last - whole)
        sizes, paddings = list(image.size), list(window.padding)
        sizes[axis], paddings[axis] = max(1, size), (max(0, -first), trailing)
        padded = replace(window, padding=(paddings[0], paddings[1]))
        slices.append(replace(image, size=(sizes[0], sizes[1]), window=padded))
        start = end
    return slices


def slice_by_slice(
    run: Launcher,
    source: Value,
    slices: Sequence[Image],
    wanted: TensorSpec,
    layout: Callable[[Image], TensorSpec],
    compute: Callable[[Value, Image], Value],
) -> Value:
    """Each slice is read into row-major shards, computed, and written to its place in DRAM."""
    result = run.new(wanted, "result")
    for each in dict.fromkeys(slices):  # equal slices take the same memory
        piece = run.new(layout(each), "input shards")
        held = _SLICE_READER_ROWS * shard_tiles(piece.spec)[1]
        untilizing = [held * tile(source.spec), held * tile(piece.spec), row_bytes(piece.spec)]
        run.program("read slice", Split.of(piece.spec).cores(run.device), *untilizing * source.spec.tiled)
        computed = compute(piece, each)
        run.program("write slice", cores_of(computed.spec, run.device))
        run.drop(computed)
    return result
