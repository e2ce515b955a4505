"""What the device refuses. Each check gives the reason as a phrase, or None."""

from collections.abc import Iterable

from irlens.core.records.device import Device
from irlens.core.support.phrasing import counted, format_shape
from irlens.core.tenstorrent.dtypes import BF16, DType
from irlens.core.tenstorrent.layout import TILE, Place, TensorSpec
from irlens.core.tenstorrent.ops import BINARY, UNARY, Move
from irlens.core.tenstorrent.sizes import bank_count, core_ranges, shard_count
from irlens.core.tenstorrent.syntax import Rules

_RETILED_TODAY = ("bf16", "f32", "u32", "u16", "si32")
_DEVICE_ONLY = {f"ttnn.{name}" for name in (*UNARY, *BINARY, "matmul", "linear", "softmax", "rms_norm")}


def device_retiles(dtype: DType, tilize: bool, rules: Rules) -> bool:
    """Whether the device can tilize, or untilize, this dtype."""
    return tilize and dtype == BF16 if rules == "2024" else dtype.name in _RETILED_TODAY


def needs_padding_to_tilize(spec: TensorSpec) -> bool:
    is_ragged = len(spec.shape) >= 2 and any(size % TILE for size in spec.shape[-2:])
    return is_ragged and spec.place is Place.L1 and spec.memory.kind == "height_sharded"


def broken_by_move(move: Move, source: TensorSpec, result: TensorSpec, rules: Rules) -> str | None:
    """An all-in-one op breaks nothing: decomposition finds a way for it."""
    if move is Move.TO_DEVICE:
        return None if source.on_host else "its operand is already on the device"
    if move in (Move.FROM_DEVICE, Move.TO_MEMORY_CONFIG) and source.on_host:
        return "its operand is on the host"
    if move is Move.TO_MEMORY_CONFIG and result.on_host:
        return "it cannot move a tensor to the host"
    if source.on_host:
        return None
    if move is Move.TO_MEMORY_CONFIG and rules == "2024" and result.memory.is_sharded:
        if result.place is not Place.L1:
            return "only L1 can be sharded"
        if result.memory.kind == "block_sharded" and any(size % TILE for size in result.shard):
            return f"a block shard is made of whole tiles, which {format_shape(result.shard)} is not"
    if move is Move.TYPECAST and rules == "2024" and not source.tiled:
        return "the device casts only tiled data"
    if move is Move.TO_LAYOUT and source.tiled != result.tiled:
        return _broken_by_retiling(source, result, rules)
    return None


def _broken_by_retiling(source: TensorSpec, result: TensorSpec, rules: Rules) -> str | None:
    if rules == "2024":
        if not result.tiled:
            return "the device does not untilize"
        return None if source.dtype == BF16 else f"the device tilizes only bf16, not {source.dtype}"
    if not any(device_retiles(spec.dtype, result.tiled, rules) for spec in (source, result)):
        return f"the device cannot {'tilize' if result.tiled else 'untilize'} {source.dtype}"
    if result.tiled and needs_padding_to_tilize(source):
        return "the device cannot tilize a height-sharded tensor that is not made of whole tiles"
    return None


def broken_by_compute(name: str, inputs: Iterable[TensorSpec]) -> str | None:
    if name in _DEVICE_ONLY and any(spec.on_host for spec in inputs):
        return "it runs on the device, but an operand is on the host"
    return None


def broken_by_tensor(spec: TensorSpec, device: Device) -> str | None:
    """Why the device cannot hold a tensor in this form, however much room it has."""
    if spec.on_host:
        return None
    if spec.dtype.is_block_float and not spec.tiled:
        return f"{spec.dtype} exists only in tiles"
    if not spec.memory.is_sharded:
        return None
    if spec.place is Place.DRAM and spec.memory.kind == "block_sharded":
        return "DRAM cannot be block-sharded"
    ranges, unit = core_ranges(spec, device), "core" if spec.place is Place.L1 else "bank"
    available = min(bank_count(spec.place, device), sum(each.core_count for each in ranges))
    if shard_count(spec) > available:
        return f"it has {counted(shard_count(spec), 'shard')} for {counted(available, unit)}"
    outside = (last for _, last in ranges if last.x >= device.columns or last.y >= device.rows)
    if spec.place is Place.L1 and (core := next(outside, None)):
        return f"core {core} is outside the device's {format_shape((device.columns, device.rows))} grid"
    return None
