"""One view of the counted loops: scf.for, scf.forall, scf.parallel, affine.for and affine.parallel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineMap, AffineSymExpr

from irlens.core.ir.semantics.nesting import ancestors


@dataclass(frozen=True, slots=True)
class AffineBound:
    """A bound of an affine loop that is neither a number nor a value."""

    map: AffineMap
    operands: tuple[SSAValue, ...]  # dimensions, then symbols
    is_lower: bool  # then it is the largest of the map's results, and else the smallest


Bound = int | SSAValue | AffineBound


@dataclass(frozen=True, slots=True)
class Loop:
    op: Operation
    lower: tuple[Bound, ...]
    upper: tuple[Bound, ...]
    step: tuple[int | SSAValue, ...]
    inits: tuple[SSAValue, ...]
    is_parallel: bool

    @property
    def body(self) -> Block:
        return self.op.regions[0].block

    @property
    def modulus(self) -> int | None:
        """For a loop that reads its bounds and step as unsigned: what a negative one is short by."""
        if "unsignedCmp" not in self.op.properties:
            return None
        counter = self.body.args[0].type
        return 1 << (counter.bitwidth if isinstance(counter, IntegerType) else 64)

    @property
    def induction_variables(self) -> tuple[SSAValue, ...]:
        return tuple(self.body.args[: len(self.step)])

    @property
    def carried(self) -> tuple[SSAValue, ...]:
        """The block arguments that start as `inits`. scf.parallel has none: it reduces instead."""
        return tuple(self.body.args[len(self.step) :])


def loop_of(op: Operation) -> Loop | None:
    describe = _LOOPS.get(op.name)
    return describe(op) if describe else None


def as_loop(op: Operation) -> Loop:
    """For an op that is known to be one."""
    return _LOOPS[op.name](op)


def _affine_bound(map: AffineMap, operands: Sequence[SSAValue], is_lower: bool) -> Bound:
    results = map.results
    numbers = [each.value for each in results if isinstance(each, AffineConstantExpr)]
    if len(numbers) == len(results):
        return max(numbers) if is_lower else min(numbers)
    if len(results) == 1 and isinstance(only := results[0], AffineDimExpr | AffineSymExpr):
        return operands[only.position + (map.num_dims if isinstance(only, AffineSymExpr) else 0)]
    return AffineBound(map, tuple(operands), is_lower)


def _affine_for(op: Any) -> Loop:
    lower = _affine_bound(op.lowerBoundMap.data, op.lowerBoundOperands, True)
    upper = _affine_bound(op.upperBoundMap.data, op.upperBoundOperands, False)
    return Loop(op, (lower,), (upper,), (op.step.value.data,), tuple(op.inits), False)


def parallel_bounds(op: Any, side: str) -> tuple[list[AffineMap], Sequence[SSAValue]]:
    """A map for each `lower` or `upper` bound of an affine.parallel, and the operands that they share."""
    whole, first = op.properties[f"{side}BoundsMap"].data, op.lowerBoundsMap.data
    ends = pairwise(accumulate(op.properties[f"{side}BoundsGroups"].get_values(), initial=0))
    count = first.num_dims + first.num_symbols
    maps = [AffineMap(whole.num_dims, whole.num_symbols, whole.results[start:end]) for start, end in ends]
    return maps, op.operands[:count] if side == "lower" else op.operands[count:]


def _affine_parallel(op: Any) -> Loop:
    lower, upper = (
        tuple(_affine_bound(map, operands, side == "lower") for map in maps)
        for side in ("lower", "upper")
        for maps, operands in [parallel_bounds(op, side)]
    )
    return Loop(op, lower, upper, tuple(step.value.data for step in op.steps), (), True)


def _forall(op: Any) -> Loop:
    lower, upper, step = op.bounds
    return Loop(op, lower, upper, step, tuple(op.outputs), True)


_LOOPS: dict[str, Callable[[Any], Loop]] = {
    "scf.for": lambda op: Loop(op, (op.lb,), (op.ub,), (op.step,), tuple(op.iter_args), False),
    "scf.forall": _forall,
    "scf.parallel": lambda op: Loop(
        op, tuple(op.lowerBound), tuple(op.upperBound), tuple(op.step), tuple(op.initVals), True
    ),
    "affine.for": _affine_for,
    "affine.parallel": _affine_parallel,
}


def parallel_loops_around(op: Operation) -> list[Loop]:
    """The innermost first."""
    return [loop for loop in map(loop_of, ancestors(op)) if loop and loop.is_parallel]


def is_on_a_core(op: Operation) -> bool:
    return bool(parallel_loops_around(op))
