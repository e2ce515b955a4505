"""Ops that convert, make or rearrange tensors."""

from collections.abc import Sequence

from irlens.core.tenstorrent.attributes import Malformed, axes_of
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.passes.tenstorrent.emitter import i32_list
from irlens.passes.tenstorrent.lowering import Lowering, Made, Operand, lowers, spell_shape


@lowers("to_layout")
def _to_layout(op: Lowering) -> Made:
    return op.convert(op.take(1)[0], op.result)


@lowers("typecast")
def _typecast(op: Lowering) -> Made:
    (source,) = op.take(1)
    if source.spec.with_dtype(op.result.dtype) != op.result or op.result.on_host:
        return op.convert(source, op.result)  # a TTNN cast changes nothing else
    return op.emit("typecast", [source], op.emitter.request(op.result, "dtype"))


@lowers("mesh_shard")
def _mesh_shard(op: Lowering) -> Made:
    return op.emit("mesh_shard", [*op.take(1), op.emitter.device_value(op.op)], op.properties())


@lowers("pad")
def _pad(op: Lowering) -> Made:
    return op.emit("pad", op.inputs, {"use_multicore": "true", **op.properties()})


@lowers("squeeze", "unsqueeze")
def _squeeze(op: Lowering) -> Made:
    return op.reshape(op.take(1)[0], op.result)


@lowers("permute")
def _permute(op: Lowering) -> Made:
    (source,), order = op.take(1), op.integers("permutation")
    return op.permuted(source, axes_of(order, len(source.spec.shape)), op.result)


@lowers("transpose")
def _transpose(op: Lowering) -> Made:
    if not op.result.on_host:
        return op.emit("transpose", op.take(1), op.properties())
    order, first, second = list(range(len(op.result.shape))), op.axis("dim0"), op.axis("dim1")
    order[first], order[second] = second, first
    return op.permuted(op.inputs[0], order, op.result)


def _sliced(op: Lowering, axis: int, taken: range, spec: TensorSpec) -> Operand:
    (source,) = op.take(1)
    ranges = [taken if n == axis else range(size) for n, size in enumerate(source.spec.shape)]
    bounds = {"begins": "start", "ends": "stop", "step": "step"}
    properties = {key: i32_list([getattr(each, field) for each in ranges]) for key, field in bounds.items()}
    return op.emit("slice" if op.syntax.core == "tt" else "slice_static", [source], properties, spec)


@lowers("index")
def _index(op: Lowering) -> Made:
    axis, step = op.axis("dim"), op.integer("step", 1)
    if step < 1:
        raise Malformed("its step is not positive")
    taken = range(op.inputs[0].spec.shape[axis])[op.integer("begin") : op.integer("end") : step]
    return _sliced(op, axis, taken, op.result)


@lowers("index_select")
def _index_select(op: Lowering) -> Made:
    axis, length = op.axis("dim"), op.integer("length")
    shape = op.inputs[0].spec.shape
    starts = range(op.integer("begin"), shape[axis], op.integer("stride", 0) or shape[axis] or 1)
    runs = [range(start, min(start + length, shape[axis])) for start in starts]
    if not runs:
        raise Malformed("it selects nothing")
    if len(runs) == 1:
        return _sliced(op, axis, runs[0], op.result)
    parts = [_sliced(op, axis, run, op.shaped([*shape[:axis], len(run), *shape[axis + 1 :]])) for run in runs]
    return op.emit("concat", parts, {"dim": f"{axis} : si32"})


@lowers("get_dimension_size")
def _dimension_size(op: Lowering) -> Made:
    size = op.take(1)[0].spec.shape[op.axis("dimension")]
    return op.create("full", {"fill_value": f"{size} : i32", "shape": spell_shape(op.result)})


def _spread(op: Lowering, source: Operand, shape: Sequence[int]) -> Operand:
    """Views the source as `shape`, then repeats it up to the result."""
    if tuple(shape) == op.result.shape:
        return op.reshape(source, op.result)
    counts = "x".join(str(whole // (part or 1)) for whole, part in zip(op.result.shape, shape, strict=True))
    return op.emit("repeat", [op.viewed(source, shape)], {"repeat_dims": f"#ttnn.shape<{counts}>"})


@lowers("broadcast", "repeat")
def _broadcast(op: Lowering) -> Made:
    (source,), rank = op.take(1), len(op.result.shape)
    sizes = source.spec.shape
    # In 2024 it names the axes that the input's go to; otherwise those are the last ones.
    axes = op.integers("dimension", range(rank - len(sizes), rank))
    if len(sizes) == rank:
        axes = list(range(rank))
    if len(axes) != len(sizes) or axes != sorted(set(axes)) or not all(0 <= axis < rank for axis in axes):
        raise Malformed("its dimensions do not fit its input")
    return _spread(op, source, [sizes[axes.index(axis)] if axis in axes else 1 for axis in range(rank)])


@lowers("arange")
def _arange(op: Lowering) -> Made:
    shape, (axis,) = op.result.shape, axes_of([op.integer("arange_dimension", 0)], len(op.result.shape))
    properties = op.properties("arange_dimension")
    if len(shape) == 1:
        return op.create("arange", properties)
    line = op.create("arange", properties, op.shaped([shape[axis]]))
    return _spread(op, line, [size if n == axis else 1 for n, size in enumerate(shape)])
