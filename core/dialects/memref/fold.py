"""Folds the casts, sizes, views and copies of buffers."""

from xdsl.dialects import memref
from xdsl.ir import Operation

from irlens.core.ir.building.generic import create_slice
from irlens.core.ir.building.types import subview_type
from irlens.core.ir.folding import shapes
from irlens.core.ir.folding.folder import FOLDS, Folder, first_of
from irlens.core.ir.semantics.buffer_views import same_view
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.windows import kept_dims, window_of
from irlens.core.ir.types import shape_of

FOLDS.register("memref.cast")(shapes.fold_cast)
FOLDS.register("memref.dim")(first_of(shapes.fold_dim, shapes.look_through_casts))
FOLDS.register("memref.rank")(shapes.fold_rank)
FOLDS.register("memref.alloc", "memref.alloca")(shapes.fold_allocation)
FOLDS.register("memref.load", "memref.dealloc")(shapes.look_through_casts)


@FOLDS.register("memref.store")
def _store(op: Operation, folder: Folder) -> bool:
    """The stored value may be a buffer too, and has to keep its type."""
    target = shapes.uncast(op.operands[1])
    if is_changed := target is not op.operands[1]:
        op.operands[1] = target
    return is_changed


@FOLDS.register("memref.copy")
def _copy(op: Operation, folder: Folder) -> bool:
    source, target = op.operands
    if same_view(source, target) or 0 in shape_of(source):
        return folder.replace(op)
    # MLIR wants both sides to have compatible shapes, which the casts may be there for.
    sizes = zip(shape_of(shapes.uncast(source)), shape_of(shapes.uncast(target)), strict=False)
    return all(a == b or None in (a, b) for a, b in sizes) and shapes.look_through_casts(op, folder)


@FOLDS.register("memref.subview")
def _subview(op: Operation, folder: Folder) -> bool:
    source, wanted, kept = op.operands[0], op.results[0].type, kept_dims(op)
    is_whole = len(kept) == len(shape_of(source)) and shapes.is_whole(op, source)
    if is_whole and shapes.can_cast(source.type, wanted):
        return folder.replace(op, shapes.cast_before(op, source, wanted, folder))
    window, precise = shapes.static_window(op), shapes.uncast(source)
    if window == window_of(op) and precise is source:
        return False
    if shapes.facts_of(precise.type) is None or not shapes.is_in_bounds(window, shape_of(precise)):
        return False
    view = subview_type(precise.type, window, set(range(len(window))) - set(kept))
    if not shapes.can_cast(view, wanted):
        return False  # it drops other dimensions of size 1 than those assumed
    new = create_slice(memref.SubviewOp, [precise], window, wanted)
    folder.replace_by(op, new)
    shapes.retype(new.results[0], view)
    return True


@FOLDS.register("memref.collapse_shape", "memref.expand_shape")
def _reshape(op: Operation, folder: Folder) -> bool:
    inner, result = made_by(op.operands[0], "memref.collapse_shape", "memref.expand_shape"), op.results[0]
    is_undone = inner and inner.operands[0].type == result.type and None not in shape_of(result)
    return bool(is_undone) and folder.replace(op, inner.operands[0])
