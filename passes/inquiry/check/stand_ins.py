"""Whether two steps that ran on stand-ins had the same weights, without which they cannot be compared."""

from dataclasses import dataclass

from xdsl.dialects.builtin import DenseResourceAttr
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.ir.types import is_tensor
from irlens.core.records.stand_ins import StandIn
from irlens.core.records.trace import Run

_NAMELESS = "__elided__"


@dataclass(frozen=True, slots=True)
class Footing:
    """The stand-ins of a run, and how much of its program a compiler could still fold into them."""

    stand_ins: frozenset[StandIn] = frozenset()
    constants: int = 0
    foldable: int = 0


def footing_of(program: Program, run: Run) -> Footing:
    if not run.stand_ins:
        return Footing()
    known: dict[SSAValue, bool] = {}  # the values that need no input, and whether they need a weight
    constants = foldable = 0
    for op in program.module.walk():
        if not op.results or not all(each in known for each in op.operands):
            continue
        is_derived = any(known[each] for each in op.operands)
        known |= dict.fromkeys(op.results, is_derived or _is_weight(op))
        foldable += is_derived and is_tensor(op.results[0].type)
        constants += _holds_data(op) and op.results[0].first_use is not None
    return Footing(frozenset(run.stand_ins), constants, foldable)


def why_not_comparable(before: Footing, after: Footing, saw_weights: bool) -> str:
    """Ask it where results differ. A pass of a log `saw_weights`: they were elided only when printed."""
    if new := min(after.stand_ins - before.stand_ins, key=str, default=None):
        return f"not comparable: the pass rewrote a constant, and the new one, {new}, is elided"
    if saw_weights and before.stand_ins - after.stand_ins:
        return "not comparable: the pass folded an elided constant, whose real values it had"
    is_nameless = any(each.name == _NAMELESS for each in after.stand_ins)
    has_shrunk = after.foldable < before.foldable or after.constants < before.constants
    if saw_weights and is_nameless and has_shrunk:
        return "not comparable: the pass may have folded ops into an elided constant"
    return ""


def _is_weight(op: Operation) -> bool:
    return isinstance(op.get_attr_or_prop("value"), DenseResourceAttr) or "global" in op_name(op)


def _holds_data(op: Operation) -> bool:
    is_constant = op_name(op).endswith("constant") or "global" in op_name(op)
    return is_constant and str(op.results[0].type) != "index"
