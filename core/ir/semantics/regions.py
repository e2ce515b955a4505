"""The ops and regions that clean-ups have to treat with care."""

from xdsl.ir import Operation
from xdsl.traits import IsolatedFromAbove, IsTerminator

from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.structured import STRUCTURES
from irlens.core.ir.types import is_buffer
from irlens.core.reading.traits import Flow, traits_of


def may_be_isolated(op: Operation) -> bool:
    """Whether its regions may be forbidden to use a value from outside."""
    return is_opaque(op) or op.has_trait(IsolatedFromAbove)


def has_fixed_body(op: Operation) -> bool:
    """Whether the op prescribes what stands in its region."""
    return op.name == "vector.mask" or (op.name != "linalg.generic" and STRUCTURES.get(op.name) is not None)


def is_removable(op: Operation) -> bool:
    """Whether it can go once nothing uses its results. It may read and allocate, but has to end."""
    if not (op.results or op.regions) or op.has_trait(IsTerminator):
        return False
    if op.regions and STRUCTURES.get(op.name) and _yields_to_buffer(op):  # the usual case, told at a glance
        return False
    for each in op.walk():
        effects = own_effects(each)
        if effects.unknown or effects.writes or effects.frees or traits_of(each.name).flow is Flow.WHILE:
            return False
    return True


def _yields_to_buffer(op: Operation) -> bool:
    end = op.regions[0].block.last_op
    return bool(end and end._operands) and is_buffer(op.operands[-1].type)
