"""The device's data types, and which casts between them lose nothing."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DType:
    name: str  # as in a tile type
    scalar: str  # as the element of a tensor or memref; block floats have no such spelling
    tile_bytes: int
    digits: int  # significant bits
    exponent_bits: int = 0  # none for integers
    signed: bool = True

    @property
    def is_float(self) -> bool:
        return self.exponent_bits > 0

    @property
    def is_block_float(self) -> bool:
        return not self.scalar

    @property
    def element_bytes(self) -> int:
        return max(1, self.tile_bytes // 1024)

    def __str__(self) -> str:
        return self.name

    def holds(self, other: "DType") -> bool:
        """Whether every value of `other` survives a cast to this type."""
        if self == other:
            return True
        if self.is_block_float and not other.is_block_float:
            return False  # small values vanish beside a large one that shares their exponent
        return (
            self.digits >= other.digits
            and self.exponent_bits >= other.exponent_bits
            and self.signed >= other.signed
        )


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("f32", "f32", 4096, 24, 8),
        DType("f16", "f16", 2048, 11, 5),
        DType("bf16", "bf16", 2048, 8, 8),
        DType("bfp_f8", "", 1088, 7, 5),
        DType("bfp_bf8", "", 1088, 7, 8),
        DType("bfp_f4", "", 576, 3, 5),
        DType("bfp_bf4", "", 576, 3, 8),
        DType("bfp_f2", "", 320, 1, 5),
        DType("bfp_bf2", "", 320, 1, 8),
        DType("si32", "si32", 4096, 31),
        DType("u32", "ui32", 4096, 32, signed=False),
        DType("u16", "ui16", 2048, 16, signed=False),
        DType("u8", "ui8", 1024, 8, signed=False),
        DType("i1", "i1", 1024, 1, signed=False),
    )
}
BF16 = DTYPES["bf16"]

# The device has no other widths, so tt-mlir maps these to the nearest that it has.
_NEAREST = {
    "i32": "si32",
    "i64": "si32",
    "si64": "si32",
    "ui64": "u32",
    "f64": "f32",
    "i16": "u16",
    "i8": "u8",
}
_SPELLINGS = (
    DTYPES
    | {dtype.scalar: dtype for dtype in DTYPES.values() if dtype.scalar}
    | {spelling: DTYPES[name] for spelling, name in _NEAREST.items()}
)


def dtype_named(spelling: str) -> DType | None:
    return _SPELLINGS.get(spelling)


def lossy_detour(path: Sequence[DType]) -> DType | None:
    """The type on the way that makes casting along `path` differ from one cast between its ends."""
    held, last = path[0], path[-1]
    for dtype in path[1:-1]:
        if dtype == last:
            held = last
        elif not dtype.holds(held):
            return dtype
        elif dtype.is_float != held.is_float and not last.is_float and not last.holds(held):
            return dtype  # out of range, an integer wraps where a float need not
    return None
