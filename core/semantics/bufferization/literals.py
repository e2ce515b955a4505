"""Sizes and indices that are written out. Like upstream's, the analysis looks no further than these."""

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation, SSAValue

from irlens.core.semantics.slices import slice_of

Index = int | SSAValue


def folded(index: Index) -> Index:
    source = None if isinstance(index, int) else index.owner
    if isinstance(source, Operation) and source.name in ("arith.constant", "index.constant"):
        number = source.get_attr_or_prop("value")
        if isinstance(number, IntegerAttr):
            return number.value.data
    return index


def slice_bounds(op: Operation) -> tuple[tuple[Index, ...], ...]:
    """Offsets, sizes and strides, folded so that equal slices compare equal."""
    part = slice_of(op)
    assert part is not None
    return tuple(tuple(map(folded, each)) for each in (part.offsets, part.sizes, part.strides))
