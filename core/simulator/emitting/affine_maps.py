"""Affine expressions as Python, which serves for integers and for arrays of them alike."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from irlens.core.simulator.code import as_tuple

_OPERATORS = {
    AffineBinaryOpKind.Add: "({} + {})",
    AffineBinaryOpKind.Mul: "({} * {})",
    AffineBinaryOpKind.Mod: "({} % {})",
    AffineBinaryOpKind.FloorDiv: "({} // {})",
    AffineBinaryOpKind.CeilDiv: "(-(-{} // {}))",
}


def expression_source(expression: AffineExpr, operands: Sequence[str], dimensions: int) -> str:
    """`operands` are the dimensions, then the symbols."""
    if isinstance(expression, AffineBinaryOpExpr):
        sides = (expression_source(side, operands, dimensions) for side in (expression.lhs, expression.rhs))
        return _OPERATORS[expression.kind].format(*sides)
    if isinstance(expression, AffineConstantExpr):
        return f"({expression.value:d})"
    assert isinstance(expression, AffineDimExpr | AffineSymExpr)
    return operands[expression.position + (dimensions if isinstance(expression, AffineSymExpr) else 0)]


def map_sources(affine_map: AffineMap, operands: Sequence[str]) -> list[str]:
    return [expression_source(result, operands, affine_map.num_dims) for result in affine_map.results]


def extreme_source(function: str, affine_map: AffineMap, operands: Sequence[str]) -> str:
    """The `min` or `max` of the map's results."""
    results = map_sources(affine_map, operands)
    return results[0] if len(results) == 1 else f"{function}({', '.join(results)})"


@cache
def map_function(affine_map: AffineMap) -> Callable[..., tuple[Any, ...]]:
    names = [f"d{number}" for number in range(affine_map.num_dims + affine_map.num_symbols)]
    source = f"lambda {', '.join(names)}: {as_tuple(map_sources(affine_map, names))}"
    function: Callable[..., tuple[Any, ...]] = eval(source)  # only operators, integers and those names
    return function


def plain_dimension(expression: AffineExpr) -> int | None:
    return expression.position if isinstance(expression, AffineDimExpr) else None
