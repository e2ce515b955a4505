"""Two finishing moves for a fused producer."""

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue

from irlens.core.fusion.coverage import coverage_of
from irlens.core.fusion.updates import carry_started_by, update_of
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import redirect
from irlens.core.ir.building.motion import erase_if_dead, makers_of, move_before
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.labels import group_name
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.semantics.windows import result_number, same_window, window_of


def use_carried_destination(tile: SSAValue) -> None:
    """Where the loop updates that very part of the producer's destination, the tile is computed in place.

    No iteration has written the part yet, so the carried tensor still holds the same values there.
    """
    model = structured(tile.owner) if isinstance(tile.owner, Operation) else None
    slices, value = [], model.outputs[result_number(tile)] if model else tile
    while taken := made_by(value, "tensor.extract_slice"):
        slices.append(taken)
        value = taken.operands[0]
    for taken in reversed(slices):
        if read := _carried_twin(taken):
            if taken.is_before_in_block(read):
                later = makers_of(read.results, lambda value: _is_after(value, taken))  # noqa: B023
                move_before(later, taken)
            redirect(taken.results[0], read.results[0])
            erase_if_dead(taken)


def _is_after(value: SSAValue, op: Operation) -> bool:
    maker = value.owner
    return isinstance(maker, Operation) and maker.parent is op.parent and op.is_before_in_block(maker)


def _carried_twin(taken: Operation) -> Operation | None:
    for carry in filter(None, map(carry_started_by, taken.operands[0].uses)):
        update = update_of(carry) if carry.loop.is_ancestor(taken) else None
        for read in update.reads[:1] if update else ():
            is_same = read.parent is taken.parent and read.result_types == taken.result_types
            if update and is_same and same_window(window_of(read), window_of(taken)):
                coverage = coverage_of(update)
                return read if not coverage.flaw and coverage.spreading == len(update.carries) else None
    return None


def follow_group(producer: Operation) -> None:
    """A member of a group that each core needs whole has no slice to fuse at, so it moves in as it is."""
    users = [use.operation for result in producer.results for use in result.uses]
    name = group_name(producer)
    if not name or not users or any(group_name(user) != name for user in users):
        return
    loops = {next((op for op in ancestors(user) if op.parent is producer.parent), None) for user in users}
    loop = loops.pop()
    if loops or loop is None or loop.name != "scf.forall":
        return
    first = next(op for op in loop.regions[0].block.ops if any(map(op.is_ancestor, users)))
    move_before([producer], first)
    for position, value in enumerate(producer.operands):
        if isinstance(empty := value.owner, tensor.EmptyOp):
            producer.operands[position] = Builder.before(producer).add(empty.clone()).results[0]
            erase_if_dead(empty)
