"""A constant is read-only and becomes a global. A select may be either of its operands."""

import re

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Attribute, Block, Operation

from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, Access, Alias, Model, ReadOnly, View
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.memref_layouts import Layout, common_layout
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.types import is_tensor

MODELS.register("arith.index_cast")(View)


@MODELS.register("arith.constant")
class Constant(ReadOnly):
    is_plain = True


@MODELS.register("arith.select")
class Select(Model):
    def applies(self, op: Operation) -> bool:
        return not is_tensor(op.operands[0].type)  # a tensor of conditions picks elements, not a buffer

    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.results[0], definite=False),))


@RULES.register("arith.constant")
def constant(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    layout = builder.default_layout(op.results[0].type)
    return [builder.value("memref.get_global", [], layout.type, name=_global(builder, op, layout))]


def _global(builder: Builder, op: Operation, layout: Layout) -> Attribute:
    """One for all equal constants of a module."""
    modules = (each for each in ancestors(op) if each.name == "builtin.module")
    module = next(modules, builder.ledger.program.module)
    contents, known = op.properties["value"], builder.ledger.globals
    key = module, contents, layout.space
    if key not in known:
        body = module.regions[0].block
        stem = "x".join([*map(str, layout.sizes), re.sub(r"\W", "", str(layout.element))])
        name = builder.ledger.free_symbol(body, f"__constant_{stem}")
        properties = {
            "sym_name": StringAttr(name),
            "sym_visibility": StringAttr("private"),
            "type": layout.type,
            "initial_value": contents,
            "constant": UnitAttr(),
        }
        made = builder.create("memref.global", properties=properties | builder.alignment())
        assert body.first_op is not None
        body.insert_op_before(made, body.first_op)
        known[key] = SymbolRefAttr(name)
    return known[key]


@RULES.register("arith.select")
def select(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    condition, *choices = operands
    layout = common_layout([Layout.of(each.type) for each in choices])
    if layout is None:
        raise builder.error("chooses between buffers in different memory spaces")
    return builder.remake(
        [condition, *(builder.cast(each, layout) for each in choices)], [layout.type]
    ).results


@RULES.register("arith.index_cast")
def index_cast(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    """The elements change size, so this takes a new buffer although the analysis allows the old one."""
    source = Layout.of(operands[0].type)
    layout = Layout.of(op.results[0].type, source.space)
    result = builder.allocate_sized(layout, builder.sizes(operands[0]))
    body = Block(arg_types=[source.element, layout.element])
    body.add_op(cast := builder.create(op.name, [body.args[0]], [layout.element]))
    builder.elementwise(operands, result, body, cast.results[0])
    return [result]
