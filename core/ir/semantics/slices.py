"""The part of a tensor or buffer that a slice op names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.assembly.directives import mixed
from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.types import static_shape

_EXTRACTS = ("tensor.extract_slice", "memref.subview")
_INSERTS = ("tensor.insert_slice", "tensor.parallel_insert_slice")


@dataclass(frozen=True, slots=True)
class Slice:
    whole: SSAValue
    part: SSAValue  # the result of an extraction, or what an insertion inserts
    offsets: tuple[int | SSAValue, ...]
    sizes: tuple[int | SSAValue, ...]
    strides: tuple[int | SSAValue, ...]
    dropped: frozenset[int]  # dimensions of size 1 that `part` lacks


def padding_of(pad: Any) -> tuple[tuple[int | SSAValue, ...], tuple[int | SSAValue, ...]]:
    """What a `tensor.pad` adds before and after each dimension."""
    return mixed(pad.static_low, pad.low), mixed(pad.static_high, pad.high)


def reassociation(op: Operation) -> list[list[int]]:
    """For each dimension on a reshape's side of lower rank, those of the other that it stands for."""
    return list(numbers_of(op, "reassociation"))


def slice_of(op: Operation) -> Slice | None:
    return as_slice(op) if op.name in _EXTRACTS or op.name in _INSERTS else None


def as_slice(op: Operation) -> Slice:
    """For an op that is known to be one."""
    whole, part = (op.operands[0], op.results[0]) if op.name in _EXTRACTS else op.operands[1::-1]
    offsets, sizes, strides = (
        mixed(op.properties[f"static_{name}"], getattr(op, name)) for name in ("offsets", "sizes", "strides")
    )
    return Slice(whole, part, offsets, sizes, strides, dropped_dimensions(sizes, part.type))


def dropped_dimensions(sizes: Sequence[int | SSAValue], part: Attribute) -> frozenset[int]:
    """Where several could be meant, the later ones are dropped, as in MLIR; the elements are the same."""
    kept = list(static_shape(part) or ())
    dropped: set[int] = set()
    for dimension, size in enumerate(sizes):
        if size == 1 and len(sizes) - dimension > len(kept) and (not kept or kept[0] != 1):
            dropped.add(dimension)
        elif kept:
            kept.pop(0)
    return frozenset(dropped)
