"""A slice of a slice is never merged: fusion follows such chains from one loop level to the next."""

from dataclasses import replace
from itertools import chain

from xdsl.dialects import tensor
from xdsl.ir import Operation

from irlens.core.ir.building.generic import create_slice
from irlens.core.ir.building.types import resized
from irlens.core.ir.folding import shapes
from irlens.core.ir.folding.folder import FOLDS, Folder, first_of
from irlens.core.ir.semantics.constants import integer_of, made_by
from irlens.core.ir.semantics.slices import padding_of
from irlens.core.ir.semantics.windows import kept_dims, same_window, window_of
from irlens.core.ir.types import shape_of

FOLDS.register("tensor.cast")(shapes.fold_cast)
FOLDS.register("tensor.dim")(first_of(shapes.fold_dim, shapes.look_through_casts))
FOLDS.register("tensor.rank")(shapes.fold_rank)
FOLDS.register("tensor.empty")(shapes.fold_allocation)


def _is_same_place(first: Operation, second: Operation) -> bool:
    return same_window(window_of(first), window_of(second))


@FOLDS.register("tensor.extract_slice")
def _extract_slice(op: Operation, folder: Folder) -> bool:
    source, result = op.operands[0], op.results[0]
    if source.type == result.type and shapes.is_whole(op, source):
        return folder.replace(op, source)
    insert = made_by(source, "tensor.insert_slice")
    if insert and insert.operands[0].type == result.type and _is_same_place(op, insert):
        return folder.replace(op, insert.operands[0])
    window, precise, kept = shapes.static_window(op), shapes.uncast(source), kept_dims(op)
    if made_by(source, "tensor.empty"):
        dynamic = [size for dim in kept if not isinstance(size := window_of(op)[dim].size, int)]
        return folder.replace_by(op, tensor.EmptyOp(dynamic, result.type))
    if (window == window_of(op) and precise is source) or not shapes.is_in_bounds(window, shape_of(precise)):
        return False
    new = create_slice(tensor.ExtractSliceOp, [precise], window, result.type)
    folder.replace_by(op, new)
    shapes.retype(new.results[0], resized(result.type, (window[dim].size for dim in kept)))
    return True


def _needless_insert(op: Operation, folder: Folder) -> bool:
    tile, destination = op.operands[:2]
    if tile.type == destination.type and shapes.is_whole(op, destination):
        return folder.replace(op, tile)
    extract = made_by(tile, "tensor.extract_slice")
    is_put_back = extract and extract.operands[0] is destination and _is_same_place(op, extract)
    if is_put_back or 0 in shape_of(tile):
        return folder.replace(op, destination)
    if (earlier := made_by(destination, op.name)) and _is_same_place(op, earlier):
        op.operands[1] = earlier.operands[1]
        return True
    return False


@FOLDS.register("tensor.parallel_insert_slice")
def _static_insert(op: Operation, folder: Folder) -> bool:
    """The sizes come from constants, and from a tile that was static before its cast."""
    tile, kept, window = shapes.uncast(op.operands[0]), kept_dims(op), list(shapes.static_window(op))
    destination = shapes.uncast(op.operands[1]) if op.results else op.operands[1]
    for dim, size in zip(kept, shape_of(tile), strict=True):
        if size is not None and not isinstance(window[dim].size, int):
            window[dim] = replace(window[dim], size=size)
    wanted = resized(tile.type, (window[dim].size for dim in kept))
    if tuple(window) == window_of(op) and destination is op.operands[1]:
        return False
    is_inside = shapes.is_in_bounds(tuple(window), shape_of(destination))
    if not is_inside or not shapes.can_cast(tile.type, wanted):
        return False
    anchor = op if op.results else op.parent_op() or op  # `scf.forall.in_parallel` holds only inserts
    operands = [shapes.cast_before(anchor, tile, wanted, folder), destination]
    new = create_slice(type(op), operands, tuple(window), next(iter(op.result_types), None))
    folder.replace_by(op, new)
    for result in new.results:
        shapes.retype(result, destination.type)
    return True


FOLDS.register("tensor.insert_slice")(first_of(_needless_insert, _static_insert))


@FOLDS.register("tensor.extract")
def _extract(op: Operation, folder: Folder) -> bool:
    source, *indices = op.operands
    if splat := made_by(source, "tensor.splat"):
        return folder.replace(op, splat.operands[0])
    if (insert := made_by(source, "tensor.insert")) and list(insert.operands[2:]) == indices:
        return folder.replace(op, insert.operands[0])
    place = 0
    for index, size in zip(map(integer_of, indices), shape_of(source), strict=True):
        if index is None or size is None or not 0 <= index < size:
            return shapes.look_through_casts(op, folder)
        place = place * size + index
    listed = made_by(source, "tensor.from_elements")
    return bool(listed) and folder.replace(op, listed.operands[place])


@FOLDS.register("tensor.collapse_shape", "tensor.expand_shape")
def _reshape(op: Operation, folder: Folder) -> bool:
    """With at most one dynamic size, equal types are equal shapes."""
    source, result = op.operands[0], op.results[0]
    inner = made_by(source, "tensor.collapse_shape", "tensor.expand_shape")
    for earlier in (source, *(inner.operands[:1] if inner else ())):
        if earlier.type == result.type and shape_of(result).count(None) <= 1 and 0 not in shape_of(result):
            return folder.replace(op, earlier)
    return False


@FOLDS.register("tensor.pad")
def _pad(op: tensor.PadOp, folder: Folder) -> bool:
    amounts = chain(*padding_of(op))
    source, wanted = op.operands[0], op.results[0].type
    if "nofold" in op.properties or any(integer_of(amount) != 0 for amount in amounts):
        return False
    return shapes.can_cast(source.type, wanted) and folder.replace(
        op, shapes.cast_before(op, source, wanted, folder)
    )
