"""Element types as NumPy holds them.

A scalar is a Python int or float. Signless integers are kept sign-extended, apart from i1, which is 0 or 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.program import Program
from irlens.core.ir.types import is_buffer, is_tensor, static_shape
from irlens.core.ir.verbatim import TextType
from irlens.core.reading.types import storage_bytes
from irlens.core.simulator.stop import Stop, unsupported
from irlens.core.support.narrow_floats import dtype_named
from irlens.core.support.op_table import OpTable

Array = NDArray[Any]
Scalar = int | float

FLOATS = {
    "f64": "float64",
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "f8E5M2": "float8_e5m2",
    "f8E4M3": "float8_e4m3",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
}
# Quiet NaNs whose payload survives arithmetic, so that a result shows where it came from.
_UNWRITTEN_BITS = {"f64": 0x7FFD_5000_0000_0000, "f32": 0x7FEA_8000, "f16": 0x7F54, "bf16": 0x7FEA}
_UNWRITTEN_BYTE = b"\xa5"


@dataclass(frozen=True)
class Element:
    name: str
    bits: int
    dtype: np.dtype[Any]
    is_float: bool

    @property
    def bytes(self) -> int:
        return storage_bytes(self.bits)

    @property
    def is_native(self) -> bool:
        """Whether NumPy's own arithmetic wraps or rounds as this type does."""
        return self.dtype.kind != "O" and self.bits == 8 * self.dtype.itemsize

    def array(self, value: ArrayLike) -> Array:
        return np.asarray(value, self.dtype)

    def wrap(self, value: Any) -> Array:
        """Integers of any type, cut to this width."""
        wide = value if isinstance(value, np.ndarray | np.generic) else np.asarray(value, object)
        if self.bits > 64 or wide.dtype.kind == "O":
            half = 1 << (self.bits - 1)
            low = 0 if self.dtype.kind in "ub" else -half
            return self.array((wide.astype(object) - low) % (2 * half) + low)
        if self.bits == 1:
            return self.array(np.bitwise_and(wide, 1))
        narrow = np.asarray(wide).astype(self.dtype, copy=False)
        spare = 8 * self.dtype.itemsize - self.bits
        return self.array((narrow << spare) >> spare) if spare else narrow

    def signed(self, value: Array) -> Array:
        return np.asarray(-value.astype(np.int8)) if self.bits == 1 else value

    def unsigned(self, value: Array) -> Array:
        if self.bits > 64:
            return self.array(value % (1 << self.bits))
        bits = value.astype(f"u{self.dtype.itemsize}")
        return bits if self.is_native else np.asarray(bits & ((1 << self.bits) - 1))

    @cached_property
    def unwritten(self) -> Array:
        """What memory holds before its first write: a marked NaN, or a pattern of 0xA5 bytes."""
        if not self.is_float:
            return self.wrap(int.from_bytes(_UNWRITTEN_BYTE * self.bytes))
        if self.name not in _UNWRITTEN_BITS:
            return self.array(np.nan)
        return np.array(_UNWRITTEN_BITS[self.name], f"u{self.bytes}").view(self.dtype)

    def count_unwritten(self, values: Array) -> int:
        """How many still carry that mark. Types under 16 bits have no room for one."""
        if self.bits < 16 or (self.is_float and self.name not in _UNWRITTEN_BITS):
            return 0
        if not self.is_float:
            return int(np.count_nonzero(values == self.unwritten))
        without_sign = values.view(f"u{self.bytes}") & ((1 << (self.bits - 1)) - 1)
        return int(np.count_nonzero(without_sign == _UNWRITTEN_BITS[self.name]))

    def blank(self, shape: Sequence[int]) -> Array:
        """An unwritten tensor of any size that takes no memory."""
        return np.broadcast_to(self.unwritten, shape)


def element_of(type_: Attribute) -> Element:
    """The type itself for a scalar; that of its elements for a tensor, a memref or a vector."""
    return _element(type_.get_element_type() if isinstance(type_, builtin.ContainerType) else type_)


# By the name of a dialect's type, such as `ttcore.tile`: the element that it holds, given its text.
ELEMENTS = OpTable[Callable[[str], Element | None]]("execute")


