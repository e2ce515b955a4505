"""A load is a view of its binding, and a store copies unless its source is that view."""

import re

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import IREE_MODELS, Model
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.copies import copy_ends
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.iree.bufferizing import STORED, written
from irlens.core.reading.traits import traits_of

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
    view = (root := rewriter.root(source)).owner
    is_there = isinstance(view, Operation) and view.properties.get("window") == _window(op)
    if builder.ledger.options.init_tensor_elimination and _starts_empty(root):
        rewriter.same_as[root] = _view(builder, op, part, op.operands[0].type)
    elif not (is_there and isinstance(view, Operation) and list(view.operands) == part):
        builder.copy(source, _view(builder, op, part, op.operands[0].type), STORED)
    return []


def _starts_empty(buffer: SSAValue) -> bool:
    """Then IREE's elimination puts the binding in its place."""
    copies = filter(None, (copy_ends(use.operation) for use in buffer.uses))
    is_new = isinstance(buffer.owner, Operation) and traits_of(buffer.owner.name).allocates
    return is_new and all(target is not buffer for _, target in copies)


def _view(builder: Builder, op: Operation, part: Values, tensor: Attribute) -> SSAValue:
    return builder.value(_VIEW, part, Layout.of(tensor).dynamic().type, window=_window(op))


def _window(op: Operation) -> StringAttr:
    return StringAttr(" ".join(_WINDOW.findall(written(op))))
