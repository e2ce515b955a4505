"""Integer formulas over unknowns: their values, and their bounds."""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from irlens.core.support.rounding import ceil_div, truncating_div, truncating_rem

_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": ceil_div,
    "div": truncating_div,
    "mod": operator.mod,
    "rem": truncating_rem,
    "min": min,
    "max": max,
}
_DIVISIONS = ("floordiv", "ceildiv", "div")


@dataclass(frozen=True, slots=True)
class Unknown:
    key: Hashable


@dataclass(frozen=True, slots=True)
class Binary:
    operation: str
    left: "Formula"
    right: "Formula"


Formula: TypeAlias = int | Unknown | Binary
Interval: TypeAlias = tuple[float, float]  # both ends included; an end that is not known is infinite
UNBOUNDED: Interval = (-math.inf, math.inf)


def combine(operation: str, *parts: Formula) -> Formula:
    def pair(left: Formula, right: Formula) -> Formula:
        whole = Binary(operation, left, right)
        value = evaluate(whole, {}) if isinstance(left, int) and isinstance(right, int) else None
        return whole if value is None else value

    return reduce(pair, parts)


def difference(left: Formula, right: Formula) -> Formula:
    """`left - right`, with the terms that they share cancelled, also inside a `min` or `max`."""
    if isinstance(left, Binary) and left.operation in ("min", "max"):
        return combine(left.operation, difference(left.left, right), difference(left.right, right))
    terms: dict[Formula, int] = {}
    _add_terms(terms, left, 1)
    _add_terms(terms, right, -1)
    scaled = (combine("*", term, factor) for term, factor in terms.items() if factor)
    return combine("+", 0, *scaled)


def _add_terms(terms: dict[Formula, int], formula: Formula, factor: int) -> None:
    match formula:
        case int():
            terms[1] = terms.get(1, 0) + factor * formula
        case Binary("+", left, right):
            _add_terms(terms, left, factor)
            _add_terms(terms, right, factor)
        case Binary("*", int(scale), other) | Binary("*", other, int(scale)):
            _add_terms(terms, other, factor * scale)
        case _:
            terms[formula] = terms.get(formula, 0) + factor


def unknowns(formula: Formula) -> Iterator[Hashable]:
    if isinstance(formula, Unknown):
        yield formula.key
    elif isinstance(formula, Binary):
        yield from unknowns(formula.left)
        yield from unknowns(formula.right)


def evaluate(formula: Formula, known: Mapping[Hashable, int]) -> int | None:
    if isinstance(formula, int):
        return formula
    if isinstance(formula, Unknown):
        return known.get(formula.key)
    left, right = evaluate(formula.left, known), evaluate(formula.right, known)
    if left is None or right is None or (right == 0 and formula.operation in (*_DIVISIONS, "mod", "rem")):
        return None
    return _OPERATIONS[formula.operation](left, right)


def interval(formula: Formula, range_of: Callable[[Hashable], Interval]) -> Interval:
    """Bounds that hold whatever the unknowns are, though they may be wider than the truth."""
    if isinstance(formula, int):
        return formula, formula
    if isinstance(formula, Unknown):
        return range_of(formula.key)
    (a, b), (c, d) = interval(formula.left, range_of), interval(formula.right, range_of)
    match formula.operation:
        case "+":
            return a + c, b + d
        case "min":
            return min(a, c), min(b, d)
        case "max":
            return max(a, c), max(b, d)
        case "*":
            corners = [x * y if x and y else 0 for x in (a, b) for y in (c, d)]
            return min(corners), max(corners)
        case "mod" | "rem" if a >= 0 and b < c:
            return a, b
        case "mod" | "rem" if c > 0:
            return (0 if formula.operation == "mod" or a >= 0 else 1 - d), d - 1
        case name if name in _DIVISIONS and c == d and c > 0:
            low, high = (end if math.isinf(end) else _OPERATIONS[name](int(end), int(c)) for end in (a, b))
            return low, high
    return UNBOUNDED
