"""Prepares a structured op, on tensors or on buffers."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.overlap import strides_overlap
from irlens.core.ir.semantics.structured import Structured
from irlens.core.ir.types import is_tensor
from irlens.core.simulator.code import CALL_STEPS, Code, as_tuple
from irlens.core.simulator.elements import Array, Scalar, element_of, is_array, is_scalar
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import MemRef, Shaped, Sizes, contents, contents_to_write
from irlens.core.simulator.structured.accounting import accountant
from irlens.core.simulator.structured.payload import captured_values, input_assertions, is_vectorizable
from irlens.core.simulator.structured.space import Access, loop_sizes
from irlens.core.simulator.structured.vectorized import VectorizedBody


def loop_points(machine: Machine) -> list[tuple[int, ...]]:
    """For `linalg.index` in bodies that run one iteration at a time: the innermost op's point is last."""
    return []


def emit_structured(code: Code, op: Operation, parts: Structured) -> None:
    machine, body, loops = code.machine, parts.body, len(parts.iterators)
    accesses = [Access(indexing) for indexing in parts.indexing_maps]
    first_output = len(parts.inputs)
    arguments = [_as_array(code, value) for value in parts.inputs]
    written = accesses[first_output:]
    for value, access, argument in zip(parts.outputs, written, body.args[first_output:], strict=True):
        if not is_tensor(value.type) or not machine.values:
            arguments.append(code.name(value))
        elif access.is_permutation and len(access.used) == loops and not argument.uses:
            arguments.append(f"{code.bind(np.empty)}({code.name(value)}.shape, {code.name(value)}.dtype)")
        else:
            arguments.append(code.overwritten(op, value))

    compute: Callable[..., None] | None = None
    extra: list[str] = []
    assertions = input_assertions(body, first_output)
    is_plain = is_vectorizable(body, assertions) and all(each.is_linear for each in written)
    if machine.values and (assertions or not is_plain):
        outer_cost, code.cost = code.cost, CALL_STEPS
        extra = [code.function(body)]
        compute, code.cost = _one_by_one(machine, accesses, first_output, code.cost), outer_cost
    if machine.values and is_plain:
        vectorized = VectorizedBody(body, accesses, len(parts.outputs), loops, machine.observer)
        compute = _all_at_once(machine, vectorized, accesses, first_output, compute)
        extra = [*(extra or ["None"]), *(_as_array(code, value) for value in vectorized.captured)]

    tables = [value for value in captured_values(body) if is_array(value.type)]
    record = accountant(machine, op, parts, accesses, tables)
    tensors = [first_output + place for place, value in enumerate(parts.outputs) if is_tensor(value.type)]
    known_sizes: dict[tuple[Sizes, ...], Sizes] = {}

    def run(operands: Sequence[Shaped], gathered: Sequence[Shaped], *rest: object) -> Array | list[Array]:
        arrays = [
            contents_to_write(operand) if place >= first_output else contents(operand)
            for place, operand in enumerate(operands)
        ]
        shapes = tuple(array.shape for array in arrays)
        if shapes not in known_sizes:
            known_sizes[shapes] = loop_sizes(accesses, operands, loops)
        if compute and 0 not in known_sizes[shapes]:
            compute(operands, arrays, known_sizes[shapes], *rest)
        record((*operands, *gathered), known_sizes[shapes])
        return arrays[tensors[0]] if len(tensors) == 1 else [arrays[place] for place in tensors]

    code.call(op, run, [as_tuple(arguments), code.tuple_of(tables), *extra])
    code.cost += 10 * CALL_STEPS


def _as_array(code: Code, value: SSAValue) -> str:
    if not is_scalar(value.type):
        return code.name(value)
    element = element_of(value.type)
    if not code.machine.values:
        return code.bind(element.unwritten)
    return f"{code.bind(element.array)}({code.name(value)})"


def _all_at_once(
    machine: Machine,
    vectorized: VectorizedBody,
    accesses: Sequence[Access],
    first_output: int,
    one_by_one: Callable[..., None] | None,
) -> Callable[..., None]:
    """A body with assertions comes with `one_by_one`, which stops at the right one if any fails."""

    def compute(
        operands: Sequence[Shaped], arrays: Sequence[Array], sizes: Sizes, body: object, *captured: Shaped
    ) -> None:
        views = [access.view(array, sizes) for access, array in zip(accesses, arrays, strict=True)]
        is_shared = any(
            isinstance(operands[place], MemRef) and _is_shared(place, [*operands, *captured], views, sizes)
            for place in range(first_output, len(operands))
        )
        if one_by_one and (is_shared or not vectorized.assertions_hold(views, captured, sizes)):
            one_by_one(operands, arrays, sizes, body)
        elif is_shared:
            vectorized.run_in_order(arrays, captured, sizes, machine.spend)
        else:
            vectorized.run(views, captured, sizes, machine.spend)

    return compute


def _is_shared(place: int, values: Sequence[Shaped], views: Sequence[Array], sizes: Sizes) -> bool:
    """Whether one iteration may reach, by another way, what another writes to that output."""
    target, view = values[place], views[place]
    assert isinstance(target, MemRef)
    if strides_overlap(target.strides, target.shape):
        return True
    for number, other in enumerate(values):
        if number == place or not isinstance(other, MemRef) or other.allocation is not target.allocation:
            continue
        is_in_step = number < len(views) and views[number].__array_interface__ == view.__array_interface__
        is_written_once = view.shape == tuple(sizes) and not strides_overlap(view.strides, view.shape)
        if not (is_in_step and is_written_once) and np.shares_memory(other.array, target.array):
            return True
    return False


def _one_by_one(
    machine: Machine, accesses: Sequence[Access], first_output: int, cost: int
) -> Callable[..., None]:
    """For a body with control flow or effects of its own."""
    points = machine.state(loop_points)

    def compute(
        _: object, arrays: Sequence[Array], sizes: Sizes, body: Callable[..., Sequence[Scalar]]
    ) -> None:
        machine.spend(prod(sizes) * cost)
        outputs = arrays[first_output:]
        for point in product(*map(range, sizes)):
            places = [access.at(*point) for access in accesses]
            points.append(point)
            results = body(*map(np.ndarray.item, arrays, places))
            points.pop()
            for output, place, result in zip(outputs, places[first_output:], results, strict=True):
                output[place] = result

    return compute
