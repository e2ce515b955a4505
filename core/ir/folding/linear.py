"""Affine expressions over SSA values, as sums in which like terms are collected."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineConstantExpr, AffineDimExpr, AffineExpr, AffineSymExpr
from xdsl.ir.affine import AffineBinaryOpKind as Kind

from irlens.core.ir.assembly.affine_syntax import combine


@dataclass(frozen=True, slots=True)
class Compound:
    """A quotient, a remainder, or a product of two unknowns."""

    kind: Kind
    left: "Sum"
    right: "Sum"


Term: TypeAlias = SSAValue | Compound


@dataclass(frozen=True, slots=True)
class Sum:
    terms: tuple[tuple[Term, int], ...] = ()  # each with its factor
    constant: int = 0

    @classmethod
    def of(cls, term: Term | int) -> "Sum":
        return cls((), term) if isinstance(term, int) else cls(((term, 1),))

    def __add__(self, other: "Sum") -> "Sum":
        factors = dict(self.terms)
        for term, factor in other.terms:
            factors[term] = factors.get(term, 0) + factor
        return Sum(tuple(each for each in factors.items() if each[1]), self.constant + other.constant)

    def times(self, scale: int) -> "Sum":
        return Sum(
            tuple((term, factor * scale) for term, factor in self.terms if scale), self.constant * scale
        )

    def values(self) -> Iterator[SSAValue]:
        """Each as often as it occurs."""
        for term, _ in self.terms:
            yield from (*term.left.values(), *term.right.values()) if isinstance(term, Compound) else [term]

    def depth(self) -> int:
        inner = (term for term, _ in self.terms if isinstance(term, Compound))
        return max((1 + max(term.left.depth(), term.right.depth()) for term in inner), default=0)

    def is_semi_affine(self) -> bool:
        inner = (term for term, _ in self.terms if isinstance(term, Compound))
        return any(term.right.terms or term.left.is_semi_affine() for term in inner)

    def expression(self, leaves: Mapping[SSAValue, AffineExpr]) -> AffineExpr:
        parts = []
        for term, factor in self.terms:
            if isinstance(term, Compound):
                base = combine(term.kind, term.left.expression(leaves), term.right.expression(leaves))
            else:
                base = leaves[term]
            parts.append(combine(Kind.Mul, base, AffineConstantExpr(factor)))
        return reduce(lambda a, b: combine(Kind.Add, a, b), [*parts, AffineConstantExpr(self.constant)])


def sum_of(expression: AffineExpr, dims: Sequence[Sum], symbols: Sequence[Sum]) -> Sum:
    match expression:
        case AffineConstantExpr():
            return Sum.of(expression.value)
        case AffineDimExpr():
            return dims[expression.position]
        case AffineSymExpr():
            return symbols[expression.position]
    assert isinstance(expression, AffineBinaryOpExpr)
    kind, (left, right) = (
        expression.kind,
        (sum_of(x, dims, symbols) for x in (expression.lhs, expression.rhs)),
    )
    if kind is Kind.Add:
        return left + right
    if kind is Kind.Mul and not (left.terms and right.terms):
        return left.times(right.constant) if left.terms else right.times(left.constant)
    if right.terms or right.constant <= 0:
        return Sum.of(Compound(kind, left, right))
    return _divided(kind, left, right.constant)


def _divided(kind: Kind, whole: Sum, divisor: int) -> Sum:
    """The terms that the divisor goes into leave the division."""
    even = Sum(tuple((term, factor // divisor) for term, factor in whole.terms if factor % divisor == 0))
    rest = tuple(each for each in whole.terms if each[1] % divisor)
    quotient, remainder = divmod(whole.constant, divisor)
    if not rest:
        rounded = Sum.of(quotient + (kind is Kind.CeilDiv and remainder > 0))
        return Sum.of(remainder) if kind is Kind.Mod else even + rounded
    if kind is Kind.Mod:
        return Sum.of(Compound(kind, Sum(rest, whole.constant if remainder else 0), Sum.of(divisor)))
    constant = whole.constant if remainder else 0
    common = math.gcd(divisor, constant, *(factor for _, factor in rest))
    dividend = Sum(tuple((term, factor // common) for term, factor in rest), constant // common)
    return even + Sum(
        ((Compound(kind, dividend, Sum.of(divisor // common)), 1),), 0 if remainder else quotient
    )
