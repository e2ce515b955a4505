"""Ops that make tensors, or rearrange their elements."""

import numpy as np

from irlens.core.simulator.elements import Array
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened


@kernel("constant")
def _constant(call: Call) -> Array:
    values = np.asarray(call.value("value"))
    return np.broadcast_to(values.reshape(()) if values.size == 1 else values, call.shape)


@kernel("full", "zeros", "ones")
def _full(call: Call) -> Array:
    if call.name.endswith(".full"):
        return np.broadcast_to(call.value("fillValue" if call.has("fillValue") else "fill_value"), call.shape)
    return np.broadcast_to(int(call.name.endswith(".ones")), call.shape)


@kernel("arange")
def _arange(call: Call) -> Array:
    axis = call.value("arange_dimension", -1)
    line = call.value("start") + call.value("step") * np.arange(call.shape[axis])
    sizes = [1] * len(call.shape)
    sizes[axis] = len(line)
    return np.broadcast_to(line.reshape(sizes), call.shape)


@kernel("reshape", "view", "squeeze", "unsqueeze")
def _reshape(call: Call, x: Array) -> Array:
    return x.reshape(call.shape) if x.size == np.prod(call.shape) else x


@kernel("permute")
def _permute(call: Call, x: Array) -> Array:
    return x.transpose(call.integers("permutation"))


@kernel("transpose")
def _transpose(call: Call, x: Array) -> Array:
    return x.swapaxes(call.value("dim0"), call.value("dim1"))


@kernel("broadcast", "repeat")
def _repeat(call: Call, x: Array) -> Array:
    """The counts follow from the shapes. In 2024, `dimension` lists the axes that the input's go to."""
    rank = len(call.shape)
    axes = call.integers("dimension", range(rank - x.ndim, rank)) if x.ndim < rank else list(range(rank))
    sizes = [x.shape[axes.index(axis)] if axis in axes else 1 for axis in range(rank)]
    x = x.transpose(np.argsort(axes)).reshape(sizes)
    return np.tile(x, [whole // (part or 1) for whole, part in zip(call.shape, sizes, strict=True)])


@kernel("repeat_interleave")
def _repeat_interleave(call: Call, x: Array) -> Array:
    axis = call.value("dim")
    return np.repeat(x, call.shape[axis] // max(x.shape[axis], 1), axis)


@kernel("slice", "slice_static")
def _slice(call: Call, x: Array) -> Array:
    steps = call.integers("step", [1] * x.ndim)
    bounds = zip(call.integers("begins"), call.integers("ends"), steps, strict=True)
    return x[tuple(slice(*each) for each in bounds)]


@kernel("concat")
def _concat(call: Call, *parts: Array) -> Array:
    return np.concatenate(list(map(widened, parts)), call.value("dim"))


@kernel("pad")
def _pad(call: Call, x: Array) -> Array:
    widths = np.reshape(call.integers("padding"), (-1, 2))
    if len(widths) != x.ndim or tuple(widths.sum(axis=1) + x.shape) != call.shape:
        raise unsupported("its padding does not lead from its input's shape to its result's")
    return np.pad(widened(x), widths, constant_values=call.value("value", 0))


@kernel("slice_dynamic")
def _slice_dynamic(call: Call, x: Array, begins: Array, ends: Array) -> Array:
    bounds = zip(widened(begins).flat, widened(ends).flat, call.integers("step", [1] * x.ndim), strict=True)
    return x[tuple(slice(*map(int, each)) for each in bounds)]


@kernel("index")
def _index(call: Call, x: Array) -> Array:
    axis = call.value("dim")
    return x.take(range(x.shape[axis])[call.value("begin") : call.value("end") : call.value("step", 1)], axis)


@kernel("index_select")
def _index_select(call: Call, x: Array) -> Array:
    """Runs of `length` from `begin` on, one every `stride`; a stride of 0 gives one run."""
    axis, length = call.value("dim"), call.value("length")
    starts = range(call.value("begin"), x.shape[axis], call.value("stride", 0) or x.shape[axis])
    return x.take([at for start in starts for at in range(start, min(start + length, x.shape[axis]))], axis)


@kernel("reverse")
def _reverse(call: Call, x: Array) -> Array:
    return np.flip(x, tuple(call.integers("dimensions")))


@kernel("get_dimension_size")
def _dimension_size(call: Call, x: Array) -> Array:
    return np.full(call.shape, x.shape[call.value("dimension")])