@cache
def _element(type_: Attribute) -> Element:
    name = str(type_)
    text = type_.data.meaning if isinstance(type_, TextType) else ""
    if (decode := ELEMENTS.get(text.removeprefix("!").partition("<")[0])) and (element := decode(text)):
        return element
    if name in FLOATS:
        dtype = dtype_named(FLOATS[name])
        return Element(name, 8 * dtype.itemsize, dtype, is_float=True)
    if name == "index":
        return Element(name, 64, np.dtype(np.int64), is_float=False)
    if not isinstance(type_, builtin.IntegerType) or not 0 < type_.bitwidth <= 4096:
        raise unsupported(f"irlens cannot hold elements of type {name[:80]}")
    bits = type_.bitwidth
    kind = "u" if name.startswith("u") else "i"
    code = "?" if bits == 1 else next((f"{kind}{size}" for size in (1, 2, 4, 8) if bits <= 8 * size), "O")
    return Element(name, bits, np.dtype(code), is_float=False)


def element_if_held(type_: Attribute) -> Element | None:
    try:
        return element_of(type_)
    except Stop:
        return None


def as_scalar(value: ArrayLike) -> Any:
    """A NaN stays in its own type, since widening it to a Python float would change its bits."""
    array = np.asarray(value)
    number = array.item()
    return number if number == number else array[()]


def element_holding(array: Array) -> Element:
    """That of an array which has no type in the IR, such as the contents of a buffer view."""
    dtype = array.dtype
    name = next((name for name, held in FLOATS.items() if held == dtype.name), None)
    bits = 1 if dtype.kind == "b" else 8 * dtype.itemsize
    return Element(name or f"{'ui' if dtype.kind == 'u' else 'i'}{bits}", bits, dtype, bool(name))


def is_array(type_: Attribute) -> bool:
    return is_tensor(type_) or isinstance(type_, builtin.VectorType)


def is_scalar(type_: Attribute) -> bool:
    return not is_array(type_) and not is_buffer(type_)


def declared_shape(type_: Attribute) -> tuple[int | None, ...]:
    """Sizes, with None for a dynamic one. A scalar has none."""
    if isinstance(type_, builtin.UnrankedTensorType | builtin.UnrankedMemRefType):
        raise unsupported("it needs the rank of an unranked type")
    if isinstance(type_, builtin.VectorType) and type_.get_num_scalable_dims():
        raise unsupported("the length of a scalable vector is not known")
    return static_shape(type_) or ()


def fixed_shape(type_: Attribute) -> tuple[int, ...] | None:
    if isinstance(type_, builtin.UnrankedTensorType | builtin.UnrankedMemRefType):
        return None
    shape = declared_shape(type_)
    return None if None in shape else tuple(size or 0 for size in shape)


def read_constant(attribute: Attribute, program: Program | None = None) -> Any:
    """A scalar, or a read-only array. A splat takes no memory."""
    if isinstance(attribute, builtin.IntegerAttr):
        return element_of(attribute.type).wrap(attribute.value.data).item()
    if isinstance(attribute, builtin.FloatAttr):
        literal = program.source.literals.get(id(attribute), (None, ""))[1] if program else ""
        if literal.startswith("0x"):
            dtype = element_of(attribute.type).dtype
            bits = int(literal, 16)
            return as_scalar(np.array(bits, f"u{dtype.itemsize}").view(dtype))
        return np.asarray(attribute.value.data).astype(element_of(attribute.type).dtype).item()
    if not isinstance(attribute, builtin.DenseIntOrFPElementsAttr):
        raise unsupported("this kind of constant cannot be read")
    element, shape = element_of(attribute.type), tuple(attribute.type.get_shape())
    if element.is_native:
        flat = np.frombuffer(attribute.data.data, element.dtype)
    else:
        flat = element.wrap(np.array(attribute.get_values(), object))
    return np.broadcast_to(flat.reshape(shape if flat.size == prod(shape) else ()), shape)


def result_sizes(op: Operation, dynamic: Sequence[SSAValue]) -> list[int | SSAValue]:
    """The sizes in the result's type, with the next operand for each that is dynamic."""
    rest = list(reversed(dynamic))
    return [rest.pop() if size is None else size for size in declared_shape(op.results[0].type)]
