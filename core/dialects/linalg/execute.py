"""The linalg dialect."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import Operation

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.semantics.structured import structured
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import Array, Scalar, element_of
from irlens.core.simulator.emitting.combiners import Combiner
from irlens.core.simulator.memrefs import MemRef, Shaped, Sizes, contents, contents_to_write
from irlens.core.simulator.stop import Stop, unsupported
from irlens.core.simulator.structured.emit import emit_structured, loop_points
from irlens.core.support.phrasing import format_shape


@EXECUTION.register("linalg.*")
def _structured(code: Code, op: Operation) -> None:
    parts = structured(op)
    if parts is None:
        raise unsupported("irlens does not know what it computes")
    emit_structured(code, op, parts)


@EXECUTION.register("linalg.index")
def _index(code: Code, op: Operation) -> None:
    points = code.bind(code.machine.state(loop_points))
    code.line(f"{code.name(op.results[0])} = {points}[-1][{numbers_of(op, 'dim'):d}]")


def _into_destination(
    code: Code, op: Operation, compute: Callable[..., Array], extra: list[str], flops: int = 0
) -> None:
    """For an op whose operands start with a source and a destination, which it replaces whole.

    `flops` are those for each element.
    """
    machine, computed = code.machine, code.machine.state(Activity).computation(op)
    width = element_of(op.operands[0].type).bytes

    def run(source: Shaped, target: Shaped, *rest: object) -> Array:
        given, old = contents(source), contents_to_write(target)
        result = compute(given, old.shape, *rest) if machine.values else old
        if result.shape != old.shape:
            made, room = format_shape(result.shape), format_shape(old.shape)
            raise Stop("out of bounds", f"makes {made} elements for a destination of {room}")
        if isinstance(target, MemRef) and machine.values:
            old[...] = result
        computed(flops * old.size, [(source, given.size * width)], [(target, old.size * width)])
        return result

    source, target = op.operands[:2]
    code.call(op, run, [*code.kept(op, [source]), code.name(target), *extra])


@EXECUTION.register("linalg.softmax")
def _softmax(code: Code, op: Operation) -> None:
    axis, element = numbers_of(op, "dimension"), element_of(op.operands[0].type)

    def softmax(values: Array, _: Sizes) -> Array:
        if not values.size:
            return values
        powers = element.array(np.exp(values - np.fmax.reduce(values, axis, keepdims=True)))
        zeros = np.zeros_like(powers.take([0], axis))
        return element.array(powers / Combiner("add", element).reduce(zeros, powers, (axis,)))

    _into_destination(code, op, softmax, [], flops=5)  # maximum, difference, power, sum, quotient


def _packed_order(op: Operation, rank: int) -> tuple[list[int], list[int]]:
    """The tiled dimensions, and for each packed axis its place once every tile follows its dimension."""
    tiled = numbers_of(op, "inner_dims_pos")
    outer = numbers_of(op, "outer_dims_perm") or range(rank)
    place = [axis + sum(other < axis for other in tiled) for axis in range(rank)]
    return tiled, [place[axis] for axis in outer] + [place[axis] + 1 for axis in tiled]


@EXECUTION.register("linalg.pack")
def _pack(code: Code, op: Operation) -> None:
    element, static = element_of(op.operands[0].type), numbers_of(op, "static_inner_tiles")
    has_padding = len(op.operands) - 2 > sum(size < 0 for size in static)
    padding = code.name(op.operands[2]) if has_padding else code.bind(element.unwritten)

    def pack(source: Array, shape: Sizes, filler: Scalar) -> Array:
        tiled, order = _packed_order(op, source.ndim)
        split = [shape[order.index(axis)] for axis in range(len(shape))]
        padded = np.full(_joined(split, tiled, source.ndim), filler, element.dtype)
        padded[tuple(map(slice, source.shape))] = source
        return np.ascontiguousarray(padded.reshape(split).transpose(order))

    _into_destination(code, op, pack, [padding])


@EXECUTION.register("linalg.unpack")
def _unpack(code: Code, op: Operation) -> None:
    def unpack(source: Array, shape: Sizes) -> Array:
        tiled, order = _packed_order(op, len(shape))
        split = source.transpose(np.argsort(order))
        return split.reshape(_joined(split.shape, tiled, len(shape)))[tuple(map(slice, shape))]

    _into_destination(code, op, unpack, [])


def _joined(split: Sizes, tiled: list[int], rank: int) -> list[int]:
    sizes = iter(split)
    return [next(sizes) * (next(sizes) if axis in tiled else 1) for axis in range(rank)]
