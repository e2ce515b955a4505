"""Whether one write spoils one read, were they to use the same buffer."""

from dataclasses import dataclass

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.bufferization.alias_sets import Read
from irlens.core.bufferization.flow import Flow, Operand
from irlens.core.bufferization.order import Place, block_within, exclude_each_other, happens_before
from irlens.core.support.search import search


@dataclass(frozen=True, slots=True)
class RawConflict:
    definition: SSAValue
    write: Operand
    read: Operand
    loop: Place | None = None  # set if the read is spoilt only in a later iteration


def find_conflict(flow: Flow, read: Read, write: Operand) -> RawConflict | None:
    reading = read.operand
    spoilt = next((each for each in read.definitions if _overwrites(flow, write, each, reading)), None)
    if spoilt is None:
        return None
    loop = None
    if _is_harmless_once(flow, reading, write):
        loop = next(filter(None, (_repeater(flow, each, reading, write) for each in read.definitions)), None)
        if loop is None:
            return None
    return None if _are_matching_parts(flow, reading, write) else RawConflict(spoilt, write, reading, loop)


def _overwrites(flow: Flow, write: Operand, definition: SSAValue, read: Operand) -> bool:
    """Whether the write may come after the definition, and is not the definition itself."""
    aliases = write.access.aliases
    if len(aliases) == 1 and aliases[0].value is definition:
        return False
    if isinstance(definition.owner, Block):
        home = flow.order.block_of(definition)
        writing, reading = (block_within(home.region, each.place) for each in (write, read))
        if writing is home or writing is None or reading is None:
            return writing is home
        # mlir-opt overlooks a write in another block. We follow it where that is sure to do no harm.
        if not (flow.matters(read) and flow.may_change(write)):
            return False
        return home.region.dominates(home.block, writing.block) and (
            writing is reading or home.region.reaches(writing.block, reading.block, avoiding=home.block)
        )
    defining = flow.order.owner(definition)
    is_inside = defining is not write.place and defining.holds(write.place)
    return not (is_inside or happens_before(write.place, defining))


def _is_harmless_once(flow: Flow, read: Operand, write: Operand) -> bool:
    if read is write or happens_before(read.place, write.place):
        return True
    block = read.place.block
    if block and block is write.place.block and block.region.owner.model.simultaneous:
        return True
    if read.place is not write.place:
        return exclude_each_other(read.place, write.place)
    return read.place.model.is_elementwise(read.op, read.index, write.index) and (
        _is_later_state(flow, read.value, write.value) or _is_later_state(flow, write.value, read.value)
    )


def _repeater(flow: Flow, definition: SSAValue, read: Operand, write: Operand) -> Place | None:
    """What may run the read again after the write, with no new definition in between."""
    loop = flow.order.loop_between(definition, read.place)
    if loop and loop.owner.holds(write.place):
        return loop.owner
    writing = write.place.block
    if writing is None or not flow.order.shares_cycle(definition, read.place, write.place):
        return None
    # mlir-opt overlooks a loop of blocks unless both ops stand right in those blocks.
    is_direct = len(writing.region.blocks) > 1 and read.op.parent_region() is writing.region.region
    if not (is_direct or (flow.matters(read) and flow.may_change(write))):
        return None
    return flow.order.places[writing.block.last_op or write.op]


def _is_later_state(flow: Flow, value: SSAValue, earlier: SSAValue) -> bool:
    """Whether `value` comes from `earlier` through ops that keep each element where it is."""

    def onwards(later: SSAValue) -> list[SSAValue]:
        if flow.order.position(later) < flow.order.position(earlier):
            return []
        is_cast = isinstance(later.owner, Operation) and later.owner.name == "tensor.cast"
        feeders = flow.feeders.get(later, ())
        return flow.twins(later) + [
            each.value
            for each, alias in feeders
            if alias.equivalent and (is_cast or each.value.type == later.type)
        ]

    return earlier in search([value], onwards)


def _are_matching_parts(flow: Flow, read: Operand, write: Operand) -> bool:
    """A slice that is taken out, changed and put back where it was disturbs nothing else."""
    reader, writer = read.place, write.place
    # An insertion reads only the part of its destination that it does not overwrite.
    if read.index == 1 and reader.model.inserts(reader.op) and _comes_from_part(flow, write.value, reader):
        return True
    # Putting a part back where it already is changes nothing.
    return (
        write.index == 1
        and writer.model.inserts(writer.op)
        and read.value is writer.op.operands[0]
        and _comes_from_part(flow, read.value, writer)
    )


def _comes_from_part(flow: Flow, start: SSAValue, insertion: Place) -> bool:
    """Whether, on every path, `start` goes back to the very part that the insertion overwrites."""
    earliest = flow.order.position(insertion.op.operands[1])

    def is_part(value: SSAValue) -> bool:
        return insertion.model.is_inserted_part(insertion.op, value)

    def onwards(value: SSAValue) -> list[SSAValue]:
        feeders = (
            [] if flow.order.position(value) < earliest or is_part(value) else flow.feeders.get(value, [])
        )
        return [each.value for each, _ in feeders if not each.is_assumed]

    return all(is_part(value) or onwards(value) for value in search([start], onwards))
