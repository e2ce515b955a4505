"""Rectangular parts of tensors and buffers, and when two indices are certain to be equal."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeAlias

from xdsl.ir import Operation, OpResult, SSAValue

from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.semantics.index_formulas import Binary, Formula
from irlens.core.ir.semantics.index_sources import extent_formula, index_formula
from irlens.core.ir.semantics.slices import as_slice

Index: TypeAlias = int | SSAValue


@dataclass(frozen=True, slots=True)
class Span:
    """The part of one dimension."""

    offset: Index
    size: Index
    stride: Index = 1

    @property
    def values(self) -> list[SSAValue]:
        return [each for each in (self.offset, self.size, self.stride) if not isinstance(each, int)]

    def formulas(self) -> tuple[Formula, Formula, Formula]:
        return index_formula(self.offset), index_formula(self.size), index_formula(self.stride)

    def equals(self, other: "Span") -> bool:
        return all(map(same_formula, self.formulas(), other.formulas()))

    def is_all_of(self, shaped: SSAValue, dim: int) -> bool:
        return all(map(same_formula, self.formulas(), (0, extent_formula(shaped, dim), 1)))


Window: TypeAlias = tuple[Span, ...]


def result_number(value: SSAValue) -> int:
    assert isinstance(value, OpResult)
    return value.index


def window_of(op: Operation) -> Window:
    """The part that an extract, insert or subview names."""
    cut = as_slice(op)
    return tuple(map(Span, cut.offsets, cut.sizes, cut.strides))


def kept_dims(op: Operation) -> list[int]:
    """The window's dimensions that a rank-reducing slice does not drop."""
    cut = as_slice(op)
    return [dim for dim in range(len(cut.sizes)) if dim not in cut.dropped]


def same_window(first: Window, second: Window) -> bool:
    return len(first) == len(second) and all(map(Span.equals, first, second))


def same_formula(first: Formula, second: Formula) -> bool:
    return first == second or linear_terms(first) == linear_terms(second)


def linear_terms(formula: Formula) -> dict[Hashable, int]:
    """The factor of each term of a sum, in a form that does not depend on how it was written."""
    match formula:
        case int():
            return {1: formula} if formula else {}
        case Binary("+", left, right):
            terms = linear_terms(left)
            for term, factor in linear_terms(right).items():
                terms[term] = terms.get(term, 0) + factor
            return {term: factor for term, factor in terms.items() if factor}
        case Binary("*", int(scale), other) | Binary("*", other, int(scale)):
            return {term: factor * scale for term, factor in linear_terms(other).items() if scale}
        case Binary("min" | "max" as extreme):
            return {(extreme, frozenset(_choices(extreme, formula))): 1}
        case Binary(operation, left, right):
            return {(operation, _frozen(left), _frozen(right)): 1}
    return {formula: 1}


def _choices(extreme: str, formula: Formula) -> set[Hashable]:
    if isinstance(formula, Binary) and formula.operation == extreme:
        return _choices(extreme, formula.left) | _choices(extreme, formula.right)
    return {_frozen(formula)}


def _frozen(formula: Formula) -> Hashable:
    return frozenset(linear_terms(formula).items())


def literal_window(op: Operation) -> Window:
    """With its constants as numbers. Like upstream's, the bufferization analysis looks no further."""
    return tuple(Span(folded(x.offset), folded(x.size), folded(x.stride)) for x in window_of(op))
