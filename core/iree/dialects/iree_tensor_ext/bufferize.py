"""A load is a view of its binding, and a store copies unless its source is that view."""

import re

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import IREE_MODELS, Model
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.iree.bufferizing import STORED, written

_VIEW = "builtin.unrealized_conversion_cast"  # the binding has no memref yet, so this stands for its subview
_WINDOW = re.compile(r"(?:offsets|sizes|strides) = (?:\[[^\]]*\]|array<[^>]*>)")

IREE_MODELS.register("iree_tensor_ext.dispatch.tensor.store")(Model)


@IREE_MODELS.register("iree_tensor_ext.dispatch.tensor.load")
class Load(Model):
    contiguous_results = False

    def is_writable(self, value: SSAValue) -> bool:
        return isinstance(value.owner, Operation) and "<readonly:" not in str(value.owner.operands[0].type)


@RULES.register("iree_tensor_ext.dispatch.tensor.load")
def load(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    return [_view(builder, op, operands, op.results[0].type)]


@RULES.register("iree_tensor_ext.dispatch.tensor.store")
def store(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    source, *part = operands
    view = rewriter.root(source).owner
    is_there = isinstance(view, Operation) and view.properties.get("window") == _window(op)
    if not (is_there and isinstance(view, Operation) and list(view.operands) == part):
        builder.copy(source, _view(builder, op, part, op.operands[0].type), STORED)
    return []


def _view(builder: Builder, op: Operation, part: Values, tensor: Attribute) -> SSAValue:
    return builder.value(_VIEW, part, Layout.of(tensor).dynamic().type, window=_window(op))


def _window(op: Operation) -> StringAttr:
    return StringAttr(" ".join(_WINDOW.findall(written(op))))
