"""The types of slices and subviews."""

from collections.abc import Sequence

from xdsl.dialects.builtin import DYNAMIC_INDEX, AffineMapAttr, MemRefType, StridedLayoutAttr, TensorType
from xdsl.ir import Attribute

from irlens.core.semantics.windows import Index, Window


def static_shape(sizes: Sequence[Index]) -> list[int]:
    return [size if isinstance(size, int) else DYNAMIC_INDEX for size in sizes]


def resized(like: Attribute, sizes: Sequence[Index]) -> TensorType[Attribute]:
    assert isinstance(like, TensorType)
    return TensorType(like.element_type, static_shape(sizes), like.encoding)


def strides_of(buffer: Attribute) -> tuple[list[int | None], int | None] | None:
    """Strides and offset, each None where dynamic; nothing for a layout that is not strided."""
    if not isinstance(buffer, MemRefType):
        return None
    if isinstance(buffer.layout, StridedLayoutAttr):
        return list(buffer.layout.get_strides()), buffer.layout.get_offset()
    if isinstance(buffer.layout, AffineMapAttr):
        return None
    strides: list[int | None] = []
    stride: int | None = 1
    for size in reversed(buffer.get_shape()):
        strides.insert(0, stride)
        stride = stride * size if stride is not None and size >= 0 else None
    return strides, 0


def subview_type(whole: Attribute, window: Window) -> MemRefType[Attribute]:
    layout = strides_of(whole)
    assert layout is not None and isinstance(whole, MemRefType)
    strides, offset = layout
    for span, stride in zip(window, strides, strict=True):
        if offset is not None and stride is not None and isinstance(span.offset, int):
            offset += stride * span.offset
        elif span.offset != 0:
            offset = None
    steps = [
        stride * span.stride if stride is not None and isinstance(span.stride, int) else None
        for span, stride in zip(window, strides, strict=True)
    ]
    shape = static_shape([span.size for span in window])
    return MemRefType(whole.element_type, shape, StridedLayoutAttr(steps, offset), whole.memory_space)
