"""Matrix products: the circular buffers of each program config, and the config that ttnn picks by itself."""

from dataclasses import dataclass, replace
from math import gcd, prod
from typing import NamedTuple

from irlens.core.records.device import Core, Device
from irlens.core.support.rounding import ceil_div, round_up
from irlens.core.tenstorrent.dialects.ttnn.memory.elementwise import binary, unary
from irlens.core.tenstorrent.dialects.ttnn.memory.rearranging import transposed
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    BF16_TILE,
    F32_TILE,
    cores_of,
    divisors,
    in_shards,
    largest_divisor,
    rectangle,
    shard_tiles,
    tile,
    tile_count,
    tiles,
)
from irlens.core.tenstorrent.layout import DRAM, TILE, Place, TensorSpec
from irlens.core.tenstorrent.runtime.steps import Launcher, NoRule, Value, l1_bytes, rule
from irlens.core.tenstorrent.runtime.work import Work

_NARROW_RATIO = 8
_LONGEST_STEP = 8
_SEMAPHORE_TABLE_BYTES = 64


class Blocking(NamedTuple):
    """A program config. Sizes are in tiles."""

    kind: str  # "2d", "wide" (the left operand is multicast), "tall" (the right one), "batched" or "banks"
    share: tuple[int, int]  # of the result, for each core
    block: tuple[int, int]  # the part of that share which a core holds at a time
    step: int  # of the inner dimension
    fuses_batch: bool = False


@dataclass(frozen=True, slots=True)
class Product:
    """`m`, `k` and `n` are in tiles, for one of the batch."""

    left: TensorSpec
    right: TensorSpec
    result: TensorSpec
    bias: TensorSpec | None
    in_f32: bool
    sums_in_l1: bool  # `packer_l1_acc`
    transposes_left: bool = False
    transposes_right: bool = False

    @property
    def m(self) -> int:
        return self.result.with_tiling(True).padded_shape[-2] // TILE

    @property
    def k(self) -> int:
        return self.left.with_tiling(True).padded_shape[-2 if self.transposes_left else -1] // TILE

    @property
    def n(self) -> int:
        return tiles(self.result)[1]

    @property
    def batch(self) -> int:
        return tiles(self.result)[0] // self.m


@rule("matmul", "linear")
def _matmul(run: Launcher, work: Work, left: Value, right: Value, bias: Value | None = None) -> Value:
    in_f32 = work.result.dtype.name == "f32"
    config = work.config("compute_config")
    product = Product(
        left.spec,
        right.spec,
        work.result,
        bias.spec if bias else None,
        config.flag("fp32_dest_acc_en", in_f32 and not config.texts),
        config.flag("packer_l1_acc", not in_f32 and not config.texts),
        work.flag("transpose_a"),
        work.flag("transpose_b"),
    )
    result = linear(run, product, _written(work))
    return unary(run, result, work.result) if work.text("activation") else result


def linear(run: Launcher, product: Product, blocking: Blocking | None) -> Value:
    """The bias is added by a program of its own, unless the product is sure to be able to add it."""
    left, right, bias = product.left, product.right, product.bias
    if (product.transposes_left or product.transposes_right) and not (blocking or _chosen(run, product)):
        # The slow program cannot transpose.
        if product.transposes_left:
            left = transposed(run, Value(left), -2, -1, left).spec
        if product.transposes_right:
            right = transposed(run, Value(right), -2, -1, right).spec
        product = replace(product, left=left, right=right, transposes_left=False, transposes_right=False)
    placed = [product.result] if left.memory.is_sharded else [product.result, left, right]
    is_sure = blocking or all(spec.memory == DRAM for spec in placed)
    if bias and not (is_sure and prod(right.shape[:-2]) == 1 and tiles(bias)[0] == 1):
        return binary(run, linear(run, replace(product, bias=None), blocking), Value(bias), product.result)
    blocking = blocking or _chosen(run, product)
    result = run.new(product.result, "product")
    if blocking:
        run.program("matmul", _cores(run.device, product, blocking), *_buffers(run.device, product, blocking))
    else:
        sizes = (2 * tile(spec) for spec in (left, right, product.result))
        run.program("matmul, tile by tile", tile_count(product.result), *sizes)
    return result


