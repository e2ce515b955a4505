"""Convolutions, pools and upsampling."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np

from irlens.core.simulator.elements import Array, element_of
from irlens.core.simulator.stop import unsupported
from irlens.core.support.rounding import ceil_div
from irlens.core.tenstorrent.attributes import Attributes
from irlens.core.tenstorrent.dialects.ttnn.values.elementwise import activated
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened
from irlens.core.tenstorrent.windows import Window, window_of


@kernel("conv2d", "convolution")
def _convolve(call: Call, x: Array, weight: Array, bias: Array | None = None) -> Array:
    window = window_of(call.name, Attributes(call.texts), x.shape, weight.shape)
    pixels = _correlate(call, window, _image(window, x), widened(weight.transpose(window.weight_axes)))
    return _as_result(window, activated(call, pixels if bias is None else pixels + widened(bias).ravel()))


@kernel("conv_transpose2d")
def _convolve_transposed(call: Call, x: Array, weight: Array, bias: Array | None = None) -> Array:
    """A convolution with the mirrored weights, over the image with gaps between its pixels."""
    window = window_of(call.name, Attributes(call.texts), x.shape, weight.shape)
    x, (down, across), groups = _image(window, x), window.stride, window.groups
    shape = (len(x), (x.shape[1] - 1) * down + 1, (x.shape[2] - 1) * across + 1, x.shape[3])
    call.machine.check_size(shape, element_of(call.op.results[0].type))
    spread = np.zeros(shape, x.dtype)
    spread[:, ::down, ::across] = x
    grouped = widened(weight).reshape(groups, -1, *weight.shape[1:]).swapaxes(1, 2)
    mirrored = grouped.reshape(-1, *grouped.shape[2:])[:, :, ::-1, ::-1]
    (tall, wide), (below, beside) = (window.span(0) - 1, window.span(1) - 1), window.output_padding
    full = replace(window, stride=(1, 1), padding=((tall, tall + below), (wide, wide + beside)))
    pixels, ((top, bottom), (left, right)) = _correlate(call, full, spread, mirrored), window.padding
    pixels = pixels[:, top : pixels.shape[1] - bottom, left : pixels.shape[2] - right]
    return _as_result(window, activated(call, pixels if bias is None else pixels + widened(bias).ravel()))


def _correlate(call: Call, window: Window, x: Array, weight: Array) -> Array:
    """One matrix product for each place in the kernel, so that the windows are never all copied out."""
    (filters, channels), groups = weight.shape[:2], window.groups
    if x.shape[3] != groups * channels or filters % groups:
        raise unsupported("its weights are not (filters, channels / groups, height, width)")
    grouped = weight.reshape(groups, filters // groups, channels, -1)
    matrices = np.ascontiguousarray(grouped.transpose(3, 0, 2, 1))
    total: Array = np.zeros((), x.dtype)
    for tap, matrix in zip(_taps(call, window, x, 0), matrices, strict=True):
        total = total + tap.reshape(-1, groups, channels).swapaxes(0, 1) @ matrix
    return total.swapaxes(0, 1).reshape(*tap.shape[:3], filters)


@kernel("max_pool2d", "avg_pool2d", "pooling")
def _pool(call: Call, x: Array) -> Array:
    window = window_of(call.name, Attributes(call.texts), x.shape)
    x, method = _image(window, x), call.text("pooling_method")
    if call.name.endswith("max_pool2d") or "Max" in method:
        lowest = np.iinfo(np.int64).min if x.dtype.kind == "i" else -np.inf
        return _as_result(window, reduce(np.maximum, _taps(call, window, x, lowest, lowest)))
    total = reduce(np.add, _taps(call, window, x, 0))
    if "Sum" in method:
        return _as_result(window, total)
    ones = np.ones((1, *x.shape[1:3], 1), np.float32)
    counts_padding = bool(call.value("count_include_pad", 1))
    return _as_result(window, total / reduce(np.add, _taps(call, window, ones, counts_padding)))


@kernel("global_avg_pool2d")
def _global_average(call: Call, x: Array) -> Array:
    return np.asarray(widened(x).mean(axis=(1, 2), keepdims=True))


@kernel("upsample", "upsample2d")
def _upsample(call: Call, x: Array) -> Array:
    """Bilinear samples lie at the centres of the new pixels: corners are not aligned."""
    mode, x = call.text("mode").strip('"') or "nearest", widened(x)
    if mode not in ("nearest", "bilinear") or x.ndim != 4 or len(call.shape) != 4:
        raise unsupported("it is not nearest or bilinear upsampling of an NHWC image")
    for axis in (1, 2):
        old, new = x.shape[axis], call.shape[axis]
        if mode == "nearest":
            x = x.take(np.arange(new) * old // new, axis)
            continue
        places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        before = places.astype(int)
        share = (places - before).astype(np.float32).reshape(-1, *[1] * (3 - axis))
        x = x.take(before, axis) * (1 - share) + x.take(np.minimum(before + 1, old - 1), axis) * share
    return x


def _image(window: Window, x: Array) -> Array:
    """As NHWC."""
    x = x.reshape(*window.flattened, x.shape[-1]) if window.flattened else x.transpose(window.image_axes)
    return widened(x)


def _as_result(window: Window, pixels: Array) -> Array:
    if window.flattened:
        return pixels.reshape(1, 1, -1, pixels.shape[3])
    return pixels.transpose(np.argsort(window.result_axes))


def _taps(call: Call, window: Window, x: Array, padding: float, beyond: float = 0) -> Iterator[Array]:
    """For each place in the kernel, what it sees in each window. `ceil_mode` reaches `beyond` padding."""
    counts, overhangs, extents = [], [], []
    for axis, size in enumerate(x.shape[1:3]):
        (before, after), span, stride = window.padding[axis], window.span(axis), window.stride[axis]
        room = before + size + after - span
        count = (ceil_div(room, stride) if window.ceil_mode else room // stride) + 1
        if window.ceil_mode and (count - 1) * stride >= before + size:  # none starts past the image
            count -= 1
        if count < 1:
            raise unsupported("its window is larger than its padded image")
        counts.append(count)
        overhangs.append((0, max(0, (count - 1) * stride - room)))
        extents.append(room + span)
    call.machine.check_size((len(x), *extents, x.shape[3]), element_of(call.op.results[0].type))
    for sides, value in ((window.padding, padding), (overhangs, beyond)):
        x = np.pad(x, ((0, 0), *sides, (0, 0)), constant_values=value) if np.any(sides) else x
    (down, across), (tall, wide) = window.stride, window.dilation
    for row, column in product(*map(range, window.kernel)):
        yield x[:, row * tall :: down, column * wide :: across][:, : counts[0], : counts[1]]
