"""The bounds, bodies and terminators that scf's ops need."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.ir.assembly.verifying import Problems, Type, rule
from irlens.core.ir.attributes import numbers_of


def ends_with(op: Operation, *names: str) -> Problems:
    """A name for each region; the last one repeats."""
    for number, region in enumerate(op.regions):
        wanted = names[min(number, len(names) - 1)]
        last = region.last_block and region.last_block.last_op
        if region.first_block is not region.last_block:
            yield "cannot have several blocks in a region"
        if last and last.name not in (wanted, "irlens.opaque"):
            yield f"needs '{wanted}' at the end of its region, not '{last.name}'"


@rule("scf.for", "int|index _ ->")
def _for(op: Operation, lower: Type, upper: Type, step: Type, *_: Type) -> Problems:
    if not lower.whole == upper.whole == step.whole:
        yield f"needs one type for its bounds and step, not {lower}, {upper} and {step}"
    yield from ends_with(op, "scf.yield")


@rule("scf.if", "->")
def _if(op: Operation, condition: Type, *results: Type) -> Problems:
    if str(condition) != "i1":
        yield f"needs an i1 for its condition, not {condition}"
    if results and not op.regions[1].blocks:
        yield "needs an else region to have results"
    yield from ends_with(op, "scf.yield")


@rule("scf.index_switch", "index ->")
def _switch(op: Operation, *_: Type) -> Problems:
    if len(set(cases := numbers_of(op, "cases"))) != len(cases):
        yield "has a case twice"
    yield from ends_with(op, "scf.yield")


@rule("scf.while", "->")
def _while(op: Operation, *_: Type) -> Problems:
    yield from ends_with(op, "scf.condition", "scf.yield")
    for region, values in zip(op.regions, (op.operands, op.results), strict=True):
        if list(region.block.arg_types) != [each.type for each in values]:
            yield "needs arguments like its operands in its first region, and its results in its second"


@rule("scf.forall", "-> tensor")
def _forall(op: Operation, *_: Type) -> Problems:
    return ends_with(op, "scf.forall.in_parallel")


@rule("scf.parallel", "->")
def _parallel(op: Any, *_: Type) -> Problems:
    if not 0 < len(op.lowerBound) == len(op.upperBound) == len(op.step) == len(op.body.block.args):
        yield "needs a lower bound, an upper bound and a step for each of its variables"
    if op.initVals.types != op.result_types:
        yield "needs an initial value for each result"
    last = op.body.block.last_op
    if last and last.name == "scf.reduce" and last.operand_types != op.result_types:
        yield "has to reduce a value of the type of each result"


@rule("scf.reduce", "->")
def _reduce(op: Operation, *operands: Type) -> Problems:
    if len(op.regions) != len(operands):
        yield "needs a region for each operand"
    yield from ends_with(op, "scf.reduce.return")
    for region, each in zip(op.regions, operands, strict=True):
        last = region.block.last_op
        if [*region.block.arg_types, *(last.operand_types if last else ())] != [each.whole] * 3:
            yield f"has to combine two values of {each} into one"
