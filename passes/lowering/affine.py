"""`lower-affine`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from xdsl.dialects import affine, arith, memref, scf, vector
from xdsl.ir import Operation, Region, SSAValue
from xdsl.ir.affine import AffineBinaryOpKind, AffineConstantExpr, AffineDimExpr, AffineMap, AffineSymExpr
from xdsl.ir.affine.affine_set import AffineConstraintKind

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.assembly.syntax import assemble
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import remove, replace_op
from irlens.core.ir.building.motion import move_before
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.loops import parallel_bounds
from irlens.passes.base import Notes, Pass

_ARITHMETIC: dict[AffineBinaryOpKind, Any] = {
    AffineBinaryOpKind.Add: arith.AddiOp,
    AffineBinaryOpKind.Mul: arith.MuliOp,
    AffineBinaryOpKind.FloorDiv: arith.FloorDivSIOp,
    AffineBinaryOpKind.CeilDiv: arith.CeilDivSIOp,
}
_PREDICATES = {AffineConstraintKind.eq: "eq", AffineConstraintKind.ge: "sge", AffineConstraintKind.le: "sle"}
_ACCESSES: dict[str, Any] = {
    "affine.load": memref.LoadOp,
    "affine.store": memref.StoreOp,
    "affine.vector_load": vector.LoadOp,
    "affine.vector_store": vector.StoreOp,
}


@dataclass(frozen=True, kw_only=True)
class LowerAffine(Pass):
    """Lowers affine loops, conditions, accesses and index arithmetic to scf, memref and arith."""

    def run(self, program: Program, notes: Notes) -> None:
        for op in [each for each in program.module.walk() if op_name(each).startswith("affine.")]:
            lower = _LOWERINGS.get(op.name)
            if op.name == "affine.parallel" and op.results:
                notes.decline(op, "an affine.parallel with reductions is not lowered")
            elif lower:
                replace_op(op, lower(Builder.before(op), op))
            elif op.name != "affine.yield":
                notes.decline(op, f"{op_name(op)} is not lowered")


def _evaluate(build: Builder, expression: Any, operands: Sequence[SSAValue], dims: int) -> SSAValue:
    if isinstance(expression, AffineConstantExpr):
        return build.value(expression.value)
    if isinstance(expression, AffineDimExpr | AffineSymExpr):
        return operands[expression.position + dims * isinstance(expression, AffineSymExpr)]
    left, right = (_evaluate(build, side, operands, dims) for side in (expression.lhs, expression.rhs))
    if expression.kind in _ARITHMETIC:
        return _combine(build, _ARITHMETIC[expression.kind], [left, right])
    # `mod` is never negative, while a remainder has the sign of what is divided.
    remainder = _combine(build, arith.RemSIOp, [left, right])
    is_negative = build.add(arith.CmpiOp(remainder, build.value(0), "slt")).result
    raised = _combine(build, arith.AddiOp, [remainder, right])
    return build.add(arith.SelectOp(is_negative, raised, remainder)).result


def _results(build: Builder, map: AffineMap, operands: Sequence[SSAValue]) -> list[SSAValue]:
    return [_evaluate(build, each, operands, map.num_dims) for each in map.results]


def _combine(build: Builder, kind: Any, values: Sequence[SSAValue]) -> SSAValue:
    return reduce(lambda left, right: build.add(kind(left, right)).results[0], values)


def _arithmetic(build: Builder, op: Any) -> Sequence[SSAValue]:
    kind = arith.MaxSIOp if op.name == "affine.max" else arith.MinSIOp
    return [_combine(build, kind, _results(build, op.map.data, op.operands))]


def _access(build: Builder, op: Any) -> Sequence[SSAValue]:
    leading = op.operands[: len(op.operands) - len(op.indices)]
    entries = {name: each for name, each in (op.attributes | op.properties).items() if name != "map"}
    indices = _results(build, op.map.data, op.indices)
    return build.add(assemble(_ACCESSES[op.name], [leading, indices], op.result_types, entries)).results


def _take_region(op: Operation, number: int = 0, terminator: Any = scf.YieldOp) -> Region:
    region = Region()
    op.regions[number].move_blocks(region)
    for block in region.blocks:
        if last := block.last_op:
            block.add_op(terminator.create(operands=last.operands, location=last.location))
            remove(last)
    return region


def _for(build: Builder, op: affine.ForOp) -> Sequence[SSAValue]:
    lower = _combine(build, arith.MaxSIOp, _results(build, op.lowerBoundMap.data, op.lowerBoundOperands))
    upper = _combine(build, arith.MinSIOp, _results(build, op.upperBoundMap.data, op.upperBoundOperands))
    operands = [[lower, upper, build.value(op.step.value.data)], op.inits]
    return build.add(
        assemble(scf.ForOp, operands, op.result_types, op.attributes, [_take_region(op)])
    ).results


def _parallel(build: Builder, op: Any) -> Sequence[SSAValue]:
    groups = []
    for side, kind in (("lower", arith.MaxSIOp), ("upper", arith.MinSIOp)):
        maps, operands = parallel_bounds(op, side)
        groups.append([_combine(build, kind, _results(build, map, operands)) for map in maps])
    steps = [build.value(step.value.data) for step in op.steps]
    body = _take_region(op, terminator=scf.ReduceOp)
    if steps:
        build.add(assemble(scf.ParallelOp, [*groups, steps, []], (), op.attributes, [body]))
    else:  # scf.parallel needs a dimension
        move_before(list(body.ops)[:-1], op)
    return ()


def _if(build: Builder, op: affine.IfOp) -> Sequence[SSAValue]:
    condition = op.condition.data
    tests: list[SSAValue] = []
    for each in condition.constraints:
        left, right = (
            _evaluate(build, side, op.operands, condition.num_dims) for side in (each.lhs, each.rhs)
        )
        tests.append(build.add(arith.CmpiOp(left, right, _PREDICATES[each.kind])).result)
    tests = tests or [build.add(arith.ConstantOp.from_int_and_width(1, 1)).result]
    holds, regions = _combine(build, arith.AndIOp, tests), [_take_region(op, 0), _take_region(op, 1)]
    return build.add(assemble(scf.IfOp, [[holds]], op.result_types, op.attributes, regions)).results


_LOWERINGS: dict[str, Callable[[Builder, Any], Sequence[SSAValue]]] = {
    **dict.fromkeys(("affine.apply", "affine.min", "affine.max"), _arithmetic),
    **dict.fromkeys(_ACCESSES, _access),
    "affine.for": _for,
    "affine.parallel": _parallel,
    "affine.if": _if,
}
