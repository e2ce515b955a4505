"""The math dialect."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.ir import Operation

from irlens.core.simulator.code import ONLY_MAKES_VALUES
from irlens.core.simulator.elements import Array
from irlens.core.simulator.emitting.elementwise import (
    Kernel,
    elementwise,
    float_kernel,
    integer_kernel,
    types_of,
)
from irlens.core.simulator.emitting.fused import fused_multiply_add

ONLY_MAKES_VALUES.register("math.*")(True)

# erf on a grid, with its Taylor series between the points: NumPy has none, and a loop would be slow.
_ERF_STEP, _ERF_END, _ERF_TERMS = 1 / 256, 6.0, 6
_ERF_GRID = np.array([math.erf(point * _ERF_STEP) for point in range(int(_ERF_END / _ERF_STEP) + 1)])


def erf(value: Array) -> Array:
    size = np.minimum(np.abs(value.astype(np.float64)), _ERF_END)
    place = np.rint(np.nan_to_num(size) / _ERF_STEP).astype(np.intp)
    point = place * _ERF_STEP
    distance = size - point
    previous, hermite, power, series = 0.0, 1.0, distance, 0.0
    for order in range(_ERF_TERMS):
        series = series + hermite * power
        previous, hermite = hermite, 2 * point * hermite - 2 * order * previous
        power = power * -distance / (order + 2)
    result = _ERF_GRID[place] + 2 / math.sqrt(math.pi) * np.exp(-point * point) * series
    return np.asarray(np.copysign(result, value), value.dtype)


def _round_half_away(value: Array) -> Array:
    whole = np.trunc(value)
    return np.where(np.abs(value - whole) >= 0.5, whole + np.sign(value), whole)


_FLOAT_FUNCTIONS: dict[str, Kernel] = {
    "absf": np.abs,
    "clampf": np.clip,
    "erf": erf,
    "erfc": lambda value: np.asarray(np.frompyfunc(math.erfc, 1, 1)(value), value.dtype),
    "fma": fused_multiply_add,
    "fpowi": lambda base, exponent: np.asarray(np.power(base.astype(np.float64), exponent), base.dtype),
    "powf": np.power,
    "round": _round_half_away,
    "roundeven": np.rint,
    "rsqrt": lambda value: 1 / np.sqrt(value),
    **{
        name: getattr(np, name)
        for names in (
            "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh exp exp2 expm1 floor",
            "log log10 log1p log2 sin sinh sqrt tan tanh trunc",
        )
        for name in names.split()
    },
}


@elementwise(*(f"math.{name}" for name in _FLOAT_FUNCTIONS))
def _float_function(op: Operation) -> Kernel:
    return float_kernel(op, _FLOAT_FUNCTIONS[op.name.removeprefix("math.")])


elementwise("math.isnan")(lambda op: np.isnan)
elementwise("math.isinf")(lambda op: np.isinf)
elementwise("math.isfinite")(lambda op: np.isfinite)
elementwise("math.absi")(lambda op: integer_kernel(op, np.abs))


@elementwise("math.sincos")
def _sine_and_cosine(op: Operation) -> Kernel:
    sine, cosine = float_kernel(op, np.sin), float_kernel(op, np.cos)
    return lambda value: (sine(value), cosine(value))


@elementwise("math.ipowi")
def _integer_power(op: Operation) -> Kernel:
    def power(base: Array, exponent: Array) -> Array:
        reciprocal = np.where(np.abs(base) == 1, np.where(exponent % 2, base, 1), 0)
        return np.where(exponent < 0, reciprocal, np.power(base, np.maximum(exponent, 0)))

    return integer_kernel(op, power)


def _bit_counter(name: str, marked_bits: Callable[[Any, int], Any]) -> None:
    """Counts the bits that a function of the value and its width sets."""

    @elementwise(name)
    def make(op: Operation) -> Kernel:
        element = types_of(op)[0]

        def count(value: Array) -> Array:
            marked = element.wrap(marked_bits(element.unsigned(value), element.bits))
            return element.wrap(np.bitwise_count(element.unsigned(marked)))

        return count


def _leading_zeros(value: Any, width: int) -> Any:
    for doubling in range((width - 1).bit_length()):
        value = value | value >> (1 << doubling)
    return ~value


_bit_counter("math.ctpop", lambda value, width: value)
_bit_counter("math.cttz", lambda value, width: ~value & (value - 1))
_bit_counter("math.ctlz", _leading_zeros)