def _written(work: Work) -> Blocking | None:
    text, config = work.text("matmul_program_config"), work.config("matmul_program_config")
    if not config.texts:
        return None
    if config.flag("gather_in0"):
        raise NoRule("with gather_in0")
    if "dram_sharded" in text:
        kind = "banks"
    elif "mcast_in0" in config.texts:
        kind = "wide" if config.flag("mcast_in0") else "tall"
    else:
        kind = "batched" if "reuse_program_config" in text else "2d"
    m, n = config.integer("per_core_m"), config.integer("per_core_n")
    block = config.integer("out_block_h", m), config.integer("out_block_w", n)
    return Blocking(kind, (m, n), block, config.integer("in0_block_w"), config.flag("fuse_batch", True))


def _cores(device: Device, product: Product, blocking: Blocking) -> int | list[Core]:
    rows = product.m * (product.batch if blocking.fuses_batch or blocking.kind == "batched" else 1)
    down, across = ceil_div(rows, blocking.share[0]), ceil_div(product.n, blocking.share[1])
    is_sent = in_shards(product.left) and blocking.kind in ("2d", "wide")
    senders = product.left.memory.grid if is_sent else (1, 1)
    if in_shards(product.result) and blocking.kind == "tall":
        return cores_of(product.result, device)
    if blocking.kind == "2d":
        across = max(across, senders[1])
        return rectangle(device, *((across, down) if product.left.memory.column_major else (down, across)))
    return device.core_count if blocking.kind == "banks" else max(down * across, prod(senders))


def _buffers(device: Device, product: Product, blocking: Blocking) -> list[int]:
    left, right, result, kind = product.left, product.right, product.result, blocking.kind
    (m, n), k = blocking.block, blocking.step
    steps = product.k // k
    depth = 2 if steps > 1 or (product.batch > 1 and not blocking.fuses_batch) else 1
    right_depth, left_depth = depth, depth
    if kind == "banks":  # one core beside each DRAM bank does the work
        n, right_depth = ceil_div(product.n, device.dram_banks), 3 if steps > 1 else 1
    elif kind == "batched":
        left_depth = right_depth = 2
    lies_over_left = in_shards(left) and (kind == "batched" or (kind == "tall" and k == shard_tiles(left)[1]))
    # A narrower step is copied out of the whole shard.
    is_extracted = left.memory.kind == "height_sharded" and kind == "tall"
    left_bytes = (prod(shard_tiles(left)) if is_extracted else left_depth * m * k) * tile(left)
    sizes = [
        0 if lies_over_left else left_bytes,
        0 if in_shards(right) else right_depth * k * n * tile(right),
    ]
    if in_shards(left) and kind in ("2d", "wide"):
        sizes.append(_SEMAPHORE_TABLE_BYTES)
    fewest_steps = 2 if product.bias or kind in ("wide", "tall", "banks") else 3
    sums_in_l1 = product.sums_in_l1 and steps >= fewest_steps
    partial = F32_TILE if product.in_f32 else BF16_TILE if sums_in_l1 else tile(result)
    bias = n * tile(product.bias) if product.bias else 0
    if kind == "banks":  # the result's width is padded to what the compute registers hold
        most = 4 if product.in_f32 else 8
        widths = range(largest_divisor(n, most), most + 1)
        n = min((ceil_div(n, width), round_up(n, width)) for width in widths)[1]
    is_in_place = in_shards(result) and kind != "banks"
    sizes.append(0 if is_in_place else m * n * tile(result))
    if partial != tile(result) or (is_in_place and m != blocking.share[0]):
        sizes.append(m * n * partial)
    return [*sizes, bias, left_bytes if product.transposes_left else 0]


def _chosen(run: Launcher, product: Product) -> Blocking | None:
    """None for the slow program that takes a tile at a time."""
    left, result = product.left, product.result
    own = _following_shards(run, product) if left.memory.is_sharded else _by_shape(run, product)
    if not in_shards(result) or (own and own.share == shard_tiles(result)):
        return own
    # ttnn's choice would not make the shards of the result's type, so the config has to follow from those.
    kind = {"height_sharded": "tall", "width_sharded": "wide"}.get(result.memory.kind, "2d")
    step = gcd(product.k, _LONGEST_STEP, shard_tiles(left)[1])
    taken = l1_bytes(result, run.device)
    return _fitted(run, product, kind, shard_tiles(result), step, True, taken)._replace(fuses_batch=True)


