"""Buffers at run time, and the memrefs that look into them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from irlens.core.records.source import on_line
from irlens.core.records.trace import FaultKind, Origin
from irlens.core.simulator.elements import Array, Element
from irlens.core.simulator.stop import UNKNOWN, Stop
from irlens.core.support.phrasing import format_shape

Sizes = Sequence[int]


@dataclass(slots=True, eq=False)
class Allocation:
    index: int  # in the trace
    origin: Origin
    core: int | None  # whose L1 it is in
    address: int
    bytes_per_bank: int
    total_bytes: int
    owner: str  # who frees it, if not the program: "the caller", "its scope"
    data: Array | None = None  # flat; absent in a run without values
    freed: Origin | None = None
    written: bool = False
    constant: bool = False

    def __str__(self) -> str:
        return describe(self.origin)

    def misuse(self, kind: FaultKind, deed: str) -> Stop:
        """For a buffer that has been freed."""
        cause = f"{deed}: {self.total_bytes:,} bytes at address {self.address:,}"
        return Stop(kind, cause, buffers=[self.index], address=self.address, bytes=self.total_bytes)


def describe(origin: Origin) -> str:
    name = origin.name or f"the buffer of {origin.op}"
    return f"{name} (line {origin.site.line})" if origin.site else name


def row_major(shape: Sizes) -> tuple[int, ...]:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))


def reach(offset: int, shape: Sizes, strides: Sizes) -> tuple[int, int]:
    """The lowest element that a view touches, and one past the highest."""
    if 0 in shape:
        return 0, 0
    spans = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    return offset + sum(span for span in spans if span < 0), offset + sum(s for s in spans if s > 0) + 1


class MemRef:
    """Offset and strides count elements. `base` counts bytes, and is 0 unless `memref.view` set it."""

    __slots__ = ("allocation", "array", "base", "element", "offset", "shape", "strides")

    def __init__(
        self,
        allocation: Allocation,
        element: Element,
        shape: Sizes,
        strides: Sizes,
        offset: int = 0,
        base: int = 0,
    ) -> None:
        self.allocation, self.element, self.offset, self.base = allocation, element, offset, base
        self.shape, self.strides = tuple(shape), tuple(strides)
        data, width = allocation.data, element.dtype.itemsize
        steps = [stride * width for stride in strides]
        if data is None or 0 in self.shape:
            self.array: Array = element.blank(shape) if data is None else np.empty(shape, element.dtype)
        elif data.dtype.kind == "O":
            self.array = as_strided(data[offset:], shape, steps)
        else:
            self.array = np.ndarray(shape, element.dtype, data, base + offset * width, steps)

    @property
    def bytes(self) -> int:
        return self.array.size * self.element.bytes

    def view(self, shape: Sizes, strides: Sizes, offset: int) -> "MemRef":
        return MemRef(self.allocation, self.element, shape, strides, offset, self.base)

    def checked_view(
        self, element: Element, shape: Sizes, strides: Sizes, offset: int, base: int
    ) -> "MemRef":
        """A view that may reach anywhere in the buffer, but not outside it."""
        check_sizes(shape)
        first, end = (base + place * element.bytes for place in reach(offset, shape, strides))
        size = self.allocation.total_bytes
        if first < 0 or end > size:
            cause = f"is out of bounds: it spans bytes {first:,} to {end:,} of {self.allocation}"
            raise self.out_of_bounds(f"{cause}, which has {size:,}", first=first, end=end, size=size)
        return MemRef(self.allocation, element, shape, strides, offset, base)

    def read(self) -> Array:
        allocation = self.allocation
        if freed := allocation.freed:
            deed = f"uses {allocation} after it was freed{on_line(freed.site)}"
            raise allocation.misuse("use after free", deed)
        return self.array

    def write(self) -> Array:
        if self.allocation.constant:
            cause = f"writes to {self.allocation}, which is constant"
            raise Stop("undefined", cause, buffers=[self.allocation.index])
        self.allocation.written = True
        return self.read()

    def out_of_bounds(self, cause: str, **numbers: int) -> Stop:
        return Stop("out of bounds", cause, cores=None, buffers=[self.allocation.index], **numbers)


Shaped = MemRef | Array


def contents(value: Shaped) -> Array:
    return value.read() if isinstance(value, MemRef) else value


def contents_to_write(value: Shaped) -> Array:
    return value.write() if isinstance(value, MemRef) else value


def check_sizes(shape: Sizes) -> None:
    if any(size < 0 for size in shape):
        raise Stop("undefined", f"is given a negative size: {format_shape(shape)}")


def outside(value: Shaped, axis: int, index: int) -> Stop:
    size = value.shape[axis]
    cause = f"is out of bounds: index {index:,} in dimension {axis} of {format_shape(value.shape)} elements"
    if isinstance(value, MemRef):
        return value.out_of_bounds(f"{cause} of {value.allocation}", dimension=axis, index=index, size=size)
    return Stop("out of bounds", cause, dimension=axis, index=index, size=size)


def check_indices(value: Shaped, indices: Sizes) -> None:
    contents(value)
    for axis, (index, size) in enumerate(zip(indices, value.shape, strict=True)):
        if index is not UNKNOWN and not 0 <= index < size:
            raise outside(value, axis, index)


def check_index_arrays(value: Shaped, indices: Sequence[Array]) -> None:
    for axis, (index, size) in enumerate(zip(indices, value.shape, strict=True)):
        if np.size(index):
            low, high = int(np.min(index)), int(np.max(index))
            if low < 0 or high >= size:
                raise outside(value, axis, low if low < 0 else high)


def window(value: Shaped, offsets: Sizes, sizes: Sizes, strides: Sizes) -> tuple[Any, ...]:
    """The NumPy index of a slice, which has to lie inside the value."""
    check_sizes(sizes)
    parts, axes = [], zip(offsets, sizes, strides, value.shape, strict=True)
    for axis, (first, size, stride, extent) in enumerate(axes):
        last = first + (size - 1) * stride
        if size and not (0 <= first < extent and 0 <= last < extent):
            raise outside(value, axis, last if 0 <= first < extent else first)
        if size <= 1 or not stride:
            parts.append(slice(first, first + min(size, 1)))
        else:
            parts.append(slice(first, last + 1 if stride > 0 else (last - 1 if last else None), stride))
    return (*parts, ...)
