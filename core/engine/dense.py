"""Dense constants, read without a token for each element and without expanding a large splat."""

import re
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

# A splat with more elements than this holds just one, so `len(attribute) == 1` marks a splat.
LARGEST_EXPANDED_SPLAT = 1024
_ELEMENT = re.compile(r"[^\s,\[\]()]+")
_BOOLEANS = {"true": "1", "false": "0"}


def dense_attribute(literal: str, type: Any) -> DenseIntOrFPElementsAttr:
    """From what stands in `dense<…>`. A count that does not fit the type is an `IndexError`."""
    element, count = type.get_element_type(), prod(type.get_shape())
    size, literal = element.compile_time_size, literal.strip()
    if literal.startswith('"0x'):
        data = bytes.fromhex(literal[3:-1])
        if element == i1:
            data = _unpack_booleans(data, count)
    else:
        scalar = element.element_type if isinstance(element, ComplexType) else element
        data = _pack(_ELEMENT.findall(literal), scalar)
    if len(data) == size and not literal.startswith("["):
        data *= count if count <= LARGEST_EXPANDED_SPLAT else 1
    elif len(data) != size * count:
        if literal.startswith('"') and isinstance(element, IntegerType) and element.bitwidth != 8 * size:
            raise ValueError("xDSL stores this width differently")
        raise IndexError(f"this constant has {len(data) // size} elements, but {type} has {count}")
    return DenseIntOrFPElementsAttr(type, BytesAttr(data))


def _unpack_booleans(data: bytes, count: int) -> bytes:
    if len(data) == count and count > 1:  # newer versions of MLIR write a byte for each
        bits = [byte & 1 for byte in data]
    elif data in (b"\x00", b"\xff"):
        bits = [data[0] & 1]
    else:
        bits = [byte >> shift & 1 for byte in data for shift in range(8)][:count]
    return i1.pack([-bit for bit in bits])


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
