"""The types of slices and subviews."""

from collections.abc import Collection, Iterable
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, NoneAttr, StridedLayoutAttr, TensorType
from xdsl.ir import Attribute

from irlens.core.ir.semantics.memref_layouts import Layout
from irlens.core.ir.semantics.windows import Index, Window


def resized(like: Any, sizes: Iterable[Index | None]) -> Any:
    """The tensor or memref type with these sizes, of which only numbers are static."""
    shape = [size if isinstance(size, int) else DYNAMIC_INDEX for size in sizes]
    if isinstance(like, TensorType):
        return TensorType(like.element_type, shape, like.encoding)
    return MemRefType(like.element_type, shape, like.layout, like.memory_space)


def is_strided(buffer: Attribute) -> bool:
    """Whether the type of a subview of it can be worked out."""
    return isinstance(buffer, MemRefType) and isinstance(buffer.layout, NoneAttr | StridedLayoutAttr)


def subview_type(whole: Attribute, window: Window, dropped: Collection[int] = ()) -> MemRefType[Attribute]:
    offsets, sizes, strides = (
        [number if isinstance(number := getattr(span, part), int) else None for span in window]
        for part in ("offset", "size", "stride")
    )
    view = Layout.of(whole).sliced(offsets, sizes, strides, dropped).type
    assert isinstance(view, MemRefType)
    return view
