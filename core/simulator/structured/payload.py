"""A scalar body, evaluated for many iterations at once."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from xdsl.ir import Block, Operation, OpResult, SSAValue

from irlens.core.ir.semantics.assertions import is_assertion
from irlens.core.reading.traits import traits_of
from irlens.core.simulator.elements import element_of, is_array, is_scalar
from irlens.core.simulator.emitting.elementwise import KERNELS, Kernel
from irlens.core.simulator.memrefs import Shaped
from irlens.core.simulator.observer import Observer


def captured_values(body: Block) -> list[SSAValue]:
    """What a body takes from the code around it."""
    inside = {*body.args, *(result for op in body.ops for result in op.results)}
    return list(dict.fromkeys(value for op in body.ops for value in op.operands if value not in inside))


def is_vectorizable(body: Block, but_for: Container[Operation] = ()) -> bool:
    *ops, _ = (op for op in body.ops if op not in but_for)
    return all(
        (traits_of(op.name).is_loop_index or KERNELS.get(op.name))
        and all(is_scalar(r.type) for r in op.results)
        for op in ops
    ) and not any(is_array(argument.type) for argument in body.args)


def input_assertions(body: Block, inputs: int) -> list[Operation]:
    """Those that no iteration can sway for another, since they do not look at the outputs."""
    outputs = set(body.args[inputs:])
    return [
        op for op in body.ops if is_assertion(op) and outputs.isdisjoint(needed_ops(body, op.operands)[1])
    ]


def needed_ops(body: Block, wanted: Iterable[SSAValue]) -> tuple[list[Operation], set[SSAValue]]:
    """The ops of the body that those values come from, in order, and every value involved."""
    values, ops = set(wanted), []
    for op in reversed(list(body.ops)):
        if values.intersection(op.results):
            ops.append(op)
            values.update(op.operands)
    return ops[::-1], values


def producer(value: SSAValue, body: Block) -> Operation | None:
    return value.op if isinstance(value, OpResult) and value.op.parent is body else None


class Payload:
    """Computes the `wanted` values of a body from the `given` ones."""

    def __init__(
        self,
        body: Block,
        given: Sequence[SSAValue],
        wanted: Sequence[SSAValue],
        observer: Observer | None = None,
    ) -> None:
        slots = {value: slot for slot, value in enumerate(given)}
        self._steps: list[tuple[Kernel, list[int], bool]] = []
        for op in needed_ops(body, wanted)[0]:
            if op.results[0] not in slots and (make := KERNELS.get(op.name)):
                watch = observer(op) if observer else None
                kernel = watch.around(make(op)) if watch else make(op)
                self._steps.append((kernel, [slots[each] for each in op.operands], len(op.results) > 1))
                slots.update({result: len(slots) + place for place, result in enumerate(op.results)})
        self._types = [element_of(value.type) for value in list(slots)[len(given) :]]
        self._wanted = [slots[value] for value in wanted]

    def __call__(self, given: Sequence[Shaped]) -> list[Any]:
        values, types = list(given), iter(self._types)
        for kernel, operands, is_many in self._steps:
            computed = kernel(*[values[slot] for slot in operands])
            values.extend(next(types).array(each) for each in (computed if is_many else [computed]))
        return [values[slot] for slot in self._wanted]
