"""The tensor dialect. A tensor is an array, and takes no device memory."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Operation

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.semantics.nesting import end_of
from irlens.core.ir.semantics.slices import padding_of, reassociation
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.code import CALL_STEPS, EXECUTION, ONLY_MAKES_VALUES, Code
from irlens.core.simulator.elements import Array, Scalar, element_of, fixed_shape, is_scalar, result_sizes
from irlens.core.simulator.emitting import reshaping
from irlens.core.simulator.emitting.accesses import emit_load, gather
from irlens.core.simulator.emitting.elementwise import KERNELS
from irlens.core.simulator.memrefs import Sizes, check_indices, check_sizes, window
from irlens.core.simulator.ownership import writable
from irlens.core.simulator.stop import UNKNOWN
from irlens.core.simulator.structured.payload import Payload, captured_values, is_vectorizable
from irlens.core.simulator.structured.space import loop_indices

ONLY_MAKES_VALUES.register("tensor.*")(True)
ONLY_MAKES_VALUES.register("tensor.extract_slice", "tensor.insert_slice")(False)  # their bounds are checked

EXECUTION.register("tensor.cast")(reshaping.emit_cast)
EXECUTION.register("tensor.dim")(reshaping.emit_dim)
EXECUTION.register("tensor.rank")(reshaping.emit_rank)
KERNELS.register("tensor.extract")(gather)
KERNELS.register("tensor.dim")(lambda op: lambda tensor, axis: np.array(tensor.shape)[axis])


def emit_filled(code: Code, op: Operation, sizes: str, value: str | None = None) -> None:
    """A tensor of one value, which takes no memory. Without a value it is unwritten."""
    machine, element = code.machine, element_of(op.results[0].type)

    def fill(shape: Sizes, scalar: Scalar = UNKNOWN) -> Array:
        machine.check_size(shape, element)
        return element.blank(shape) if scalar is UNKNOWN else np.broadcast_to(element.array(scalar), shape)

    code.call(op, fill, [sizes] if value is None else [sizes, value])


@EXECUTION.register("tensor.empty")
def _empty(code: Code, op: Operation) -> None:
    emit_filled(code, op, code.tuple_of(result_sizes(op, op.operands)))


@EXECUTION.register("tensor.splat")
def _splat(code: Code, op: Operation) -> None:
    emit_filled(code, op, code.tuple_of(result_sizes(op, op.operands[1:])), code.name(op.operands[0]))


@EXECUTION.register("tensor.from_elements")
def from_elements(code: Code, op: Operation) -> None:
    element, shape = element_of(op.results[0].type), fixed_shape(op.results[0].type) or ()
    code.call(op, lambda scalars: element.array(scalars).reshape(shape), [code.tuple_of(op.operands)])


@EXECUTION.register("tensor.extract")
def _extract(code: Code, op: Operation) -> None:
    emit_load(code, op, op.operands[0], code.names(op.operands[1:]))


@EXECUTION.register("tensor.insert")
def _insert(code: Code, op: Operation) -> None:
    scalar, target, *indices = op.operands
    if not code.machine.values:
        code.assign(code.names(op.results), [code.name(target)])
        return

    def insert(value: Scalar, tensor: Array, place: tuple[int, ...]) -> Array:
        check_indices(tensor, place)
        tensor[place] = value
        return tensor

    code.call(op, insert, [code.name(scalar), code.overwritten(op, target), code.tuple_of(indices)])


@EXECUTION.register("tensor.extract_slice")
def _extract_slice(code: Code, op: Operation) -> None:
    parts, arguments = reshaping.slice_arguments(code, op)
    dropped = tuple(parts.dropped)

    def extract(tensor: Array, offsets: Sizes, sizes: Sizes, strides: Sizes) -> Array:
        tile = np.broadcast_to(tensor[window(tensor, offsets, sizes, strides)], sizes).squeeze(dropped)
        # A tile of its own leaves the tensor free to be updated in place.
        return tile.copy() if tensor.flags.writeable else tile

    code.call(op, extract, [code.name(op.operands[0]), *arguments])


@EXECUTION.register("tensor.insert_slice", "tensor.parallel_insert_slice")
def _insert_slice(code: Code, op: Operation) -> None:
    parts, arguments = reshaping.slice_arguments(code, op)
    source, target = op.operands[:2]
    dropped, has_values = tuple(parts.dropped), code.machine.values

    races, origin = code.machine.state(Activity).races, None if op.results else code.machine.origin(op)

    def insert(tile: Array, tensor: Array, offsets: Sizes, sizes: Sizes, strides: Sizes) -> Array:
        place = window(tensor, offsets, sizes, strides)
        reshaping.check_same_shape(
            tile.shape, [size for axis, size in enumerate(sizes) if axis not in dropped]
        )
        if has_values:
            if origin is not None:
                races.insert(origin, target, tensor, place, tile.reshape(sizes))
            tensor[place] = tile.reshape(sizes)
        return tensor

    destination = code.name(target)
    if has_values:
        destination = code.overwritten(op, target) if op.results else f"{code.bind(writable)}({destination})"
    given = ", ".join([code.name(source), destination, *arguments])
    code.line(f"{code.name(op.results[0] if op.results else target)} = {code.bind(insert)}({given})")
    code.cost += 4 * CALL_STEPS


@EXECUTION.register("tensor.collapse_shape")
def _collapse_shape(code: Code, op: Operation) -> None:
    groups = reassociation(op)
    code.call(op, lambda tensor: tensor.reshape(reshaping.collapsed(tensor.shape, groups)))


@EXECUTION.register("tensor.expand_shape")
def _expand_shape(code: Code, op: Operation) -> None:
    code.call(op, reshaping.reshape, [*code.kept(op, op.operands[:1]), reshaping.expanded_sizes(code, op)])


@EXECUTION.register("tensor.reshape")
def _reshape_to(code: Code, op: Operation) -> None:
    if not code.machine.values:
        UNKNOWN.refuse()
    code.call(op, lambda tensor, shape: reshaping.reshape(tensor, shape.tolist()))


@EXECUTION.register("tensor.bitcast")
def _bitcast(code: Code, op: Operation) -> None:
    dtype = element_of(op.results[0].type).dtype
    code.call(op, lambda tensor: tensor.view(dtype))


@EXECUTION.register("tensor.concat")
def _concat(code: Code, op: Operation) -> None:
    machine, axis, element = code.machine, numbers_of(op, "dim"), element_of(op.results[0].type)

    def concat(*tensors: Array) -> Array:
        shape = list(tensors[0].shape)
        shape[axis] = sum(tensor.shape[axis] for tensor in tensors)
        machine.check_size(shape, element)
        return np.concatenate(tensors, axis) if machine.values else element.blank(shape)

    code.call(op, concat, code.names(op.operands))


def _generator(code: Code, op: Operation) -> tuple[Callable[..., Array], list[str]]:
    """Makes a tensor from the op's body: a function of a shape and of the arguments that come with it."""
    machine, body, element = code.machine, op.regions[0].block, element_of(op.results[0].type)
    captured, payload, extra = captured_values(body), None, []
    if machine.values and is_vectorizable(body):
        payload, extra = Payload(body, [*body.args, *captured], end_of(body).operands), code.names(captured)
    elif machine.values:
        extra = [code.function(body)]

    def generate(shape: Sizes, *given: Any) -> Array:
        machine.check_size(shape, element)
        if not machine.values or 0 in shape:
            return element.blank(shape)
        if payload is None:
            machine.spend(prod(shape) * CALL_STEPS)
            return element.array([given[0](*point)[0] for point in np.ndindex(*shape)]).reshape(shape)
        values = [
            element_of(value.type).array(each) if is_scalar(value.type) else each
            for value, each in zip(captured, given, strict=True)
        ]
        return np.broadcast_to(payload([*loop_indices(shape), *values])[0], shape)

    return generate, extra


@EXECUTION.register("tensor.generate")
def _generate(code: Code, op: Operation) -> None:
    generate, extra = _generator(code, op)
    code.call(op, generate, [code.tuple_of(result_sizes(op, op.operands)), *extra])


@EXECUTION.register("tensor.pad")
def _pad(code: Code, op: Operation) -> None:
    generate, extra = _generator(code, op)
    amounts = [code.tuple_of(side) for side in padding_of(op)]
    has_values = code.machine.values

    def pad(tensor: Array, low: Sequence[int], high: Sequence[int], *given: object) -> Array:
        check_sizes([*low, *high])
        padded = generate(list(map(sum, zip(low, tensor.shape, high, strict=True))), *given)
        if has_values:
            padded = padded.copy()
            padded[window(padded, low, tensor.shape, [1] * tensor.ndim)] = tensor
        return padded

    code.call(op, pad, [code.name(op.operands[0]), *amounts, *extra])
