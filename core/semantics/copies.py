"""Which ops do nothing but copy one buffer into another."""

from xdsl.ir import Operation, SSAValue

from irlens.core.engine.opaque import op_name
from irlens.core.semantics.structured import structured
from irlens.core.semantics.types import is_buffer

_SOURCE_FIRST = ("memref.copy", "linalg.copy", "bufferization.clone")


def copy_ends(op: Operation) -> tuple[SSAValue, SSAValue] | None:
    """The source and the target, or None if the op is no such copy."""
    values = (*op.operands, *op.results)
    buffers = [each for each in values if is_buffer(each.type)]
    if len(buffers) != 2:
        return None
    if op_name(op) in _SOURCE_FIRST or _is_generic_copy(op):
        return buffers[0], buffers[1]
    return (buffers[1], buffers[0]) if op_name(op) == "gpu.memcpy" else None


def _is_generic_copy(op: Operation) -> bool:
    """A transpose or a broadcast is none, although its body looks the same."""
    model = structured(op) if op.name == "linalg.generic" else None
    if model is None or (len(model.inputs), len(model.outputs)) != (1, 1):
        return False
    (end, *others), (read, written) = model.body.ops, model.indexing_maps
    return not others and list(end.operands) == [model.body.args[0]] and read == written
