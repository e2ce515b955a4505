"""Elementwise ops. Each tensor has a queue of two tiles, unless that can lie over the core's own shard."""

from collections.abc import Sequence

from irlens.core.tenstorrent.dialects.ttnn.memory.moves import with_tiling
from irlens.core.tenstorrent.dialects.ttnn.memory.tiles import (
    BF16_TILE,
    cores_of,
    has_even_shards,
    page,
    same_shards,
    tile,
)
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import BINARY, UNARY
from irlens.core.tenstorrent.runtime.steps import Launcher, Value, rule
from irlens.core.tenstorrent.runtime.work import Work

_COMPOSED = {"atan2", "remainder"}  # ttnn builds these from many others
_LOGICAL = {"ttnn.logical_and", "ttnn.logical_or", "ttnn.logical_xor"}


@rule(*UNARY, "clamp", "clamp_scalar", "pow_scalar")
def _unary(run: Launcher, work: Work, source: Value) -> Value:
    return unary(run, source, work.result)


def unary(run: Launcher, source: Value, wanted: TensorSpec) -> Value:
    spec, result = source.spec, run.new(wanted, "result")
    if same_shards(spec, wanted) and has_even_shards(wanted):
        run.program("unary", cores_of(wanted, run.device))
    else:
        run.program("unary", run.device.core_count, 2 * page(spec), 2 * page(wanted))
    run.drop(source)
    return result


@rule(*(BINARY - _COMPOSED))
def _binary(run: Launcher, work: Work, left: Value, right: Value) -> Value:
    is_row_major = not (left.spec.tiled or right.spec.tiled)
    left, right = (with_tiling(run, each, True) for each in (left, right))
    # A logical op first compares each operand with zero, into a tile of its own.
    extra = [tile(left.spec), tile(right.spec)] if work.name in _LOGICAL else []
    wanted = work.result.with_tiling(True) if is_row_major else work.result
    result = run.new(wanted, "result")
    _combine(run, "binary", [left.spec, right.spec], wanted, *extra)
    return with_tiling(run, result, work.result.tiled) if is_row_major else result


def binary(run: Launcher, left: Value, right: Value, wanted: TensorSpec) -> Value:
    result = run.new(wanted, "result")
    _combine(run, "binary", [left.spec, right.spec], wanted)
    run.drop(left, right)
    return result


@rule("where", "clamp_tensor")
def _ternary(run: Launcher, work: Work, *operands: Value) -> Value:
    specs = [with_tiling(run, each, True).spec for each in operands]
    result = run.new(work.result, "result")
    _combine(run, "ternary", specs, work.result)
    return result


def _combine(
    run: Launcher, name: str, operands: Sequence[TensorSpec], result: TensorSpec, *extra: int
) -> None:
    specs = [*operands, result]
    is_local = all(spec.shape == result.shape and same_shards(spec, result) for spec in operands)
    sizes = [0 if is_local else 2 * tile(spec) for spec in specs]
    rows, columns = result.plane
    stretched = [spec for spec in operands if spec.plane == (1, columns) and rows > 1]
    # A row that is stretched is first spread over a tile.
    if name == "ternary" and any(spec.plane[1] != columns for spec in operands):
        stretched = []
    if stretched:
        sizes += [2 * tile(spec) for spec in (operands if name == "ternary" else stretched)]
    cores = cores_of(result, run.device) if is_local else run.device.core_count
    run.program(name, cores, *sizes, *extra)


@rule("batch_norm", "batch_norm_inference")
def _batch_norm(run: Launcher, work: Work, source: Value, *rest: Value) -> Value:
    """Queues for input, result, mean, variance, epsilon and two intermediates; then weight and bias."""
    result = run.new(work.result, "result")
    own, weight = tile(source.spec), tile(rest[-1].spec) if len(rest) > 2 else BF16_TILE
    run.program("batch norm", run.device.core_count, *[2 * own] * 7, *[2 * weight] * 2)
    return result
