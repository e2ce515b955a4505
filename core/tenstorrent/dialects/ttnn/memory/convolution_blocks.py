"""How a convolution is split over cores and into blocks, and the circular buffers that follow."""

from dataclasses import dataclass
from math import gcd, prod

from irlens.core.records.device import Device
from irlens.core.support.rounding import ceil_div
from irlens.core.tenstorrent.attributes import Attributes
from irlens.core.tenstorrent.dialects.ttnn.memory.sliding import (
    BLOCK,
    HEIGHT,
    ROW_MAJOR_CHANNELS,
    WIDTH,
    Image,
    Split,
    busy_cores,
    kind_named,
)
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    BF16_TILE,
    F32_TILE,
    largest_divisor,
    row_dtype,
    shard_tiles,
    tile,
)
from irlens.core.tenstorrent.dtypes import DType
from irlens.core.tenstorrent.layout import TILE, TensorSpec
from irlens.core.tenstorrent.windows import Pair

_SCRATCH_BYTES = 64


@dataclass(frozen=True, slots=True)
class Convolution:
    device: Device
    image: Image
    source: TensorSpec
    result: TensorSpec
    weights: DType
    has_bias: bool
    config: Attributes
    in_f32: bool
    sums_in_l1: bool

    @property
    def filters(self) -> int:
        return self.result.shape[-1]

    @property
    def is_product(self) -> bool:
        window = self.image.window
        is_pointwise = {*window.kernel, *window.stride, *window.dilation} == {1}
        return is_pointwise and not window.is_padded and self.asked_kind != WIDTH

    @property
    def asked_kind(self) -> str:
        return kind_named(self.config.text("shard_layout"))

    def channel_unit(self, kind: str) -> int:
        return TILE if self.is_product or kind == WIDTH or self.source.tiled else ROW_MAJOR_CHANNELS

    def split(self, kind: str, channel_unit: int | None = None) -> Split:
        """Of the input. Its pixels go to as many cores as the result's tiles can keep busy."""
        device, is_transposed = self.device, kind == BLOCK and self.config.flag("transpose_shards")
        down, across = (device.columns, device.rows) if is_transposed else (device.rows, device.columns)
        rows = ceil_div(self.image.out_pixels, TILE)
        block = max(1, self.config.integer("act_block_h_override", 0) // TILE)
        if kind == HEIGHT:
            return Split(kind, busy_cores(rows, device.core_count, block), 1)
        if kind == WIDTH:
            return Split(kind, 1, busy_cores(ceil_div(self.image.channels, TILE), device.core_count))
        units = ceil_div(self.image.channels, channel_unit or self.channel_unit(kind))
        common = gcd(units, ceil_div(self.filters, TILE))
        columns = largest_divisor(common, across) if self.is_product else busy_cores(units, across)
        return Split(kind, busy_cores(rows, down, block), columns, is_transposed)

    def input_shard(self, split: Split) -> Pair:
        unit = (1 if split.kind == WIDTH and not self.source.tiled else TILE), self.channel_unit(split.kind)
        return split.shard(self.image.pixels, self.image.channels, unit)

    def output(self, split: Split) -> TensorSpec:
        device = self.device
        if split.kind != HEIGHT and not self.is_product:
            across = device.rows if split.is_transposed else device.columns
            available = device.core_count if split.kind == WIDTH else across
            split = split._replace(columns=busy_cores(ceil_div(self.filters, TILE), available))
        shard = split.shard(self.image.out_pixels, self.filters, (TILE, TILE))
        return split.spec(shard, self.result.dtype, self.result.tiled)

    def block(self, split: Split, channels: int) -> Pair:
        """Of the unrolled input, in tiles. `channels` are those of one core."""
        config, (height, width) = self.config, self.image.window.kernel
        rows = shard_tiles(self.output(split))[0]
        if asked := config.integer("act_block_h_override", 0) // TILE:
            rows = largest_divisor(rows, min(rows, asked))
        if split.kind == WIDTH:
            return rows, max(1, channels * height * width // config.integer("act_block_w_div", 1) // TILE)
        is_whole = config.flag("full_inner_dim" if split.kind == BLOCK else "enable_activation_reuse")
        return rows, ceil_div(channels * width * (height if is_whole else 1), TILE)

    def buffers(self, split: Split, channels: int, is_alone: bool = False) -> list[int]:
        """`is_alone`: no core needs another's channels, so nothing is multicast."""
        config, (kernel_height, kernel_width) = self.config, self.image.window.kernel
        rows, width = self.block(split, channels)
        out_rows, out_width = shard_tiles(self.output(split))
        own, made, weight = row_dtype(self.source).tile_bytes, tile(self.result), self.weights.tile_bytes
        reuses = config.flag("enable_activation_reuse")
        depth = 2 if config.flag("enable_act_double_buffer") and not reuses else 1
        weight_depth = 2 if config.flag("enable_weights_double_buffer") and not reuses else 1
        multicast = 0 if is_alone else depth * rows * width * made
        if split.kind == HEIGHT and reuses:
            halves = rows // 2, rows - rows // 2
            unrolled = sum(self._reused(half, width, channels) for half in halves) * own
        elif split.kind == HEIGHT:
            unrolled = depth * rows * width * own
            weight_depth = kernel_height if out_rows > rows else weight_depth
        elif split.kind == BLOCK:
            unrolled = multicast + (0 if own == made and not is_alone else depth * rows * width * own)
        else:
            unrolled = multicast + 2 * width * own
        holds_window = width * TILE >= channels * kernel_height * kernel_width
        steps = split.columns * (1 if holds_window else kernel_height)
        sums = made
        if self.sums_in_l1 and steps > (1 if self.has_bias else 2):
            sums = F32_TILE if self.in_f32 else BF16_TILE
        return [
            weight_depth * width * out_width * weight,
            0 if self.result.tiled and sums == made else out_rows * out_width * sums,
            unrolled,
            rows * width * made,  # tilized
            self.has_bias * out_width * weight,
            _SCRATCH_BYTES,
        ]

    def _reused(self, rows: int, width: int, channels: int) -> int:
        """Tiles for one line of the result, and for what each further line adds."""
        (kernel_height, kernel_width), line = self.image.window.kernel, self.image.out(1)
        lines = ceil_div(rows, ceil_div(line, TILE))
        added = lines * channels * kernel_width * (1 + -line % TILE * kernel_height)
        return ceil_div(line, TILE) * width + ceil_div(added, TILE * TILE)

    def needs(self, split: Split, shard: Pair | None = None) -> tuple[int, int]:
        """What ttnn reckons with: the halo and its input, and the halo with the convolution."""
        rows, channels = shard or self.input_shard(split)
        output, pixel = self.output(split), channels * row_dtype(self.source).element_bytes
        halo = self.image.halo_rows(output.shard[0]) * pixel
        tables = 2 * output.shard[0] * self.config.flag("config_tensors_in_dram")
        circular = sum(self.buffers(split, self.input_shard(split)[1]))
        return halo + rows * pixel, halo + circular + prod(shard_tiles(output)) * tile(output) + tables

    def best_kind(self) -> str:
        """The sharding that takes least."""
        if self.asked_kind:
            return self.asked_kind
        splits = {kind: self.split(kind) for kind in (HEIGHT, BLOCK, WIDTH)}
        block = splits[BLOCK]
        if block.rows * max(block.columns, self.output(block).memory.grid[1]) < self.device.columns:
            del splits[BLOCK]
        return min(splits, key=lambda kind: self.needs(splits[kind])[1])
