"""The ops that allocate, free, and cross between tensors and buffers."""

from xdsl.dialects.builtin import IntegerAttr, NoneAttr
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.attributes import attribute
from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, Untouched
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.types import is_tensor

MODELS.register("bufferization.dealloc_tensor")(Untouched)


@MODELS.register("bufferization.alloc_tensor")
class AllocTensor(Model):
    def leaves_undefined(self, op: Operation) -> bool:
        return not any(is_tensor(operand.type) for operand in op.operands)


@MODELS.register("bufferization.to_tensor")
class ToTensor(Model):
    contiguous_results = False

    def is_writable(self, value: SSAValue) -> bool:
        return isinstance(value.owner, Operation) and attribute(value.owner, "writable") is not None

    def obstacle(self, op: Operation, written_name: str) -> str:
        if attribute(op, "restrict") is not None or not op.results[0].first_use:
            return ""
        return "has no 'restrict', so its tensor may share a buffer with any other"


@MODELS.register("bufferization.to_buffer")
class ToBuffer(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access(reads=True, writes=attribute(op, "read_only") is None)

    def obstacle(self, op: Operation, written_name: str) -> str:
        # `to_buffer` counts as one write where it stands. Its forerunner made no such promise.
        may_write = attribute(op, "read_only") is None and op.results[0].first_use
        if not (written_name.endswith("to_memref") and may_write):
            return ""
        return "takes a buffer that is not 'read_only' from a tensor, and later writes to it cannot be seen"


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


@RULES.register("bufferization.alloc_tensor")
def alloc_tensor(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    tensor, space = op.results[0].type, op.get_attr_or_prop("memory_space")
    copied = next((new for old, new in zip(op.operands, operands, strict=True) if is_tensor(old.type)), None)
    if copied is not None:
        layout = Layout.of(tensor, Layout.of(copied.type).space if space is None else _space(space))
        return [builder.duplicate(copied, "asks for a copy", layout)]
    layout = builder.default_layout(tensor) if space is None else Layout.of(tensor, _space(space))
    return [builder.allocate(layout, operands[: layout.sizes.count(None)])]


def _space(written: Attribute) -> Attribute:
    """In a memref type, space 0 is the default and is left out."""
    return NoneAttr() if isinstance(written, IntegerAttr) and written.value.data == 0 else written


@RULES.register("bufferization.dealloc_tensor")
def dealloc_tensor(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    builder.effect("memref.dealloc", operands[0])
    return []


@RULES.register("bufferization.to_buffer")
def to_buffer(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return [builder.convert(operands[0], Layout.of(op.results[0].type), "as its result")]


@RULES.register("bufferization.materialize_in_destination")
def materialize(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    source, destination = operands
    if rewriter.root(source) is not rewriter.root(destination):
        builder.copy(
            source, destination, "copies its source, which was computed elsewhere, to its destination"
        )
    return [destination] if op.results else []
