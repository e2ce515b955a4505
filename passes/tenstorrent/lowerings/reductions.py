"""Reductions, norms and products."""

from collections.abc import Sequence
from math import prod

from irlens.core.tenstorrent.attributes import axes_of
from irlens.passes.tenstorrent.emitter import Properties
from irlens.passes.tenstorrent.lowering import Lowering, Made, Operand, i32_array, lowers


def _into_result(
    op: Lowering, name: str, operands: Sequence[Operand], properties: Properties, shape: Sequence[int]
) -> Operand:
    """An op that makes the result's elements in another shape."""
    spec = op.result if tuple(shape) == op.result.shape else op.shaped(shape)
    return op.reshape(op.emit(name, operands, properties, spec), op.result)


@lowers("reduce_or", "reduce_and")
def _reduce_truth(op: Lowering) -> Made:
    (source,) = op.take(1)
    if source.spec.dtype.name != "i1" or op.result.dtype.name != "i1":
        source = op.emit("logical_or", [source, source], {}, source.spec.with_dtype(op.result.dtype))
    return op.emit("max" if op.name == "reduce_or" else "min", [source], op.properties())


@lowers("argmax", "prod")
def _over_one_axis(op: Lowering) -> Made:
    """TTNN's reduce one axis or all, so several are first joined into one."""
    (source,), properties = op.take(1), op.properties("dim_arg")
    sizes, written = source.spec.shape, op.integers("dim_arg", [])
    axes, shape = sorted(axes_of(written, len(sizes))), op.result.shape
    if 1 < len(axes) < len(sizes):
        rest = [axis for axis in range(len(sizes)) if axis not in axes]
        shape = tuple(sizes[axis] for axis in rest)
        source = op.viewed(op.permuted(source, rest + axes), [*shape, prod(sizes[axis] for axis in axes)])
        written, properties["keep_dim"] = [len(rest)], "false"
    if op.name == "argmax" and op.syntax.has_attributes:
        properties["use_multicore"] = "false"
    if len(written) == 1 and op.name == "prod":
        properties["dim_arg"] = f"{written[0]} : i64"
    elif len(written) == 1:
        properties["dim"] = f"{written[0]} : {'i32' if op.syntax.has_attributes else 'si32'}"
    return _into_result(op, op.name, [source], properties, shape)


@lowers("cumsum")
def _cumsum(op: Lowering) -> Made:
    name, type = ("moreh_cumsum", "i64") if op.syntax.has_attributes else ("cumsum", "si32")
    return op.emit(name, op.take(1), {**op.properties(), "dim": f"{op.integer('dim')} : {type}"})


@lowers("rms_norm", "layer_norm")
def _norm(op: Lowering) -> Made:
    """TTNN's are over the last axis, so several are first joined into one."""
    inputs, count = op.inputs, len(op.integers("normalized_shape", [0]))
    sizes = op.take(1)[0].spec.shape
    if count > 1:
        width = prod(sizes[-count:])
        sizes = (*sizes[:-count], width)
        inputs = [op.viewed(inputs[0], sizes), *(op.viewed(each, [width]) for each in inputs[1:])]
    given = op.integers("operandSegmentSizes", [1, len(inputs) > 1, len(inputs) > 2])
    properties = {
        "epsilon": "1.0e-05 : f32",  # TTNN's own default is far smaller
        **op.properties("normalized_shape"),
        "operandSegmentSizes": i32_array(given[:3]),
    }
    return _into_result(op, op.name, inputs, properties, sizes)


@lowers("batch_norm", "batch_norm_inference")
def _batch_norm(op: Lowering) -> Made:
    """TTNN's takes NCHW, and its statistics before its scale and offset, each as 1×C×1×1."""
    (source, scale, offset, mean, variance), axis = op.take(5), op.axis("dimension")
    sizes = source.spec.shape
    if (len(sizes), axis) != (4, 1):
        sizes = (prod(sizes[:axis]), sizes[axis], 1, prod(sizes[axis + 1 :]))
    operands = [
        op.viewed(source, sizes),
        *(op.viewed(each, [1, sizes[1], 1, 1]) for each in (mean, variance, scale, offset)),
    ]
    properties = {**op.properties("dimension"), "operandSegmentSizes": i32_array([1] * 5)}
    return _into_result(op, op.name, operands, properties, sizes)


@lowers("group_norm")
def _group_norm(op: Lowering) -> Made:
    """TTNN's takes batch × 1 × pixels × channels."""
    (source,), axis = op.take(1), op.axis("channel_dim", -1)
    order = [*(each for each in range(len(source.spec.shape)) if each != axis), axis]
    source = op.permuted(source, order)
    sizes = source.spec.shape
    rows = (sizes[0], 1, prod(sizes[1:-1]), sizes[-1])
    operands = [op.viewed(source, rows), *op.inputs[1:]]
    properties = {**op.properties("channel_dim"), **op.segments()}
    if order == sorted(order):
        return _into_result(op, op.name, operands, properties, rows)
    normalized = op.viewed(op.emit(op.name, operands, properties, op.shaped(rows)), sizes)
    return op.permuted(normalized, [order.index(each) for each in range(len(order))], op.result)


@lowers("dot_general")
def _dot_general(op: Lowering) -> Made:
    """Brings each side to batch × rows × columns."""
    matrices = []
    for source, side in zip(op.take(2), ("lhs", "rhs"), strict=True):
        sizes = source.spec.shape
        batch, summed = (
            axes_of(op.integers(f"{kind}_dims_{side}", []), len(sizes)) for kind in ("batch", "contract")
        )
        rest = [axis for axis in range(len(sizes)) if axis not in (*batch, *summed)]
        groups = (rest, summed) if side == "lhs" else (summed, rest)
        shape = (*(sizes[axis] for axis in batch), *(prod(sizes[axis] for axis in group) for group in groups))
        matrices.append(op.viewed(op.permuted(source, [*batch, *groups[0], *groups[1]]), shape))
    flags = {} if op.syntax.has_destinations else {"transpose_a": "false", "transpose_b": "false"}
    left, right = (each.spec.shape for each in matrices)
    return _into_result(op, "matmul", matrices, flags, (*left[:-1], right[-1]))
