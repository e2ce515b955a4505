"""What can be known of index values, sizes and trip counts without running the program."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.index_formulas import (
    UNBOUNDED,
    Binary,
    Formula,
    Interval,
    Unknown,
    combine,
    difference,
    evaluate,
    interval,
    unknowns,
)
from irlens.core.ir.semantics.index_sources import Range, extent_formula, index_formula, loop_ranges, range_of
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.types import shape_of
from irlens.core.reading.traits import Flow, traits_of

_MAX_ITERATIONS = 2048  # tried one by one; beyond that, bounds come from intervals
_MAX_VARIABLES = 24


@dataclass(frozen=True, slots=True)
class Count:
    """`exact` where the number is the same every time, and `most` where it has a known bound."""

    exact: int | None = None
    most: int | None = None


def constant_value(index: int | SSAValue) -> int | None:
    """The value, if it is the same in every iteration."""
    return count_of(index_formula(index)).exact


def upper_bound(index: int | SSAValue) -> int | None:
    return count_of(index_formula(index)).most


def divisor_of(formula: Formula) -> int:
    """A number of which the formula is always a multiple; 0 if it is 0."""
    match formula:
        case int():
            return abs(formula)
        case Binary("*", left, right):
            return divisor_of(left) * divisor_of(right)
        case Binary("+" | "min" | "max", left, right):
            return math.gcd(divisor_of(left), divisor_of(right))
        case Unknown(key) if (each := range_of(key)) and isinstance(each.step, int):
            return math.gcd(divisor_of(each.lower), each.step)
    return 1


def extents(shaped: SSAValue) -> tuple[Count, ...]:
    """The size of each dimension of a ranked tensor or buffer."""
    sizes = enumerate(shape_of(shaped))
    return tuple(count_of(extent_formula(shaped, dim)) if n is None else Count(n, n) for dim, n in sizes)


def trip_counts(op: Operation) -> tuple[Count, ...] | None:
    """One for each dimension of a loop or structured op; None for any other op."""
    if traits_of(op.name).flow is Flow.WHILE:
        return (Count(),)
    if (model := structured(op)) and None not in (sizes := model.loop_ranges()):
        return tuple(Count(size, size) for size in sizes)
    if loop_of(op) is None and model is None:
        return None
    return tuple(count_of(_trips(each)) for each in loop_ranges(op))


def run_count(op: Operation, weights: Sequence[Formula] = ()) -> Count:
    """How often the op runs in one call of its function. Under a condition, only `most` is known.

    With `weights`, such as the sizes of a tile, each run counts as their product.
    """
    ranges: list[Range] = []
    is_certain, inner = True, op
    while (outer := inner.parent_op()) is not None:
        region, flow = inner.parent_region(), traits_of(op_name(outer)).flow
        if flow is Flow.WHILE or (region and len(region.blocks) > 1):
            return Count()
        if outer.name.endswith((".func", ".module", ".initializer")):
            break
        if loop_of(outer) or structured(outer):
            ranges += loop_ranges(outer)
        elif flow is Flow.CONDITION:
            is_certain = False
        elif flow is not Flow.ONCE:
            return Count()
        inner = outer
    total = total_over(ranges, weights)
    return total if is_certain else Count(None, total.most)


def count_of(formula: Formula) -> Count:
    if isinstance(formula, int):
        return Count(formula, formula)
    tried = _all_iterations([formula])
    values = [value for known in tried if (value := evaluate(formula, known)) is not None]
    if values and len(values) == len(tried):
        return Count(values[0] if min(values) == max(values) else None, max(values))

    @cache
    def bounds(key: Hashable) -> Interval:
        if each := range_of(key):
            return interval(each.lower, bounds)[0], interval(each.upper, bounds)[1] - 1
        return (0, math.inf) if isinstance(key, tuple) else UNBOUNDED

    low, high = interval(formula, bounds)
    return Count() if math.isinf(high) else Count(int(high) if low == high else None, int(high))


def loop_variables(formulas: Iterable[Formula]) -> list[Range]:
    """The ranges of the induction variables that the formulas depend on, each after those that it needs."""
    found: dict[Hashable, Range] = {}
    seen: set[Hashable] = set()

    def visit(formula: Formula) -> None:
        for key in unknowns(formula):
            if key not in seen and len(seen) < _MAX_VARIABLES and (each := range_of(key)):
                seen.add(key)
                for bound in (each.lower, each.upper, each.step):
                    visit(bound)
                found[key] = each

    for formula in formulas:
        visit(formula)
    return list(found.values())


def steps_of(each: Range, known: Mapping[Hashable, int]) -> range | None:
    lower, upper, step = (evaluate(bound, known) for bound in (each.lower, each.upper, each.step))
    return None if lower is None or upper is None or step is None or step <= 0 else range(lower, upper, step)


def iterations(
    ranges: list[Range], known: dict[Hashable, int] | None = None
) -> Iterator[dict[Hashable, int] | None]:
    """Each combination of values, with `{}` for an empty loop and None for unknown bounds."""
    known = known or {}
    if not ranges:
        yield known
        return
    steps = steps_of(ranges[0], known)
    if not steps:
        yield None if steps is None else {}
    for value in steps or ():
        yield from iterations(ranges[1:], {**known, ranges[0].variable: value})


def _all_iterations(formulas: list[Formula]) -> list[dict[Hashable, int]]:
    """All of them, or none if they are too many or not all known."""
    tried = list(islice(iterations(loop_variables(formulas)), _MAX_ITERATIONS + 1))
    return [] if len(tried) > _MAX_ITERATIONS or None in tried else [known for known in tried if known]


def _trips(each: Range) -> Formula:
    return combine("max", 0, combine("ceildiv", difference(each.upper, each.lower), each.step))


def total_over(ranges: Sequence[Range], weights: Sequence[Formula]) -> Count:
    """The product of the weights, summed over all iterations of these nested loops."""
    trips = [*weights, *map(_trips, ranges)]
    counts = [count_of(formula) for formula in trips]
    bounds = [count.most for count in counts if count.most is not None]
    if len(bounds) < len(counts):
        return Count()
    varying = [formula for formula, count in zip(trips, counts, strict=True) if count.exact is None]
    if not varying:
        return Count(math.prod(bounds), math.prod(bounds))
    summed_over = {each.variable for each in loop_variables(varying)}
    product = combine(
        "*", 1, *weights, *(_trips(each) for each in ranges if each.variable not in summed_over)
    )
    terms = [evaluate(product, known) for known in _all_iterations(varying)]
    if not summed_over <= {each.variable for each in ranges} or not terms or None in terms:
        return Count(None, math.prod(bounds))
    total = sum(term or 0 for term in terms)
    return Count(total, total)
