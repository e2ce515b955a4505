"""The state that an op really leaves its result in, whatever its type says."""

from collections.abc import Mapping
from dataclasses import replace

from irlens.core.tenstorrent.decoding import decode_dtype, decode_memory_config, decode_tiling
from irlens.core.tenstorrent.layout import DRAM, HOST, TensorSpec
from irlens.core.tenstorrent.ops import CREATIONS, LAYOUT_OPS, TTIR_CAST, Move
from irlens.core.tenstorrent.syntax import Syntax


def requested(start: TensorSpec, typed: TensorSpec, attributes: Mapping[str, str]) -> TensorSpec:
    """`start`, changed as the op's attributes ask."""
    tiled = decode_tiling(attributes.get("layout", ""))
    dtype = decode_dtype(attributes.get("dtype", ""))
    memory = decode_memory_config(attributes.get("memory_config", ""), typed.memory)
    return (
        start.with_tiling(start.tiled if tiled is None else tiled)
        .with_dtype(dtype or start.dtype)
        .with_memory(memory or start.memory)
    )


def convert(
    name: str, attributes: Mapping[str, str], source: TensorSpec, typed: TensorSpec, syntax: Syntax
) -> tuple[Move, TensorSpec]:
    """What a layout op does, and the state of its result. `source` is the real state of its operand."""
    move = Move.TYPECAST if name == TTIR_CAST else LAYOUT_OPS[name]
    wanted = requested(typed, typed, attributes)
    has_config = "memory_config" in attributes
    if move is Move.TO_LAYOUT:
        if syntax.core == "tt" and "layout" in attributes:
            wanted = requested(source, typed, attributes)
        is_fused_cast = wanted.tiled and not source.tiled and source.dtype.is_float and wanted.dtype.is_float
        only_retiles = wanted.dtype == source.dtype or (is_fused_cast and not source.on_host)
        if has_config or wanted.memory != source.memory or not only_retiles:
            move = Move.ALL_IN_ONE
    elif move is Move.TO_MEMORY_CONFIG and not has_config and (syntax.types_lie or wanted.on_host):
        move = Move.ALL_IN_ONE  # before tt-mlir had `from_device`, this op also read back and untilized
    elif move is Move.TO_DEVICE and (wanted.on_host or (syntax.types_lie and not has_config)):
        wanted = wanted.with_memory(DRAM)
    result = apply(move, source, wanted)
    return move, typed if replace(typed, own_shard=None) == replace(result, own_shard=None) else result


def apply(move: Move, source: TensorSpec, wanted: TensorSpec) -> TensorSpec:
    """`source` with those traits of `wanted` that the move is able to change."""
    if move is Move.ALL_IN_ONE:
        return wanted
    if move is Move.TO_LAYOUT:
        return source.with_tiling(wanted.tiled).with_dtype(wanted.dtype)
    if move is Move.TYPECAST:
        return source.with_dtype(wanted.dtype)
    moved = source.with_memory(HOST if move is Move.FROM_DEVICE else wanted.memory)
    return moved.with_shard(wanted.own_shard) if moved.tiled == wanted.tiled else moved


def compute(
    name: str,
    attributes: Mapping[str, str],
    first_input: TensorSpec | None,
    typed: TensorSpec,
    syntax: Syntax,
) -> TensorSpec:
    """The state of a result of any op but a layout op."""
    if name in CREATIONS:
        return requested(typed, typed, attributes)
    keeps_tiles = syntax.types_lie and name.startswith("ttnn.") and name != "ttnn.embedding"
    if keeps_tiles and first_input and first_input.tiled and not typed.on_host:
        return typed.with_tiling(True)
    return typed
