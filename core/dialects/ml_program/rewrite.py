"""Global tensors become global buffers."""

from xdsl.dialects.builtin import SymbolRefAttr, UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.bufferization.flow import Operand
from irlens.core.bufferization.order import Place
from irlens.core.bufferization.rewrite.builder import Builder
from irlens.core.bufferization.rewrite.rewriter import RULES, Rewriter, Values
from irlens.core.ir.bufferizable.model import UNKNOWN
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.nesting import ancestors, children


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
    if is_mutable and _may_outlast_store(rewriter, op):
        return [builder.duplicate(buffer, "copies a global that may change while its tensor is still needed")]
    return [buffer]


def _find(builder: Builder, op: Operation, tensor: SSAValue) -> tuple[SSAValue, bool]:
    """The global's buffer, and whether it is mutable. Its declaration may have been rewritten already."""
    symbol = op.properties["global"]
    name = symbol.root_reference if isinstance(symbol, SymbolRefAttr) else None
    module = next(each for each in ancestors(op) if each.name == "builtin.module")
    for each in children(module):
        if each.name in ("ml_program.global", "memref.global") and each.properties["sym_name"] == name:
            flags = each.properties
            is_mutable = "constant" not in flags if each.name == "memref.global" else "is_mutable" in flags
            return builder.value(
                "memref.get_global", [], Layout.of(tensor.type).type, name=symbol
            ), is_mutable
    raise builder.error(f"uses {symbol}, which is no ml_program.global of its module")


def _may_outlast_store(rewriter: Rewriter, load: Operation) -> bool:
    flow, loaded = rewriter.flow, load.results[0]
    uses = [use for value in rewriter.sharing.groups[loaded].values for use in flow.uses.get(value, ())]
    if any(map(_hands_on, uses)):
        return True
    spans = [span for use in uses for span in flow.order.may_lie_between(loaded, use.place)]
    return any(
        any(low <= place.start <= high for low, high in spans) and _may_store(place, load)
        for place in flow.order.places.values()
    )


def _hands_on(use: Operand) -> bool:
    """Whether the buffer may be read where the analysis does not look."""
    return use.is_assumed or use.is_of_terminator or use.op.name == "bufferization.to_buffer"


def _may_store(place: Place, load: Operation) -> bool:
    op = place.op
    if op.name == "ml_program.global_store":
        return op.properties["global"] == load.properties["global"]
    return op.name == "func.call" or (place.model is UNKNOWN and own_effects(op).unknown)
