"""Reductions, and the normalizations that are made of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from irlens.core.simulator.elements import Array
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened

_REDUCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sum", "mean", "max", "min", "prod")},
    "reduce_or": np.any,
    "reduce_and": np.all,
}


def _axes(call: Call, x: Array) -> tuple[int, ...]:
    return tuple(call.integers("dim" if call.has("dim") else "dim_arg", []) or range(x.ndim))


@kernel(*_REDUCTIONS)
def _reduce(call: Call, x: Array) -> Any:
    return _REDUCTIONS[call.name.partition(".")[2]](widened(x), axis=_axes(call, x))


@kernel("argmax")
def _argmax(call: Call, x: Array) -> Any:
    """Over several axes, the index counts through them in row order."""
    axes = sorted(axis + x.ndim if axis < 0 else axis for axis in _axes(call, x))
    moved = np.moveaxis(widened(x), axes, range(x.ndim - len(axes), x.ndim))
    return moved.reshape(*moved.shape[: x.ndim - len(axes)], -1).argmax(axis=-1)


@kernel("cumsum", "moreh_cumsum")
def _cumsum(call: Call, x: Array) -> Array:
    return np.cumsum(widened(x), call.value("dim"))


@kernel("softmax")
def _softmax(call: Call, x: Array) -> Any:
    x, axis = widened(x), call.value("dimension", -1)
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@kernel("rms_norm", "layer_norm")
def _normalize(call: Call, x: Array, *rest: Array) -> Any:
    x, axes = widened(x), tuple(range(-len(call.integers("normalized_shape", [0])), 0))
    if call.name.endswith("layer_norm"):
        x = x - x.mean(axes, keepdims=True)
    epsilon = np.float32(call.value("epsilon", 1e-12 if call.is_ttnn else 1e-5))
    x = x / np.sqrt(np.square(x).mean(axes, keepdims=True) + epsilon)
    weight, bias = call.optional_inputs(rest, 2)
    x = x if weight is None else x * widened(weight)
    return x if bias is None else x + widened(bias)


@kernel("batch_norm", "batch_norm_inference")
def _batch_norm(call: Call, x: Array, *rest: Array) -> Any:
    if call.value("training", 0):
        raise unsupported("irlens computes batch norm for inference alone")
    axis = call.value("dimension", 1) % x.ndim
    given = call.optional_inputs(rest, 4) if call.is_ttnn else (*rest[2:], *rest[:2])
    mean, variance, scale, offset = (
        np.float32(default) if each is None else widened(each).reshape(-1, *[1] * (x.ndim - axis - 1))
        for each, default in zip(given, (0, 1, 1, 0), strict=True)
    )
    return (widened(x) - mean) / np.sqrt(variance + np.float32(call.value("epsilon", 1e-5))) * scale + offset


@kernel("group_norm")
def _group_norm(call: Call, x: Array, *rest: Array) -> Any:
    """Its mask only tells the device's kernel where the groups lie."""
    axis = call.value("channel_dim", -1)
    x = np.moveaxis(widened(x), axis, -1)
    groups = x.reshape(len(x), -1, call.value("num_groups"), x.shape[-1] // call.value("num_groups"))
    groups = groups - groups.mean((1, 3), keepdims=True)
    spread = np.sqrt(np.square(groups).mean((1, 3), keepdims=True) + np.float32(call.value("epsilon", 1e-12)))
    x = (groups / spread).reshape(x.shape)
    has_mask = len(call.integers("operandSegmentSizes", [])) > 3
    *_, weight, bias = call.optional_inputs(rest, 3 if has_mask else 2)
    x = x if weight is None else x * widened(weight).ravel()
    return np.moveaxis(x if bias is None else x + widened(bias).ravel(), -1, axis)
