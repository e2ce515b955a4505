"""Lets a result be computed straight into the slice that it is inserted in.

The contents of `tensor.empty` are undefined, so any tensor of its shape can take its place.
"""

from collections.abc import Iterator
from dataclasses import replace

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import Rewriter as Edits

from irlens.core.bufferization.analysis import analysis_state
from irlens.core.bufferization.flow import Operand
from irlens.core.bufferization.order import Order, block_within, happens_before
from irlens.core.bufferization.sharing import Sharing
from irlens.core.ir.bufferizable.builder import WRAPPER, Builder, Ledger, segments
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.program import Program
from irlens.core.ir.types import is_tensor


def eliminate_empty_tensors(program: Program, options: Options) -> list[tuple[Operation, str]]:
    """Returns each `tensor.empty` that has to stay although it ends up in a slice, and why."""
    state = analysis_state(program, replace(options, copy_before_write=False, no_analysis_func_filter=()))
    ledger = Ledger(program, options)
    return [declined for sharing in state.sharings.values() for declined in _eliminate(ledger, sharing)]


def _eliminate(ledger: Ledger, sharing: Sharing) -> Iterator[tuple[Operation, str]]:
    order, replaced = sharing.flow.order, set()
    for insertion, place in order.places.items():
        if not place.model.inserts(insertion):
            continue
        for use in _empty_uses(sharing, sharing.flow.operands[insertion][0]):
            empty = order.owner(use.value).op
            if use.op.operands[use.index] is not use.value:
                continue  # an earlier insertion has claimed it
            if late := [each for each in insertion.operands[1:] if not _is_known_at(order, each, use.op)]:
                yield empty, f"{ledger.program.value_name(late[0])} is not yet defined where it is used"
                continue
            builder = Builder(ledger, _earliest(order, insertion, empty, use.op))
            if part := _destination(builder, insertion, use.value):
                use.op.operands[use.index] = part
                replaced.add(empty)
    for empty in replaced:
        if not empty.results[0].first_use:
            Edits.erase_op(empty)


def _empty_uses(sharing: Sharing, source: Operand) -> Iterator[Operand]:
    """The uses of empty tensors whose whole buffer would become the source."""
    flow, seen, pending = sharing.flow, {source}, [source]
    while pending:
        use = pending.pop()
        value, owner = use.value, flow.order.owner(use.value).op
        if owner.name == "tensor.empty":
            yield use
        for feeder, alias in () if isinstance(value.owner, Block) else flow.feeders.get(value, ()):
            is_whole = alias.equivalent or sharing.are_equivalent(value, feeder.value)
            if (
                is_whole
                and feeder not in seen
                and (feeder.value.type == value.type or owner.name == "tensor.cast")
            ):
                seen.add(feeder)
                pending.append(feeder)


def _is_known_at(order: Order, value: SSAValue, op: Operation) -> bool:
    if not order.knows(value):
        return False
    home, place = order.block_of(value), order.places[op]
    inner = block_within(home.region, place)
    if inner is not home:
        return inner is not None and home.region.dominates(home.block, inner.block)
    return isinstance(value.owner, Block) or happens_before(order.owner(value), place)


def _earliest(order: Order, insertion: Operation, empty: Operation, user: Operation) -> Operation:
    """The first op, from the empty tensor on, before which the slice can be taken."""
    needed = insertion.operands[1:]
    after = [each.owner.first_op if isinstance(each.owner, Block) else each.owner.next_op for each in needed]
    for anchor in (empty, *after):
        if anchor in order.places and anchor and all(_is_known_at(order, each, anchor) for each in needed):
            return anchor
    return user


def _destination(builder: Builder, insertion: Operation, empty: SSAValue) -> SSAValue | None:
    source, part, *bounds = insertion.operands
    if part is empty:
        return None
    if not is_tensor(part.type):
        # Only one op may promise that no other tensor is made of this buffer, so the promise moves.
        if insertion.properties.pop("restrict", None) is None and not is_opaque(insertion):
            return None
        part = builder.value(WRAPPER, [part], source.type, restrict=UnitAttr(), writable=UnitAttr())
    elif "static_offsets" in insertion.properties:
        counts = [len(getattr(insertion, name)) for name in ("offsets", "sizes", "strides")]
        properties = insertion.properties | segments(1, *counts)
        part = builder.value("tensor.extract_slice", [part, *bounds], source.type, **properties)
    return part if part.type == empty.type else builder.value("tensor.cast", [part], empty.type)
