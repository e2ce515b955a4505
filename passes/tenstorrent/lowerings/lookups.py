"""Ops that pick slices by index. TTNN does that as an embedding, which picks rows."""

from collections.abc import Sequence
from math import prod

from irlens.core.tenstorrent.attributes import Malformed, axes_of
from irlens.core.tenstorrent.dtypes import DTYPES
from irlens.core.tenstorrent.layout import DRAM, TensorSpec
from irlens.passes.tenstorrent.lowering import Lowering, Made, Operand, lowers


def _picked(
    op: Lowering, source: Operand, axis: int, indices: Operand, spec: TensorSpec, order: Sequence[int]
) -> Operand:
    """The slices along `axis`, as the indices' axes and then the source's others, permuted by `order`."""
    sizes = source.spec.shape
    rest = [each for each in range(len(sizes)) if each != axis]
    width = prod(sizes[each] for each in rest)
    table = op.viewed(op.permuted(source, [axis, *rest]), [sizes[axis], width])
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
    sizes, mapped, offsets = source.spec.shape, op.numbers("start_index_map"), op.numbers("offset_dims")
    batch = [axis for axis in range(len(op.result.shape)) if axis not in offsets]
    picked = [op.result.shape[axis] for axis in batch]
    if (
        len(mapped) != 1
        or op.numbers("collapsed_slice_dims", []) != mapped
        or op.numbers("slice_sizes") != [1 if axis in mapped else size for axis, size in enumerate(sizes)]
        or prod(picked) != prod(indices.spec.shape)
    ):
        raise Malformed("only a gather of whole slices along one axis is an embedding")
    order = [(batch + offsets).index(axis) for axis in range(len(op.result.shape))]
    return _picked(op, source, mapped[0], op.viewed(indices, picked), op.result, order)


@lowers("reverse")
def _reverse(op: Lowering) -> Made:
    (made,), shape = op.take(1), op.result.shape
    for axis in axes_of(op.numbers("dimensions"), len(shape)):
        backwards = {"start": f"{shape[axis] - 1} : i64", "end": "-1 : i64", "step": "-1 : i64"}
        indices = op.create("arange", backwards, TensorSpec((shape[axis],), DTYPES["si32"], True, DRAM))
        order = [*range(1, axis + 1), 0, *range(axis + 1, len(shape))]
        made = _picked(op, made, axis, indices, op.result, order)
    return op.converted(made, op.result)
