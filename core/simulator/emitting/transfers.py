"""Vectors read from and written to memrefs and tensors."""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.types import is_buffer
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.code import Code, as_tuple
from irlens.core.simulator.elements import Array, Scalar, declared_shape, element_of
from irlens.core.simulator.memrefs import (
    MemRef,
    Shaped,
    Sizes,
    check_index_arrays,
    check_indices,
    contents,
    contents_to_write,
)
from irlens.core.simulator.stop import UNKNOWN

Axes = Sequence[int | None]  # for each axis of a vector, the dimension that it runs along; None broadcasts


def trailing_axes(vector_rank: int, rank: int) -> Axes:
    return [axis if axis >= 0 else None for axis in range(rank - vector_rank, rank)]


def _lanes(
    target: Shaped, start: Sizes, shape: Sizes, axes: Axes, in_bounds: Sequence[bool], mask: Array | bool
) -> tuple[list[Array], Array]:
    """Each lane's indices, and which lanes take part. Leaving a dimension said to be in bounds is a fault."""
    indices: list[int | Array] = list(start)
    strict = [True] * len(indices)
    promised = in_bounds or [True] * len(shape)
    for steps, axis, is_promised in zip(np.indices(shape, sparse=True), axes, promised, strict=True):
        if axis is not None:
            indices[axis], strict[axis] = indices[axis] + steps, is_promised
    active = np.broadcast_to(mask, shape)
    for index, size, is_strict in zip(indices, target.shape, strict, strict=True):
        active = active if is_strict else active & (index >= 0) & (index < size)
    chosen = [np.broadcast_to(index, shape)[active] for index in indices]
    check_index_arrays(target, chosen)
    return chosen, active


def _check_ends(
    target: Shaped, start: Sizes, shape: Sizes, axes: Axes, in_bounds: Sequence[bool], mask: Array | bool
) -> None:
    """For a run without values, which has no masks."""
    if mask is not True or not all(in_bounds) or any(index is UNKNOWN for index in start):
        return
    lengths = dict(zip(axes, shape, strict=True))
    check_indices(target, start)
    check_indices(target, [index + lengths.get(axis, 1) - 1 for axis, index in enumerate(start)])


def lane_noter(code: Code, op: Operation, writes: bool) -> Callable[[Shaped, Sequence[Array]], None]:
    """What takes the indices of the lanes that an op accessed, to look for races."""
    activity = code.machine.state(Activity)
    accessor = activity.element_access(op, writes)

    def note(value: Shaped, indices: Sequence[Array]) -> None:
        if isinstance(value, MemRef):
            activity.races.elements(accessor, value, indices)

    return note


def emit_read(
    code: Code,
    op: Operation,
    source: SSAValue,
    indices: Sequence[str],
    axes: Axes | None = None,
    in_bounds: Sequence[bool] = (),
    mask: str = "True",
    otherwise: str = "0",
) -> None:
    element = element_of(op.results[0].type)
    shape = [size or 0 for size in declared_shape(op.results[0].type)]
    along = trailing_axes(len(shape), len(indices)) if axes is None else axes
    has_values, note = code.machine.values, lane_noter(code, op, writes=False)

    def read(value: Shaped, start: Sizes, enabled: Array | bool, filler: Array | Scalar) -> Array:
        array = contents(value)
        if not has_values:
            _check_ends(value, start, shape, along, in_bounds, enabled)
            return element.blank(shape)
        chosen, active = _lanes(value, start, shape, along, in_bounds, enabled)
        vector = np.full(shape, filler, element.dtype)
        vector[active] = array[tuple(chosen)]
        note(value, chosen)
        return vector

    code.call(op, read, [code.name(source), as_tuple(indices), mask, otherwise])


def emit_write(
    code: Code,
    op: Operation,
    target: SSAValue,
    indices: Sequence[str],
    axes: Axes | None = None,
    in_bounds: Sequence[bool] = (),
    mask: str = "True",
    vector: SSAValue | None = None,
) -> None:
    """The vector is the op's first operand unless another is given."""
    has_values, note = code.machine.values, lane_noter(code, op, writes=True)

    def write(lanes: Array, value: Shaped, start: Sizes, enabled: Array | bool) -> Array:
        array = contents_to_write(value)
        along = trailing_axes(lanes.ndim, len(start)) if axes is None else axes
        if not has_values:
            _check_ends(value, start, lanes.shape, along, in_bounds, enabled)
        else:
            chosen, active = _lanes(value, start, lanes.shape, along, in_bounds, enabled)
            if active.any():
                array[tuple(chosen)] = lanes[active] if chosen else lanes.reshape(())
                note(value, chosen)
        return array

    is_updated = has_values and not is_buffer(target.type)
    destination = code.overwritten(op, target) if is_updated else code.name(target)
    code.call(op, write, [code.name(vector or op.operands[0]), destination, as_tuple(indices), mask])