def _by_shape(run: Launcher, product: Product) -> Blocking | None:
    device, m, k, n = run.device, product.m, product.k, product.n
    specs = product.left, product.right, product.result
    is_interleaved = not any(spec.memory.is_sharded for spec in specs)
    is_in_dram = is_interleaved and all(spec.place is Place.DRAM for spec in specs)
    is_narrow = is_interleaved and (max(m, n) // min(m, n) > _NARROW_RATIO or (is_in_dram and min(m, n) == 1))

    # A trial split into the largest squares that fit says how the result would lie on the grid.
    side = next((side for side in (16, 8, 4, 2) if run.has_room(_estimate(product, side, side, 2))), 1)
    down, across = ceil_div(m, side), ceil_div(n, side)
    step = 1 if k % 2 and (in_shards(product.result) or down * across > 1) else 2
    if not is_in_dram and (down * across > device.core_count or k % step):
        return None
    is_on_grid = down * across > 1 and down <= device.rows and across <= device.columns
    asked = "" if is_on_grid else product.result.memory.kind
    if (is_narrow and n > m) or (is_on_grid and down == 1) or asked == "width_sharded":
        return _fitted(run, product, "wide", (m, ceil_div(n, device.core_count)), 2 - k % 2)
    if is_narrow or (is_on_grid and across == 1) or asked == "height_sharded":
        return _fitted(run, product, "tall", (ceil_div(m, device.core_count), n), 2 - k % 2)
    if is_in_dram:
        share = ceil_div(m, device.rows), ceil_div(n, device.columns)
        return _fitted(run, product, "2d", share, 1 if k % device.columns else k // device.columns, True)
    if is_on_grid or asked == "block_sharded":
        return Blocking("2d", (side, side), (side, side), step)
    return None


def _following_shards(run: Launcher, product: Product) -> Blocking:
    left, k, n = product.left, product.k, product.n
    (height, width), (rows, columns) = shard_tiles(left), left.memory.grid
    if prod(product.right.shape[:-2]) > 1:
        return Blocking("batched", (height, n), (height, n), width)
    if left.memory.kind == "height_sharded":
        blocking = _fitted(run, product, "tall", (height, n), k)
    elif left.memory.kind == "width_sharded":
        blocking = _fitted(run, product, "wide", (height, ceil_div(n, columns)), gcd(width, k))
    else:
        share = ceil_div(tiles(left)[0], rows), ceil_div(n, columns)
        blocking = _fitted(run, product, "2d", share, gcd(width, k) if columns == k // width else 1)
    return blocking._replace(fuses_batch=True)


def _fitted(
    run: Launcher,
    product: Product,
    kind: str,
    share: tuple[int, int],
    step: int,
    may_shorten: bool = False,
    taken: int = 0,
) -> Blocking:
    """The largest block of the share that there is room for; of equal areas, the squarest."""
    by_area: dict[int, tuple[int, int]] = {}
    blocks = [(m, n) for m in divisors(share[0]) for n in divisors(share[1])]
    for m, n in sorted(blocks, key=lambda block: (-max(block) / min(block), block[0] == share[0], -block[0])):
        by_area[m * n] = m, n
    for k in divisors(step) if may_shorten else [step]:
        for area in sorted(by_area, reverse=True):
            if run.has_room(_estimate(product, *by_area[area], k) + taken):
                return Blocking(kind, share, by_area[area], k)
    return Blocking(kind, share, (1, 1), 1 if may_shorten else step)


def _estimate(product: Product, m: int, n: int, k: int) -> int:
    """What ttnn reckons with when it picks a block. It is more than the program then takes."""
    left = product.left
    partial = F32_TILE if product.in_f32 else max(BF16_TILE, tile(product.result))
    shard = m * shard_tiles(left)[1] if left.memory.is_sharded else 0
    size = (2 * m * k + m * n + shard) * tile(left) + 2 * k * n * tile(product.right) + m * n * partial
    size += product.transposes_left * (shard or 2 * m * k) * tile(left)
    return size + (n * tile(product.bias) if product.bias else 0)
