"""Dense constants, read without a token for each element and without expanding a large splat."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from math import prod
from typing import Any

from xdsl.dialects.builtin import (
    AnyFloat,
    BytesAttr,
    ComplexType,
    DenseIntOrFPElementsAttr,
    IntegerType,
    i1,
)

from irlens.core.ir.assembly.causes import XDSL_FAILURES
from irlens.core.reading.weights import LONG, Weights
from irlens.core.records.source import InputError

# A splat with more elements than this holds just one, so `len(attribute) == 1` marks a splat.
LARGEST_EXPANDED_SPLAT = 1024
_ELEMENT = re.compile(r"[^\s,\[\]()]+")
_LONG_LIST = 100_000  # characters; below that, loading NumPy costs more than it saves
_NUMPY_TYPES = {
    **{f"f{bits}": f"<f{bits // 8}" for bits in (16, 32, 64)},
    **{f"{sign}i{bits}": f"<i{bits // 8}" for sign in ("", "s") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"<u{bits // 8}" for bits in (8, 16, 32)},
    "bf16": "bfloat16",
}
_BOOLEANS = {"true": "1", "false": "0"}


class _Extensible:
    def __init_subclass__(cls) -> None:
        """xDSL forbids subclasses of its attributes, yet insists on a `BytesAttr` for the elements."""


class _UnreadBytes(_Extensible, BytesAttr):
    """The elements of a long literal, which few passes and views ever ask for."""

    literal: str  # abridged
    weights: Weights
    type: Any
    broken: Callable[[str], InputError]

    def __init__(
        self, literal: str, weights: Weights, type: Any, broken: Callable[[str], InputError]
    ) -> None:
        vars(self).update(literal=literal, weights=weights, type=type, broken=broken)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _UnreadBytes) and self.literal == other.literal

    def __hash__(self) -> int:
        return hash(self.literal)

    @cached_property
    def data(self) -> bytes:
        try:
            return _elements(self.literal, self.weights, self.type, self.broken)
        except XDSL_FAILURES:
            raise self.broken(
                f"this constant holds something that is not an element of {self.type}"
            ) from None


def dense_attribute(
    literal: str, weights: Weights, type: Any, broken: Callable[[str], InputError]
) -> DenseIntOrFPElementsAttr:
    """From what stands in `dense<…>`. `broken` makes an error that points at it."""
    literal = literal.strip()
    if weights.whole_length(literal) <= LONG or not _has_all_elements(literal, weights, type):
        return DenseIntOrFPElementsAttr(type, BytesAttr(_elements(literal, weights, type, broken)))
    attribute = DenseIntOrFPElementsAttr(type, BytesAttr(b""))
    vars(attribute)["data"] = _UnreadBytes(literal, weights, type, broken)  # the constructor would read it
    return attribute


def _has_all_elements(literal: str, weights: Weights, type: Any) -> bool:
    element, count = type.get_element_type(), prod(type.get_shape())
    if literal.startswith('"'):
        length = weights.whole_length(literal)
        return count > 1 and length == len('"0x"') + 2 * count * element.compile_time_size
    return count > 1 and weights.whole(literal).count(",") + 1 == count * (
        2 if isinstance(element, ComplexType) else 1
    )


def _elements(literal: str, weights: Weights, type: Any, broken: Callable[[str], InputError]) -> bytes:
    element, count = type.get_element_type(), prod(type.get_shape())
    size = element.compile_time_size
    if literal.startswith('"'):
        data = weights.hex_bytes(literal[1:-1])
        if element == i1:
            data = _unpack_booleans(data, count)
    else:
        literal = weights.whole(literal)
        scalar = element.element_type if isinstance(element, ComplexType) else element
        quickly = _pack_long_list(literal, scalar) if len(literal) >= _LONG_LIST else None
        data = quickly or _pack(_ELEMENT.findall(literal), scalar)
    if len(data) == size and not literal.startswith("["):
        data *= count if count <= LARGEST_EXPANDED_SPLAT else 1
    elif len(data) != size * count:
        if literal.startswith('"') and isinstance(element, IntegerType) and element.bitwidth != 8 * size:
            raise ValueError("xDSL stores this width differently")
        raise broken(f"this constant has {len(data) // size} elements, but {type} has {count}")
    return data


def _unpack_booleans(data: bytes, count: int) -> bytes:
    if len(data) == count and count > 1:  # newer versions of MLIR write a byte for each
        bits = [byte & 1 for byte in data]
    elif data in (b"\x00", b"\xff"):
        bits = [data[0] & 1]
    else:
        bits = [byte >> shift & 1 for byte in data for shift in range(8)][:count]
    return i1.pack([-bit for bit in bits])


@lru_cache(maxsize=8)  # the run of each step reads the same weights again
def _pack_long_list(literal: str, element: Any) -> bytes | None:
    """Plain decimals of a common type, in one call. Whatever is unusual is left to `_pack`."""
    if str(element) not in _NUMPY_TYPES or "x" in literal:
        return None
    import numpy as np

    from irlens.core.support.narrow_floats import dtype_named

    is_float = isinstance(element, AnyFloat)
    flat = literal.encode().translate(None, b"[]()")
    try:
        numbers = np.fromstring(flat, np.float64 if is_float else np.int64, sep=",")
    except ValueError:
        return None
    with np.errstate(over="ignore"):
        packed = numbers.astype(dtype_named(_NUMPY_TYPES[str(element)]))
    # NumPy clips an integer that is too large for 64 bits.
    fits = np.isfinite(packed) if is_float else (packed == numbers) & (np.abs(numbers // 2) < 2**61)
    return packed.tobytes() if len(packed) == flat.count(b",") + 1 and fits.all() else None


def _pack(words: list[str], element: Any) -> bytes:
    if isinstance(element, AnyFloat):
        size = element.compile_time_size
        if not any("x" in word for word in words):
            return bytes(element.pack([float(word) for word in words]))
        return b"".join(
            int(word, 16).to_bytes(size, "little") if "x" in word else element.pack([float(word)])
            for word in words
        )
    numbers = [int(_BOOLEANS.get(word, word), 16 if "x" in word else 10) for word in words]
    if isinstance(element, IntegerType):
        numbers = [element.get_normalized_value(number) for number in numbers]
    return bytes(element.pack(numbers))
