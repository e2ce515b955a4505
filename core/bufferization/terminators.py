"""Terminators that have to hand over a copy, since whoever receives the tensor takes it for their own."""

from collections.abc import Iterator

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.alias_sets import AliasSet
from irlens.core.bufferization.flow import Operand
from irlens.core.bufferization.order import Place
from irlens.core.bufferization.sharing import Sharing
from irlens.core.ir.bufferizable.model import UNKNOWN
from irlens.core.reading.kinds import SEQUENTIAL_LOOPS


def _carried(sharing: Sharing) -> Iterator[tuple[Place, Operand, int]]:
    """Each tensor that a loop passes on, and its position among the carried values."""
    for operand in sharing.flow.all_operands():
        loop = operand.place.block and operand.place.block.region.owner
        if (
            loop
            and loop.model is not UNKNOWN
            and loop.op.name in SEQUENTIAL_LOOPS
            and operand.is_of_terminator
        ):
            yield loop, operand, operand.index - (operand.op.name == "scf.condition")


def _is_kept(sharing: Sharing, loop: Place, operand: Operand, position: int) -> bool:
    """Whether it is in the buffer that its block received at that position."""
    carries = [each for each in loop.model.carries(loop.op, position) if each.terminator is operand.op]
    return any(sharing.are_equivalent(each.argument, operand.value) for each in carries)


def changed_carries(sharing: Sharing) -> Iterator[Operand]:
    """Each tensor that a loop passes on in another buffer than it came in."""
    return (each for loop, each, position in _carried(sharing) if not _is_kept(sharing, loop, each, position))


def loop_copies(sharing: Sharing) -> Iterator[Operand]:
    """The analysis takes each carried tensor for a buffer of its own. These copies make that true."""
    for loop, operand, position in _carried(sharing):
        if operand.op.name == "scf.condition":
            carries = loop.model.carries(loop.op, position)
            kept = [each for each in carries if sharing.are_equivalent(each.argument, each.passed_on)]
            is_needed = len(kept) < 2
        else:
            is_needed = not _is_kept(sharing, loop, operand, position) and _is_shared(sharing, loop, operand)
        if is_needed:
            yield operand


def _is_shared(sharing: Sharing, loop: Place, operand: Operand) -> bool:
    """Whether the next iteration could write through the yielded tensor into another."""
    arguments = loop.op.regions[0].block.args
    yielded = sharing.flow.operands[operand.op].values()
    if loop.op.name == "scf.for":
        rivals: list[SSAValue] = [each for each in arguments if each.index != operand.index + 1]
        rivals += (each.value for each in yielded if each.index < operand.index)
    elif any(each in sharing.alias_sets and sharing.is_written(each) for each in arguments):
        rivals = [each.value for each in yielded if each is not operand]
    else:
        return False  # the condition copies it before anything writes it
    alias_set = sharing.alias_sets[operand.value]
    is_external = alias_set.first <= loop.start or alias_set.last > loop.end
    return (
        bool(alias_set.read_only)
        or is_external
        or any(sharing.alias_sets.get(each) is alias_set for each in rivals)
    )


def returned_copies(sharing: Sharing, returns: list[Operation]) -> Iterator[Operand]:
    """Callers that have no summary expect results that they may write, in buffers apart from each other."""
    for op in returns:
        seen: set[AliasSet] = set()
        for operand in sharing.flow.operands.get(op, {}).values():
            alias_set = sharing.alias_sets[operand.value]
            if alias_set in seen or holds_constant(sharing, alias_set):
                yield operand
            seen.add(alias_set)


def holds_constant(sharing: Sharing, alias_set: AliasSet) -> bool:
    """Whether it is read-only for another reason than being an argument."""
    flow, entry = sharing.flow, sharing.flow.root.regions[0].first_block
    return bool(alias_set.read_only) and any(
        v.owner is not entry and not flow.is_writable(v) for v in alias_set.values
    )
