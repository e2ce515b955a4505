"""Which operands could change what a function returns or does, were they to hold other numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from xdsl.dialects.builtin import IndexType, i1
from xdsl.ir import Operation, SSAValue
from xdsl.utils.type import get_element_type_or_self

from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.region_flow import forwarded_operands

Slot = tuple[Operation, int]  # an op and the number of one of its operands

_COMPUTING = ("arith.", "math.", "tensor.", "linalg.", "vector.transfer_")
# These can fail on wrong numbers, even where nothing uses the result.
_PARTIAL = ("divsi", "divui", "remsi", "remui", ".ipowi", ".reshape", ".gather", ".scatter")


def irrelevant_operands(ops: Iterable[Operation]) -> set[Slot]:
    """Those that end up only in values which nothing needs."""
    ops = list(ops)
    sources: defaultdict[SSAValue, list[Slot]] = defaultdict(list)
    for op in ops:
        for slot, value in _flows(op):
            sources[value].append(slot)
    irrelevant = {slot for slots in sources.values() for slot in slots}
    needed = [each for op in ops for index, each in enumerate(op.operands) if (op, index) not in irrelevant]
    while needed:
        for op, index in sources.pop(needed.pop(), ()):
            irrelevant.discard((op, index))
            needed.append(op.operands[index])
    return irrelevant


def _flows(op: Operation) -> Iterator[tuple[Slot, SSAValue]]:
    """Each operand that does nothing but go into other values, with each of those."""
    for each in forwarded_operands(op):
        yield (each.giver, each.operand), each.target
    if (loop := loop_of(op)) and loop.carried:  # what no iteration overwrites is in the result
        first = len(op.operands) - len(op.results)
        yield from (((op, index), result) for index, result in enumerate(op.results, first))
    elif _only_computes(op):
        is_insertion = op.name == "tensor.parallel_insert_slice"
        results = next(filter(loop_of, ancestors(op)), op).results if is_insertion else op.results
        for index, operand in enumerate(op.operands):
            if not _steers(operand):
                yield from (((op, index), result) for result in results)


def _only_computes(op: Operation) -> bool:
    _, *inner = ops = list(op.walk())
    return (
        all(each.name.startswith(_COMPUTING) and not each.name.endswith(_PARTIAL) for each in ops)
        and not any(_steers(operand) for each in inner for operand in each.operands)
        and is_pure(op)
    )


def _steers(value: SSAValue) -> bool:
    """Whether it may be a position, a size or a mask."""
    return get_element_type_or_self(value.type) in (IndexType(), i1)
