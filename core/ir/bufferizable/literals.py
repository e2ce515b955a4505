"""Sizes and indices that are written out. Like upstream's, the analysis looks no further than these."""

from xdsl.ir import Operation

from irlens.core.ir.semantics.constants import folded
from irlens.core.ir.semantics.slices import slice_of
from irlens.core.ir.semantics.windows import Index


def slice_bounds(op: Operation) -> tuple[tuple[Index, ...], ...]:
    """Offsets, sizes and strides, folded so that equal slices compare equal."""
    part = slice_of(op)
    assert part is not None
    return tuple(tuple(map(folded, each)) for each in (part.offsets, part.sizes, part.strides))
