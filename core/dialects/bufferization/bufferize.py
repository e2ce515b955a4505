"""What the ops between tensors and buffers read, write and alias."""

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, Untouched
from irlens.core.ir.semantics.types import is_tensor

MODELS.register("bufferization.dealloc_tensor")(Untouched)


def has_flag(op: Operation, name: str) -> bool:
    return op.get_attr_or_prop(name) is not None


@MODELS.register("bufferization.alloc_tensor")
class AllocTensor(Model):
    def leaves_undefined(self, op: Operation) -> bool:
        return not any(is_tensor(operand.type) for operand in op.operands)


@MODELS.register("bufferization.to_tensor")
class ToTensor(Model):
    contiguous_results = False

    def is_writable(self, value: SSAValue) -> bool:
        return isinstance(value.owner, Operation) and has_flag(value.owner, "writable")

    def obstacle(self, op: Operation, written_name: str) -> str:
        if has_flag(op, "restrict") or not op.results[0].first_use:
            return ""
        return "has no 'restrict', so its tensor may share a buffer with any other"


@MODELS.register("bufferization.to_buffer")
class ToBuffer(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(reads=True, writes=not has_flag(op, "read_only"))

    def obstacle(self, op: Operation, written_name: str) -> str:
        # `to_buffer` counts as one write where it stands. Its forerunner made no such promise.
        if written_name.endswith("to_memref") and not has_flag(op, "read_only") and op.results[0].first_use:
            return (
                "takes a buffer that is not 'read_only' from a tensor, and later writes to it cannot be seen"
            )
        return ""


@MODELS.register("bufferization.materialize_in_destination")
class Materialize(Model):
    def access(self, op: Operation, index: int) -> Access:
        if index == 0:
            return Access(reads=True, pinned="nature")
        return Access(writes=True, aliases=(Alias(op.results[0]),), pinned="promises")

    def is_elementwise(self, op: Operation, read: int, write: int) -> bool:
        return True

    def inserts(self, op: Operation) -> bool:
        return True

    def is_inserted_part(self, op: Operation, value: SSAValue) -> bool:
        return value is op.operands[1] and isinstance(value.owner, Operation)
