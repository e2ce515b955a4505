"""Ops that pick slices by index. TTNN does that as an embedding, which picks rows."""

from collections.abc import Sequence
from math import prod

from irlens.core.tenstorrent.attributes import Malformed, axes_of
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.layout import DRAM, TensorSpec
from irlens.passes.tenstorrent.emitter import i32_list
from irlens.passes.tenstorrent.lowering import Lowering, Made, Operand, lowers


def _picked(
    op: Lowering, source: Operand, axes: Sequence[int], indices: Operand, order: Sequence[int]
) -> Operand:
    """Slices by their number along `axes`: the indices' axes and then the source's others, put in `order`."""
    sizes, spec = source.spec.shape, op.result
    rest = [each for each in range(len(sizes)) if each not in axes]
    count, width = (prod(sizes[each] for each in group) for group in (axes, rest))
    table = op.viewed(op.permuted(source, [*axes, *rest]), [count, width])
    operands = [
        op.converted(each, TensorSpec(each.spec.shape, dtype, False, DRAM))
        for each, dtype in ((indices, DTYPES["u32"]), (table, table.spec.dtype))
    ]
    rows, is_in_order = (*indices.spec.shape, width), list(order) == sorted(order)
    made = op.emit("embedding", operands, {}, spec if is_in_order and rows == spec.shape else op.shaped(rows))
    if not is_in_order:
        made = op.viewed(made, [*indices.spec.shape, *(sizes[each] for each in rest)])
    return op.permuted(made, order, spec)


@lowers("gather")
def _gather(op: Lowering) -> Made:
    source, indices = op.take(2)
    if op.has("dim"):
        return op.emit("gather", [source, indices], op.properties())
    sizes, mapped, offsets = source.spec.shape, op.integers("start_index_map"), op.integers("offset_dims")
    batch = [axis for axis in range(len(op.result.shape)) if axis not in offsets]
    picked = [op.result.shape[axis] for axis in batch]
    if (
        not mapped
        or op.integers("collapsed_slice_dims", []) != sorted(axes_of(mapped, len(sizes)))
        or op.integers("slice_sizes") != [1 if axis in mapped else size for axis, size in enumerate(sizes)]
        or prod(picked) * len(mapped) != prod(indices.spec.shape)
    ):
        raise Malformed("only a gather of whole slices is an embedding")
    if len(mapped) > 1:
        indices = _numbered(op, indices, [sizes[axis] for axis in mapped])
    order = [(batch + offsets).index(axis) for axis in range(len(op.result.shape))]
    return _picked(op, source, mapped, op.viewed(indices, picked), order)


def _numbered(op: Lowering, indices: Operand, sizes: Sequence[int]) -> Operand:
    """From vectors of indices along axes of these sizes to single numbers."""
    shape = indices.spec.shape
    (axis,) = axes_of([op.integer("index_vector_dim")], len(shape))
    strides = [prod(sizes[place + 1 :]) for place in range(len(sizes))]
    constant = {"value": f"dense<{strides}> : tensor<{len(sizes)}xi32>"}
    line = op.create("constant", constant, _integers([len(sizes)]))
    factors = op.viewed(line, [len(sizes), *[1] * (len(shape) - axis - 1)])
    scaled = op.emit("multiply", [op.converted(indices, _integers(shape)), factors], {}, _integers(shape))
    summing = {"dim_arg": i32_list([axis]), "keep_dim": "false"}
    return op.emit("sum", [scaled], summing, _integers([*shape[:axis], *shape[axis + 1 :]]))


def _integers(shape: Sequence[int]) -> TensorSpec:
    return TensorSpec(tuple(shape), DTYPES["si32"], True, DRAM)


@lowers("reverse")
def _reverse(op: Lowering) -> Made:
    (made,), shape = op.take(1), op.result.shape
    for axis in axes_of(op.integers("dimensions"), len(shape)):
        backwards = {"start": f"{shape[axis] - 1} : i64", "end": "-1 : i64", "step": "-1 : i64"}
        indices = op.create("arange", backwards, _integers([shape[axis]]))
        order = [*range(1, axis + 1), 0, *range(axis + 1, len(shape))]
        made = _picked(op, made, [axis], indices, order)
    return op.converted(made, op.result)
