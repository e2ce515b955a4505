"""Inlines loops and conditions that are decided, and drops what they pass on in vain."""

from typing import Any

from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import ShapedType
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.building.editing import drop_arguments, drop_operands, drop_results, redirect, remove
from irlens.core.ir.building.loops import drop_carried, set_init, terminator
from irlens.core.ir.building.motion import is_inside
from irlens.core.ir.folding import shapes
from irlens.core.ir.folding.folder import FOLDS, TRIMS, Folder, first_of
from irlens.core.ir.semantics.constants import folded, integer_of, made_by
from irlens.core.ir.semantics.index_sources import extent_formula
from irlens.core.ir.semantics.index_values import trip_counts
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.nesting import blocks_of, end_of
from irlens.core.ir.semantics.regions import is_removable
from irlens.core.ir.semantics.windows import window_of
from irlens.core.ir.types import shape_of


def _few_trips(op: Any, folder: Folder) -> bool:
    """A parallel loop of one trip stays: the buffers that are allocated in it are in L1."""
    loop, trips = as_loop(op), trip_counts(op) or ()
    if any(each.most == 0 for each in trips):
        return folder.replace(op, *loop.inits)
    return op.name == "scf.for" and trips[0].exact == 1 and folder.inline(op, loop.body, op.lb, *loop.inits)


def _replace_by_inits(op: Operation, numbers: set[int]) -> bool:
    """Stops carrying those values. What used them gets the values that they start as."""
    if not numbers:
        return False
    loop = as_loop(op)
    for number in numbers:
        for value in (loop.carried[number], op.results[number]):
            redirect(value, loop.inits[number])
    drop_carried(op, numbers)
    return True


def _unchanged(op: Operation, folder: Folder) -> bool:
    loop = as_loop(op)
    rows = enumerate(zip(terminator(op).operands, loop.carried, loop.inits, strict=True))
    return _replace_by_inits(op, {at for at, (yielded, *same) in rows if yielded in same})


def _static_carried(op: Operation, folder: Folder) -> bool:
    """Moves the cast of a tensor past a loop that keeps its sizes."""
    loop, changed = as_loop(op), False
    for number, (init, carried) in enumerate(zip(loop.inits, loop.carried, strict=True)):
        precise = shapes.uncast(init)
        if precise is init or not made_by(init, "tensor.cast"):
            continue
        if op.name == "scf.for" and not _has_sizes_of(terminator(op).operands[number], precise):
            continue
        inserts = _inserts_into(op, carried)
        if not all(shapes.is_in_bounds(window_of(each), shape_of(precise)) for each in inserts):
            continue
        set_init(op, number, precise)
        shapes.retype(carried, precise.type)
        shapes.retype(op.results[number], precise.type)
        for insert in inserts:
            insert.operands[1] = loop.carried[number]
        if op.name == "scf.for":
            end = terminator(op)
            end.operands[number] = shapes.cast_before(end, end.operands[number], precise.type, folder)
        changed = True
    return changed


def _has_sizes_of(value: SSAValue, other: SSAValue) -> bool:
    return all(size is None or extent_formula(value, dim) == size for dim, size in enumerate(shape_of(other)))


def _inserts_into(loop: Operation, shared: SSAValue) -> list[Operation]:
    end = terminator(loop)
    return [use.operation for use in shared.uses if use.index == 1 and use.operation.parent_op() is end]


def _static_bounds(op: Any, folder: Folder) -> bool:
    lower, upper, step = (tuple(map(folded, each)) for each in op.bounds)
    if (lower, upper, step) == tuple(map(tuple, op.bounds)):
        return False
    new = type(op)(lower, upper, step, op.outputs, op.detach_region(0))
    new.properties = {**op.properties, **new.properties}
    return folder.replace_by(op, new)


def _unwritten(op: Operation, folder: Folder) -> bool:
    shared = enumerate(as_loop(op).carried)
    return _replace_by_inits(op, {at for at, value in shared if not _inserts_into(op, value)})


FOLDS.register("scf.for")(first_of(_few_trips, _unchanged, _static_carried))
FOLDS.register("scf.forall")(first_of(_few_trips, _static_bounds, _unwritten, _static_carried))
FOLDS.register("scf.parallel")(_few_trips)


