"""The two buffers of a copy."""

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.types import is_buffer
from irlens.core.reading.traits import Copy, traits_of


def copy_ends(op: Operation) -> tuple[SSAValue, SSAValue] | None:
    """The source and the target, or None if the op is no copy of a whole buffer."""
    traits = traits_of(op_name(op))
    buffers = [x for x in (*op.operands, *op.results) if is_buffer(x.type)] if traits.copies_whole else []
    if len(buffers) < 2 or (traits.copy is Copy.IF_IDENTITY and not _is_identity(op)):
        return None
    return (buffers[1], buffers[0]) if traits.copy is Copy.WHOLE_TO_FIRST else (buffers[0], buffers[1])


def _is_identity(op: Operation) -> bool:
    model = structured(op)
    if model is None or len(op.operands) != 2 or len(set(model.indexing_maps)) != 1:
        return False
    end = model.body.first_op
    return end is not None and end.next_op is None and tuple(end.operands) == model.body.args[:1]
