"""A global tensor becomes a global buffer, which only a store may change."""

from functools import partial

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.assembly.symbol_tables import symbol_named
from irlens.core.ir.attributes import string_of
from irlens.core.ir.bufferizable.builder import Builder
from irlens.core.ir.bufferizable.model import MODELS, UNKNOWN, Model, ReadOnly, model_of
from irlens.core.ir.bufferizable.rewriting import RULES, Rewriter, Values
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.types import is_tensor

MODELS.register("ml_program.global_load", "ml_program.global_load_const")(ReadOnly)
MODELS.register("ml_program.global_store")(Model)


@MODELS.register("ml_program.global")
class Global(Model):
    def has_work(self, op: Operation) -> bool:
        return is_tensor(op.properties["type"])


@RULES.register("ml_program.global")
def declare(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    tensor, value = op.properties["type"], op.properties.get("value")
    if value is None or getattr(value, "type", None) != tensor:
        raise builder.error("needs dense elements of its own type as its initial value to become a buffer")
    properties: dict[str, Attribute] = {
        **{name: each for name, each in op.properties.items() if name.startswith("sym_")},
        "type": Layout.of(tensor).type,
        "initial_value": value,
    }
    if "is_mutable" not in op.properties:
        properties["constant"] = UnitAttr()
    builder.insert(builder.create("memref.global", properties=properties))
    return []


@RULES.register("ml_program.global_store")
def store(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    buffer, _ = _find(builder, op, op.operands[0])
    builder.copy(operands[0], buffer, "copies its tensor into the global")
    return []


@RULES.register("ml_program.global_load", "ml_program.global_load_const")
def load(rewriter: Rewriter, builder: Builder, op: Operation, operands: Values) -> Values:
    buffer, is_mutable = _find(builder, op, op.results[0])
    if is_mutable and rewriter.may_outlast(op.results[0], partial(_may_store, op)):
        return [builder.duplicate(buffer, "copies a global that may change while its tensor is still needed")]
    return [buffer]


def _find(builder: Builder, op: Operation, tensor: SSAValue) -> tuple[SSAValue, bool]:
    """The global's buffer, and whether it is mutable. Its declaration may have been rewritten already."""
    symbol, found = op.properties["global"], symbol_named(op, string_of(op, "global"))
    if found is None or found.name not in ("ml_program.global", "memref.global"):
        raise builder.error(f"uses {symbol}, which is no ml_program.global of its module")
    flags = found.properties
    is_mutable = "constant" not in flags if found.name == "memref.global" else "is_mutable" in flags
    return builder.value("memref.get_global", [], Layout.of(tensor.type).type, name=symbol), is_mutable


def _may_store(load: Operation, op: Operation) -> bool:
    if op.name == "ml_program.global_store":
        return op.properties["global"] == load.properties["global"]
    return op.name == "func.call" or (model_of(op) is UNKNOWN and own_effects(op).unknown)