@TRIMS.register("scf.for")
def _unused_carried(op: Operation) -> bool:
    """Those that neither a used result nor an effect depends on, however many iterations later."""
    loop, end = as_loop(op), terminator(op)
    unused = {result.index for result in op.results if result.first_use is None}
    if not unused:
        return False
    yielded = dict(zip(loop.carried, end.operands, strict=True))
    kept = {inner for inner in loop.body.ops if inner is not end and not is_removable(inner)}
    work = [value for at, value in enumerate(end.operands) if at not in unused]
    work += (value for inner in kept for each in inner.walk() for value in each.operands)
    while work:
        value = work.pop()
        if value in yielded:
            work.append(yielded.pop(value))
        elif isinstance(maker := value.owner, Operation) and maker.parent is loop.body and maker not in kept:
            kept.add(maker)
            work += (operand for each in maker.walk() for operand in each.operands)
    return _replace_by_inits(op, {at for at in unused if loop.carried[at] in yielded})


@TRIMS.register("scf.forall")
def _unused_outputs(op: Operation) -> bool:
    unused = {result.index for result in op.results if result.first_use is None}
    for number in unused:
        for insert in _inserts_into(op, as_loop(op).carried[number]):
            remove(insert)
    return _replace_by_inits(op, unused)


def _yields(op: Operation) -> list[Operation]:
    return [end for end in map(end_of, blocks_of(op)) if not end.successors]


@TRIMS.register("scf.if", "scf.index_switch", "scf.execute_region")
def _unused_results(op: Operation) -> bool:
    unused = {result.index for result in op.results if result.first_use is None}
    if not unused or not all(end.name.endswith(".yield") for end in _yields(op)):
        return False
    for end in _yields(op):
        drop_operands(end, unused)
    drop_results(op, unused)
    return True


def _forward(value: SSAValue, known: SSAValue) -> bool:
    is_used = value.first_use is not None
    redirect(value, known)
    return is_used


def _same_in_all_branches(op: Operation, folder: Folder) -> bool:
    changed = False
    for result, *choices in zip(op.results, *(end.operands for end in _yields(op)), strict=False):
        if len(set(choices)) == 1 and not is_inside(choices[0], op):
            changed |= _forward(result, choices[0])
    return changed


def _if(op: scf.IfOp, folder: Folder) -> bool:
    if (truth := integer_of(op.cond)) is not None:
        block = op.regions[0 if truth else 1].first_block
        return folder.inline(op, block) if block else folder.replace(op)
    otherwise = op.regions[1].first_block
    if otherwise and not op.results and otherwise.first_op is otherwise.last_op:
        op.regions[1].erase_block(otherwise)
        return True
    changed = False
    for result, first, second in zip(op.results, *(end.operands for end in _yields(op)), strict=False):
        is_scalar = not isinstance(result.type, ShapedType)
        if is_scalar and result.first_use and not is_inside(first, op) and not is_inside(second, op):
            changed |= _forward(result, folder.add(arith.SelectOp(op.cond, first, second), op))
    return changed


def _switch(op: scf.IndexSwitchOp, folder: Folder) -> bool:
    if (index := integer_of(op.arg)) is None:
        return False
    cases = dict(zip(op.cases.get_values(), op.case_regions, strict=True))
    return folder.inline(op, cases.get(index, op.default_region).block)


@FOLDS.register("scf.execute_region")
def _execute_region(op: Operation, folder: Folder) -> bool:
    blocks = op.regions[0].blocks
    is_simple = len(blocks) == 1 and end_of(blocks[0]).name == "scf.yield"
    return is_simple and "no_inline" not in op.properties and folder.inline(op, blocks[0])


FOLDS.register("scf.if")(first_of(_same_in_all_branches, _if))
FOLDS.register("scf.index_switch")(first_of(_switch, _same_in_all_branches))


@FOLDS.register("scf.while")
def _while(op: Operation, folder: Folder) -> bool:
    before, after = (region.block for region in op.regions)
    condition, *passed = end_of(before).operands
    if integer_of(condition) == 0:
        drop_operands(end_of(before), {0})
        return folder.inline(op, before, *op.operands)
    changed, source = False, dict[SSAValue, SSAValue](zip(after.args, passed, strict=True))
    for argument, init, yielded in zip(before.args, op.operands, end_of(after).operands, strict=True):
        if yielded is init or source.get(yielded) is argument:
            changed |= _forward(argument, init)
    for value, *receivers in zip(end_of(before).operands[1:], after.args, op.results, strict=True):
        for receiver in () if is_inside(value, op) else receivers:
            changed |= _forward(receiver, value)
    return changed


@TRIMS.register("scf.while")
def _unused_in_while(op: Operation) -> bool:
    before, after = (region.block for region in op.regions)
    carried = {argument.index for argument in before.args if argument.first_use is None}
    drop_operands(op, carried)
    drop_operands(end_of(after), carried)
    drop_arguments(before, carried)
    passed = {x.index for x in after.args if x.first_use is None and op.results[x.index].first_use is None}
    drop_operands(end_of(before), passed, first=1)
    drop_arguments(after, passed)
    drop_results(op, passed)
    return bool(carried or passed)
