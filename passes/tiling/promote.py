"""`promote-to-l1`."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import IndexType, IntegerAttr, MemRefType, i64
from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.generic import create_slice
from irlens.core.ir.building.motion import (
    erase_maker_if_dead,
    hoist,
    inputs_of,
    is_inside,
    makers_of,
    move_before,
)
from irlens.core.ir.building.types import resized, subview_type
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.buffer_views import root_of
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.index_values import constant_value, extents
from irlens.core.ir.semantics.overlap import Overlap
from irlens.core.ir.semantics.windows import Index, Span
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tiling.staging import Staging, is_written, plan_staging

_L1 = IntegerAttr(1, i64)


@dataclass(frozen=True, kw_only=True)
class PromoteToL1(Pass):
    """Stages the buffer operands of tiled ops in L1: allocate, copy in, copy back, free."""

    double_buffer: bool = option(False, help="Fetch the next input tile while working on this one")

    def run(self, program: Program, notes: Notes) -> None:
        overlap = Overlap(program.module)
        plan = plan_staging(program.module, overlap)
        if plan.unguarded:
            for loop in plan.unguarded:
                _guard(loop)
            plan = plan_staging(program.module, overlap)
        for op, reason in plan.refusals:
            notes.decline(op, reason)
        if not plan.stagings and not plan.refusals:
            notes.decline(
                None, "nothing is staged: no op in a loop has a buffer outside L1; tile and bufferize first"
            )
        # Decided before any copy is added, which would look like a write.
        doubled = [each for each in plan.stagings if self.double_buffer and _can_double(each, overlap, notes)]
        for function, assumption in overlap.assumptions():
            notes.decline(function, assumption)
        for staging in plan.stagings:
            replaced = [op.operands[position] for op, position in staging.uses]
            local = _stage_twice(staging) if staging in doubled else _stage(staging)
            for op, position in staging.uses:
                op.operands[position] = local
            for view in replaced:
                erase_maker_if_dead(view)


def _guard(loop: Operation) -> None:
    """Puts the loop under the condition that it runs, so that its views can be staged just outside it."""
    move_before([loop], _if_below(Builder.before(loop), loop.operands[0], loop.operands[1], "runs"))


def _allocate(build: Builder, like: SSAValue, sizes: Sequence[Index]) -> SSAValue:
    assert isinstance(like.type, MemRefType)
    local = resized(MemRefType(like.type.element_type, [], memory_space=_L1), sizes)
    dynamic = [size for size in sizes if not isinstance(size, int)]
    return build.add(memref.AllocOp(dynamic, [], local), f"{root_of(like).name_hint or 'tile'}_l1").memref


def _stage(staging: Staging) -> SSAValue:
    view, origin = staging.view, staging.uses[0][0]
    hoist([view], staging.first)
    before, after = Builder.before(staging.first, origin), Builder.after(staging.last, origin)
    local = _allocate(before, view, before.sizes(view))
    if staging.copies_in:
        before.add(memref.CopyOp(view, local))
    if staging.copies_back:
        after.add(memref.CopyOp(local, view))
    after.add(memref.DeallocOp.get(local))
    return local


def _can_double(staging: Staging, overlap: Overlap, notes: Notes) -> bool:
    """Only an input that changes with an `scf.for` has a next tile to fetch."""
    loop, view = staging.first.parent_op(), staging.view
    if staging.copies_back or not isinstance(loop, scf.ForOp) or not is_inside(view, loop):
        return False
    makers = makers_of([view], lambda value: is_inside(value, loop))
    arguments = {
        v for op in makers for v in inputs_of(op) if isinstance(v.owner, Block) and is_inside(v, loop)
    }
    if arguments != {loop.body.block.args[0]} or not all(map(is_pure, makers)):
        cause = "its place does not follow from the loop's index alone"
    elif not isinstance(loop.lb.type, IndexType):
        cause = f"the loop counts in `{loop.lb.type}`, not in `index`"
    elif is_written(root_of(view), loop, overlap):
        cause = "the loop may write the next tile"
    elif (constant_value(loop.step) or 0) <= 0 or any(count.most is None for count in extents(view)):
        cause = "the loop's step or the largest tile is not known"
    else:
        return True
    op, position = staging.uses[0]
    notes.decline(op, f"operand {position} of `{op.name}` has a single buffer: {cause}")
    return False


def _stage_twice(staging: Staging) -> SSAValue:
    """Two slots take turns. The first tile is fetched before the loop, and each later one a turn early."""
    loop, view, origin = staging.first.parent_op(), staging.view, staging.uses[0][0]
    assert isinstance(loop, scf.ForOp)
    hoist([view], staging.first)
    index, step = loop.body.block.args[0], constant_value(loop.step) or 1
    makers = makers_of([view], lambda value: is_inside(value, loop))
    before = Builder.before(loop, origin)
    slots = _allocate(before, view, [2, *(count.most or 0 for count in extents(view))])
    Builder.after(loop, origin).add(memref.DeallocOp.get(slots))

    def slot(build: Builder, at: Index, tile: SSAValue) -> SSAValue:
        turn = 0 if at is loop.lb else build.apply(lambda i, first: (i - first) // step % 2, at, loop.lb)
        window = (Span(turn, 1), *(Span(0, size) for size in build.sizes(tile)))
        reduced = subview_type(slots.type, window, dropped=[0])
        return build.add(create_slice(memref.SubviewOp, [slots], window, reduced), "slot").results[0]

    def fetch(build: Builder, at: SSAValue) -> None:
        first, end = constant_value(at), constant_value(loop.ub)
        if first is None or end is None or first >= end:
            build = Builder.before(_if_below(build, at, loop.ub, "has_tile"), origin)
        values: dict[SSAValue, SSAValue] = {index: at}
        for op in makers:
            build.add(op.clone(values))
        build.add(memref.CopyOp(values[view], slot(build, at, values[view])))

    fetch(before, loop.lb)
    inside = Builder.before(staging.first, origin)
    fetch(inside, inside.value(inside.apply(lambda i: i + step, index)))
    return slot(inside, index, view)


def _if_below(build: Builder, value: SSAValue, limit: SSAValue, name: str) -> Operation:
    """An empty `scf.if`, of which this gives the terminator."""
    is_below = build.add(arith.CmpiOp(value, limit, "slt"), name).result
    build.add(scf.IfOp(is_below, [], Region(Block([end := scf.YieldOp()]))))
    return end
