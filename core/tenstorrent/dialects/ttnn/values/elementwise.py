"""Ops on single elements, with NumPy's broadcasting, and the activations that other ops fuse."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from irlens.core.dialects.math.execute import erf
from irlens.core.simulator.elements import Array
from irlens.core.simulator.stop import unsupported
from irlens.core.tenstorrent.runtime.call import Call, kernel
from irlens.core.tenstorrent.runtime.formats import widened

_FUSED = re.compile(r'activation\s*=\s*"(\w+)|op_type\s*=\s*(\w+)')
_FUSING = ("activation", "activations", "matmul_program_config", "conv2d_config")


def _sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


def _power(a: Array, b: Array) -> Array:
    return np.power(a, b, dtype=np.float64) if b.dtype.kind == "i" and (b < 0).any() else np.power(a, b)


_UNARY: dict[str, Callable[[Array], Any]] = {
    **{name: getattr(np, name) for name in ("abs", "cbrt", "ceil", "floor", "sign", "sqrt", "isfinite")},
    **{name: getattr(np, name) for name in ("exp", "expm1", "log", "log1p", "sin", "cos", "tan", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh")},
    "erf": erf,
    "erfc": lambda x: 1 - erf(x.astype(np.float64)),
    "gelu": lambda x: x * (1 + erf(x.astype(np.float64) / math.sqrt(2))) / 2,
    "hardsigmoid": lambda x: np.clip(x / 6 + 0.5, 0, 1),
    "logical_not": np.logical_not,
    "mish": lambda x: x * np.tanh(np.logaddexp(x, 0)),
    "neg": np.negative,
    "reciprocal": lambda x: 1 / x,
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_UNARY,
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "maximum", "minimum")},
    **{
        name: getattr(np, name)
        for kind in ("and", "or", "xor")
        for name in (f"bitwise_{kind}", f"logical_{kind}")
    },
    "logical_left_shift": np.left_shift,
    "atan2": np.arctan2,
    "div": np.divide,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "pow": _power,
    "pow_tensor": _power,
    "remainder": np.remainder,
    "where": lambda condition, a, b: np.where(condition != 0, a, b),
    "clamp_tensor": np.clip,
}


@kernel(*_FUNCTIONS)
def _elementwise(call: Call, *inputs: Array) -> Array:
    function = _FUNCTIONS[call.name.partition(".")[2]]
    if isinstance(function, np.ufunc) and function.nin != len(inputs):  # it would write into the last
        raise unsupported(f"it has {len(inputs)} inputs, not {function.nin}")
    operands = [
        activated(call, widened(x), [f"input_tensor_{side}_activations"])
        for x, side in zip(inputs, "abc", strict=False)
    ]
    return np.broadcast_to(activated(call, function(*operands)), call.shape)


@kernel("bitwise_not")
def _bitwise_not(call: Call, x: Array) -> Array:
    return np.invert(x)


@kernel("logical_right_shift")
def _shift_right(call: Call, x: Array, places: Array) -> Array:
    return np.asarray(np.right_shift(x.view(f"u{x.itemsize}"), places.astype(f"u{x.itemsize}")).view(x.dtype))


@kernel("leaky_relu")
def _leaky_relu(call: Call, x: Array) -> Array:
    x = widened(x)
    return np.where(x < 0, x * call.value("parameter", 0.01), x)


@kernel("clamp", "clamp_scalar")
def _clamp(call: Call, x: Array) -> Array:
    return np.clip(widened(x), call.value("min"), call.value("max"))


@kernel("pow_scalar")
def _pow_scalar(call: Call, x: Array) -> Array:
    return np.power(widened(x), float(call.value("rhs")))


@kernel("typecast", "mesh_shard")
def _unchanged(call: Call, x: Array) -> Array:
    return x


def activated(call: Call, values: Array, keys: Sequence[str] = _FUSING) -> Array:
    """After the activations that those attributes name."""
    for found in _FUSED.finditer(" ".join(f"{key} = {call.text(key)}" for key in keys)):
        name = (found[1] or found[2]).lower()
        if name not in _UNARY:
            raise unsupported(f"irlens does not know the activation '{name[:40]}'")
        values = _UNARY[name](values)
    return values
