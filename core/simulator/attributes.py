"""An op's static parts, read by their names in MLIR's generic form."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from xdsl.dialects import builtin
from xdsl.ir import Operation, SSAValue

from irlens.core.simulator.elements import declared_shape


def attribute(op: Operation, *names: str) -> Any:
    """The first of these properties or attributes that the op has, else None."""
    found = (op.get_attr_or_prop(name) for name in names)
    return next((each for each in found if each is not None), None)


def numbers(value: Any) -> Any:
    """An integer attribute as an int; an array of them as a list, nested as it is."""
    if value is None:
        return []
    if isinstance(value, builtin.IntegerAttr):
        return value.value.data
    if isinstance(value, builtin.ArrayAttr):
        return [numbers(each) for each in value]
    return list(value.get_values())


def operand_groups(op: Operation) -> list[Sequence[SSAValue]]:
    operands = iter(op.operands)
    return [list(islice(operands, size)) for size in numbers(attribute(op, "operandSegmentSizes"))]


def result_sizes(op: Operation, dynamic: Sequence[SSAValue]) -> list[int | SSAValue]:
    """The sizes in the result's type, with the next operand for each that is dynamic."""
    rest = list(reversed(dynamic))
    return [rest.pop() if size is None else size for size in declared_shape(op.results[0].type)]
