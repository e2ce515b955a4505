"""What a value is made by, and its constant, looking no further than the op that defines it."""

from typing import Any

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, SSAValue

CONSTANTS = ("arith.constant", "index.constant", "index.bool.constant")


def made_by(value: SSAValue, *names: str) -> Any:
    """The op that defines the value, if it has one of the names."""
    owner = value.owner
    return owner if getattr(owner, "name", None) in names else None  # a block has no name


def constant_of(value: SSAValue) -> Attribute | None:
    op = made_by(value, *CONSTANTS)
    return op.properties.get("value") if op else None


def integer_of(value: int | SSAValue) -> int | None:
    """The signed value of an integer constant."""
    if isinstance(value, int):
        return value
    constant = constant_of(value)
    return constant.value.data if isinstance(constant, IntegerAttr) else None


def folded(index: int | SSAValue) -> int | SSAValue:
    number = integer_of(index)
    return index if number is None else number


def looking_through(value: SSAValue, *names: str) -> SSAValue:
    """The first operand of any such ops that lead to the value."""
    while op := made_by(value, *names):
        value = op.operands[0]
    return value
