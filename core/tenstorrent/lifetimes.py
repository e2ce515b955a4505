"""Which tensors share a buffer, and after which op each can be freed."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass

from networkx.utils import UnionFind

from irlens.core.reading.outline import Block, Op
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value
from irlens.core.tenstorrent.flow import Flow
from irlens.core.tenstorrent.ops import CALLS, DEALLOCATIONS, IN_PLACE, RESHAPES, reshape_is_view


@dataclass(frozen=True, slots=True)
class Release:
    value: Value
    after: Op


def is_terminator(name: str) -> bool:
    return name.endswith((".return", ".yield"))


def has_frees(function: Op) -> bool:
    return any(op.name in DEALLOCATIONS for op in function.children())


def sharing_of(flow: Flow) -> dict[Value, set[Value]]:
    """For each value that shares its buffer, or may: all that share it."""
    groups: UnionFind[Value] = UnionFind()
    for op in flow.outline.ops:
        if results := flow.values.results[op.index]:
            for operand in _shared_operands(flow, op):
                groups.union(operand, *results)
    return {value: group for group in groups.to_sets() for value in group}


def _shared_operands(flow: Flow, op: Op) -> list[Value]:
    inputs, results = flow.inputs(op), flow.results(op)
    if conversion := flow.conversions.get(op):
        is_idle = conversion.source.real == conversion.result.real  # the runtime hands its operand back
        return [conversion.source.value] if is_idle else []
    if destination := flow.destination(op):
        return [destination.value]
    if op.name in IN_PLACE and inputs:
        return [inputs[0].value]
    if op.name in RESHAPES and inputs and results:
        return [inputs[0].value] if reshape_is_view(inputs[0].real, results[0].real) else []
    if op.name not in RESHAPES and (op.dialect in ("ttnn", "ttir") or op.name in CALLS):
        return []
    return [use.value for use in flow.values.operands[op.index] if _is_tensor(flow, use.value)]


def _is_tensor(flow: Flow, value: Value) -> bool:
    return value in flow.tensors or (type_of(flow.outline, value) or "").startswith("tensor<")


def releases(
    flow: Flow, sharing: dict[Value, set[Value]], block: Block, frees_arguments: bool
) -> list[Release]:
    """For the block's tensors that are not freed yet, oldest first.

    A result that occupies a destination is freed through that destination. A view is a handle of its own:
    it is freed as well, and the buffer goes with the last handle.
    """
    arguments = flow.values.arguments(block)
    kept = set() if frees_arguments else set(arguments)
    kept |= {each for each in arguments if each in flow.tensors and flow.is_overwritten(flow.tensors[each])}
    makers = (op for op in block.ops if _makes_handles(flow, op))
    found = []
    for value in (*arguments, *(result for op in makers for result in flow.values.results[op.index])):
        group = sharing.get(value) or {value}
        occupants = [each for each in group if each is value or _occupies_destination(flow, each)]
        is_freed = any(use.op.name in DEALLOCATIONS for each in occupants for use in each.uses)
        if not is_freed and _is_tensor(flow, value) and kept.isdisjoint(group):
            last = _last_use(group, block)
            found += [Release(value, last)] if last else []
    return found


@dataclass(frozen=True, slots=True)
class LateFree:
    value: Value
    free: Op
    last_use: Op
    work: tuple[Op, ...]  # the ops in between that make tensors


def late_frees(flow: Flow, sharing: dict[Value, set[Value]], block: Block) -> Iterator[LateFree]:
    """The block's frees that other work keeps apart from the last use of their buffer."""
    working = [op for op in block.ops if op.name not in DEALLOCATIONS and flow.results(op)]
    indices = [op.index for op in working]
    for op in block.ops:
        for use in flow.values.operands[op.index][:1] if op.name in DEALLOCATIONS else ():
            last = _last_use(sharing.get(use.value) or {use.value}, block)
            work = working[bisect(indices, last.index) : bisect(indices, op.index)] if last else ()
            if last and work:
                yield LateFree(use.value, op, last, tuple(work))


def _makes_handles(flow: Flow, op: Op) -> bool:
    """A TTIR op that could not be lowered does so too."""
    is_left_over = (
        op.dialect == "ttir" and op.name != "ttir.empty" and all(each.has_layout for each in flow.results(op))
    )
    return (op.dialect == "ttnn" or op.name in CALLS or is_left_over) and not flow.destination(op)


def _occupies_destination(flow: Flow, value: Value) -> bool:
    return value.op is not None and not value.is_argument and flow.destination(value.op) is not None


def _last_use(group: set[Value], block: Block) -> Op | None:
    """None if the buffer outlives the block."""
    ops = [use.op for value in group for use in value.uses if use.op.name not in DEALLOCATIONS]
    if any(is_terminator(op.name) for op in ops):
        return None
    ops += [value.op for value in group if value.op and not value.is_argument]
    inside = [next((each for each in (op, *op.ancestors()) if each.block is block), None) for op in ops]
    return None if None in inside else max(filter(None, inside), key=lambda op: op.index, default=None)
