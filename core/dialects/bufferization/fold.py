"""Folds allocations, and round trips between tensors and buffers."""

from xdsl.ir import Operation

from irlens.core.ir.folding import shapes
from irlens.core.ir.folding.folder import FOLDS, Folder
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.memref_layouts import Layout

FOLDS.register("bufferization.alloc_tensor")(shapes.fold_allocation)


@FOLDS.register("bufferization.to_tensor")
def _to_tensor(op: Operation, folder: Folder) -> bool:
    """Only where nothing can have written to the buffer."""
    inner = made_by(op.operands[0], "bufferization.to_buffer")
    if not inner or inner.operands[0].type != op.results[0].type:
        return False
    is_unwritten = inner.next_op is op or "read_only" in inner.properties
    return is_unwritten and folder.replace(op, inner.operands[0])


@FOLDS.register("bufferization.to_buffer")
def _to_buffer(op: Operation, folder: Folder) -> bool:
    inner, wanted = made_by(op.operands[0], "bufferization.to_tensor"), op.results[0].type
    if not inner:
        return False
    buffer = inner.operands[0]
    if buffer.type != wanted and not (
        shapes.says_as_much(buffer.type, wanted) and Layout.of(buffer.type).can_be_cast_to(Layout.of(wanted))
    ):
        return False
    return folder.replace(op, shapes.cast_before(op, buffer, wanted, folder))
