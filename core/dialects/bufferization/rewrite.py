"""The `bufferization` ops, which allocate, free, and cross between tensors and buffers."""

from xdsl.dialects.builtin import IntegerAttr, NoneAttr
from xdsl.ir import Attribute, Operation

from irlens.core.bufferization.rewrite.builder import Builder
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter, Values
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.types import is_tensor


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
