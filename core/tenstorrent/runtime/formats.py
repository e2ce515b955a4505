"""Values as the device's data types hold them. A block float is kept as the f32 that it stands for."""

from functools import cache

import numpy as np

from irlens.core.simulator.elements import FLOATS, Array, Element
from irlens.core.support.narrow_floats import dtype_named
from irlens.core.tenstorrent.dtypes import DType

_BLOCK = 16  # the neighbours in a row that share an exponent


@cache
def device_element(dtype: DType) -> Element:
    """A block float is held as an f32."""
    if dtype.is_float:
        held = dtype_named(FLOATS[dtype.scalar or "f32"])
    else:
        held = np.dtype("?" if dtype.name == "i1" else f"{'i' if dtype.signed else 'u'}{dtype.element_bytes}")
    bits = 1 if held.kind == "b" else 8 * held.itemsize
    return Element(dtype.scalar or dtype.name, bits, held, dtype.is_float)


def widened(values: Array) -> Array:
    """In a type that NumPy computes with, and in row order, so that sums do not depend on their history."""
    is_integer = values.dtype.kind in "iub"
    wide = np.int64 if is_integer else np.float64 if values.dtype == np.float64 else np.float32
    return np.asarray(values, wide, order="C")


def narrowed(values: Array, element: Element) -> Array:
    """Floats round to nearest. Towards an integer, floats are cut off and saturate, and integers wrap."""
    if values.dtype == element.dtype:
        return values
    if element.is_float:
        return element.array(widened(values))
    if element.bits == 1:
        return element.array(widened(values) != 0)
    if values.dtype.kind not in "iub":
        limits = np.iinfo(element.dtype)
        # The largest i64 is no f64, and would round up out of range.
        values = np.clip(np.nan_to_num(values.astype(np.float64)), limits.min, min(limits.max, 2**63 - 1024))
    return element.wrap(values.astype(np.int64))


def stored(values: Array, dtype: DType) -> Array:
    if values.size > 1 and not any(values.strides):  # a splat stays one, and takes no memory
        return np.broadcast_to(stored(np.asarray(values.flat[0]), dtype), values.shape)
    values = narrowed(values, device_element(dtype))
    return _sharing_exponents(values, dtype) if dtype.is_block_float and values.size else values


def _sharing_exponents(values: Array, dtype: DType) -> Array:
    """Each block keeps `digits` bits from the leading one of its largest value down."""
    rows = values.reshape(-1, values.shape[-1] if values.ndim else 1)
    width = rows.shape[1]
    blocks = np.pad(rows.astype(np.float64), ((0, 0), (0, -width % _BLOCK))).reshape(len(rows), -1, _BLOCK)
    is_finite = np.isfinite(blocks)
    exponent = np.frexp(np.abs(blocks).max(axis=2, keepdims=True, where=is_finite, initial=0))[1]
    highest, most = 2 ** (dtype.exponent_bits - 1), 2**dtype.digits - 1
    unit = np.ldexp(1.0, np.clip(exponent, 3 - highest, highest) - dtype.digits)
    rounded = np.where(is_finite, np.clip(np.rint(blocks / unit), -most, most) * unit, blocks)
    return rounded.reshape(len(rows), -1)[:, :width].astype(np.float32).reshape(values.shape)
