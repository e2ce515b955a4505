"""The affine dialect."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineConstraintKind

from irlens.core.dialects.memref.execute import atomic_combiner
from irlens.core.ir.assembly.directives import mixed
from irlens.core.ir.attributes import attribute, numbers_of, operand_groups
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.simulator.code import EXECUTION, Code, as_tuple
from irlens.core.simulator.emitting.accesses import emit_load, emit_store
from irlens.core.simulator.emitting.affine_maps import (
    expression_source,
    extreme_source,
    map_function,
    map_sources,
)
from irlens.core.simulator.emitting.elementwise import Kernel, elementwise
from irlens.core.simulator.emitting.looping import branch, carrying_loop, counted_loop
from irlens.core.simulator.emitting.transfers import emit_read, emit_write
from irlens.core.simulator.stop import UNKNOWN

EXECUTION.register("affine.for")(carrying_loop)


def _inline_map(op: Operation) -> str:
    holes = [f"{{{place}}}" for place in range(len(op.operands))]
    return extreme_source("max" if op.name == "affine.max" else "min", attribute(op, "map").data, holes)


@elementwise("affine.apply", "affine.min", "affine.max", inline=_inline_map, exact=True)
def _apply(op: Operation) -> Kernel:
    function = map_function(attribute(op, "map").data)
    choose = np.maximum if op.name == "affine.max" else np.minimum
    return lambda *values: np.asarray(reduce(choose, function(*values)), np.int64)


def _basis(op: Operation, dynamic: Sequence[Any], count: int) -> list[Any]:
    """The sizes of all but the outermost of `count` indices."""
    basis = mixed(attribute(op, "static_basis"), dynamic)
    return list(basis[len(basis) - count + 1 :])


@elementwise("affine.delinearize_index")
def _delinearize(op: Operation) -> Kernel:
    def split(index: Any, *dynamic: Any) -> Any:
        parts = []
        for size in reversed(_basis(op, dynamic, len(op.results))):
            index, part = np.divmod(index, size)
            parts.append(part)
        return [index, *reversed(parts)] if parts else index

    return split


@elementwise("affine.linearize_index")
def _linearize(op: Operation) -> Kernel:
    count = len(operand_groups(op)[0])

    def join(*values: Any) -> Any:
        sizes = _basis(op, values[count:], count)
        return sum(index * prod(sizes[place:]) for place, index in enumerate(values[:count]))

    return join


def _indices(code: Code, op: Operation, operands: Sequence[SSAValue]) -> list[str]:
    names, written_map = code.names(operands), attribute(op, "map")
    indices = map_sources(written_map.data, names) if written_map else names
    if code.machine.values or not names:
        return indices
    unknown = code.bind(UNKNOWN)
    return [f"({unknown} if {unknown} in {as_tuple(names)} else {index})" for index in indices]


@EXECUTION.register("affine.load", "affine.vector_load")
def _load(code: Code, op: Operation) -> None:
    emit = emit_load if op.name == "affine.load" else emit_read
    emit(code, op, op.operands[0], _indices(code, op, op.operands[1:]))


@EXECUTION.register("affine.store", "affine.vector_store")
def _store(code: Code, op: Operation) -> None:
    value, target, *operands = op.operands
    if op.name == "affine.store":
        emit_store(code, op, code.name(value), target, _indices(code, op, operands))
    else:
        emit_write(code, op, target, _indices(code, op, operands))


@EXECUTION.register("affine.parallel")
def _parallel(code: Code, op: Operation) -> None:
    combiners = list(map(atomic_combiner, numbers_of(op, "reductions"), op.result_types))
    totals, block = code.names(op.results), op.regions[0].block
    code.assign(totals, [code.bind(each.identity.item()) for each in combiners])
    with counted_loop(code, as_loop(op)):
        parts = code.names(code.block(block).operands)
        for total, part, each in zip(totals, parts, combiners, strict=True):
            code.line(f"{total} = {code.bind(each.combine_scalars)}({total}, {part})")


@EXECUTION.register("affine.if")
def _if(code: Code, op: Operation) -> None:
    condition, names = attribute(op, "condition").data, code.names(op.operands)
    symbols = {AffineConstraintKind.ge: ">=", AffineConstraintKind.le: "<=", AffineConstraintKind.eq: "=="}
    tests = [
        f" {symbols[constraint.kind]} ".join(
            f"+{expression_source(side, names, condition.num_dims)}"
            for side in (constraint.lhs, constraint.rhs)
        )
        for constraint in condition.constraints
    ]
    branch(code, op, f"if {' and '.join(tests) or 'True'}:", op.regions[0])
    branch(code, op, "else:", op.regions[1])
