"""Folds affine maps, minima, maxima and loops."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from irlens.core.ir.building.generic import create_affine
from irlens.core.ir.folding.folder import FOLDS, Folder
from irlens.core.ir.folding.linear import Compound, Sum, sum_of
from irlens.core.ir.semantics.constants import folded, made_by
from irlens.core.ir.semantics.index_formulas import Formula, combine
from irlens.core.ir.semantics.index_sources import AFFINE_KINDS, index_formula
from irlens.core.ir.semantics.index_values import count_of, trip_counts

# Past these, composing makes a map harder to read, and a long chain quadratic.
_MOST_VALUES, _MOST_DEPTH = 12, 4


@FOLDS.register("affine.apply", "affine.min", "affine.max")
def _simplify(op: Any, folder: Folder) -> bool:
    symbols: set[SSAValue] = set()
    sums = _results(op, symbols, compose=False)
    if not any(each.is_semi_affine() for each in sums):  # else a dimension could end up as a factor
        more: set[SSAValue] = set()
        composed = _results(op, more, compose=True)
        if all(len(list(x.values())) <= _MOST_VALUES and x.depth() <= _MOST_DEPTH for x in composed):
            sums, symbols = composed, more
    sums = _contenders(sums, -1 if op.name == "affine.max" else 1)
    values = list(dict.fromkeys(value for each in sums for value in each.values()))
    if len(sums) == 1 and (not values or sums[0] == Sum.of(values[0])):
        return folder.replace(op, values[0] if values else sums[0].constant)

    written = {value: at for at, value in reversed(list(enumerate(op.operands)))}
    if written.keys() >= set(values):
        values.sort(key=written.__getitem__)
    dims, others = [x for x in values if x not in symbols], [x for x in values if x in symbols]
    leaves: dict[SSAValue, AffineExpr] = {value: AffineDimExpr(at) for at, value in enumerate(dims)}
    leaves |= {value: AffineSymExpr(at) for at, value in enumerate(others)}
    mapping = AffineMap(len(dims), len(others), tuple(each.expression(leaves) for each in sums))
    if len(sums) == 1 and op.name != "affine.apply":
        return folder.replace_by(op, create_affine("affine.apply", mapping, [*dims, *others]))
    if list(op.operands) == [*dims, *others] and len(sums) == len(op.map.data.results):
        return False  # the map keeps its spelling, and so its alias
    op.operands, op.properties["map"] = [*dims, *others], AffineMapAttr(mapping)
    return True


def _results(op: Any, symbols: set[SSAValue], compose: bool) -> list[Sum]:
    """Notes in `symbols` the values that stand in the place of a symbol."""
    mapping, operands = op.map.data, []
    for at, value in enumerate(op.operands):
        if compose and (inner := made_by(value, "affine.apply")):
            operands += _results(inner, symbols, compose=False)
        else:
            operands.append(Sum.of(folded(value)))
            symbols.update([value] if at >= mapping.num_dims else [])
    return [sum_of(x, operands[: mapping.num_dims], operands[mapping.num_dims :]) for x in mapping.results]


def _contenders(sums: Sequence[Sum], sign: int) -> list[Sum]:
    """Without those that another is sure to match or beat. Numbers are the last to go."""
    kept = list(dict.fromkeys(sums))
    for each in sorted(kept, key=lambda each: not each.terms):
        gaps = (other.times(sign) + each.times(-sign) for other in kept if other is not each)
        if any((most := count_of(_formula(gap)).most) is not None and most <= 0 for gap in gaps):
            kept.remove(each)
    return kept


def _formula(whole: Sum) -> Formula:
    parts: list[Formula] = []
    for term, factor in whole.terms:
        if isinstance(term, Compound):
            base = combine(AFFINE_KINDS[term.kind.name], _formula(term.left), _formula(term.right))
        else:
            base = index_formula(term)
        parts.append(combine("*", base, factor))
    return combine("+", whole.constant, *parts)


@FOLDS.register("affine.for")
def _skipped_loop(op: affine.ForOp, folder: Folder) -> bool:
    return any(each.most == 0 for each in trip_counts(op) or ()) and folder.replace(op, *op.inits)
