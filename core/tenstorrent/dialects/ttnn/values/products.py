"""Matrix products, convolution and pooling."""

from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from irlens.core.simulator.elements import Array, element_of
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.dialects.ttnn.values.elementwise import activated
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened

_NHWC = {"batch_dim": 0, "height_dim": 1, "width_dim": 2, "channel_dim": 3}


@kernel("matmul", "linear")
def _matmul(call: Call, a: Array, b: Array, bias: Array | None = None) -> Array:
    a, b = (
        x.swapaxes(-1, -2) if x.ndim > 1 and call.value(f"transpose_{side}", 0) else x
        for x, side in ((a, "a"), (b, "b"))
    )
    product = widened(a) @ widened(b)
    return activated(call, product if bias is None else product + widened(bias))


@kernel("dot_general")
def _dot_general(call: Call, a: Array, b: Array) -> Array:
    matrices, kept = [], []
    for x, side in ((a, "lhs"), (b, "rhs")):
        batch, summed = (
            [axis + x.ndim if axis < 0 else axis for axis in call.integers(f"{kind}_dims_{side}", [])]
            for kind in ("batch", "contract")
        )
        rest = [axis for axis in range(x.ndim) if axis not in (*batch, *summed)]
        groups = (batch, rest, summed) if side == "lhs" else (batch, summed, rest)
        kept += [x.shape[axis] for axis in (batch + rest if side == "lhs" else rest)]
        sizes = [prod(x.shape[axis] for axis in group) for group in groups]
        matrices.append(widened(x.transpose([axis for group in groups for axis in group])).reshape(sizes))
    return (matrices[0] @ matrices[1]).reshape(kept)


@kernel("conv2d")
def _conv2d(call: Call, x: Array, weight: Array, bias: Array | None = None) -> Array:
    filters, channels, height, width = weight.shape
    groups = call.value("groups", 1)
    windows = _windows(call, x, (height, width), 0)
    if windows.shape[3] != groups * channels:
        raise unsupported("its weights are not (filters, channels / groups, height, width)")
    call.machine.check_size(windows.shape, element_of(call.op.results[0].type))
    rows = windows.reshape(-1, groups, channels * height * width).swapaxes(0, 1)
    product = rows @ widened(weight).reshape(groups, filters // groups, -1).swapaxes(1, 2)
    pixels = product.swapaxes(0, 1).reshape(*windows.shape[:3], filters)
    return _as_result(call, activated(call, pixels if bias is None else pixels + widened(bias).ravel()))


@kernel("max_pool2d")
def _max_pool2d(call: Call, x: Array) -> Array:
    lowest = np.iinfo(np.int64).min if x.dtype.kind in "iub" else -np.inf
    return _as_result(call, _windows(call, x, _pool_size(call), lowest).max(axis=(4, 5)))


@kernel("avg_pool2d")
def _avg_pool2d(call: Call, x: Array) -> Array:
    size = _pool_size(call)
    counted = _windows(call, np.ones_like(x), size, int(bool(call.value("count_include_pad", 1))))
    return _as_result(call, _windows(call, x, size, 0).sum(axis=(4, 5)) / counted.sum(axis=(4, 5)))


def _pool_size(call: Call) -> tuple[int, int]:
    return _pair(call, "kernel", "kernel_size" if call.has("kernel_size") else "kernel", 1)


def _as_result(call: Call, pixels: Array) -> Array:
    is_flattened = call.shape[:2] == (1, 1) and call.shape[2] == prod(pixels.shape[:3])
    return pixels.reshape(1, 1, -1, pixels.shape[3]) if is_flattened else pixels


def _pair(call: Call, stem: str, key: str, default: int) -> tuple[int, int]:
    """For height and width. In 2024 each had an attribute of its own."""
    if call.has(f"{stem}_height"):
        return call.value(f"{stem}_height"), call.value(f"{stem}_width")
    height, width = (call.integers(key, [default]) * 2)[:2]
    return height, width


def _padding(call: Call) -> tuple[tuple[int, int], tuple[int, int]]:
    written = call.integers("padding", [])
    if call.has("padding_top"):
        top, left, bottom, right = (
            call.value(f"padding_{side}") for side in ("top", "left", "bottom", "right")
        )
    elif len(written) == 4 and call.is_ttnn:
        top, bottom, left, right = written
    else:
        top, left, bottom, right = written if len(written) == 4 else _pair(call, "padding", "padding", 0) * 2
    return (top, bottom), (left, right)


def _windows(call: Call, x: Array, size: tuple[int, int], outside: float) -> Array:
    """Batch, row, column and channel of each window, then its own rows and columns."""
    if call.has("flattened_compat_info") or any(call.value(key, at) != at for key, at in _NHWC.items()):
        raise unsupported("its image is not NHWC")
    if call.has("input_height"):
        x = x.reshape(-1, call.value("input_height"), call.value("input_width"), x.shape[-1])
    padding = ((0, 0), *_padding(call), (0, 0))
    padded = [extent + sum(sides) for extent, sides in zip(x.shape, padding, strict=True)]
    call.machine.check_size(padded, element_of(call.op.results[0].type))
    stride, dilation = _pair(call, "stride", "stride", 1), _pair(call, "dilation", "dilation", 1)
    spans = [(extent - 1) * gap + 1 for extent, gap in zip(size, dilation, strict=True)]
    windows = sliding_window_view(np.pad(widened(x), padding, constant_values=outside), spans, (1, 2))
    return windows[:, :: stride[0], :: stride[1], :, :: dilation[0], :: dilation[1]]
