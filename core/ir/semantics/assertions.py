"""Exporters guard divisions and lookups with a `cf.assert` in the body of an op that is otherwise pure."""

from xdsl.ir import Operation

from irlens.core.ir.semantics.effects import NONE, own_effects


def has_assertion(op: Operation) -> bool:
    return any(is_assertion(inner) for inner in op.walk())


def first_effect(op: Operation) -> Operation | None:
    """The op itself, or one inside it, that does more than compute and assert."""
    return next((each for each in op.walk() if not is_assertion(each) and own_effects(each) != NONE), None)


def is_assertion(op: Operation) -> bool:
    return op.name == "cf.assert"
