"""An op's static parts, read by their names in MLIR's generic form."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr
from xdsl.ir import Operation, SSAValue


def attribute(op: Operation, name: str) -> Any:
    """The property or attribute, or None."""
    return op.get_attr_or_prop(name)


def numbers_of(op: Operation, name: str) -> Any:
    """An integer as an int, and an array in any spelling as a list, nested as it is. Empty if it has none."""
    return _numbers(attribute(op, name))


def string_of(op: Operation, name: str) -> str:
    """A string, or the outermost name in a reference to a symbol. Empty if it has neither."""
    found = attribute(op, name)
    found = found.root_reference if isinstance(found, SymbolRefAttr) else found
    return found.data if isinstance(found, StringAttr) else ""


def is_private(symbol: Operation) -> bool:
    return string_of(symbol, "sym_visibility") == "private"


def callee_name(call: Operation) -> str:
    return string_of(call, "callee")


def operand_groups(op: Operation) -> list[Sequence[SSAValue]]:
    operands = iter(op.operands)
    return [list(islice(operands, size)) for size in numbers_of(op, "operandSegmentSizes")]


def _numbers(value: Any) -> Any:
    if isinstance(value, IntegerAttr):
        return value.value.data
    if isinstance(value, ArrayAttr):
        return list(map(_numbers, value))
    return [] if value is None else list(value.get_values())
