"""What the loops and branches of all dialects share: their Python form, and the count of their steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from math import prod

from xdsl.ir import Operation, Region, SSAValue

from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.semantics.loops import AffineBound, Loop, as_loop, parallel_loops_around
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.code import CALL_STEPS, Code, as_tuple
from irlens.core.simulator.emitting.affine_maps import extreme_source
from irlens.core.simulator.race_guards import RaceGuards
from irlens.core.simulator.stop import Stop
from irlens.core.support.rounding import ceil_div

Bound = int | str  # a number, or an expression


def _bounds_of(code: Code, loop: Loop) -> list[tuple[Bound, ...]]:
    """The lower bound, the upper bound and the step of each dimension."""
    dimensions = zip(loop.lower, loop.upper, loop.step, strict=True)
    return [tuple(_bound(code, each, loop.modulus) for each in bounds) for bounds in dimensions]


def _bound(code: Code, bound: int | SSAValue | AffineBound, modulus: int | None) -> Bound:
    if isinstance(bound, AffineBound):
        return extreme_source("max" if bound.is_lower else "min", bound.map, code.names(bound.operands))
    known = folded(bound)
    written = known if isinstance(known, int) else code.name(known)
    return f"{written} % {modulus}" if modulus else written


def steps_between(lower: int, upper: int, step: int) -> range:
    if step <= 0:
        raise Stop("undefined", f"has the step {step}, which is not positive", step=step)
    return range(lower, upper, step)


def _trips(ranges: Sequence[range]) -> int:
    return prod(max(0, ceil_div(each.stop - each.start, each.step)) for each in ranges)


@contextmanager
def counted_loop(code: Code, loop: Loop, *, spread: bool = False) -> Iterator[None]:
    """A loop pays for all its steps before it starts, so one that is too long is refused at once.

    An inner loop with constant bounds leaves that to the loop around it, and costs nothing to enter.
    """
    machine, outer_cost, body_cost = code.machine, code.cost, [0]
    op, variables, bounds = loop.op, loop.induction_variables, _bounds_of(code, loop)
    fixed = [
        steps_between(lower, upper, step)
        for lower, upper, step in bounds
        if isinstance(lower, int) and isinstance(upper, int) and isinstance(step, int)
    ]
    parallel = machine.state(Activity).parallel(op, spread) if loop.is_parallel else None
    is_prepaid = len(fixed) == len(bounds) == 1 and code.loop_depth > 0 and parallel is None

    def points(*all_bounds: tuple[int, int, int]) -> range | Iterator[tuple[int, ...]]:
        ranges = [steps_between(*each) for each in all_bounds]
        trips = _trips(ranges)
        machine.spend(trips * body_cost[0])
        if not trips:
            return range(0)
        if parallel:
            return parallel(ranges)
        return ranges[0] if len(ranges) == 1 else product(*ranges)

    targets = code.name(variables[0]) if len(bounds) == 1 and not parallel else code.tuple_of(variables)
    arguments = ", ".join(as_tuple(map(str, each)) for each in bounds)
    if parallel:
        _guard(code, op)
    source = code.bind(fixed[0]) if is_prepaid else f"{code.bind(points)}({arguments})"
    code.cost, code.loop_depth = 1, code.loop_depth + 1
    with code.under(f"for {targets} in {source}:"), code.scope(op):
        yield
    body_cost[0], code.loop_depth = code.cost, code.loop_depth - 1
    code.cost = outer_cost + (_trips(fixed) * code.cost if is_prepaid else CALL_STEPS)


def _guard(code: Code, loop: Operation) -> None:
    """Sets a flag for each memref, which says whether its loads and stores are logged."""
    activity = code.machine.state(Activity)
    if not parallel_loops_around(loop):
        guards = activity.guards[loop] = RaceGuards(loop)
        flags = as_tuple(f"{name}_races" for name in code.names(guards.memrefs))
        given = f"{code.tuple_of(guards.memrefs)}, {code.bind(activity.races)}.is_watching"
        code.line(f"{flags} = {code.bind(guards.need_logs)}({given})")


def carrying_loop(code: Code, op: Operation) -> None:
    """A loop whose block takes an induction variable, then the values that it carries."""
    loop = as_loop(op)
    carried, variable, modulus = code.names(loop.carried), code.name(loop.body.args[0]), loop.modulus
    code.assign(carried, code.kept(op, loop.inits))
    with counted_loop(code, loop):
        if modulus and modulus > 2:  # integers are held sign-extended, but for i1
            code.line(f"if {variable} >= {modulus // 2}: {variable} -= {modulus}")
        code.region(op.regions[0], carried)
    code.assign(code.names(op.results), carried)


def branch(code: Code, op: Operation, header: str, region: Region) -> None:
    """A branch with much work in it pays for that only when it is taken."""
    if not region.blocks:
        return
    outer_cost, code.cost = code.cost, 0
    with code.under(header):
        outer_depth, code.loop_depth = code.loop_depth, 0
        code.region(region, code.names(op.results))
        code.loop_depth = outer_depth
        if code.cost > CALL_STEPS:
            code.spend(code.cost)
            code.cost = 0
    code.cost += outer_cost
