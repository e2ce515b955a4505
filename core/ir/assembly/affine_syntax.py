"""Affine expressions in MLIR's spelling, semi-affine ones such as `d0 * s0` included."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineConstraintExpr,
    AffineConstraintKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)

if TYPE_CHECKING:
    from irlens.core.ir.assembly.attribute_parser import AttributeParser

Leaf = Callable[[], AffineExpr]
_ADD, _MUL = AffineBinaryOpKind.Add, AffineBinaryOpKind.Mul
_TIGHT = {
    "*": _MUL,
    "floordiv": AffineBinaryOpKind.FloorDiv,
    "ceildiv": AffineBinaryOpKind.CeilDiv,
    "mod": AffineBinaryOpKind.Mod,
}
_SPELLING = {kind: word for word, kind in _TIGHT.items()}


def combine(kind: AffineBinaryOpKind, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    """Like `AffineExpr.binary`, but it takes semi-affine operands and does not distribute."""
    if isinstance(left, AffineConstantExpr):
        if isinstance(right, AffineConstantExpr) and (right.value > 0 or kind in (_ADD, _MUL)):
            return AffineExpr.binary(kind, left, right)
        if kind in (_ADD, _MUL):
            left, right = right, left
    if isinstance(right, AffineConstantExpr):
        if (kind, right.value) in ((_ADD, 0), (_MUL, 1)):
            return left
        if kind is _MUL and (scaled := _scaled(left)):
            return combine(_MUL, scaled[0], AffineConstantExpr(scaled[1] * right.value))
    return AffineBinaryOpExpr(kind, left, right)


def _scaled(expr: AffineExpr) -> tuple[AffineExpr, int] | None:
    if isinstance(expr, AffineBinaryOpExpr) and expr.kind is _MUL:
        return (expr.lhs, expr.rhs.value) if isinstance(expr.rhs, AffineConstantExpr) else None
    return None


def _negated(expr: AffineExpr) -> AffineExpr:
    return combine(_MUL, expr, AffineConstantExpr(-1))


def parse_expr(parser: AttributeParser, leaf: Leaf) -> AffineExpr:
    expr = _parse_term(parser, leaf)
    while sign := parser.parse_optional_characters("+") or parser.parse_optional_characters("-"):
        term = _parse_term(parser, leaf)
        expr = combine(_ADD, expr, term if sign == "+" else _negated(term))
    return expr


def _parse_term(parser: AttributeParser, leaf: Leaf) -> AffineExpr:
    expr = _parse_factor(parser, leaf)
    while kind := _TIGHT.get(parser.word):
        parser.take_word()
        expr = combine(kind, expr, _parse_factor(parser, leaf))
    return expr


def _parse_factor(parser: AttributeParser, leaf: Leaf) -> AffineExpr:
    if parser.parse_optional_characters("-"):
        return _negated(_parse_factor(parser, leaf))
    if parser.parse_optional_characters("("):
        expr = parse_expr(parser, leaf)
        parser.parse_characters(")")
        return expr
    number = parser.parse_optional_integer(allow_boolean=False)
    return leaf() if number is None else AffineConstantExpr(number)


def _parse_space(parser: AttributeParser) -> tuple[int, int, Leaf]:
    dims = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_identifier)
    symbols = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_identifier)
    known: dict[str, AffineExpr] = {name: AffineDimExpr(n) for n, name in enumerate(dims)}
    known |= {name: AffineSymExpr(n) for n, name in enumerate(symbols or ())}

    def leaf() -> AffineExpr:
        if parser.word not in known:
            parser.raise_error("expected a dimension, a symbol or a number")
        return known[parser.parse_identifier()]

    return len(dims), len(symbols or ()), leaf


def parse_map(parser: AttributeParser) -> AffineMap:
    dims, symbols, leaf = _parse_space(parser)
    parser.parse_characters("->")
    results = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: parse_expr(parser, leaf))
    return AffineMap(dims, symbols, tuple(results))


def parse_set(parser: AttributeParser) -> AffineSet:
    dims, symbols, leaf = _parse_space(parser)

    def constraint() -> AffineConstraintExpr:
        left, relation = parse_expr(parser, leaf), parser.take_word()
        parser.parse_characters("=")
        right = parse_expr(parser, leaf)
        if relation == "<":
            left, right = right, left
        kind = AffineConstraintKind.eq if relation == "=" else AffineConstraintKind.ge
        difference = combine(_ADD, left, _negated(right))
        return AffineConstraintExpr(kind, difference, AffineConstantExpr(0), canonicalize=False)

    parser.parse_characters(":")
    constraints = parser.parse_comma_separated_list(parser.Delimiter.PAREN, constraint)
    return AffineSet(dims, symbols, tuple(constraints))


def format_expr(
    expr: AffineExpr, dims: Sequence[str] = (), symbols: Sequence[str] = (), tight: bool = False
) -> str:
    """Dimensions and symbols are `d0` and `s0` unless names are given."""
    if isinstance(expr, AffineDimExpr) and dims:
        return dims[expr.position]
    if isinstance(expr, AffineSymExpr) and symbols:
        return symbols[expr.position]
    if not isinstance(expr, AffineBinaryOpExpr):
        return str(expr)
    left = format_expr(expr.lhs, dims, symbols, expr.kind is not _ADD)
    if expr.kind is _MUL and expr.rhs == AffineConstantExpr(-1):
        text = f"-{left}"
    elif expr.kind is not _ADD:
        text = f"{left} {_SPELLING[expr.kind]} {format_expr(expr.rhs, dims, symbols, True)}"
    elif isinstance(expr.rhs, AffineConstantExpr) and expr.rhs.value < 0:
        text = f"{left} - {-expr.rhs.value}"
    elif (scaled := _scaled(expr.rhs)) and scaled[1] < 0:
        term = _negated(expr.rhs)
        is_sum = isinstance(term, AffineBinaryOpExpr) and term.kind is _ADD
        text = f"{left} - {format_expr(term, dims, symbols, is_sum)}"
    else:
        text = f"{left} + {format_expr(expr.rhs, dims, symbols)}"
    return f"({text})" if tight else text


def _format_space(dims: int, symbols: int) -> str:
    text = f"({', '.join(f'd{n}' for n in range(dims))})"
    return text + (f"[{', '.join(f's{n}' for n in range(symbols))}]" if symbols else "")


def format_map(map: AffineMap) -> str:
    results = ", ".join(format_expr(each) for each in map.results)
    return f"{_format_space(map.num_dims, map.num_symbols)} -> ({results})"


def format_set(set: AffineSet) -> str:
    rows = (f"{format_expr(row.lhs)} {row.kind.value} {format_expr(row.rhs)}" for row in set.constraints)
    return f"{_format_space(set.num_dims, set.num_symbols)} : ({', '.join(rows)})"
