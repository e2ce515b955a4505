"""The types of buffers and of their views, exactly as MLIR's verifier computes them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AffineMapAttr,
    ArrayAttr,
    ContainerType,
    IntAttr,
    MemRefLayoutAttr,
    MemRefType,
    NoneAttr,
    ShapedType,
    StridedLayoutAttr,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute
from xdsl.ir.affine import AffineMap

from irlens.core.ir.types import sizes_of

Size = int | None  # None where it is known only at run time
Groups = Sequence[Sequence[int]]


def _times(*factors: Size) -> Size:
    known = [factor for factor in factors if factor is not None]
    return math.prod(known) if len(known) == len(factors) or 0 in known else None


def _plus(*terms: Size) -> Size:
    known = [term for term in terms if term is not None]
    return sum(known) if len(known) == len(terms) else None


@dataclass(frozen=True, slots=True)
class Layout:
    """A memref type. With no `attribute`, it is contiguous; with no `shape`, unranked."""

    element: Attribute
    shape: tuple[Size, ...] | None
    space: Attribute
    attribute: Attribute | None = None

    @classmethod
    def of(cls, type_: Attribute, space: Attribute | None = None) -> "Layout":
        """Of a memref type; or the contiguous buffer for a tensor type, in `space`."""
        assert isinstance(type_, ContainerType)
        shape = sizes_of(type_) if isinstance(type_, ShapedType) else None
        is_laid_out = isinstance(type_, MemRefType) and not isinstance(type_.layout, NoneAttr)
        if isinstance(type_, MemRefType | UnrankedMemRefType):
            space = type_.memory_space
        attribute = type_.layout if isinstance(type_, MemRefType) and is_laid_out else None
        return cls(type_.get_element_type(), shape, NoneAttr() if space is None else space, attribute)

    @property
    @lru_cache(maxsize=1024)  # noqa: B019 (xDSL takes long to check a new type, and a model has few)
    def type(self) -> Attribute:
        if self.shape is None:
            return UnrankedMemRefType.from_type(self.element, self.space)
        shape = ArrayAttr([IntAttr(DYNAMIC_INDEX if size is None else size) for size in self.shape])
        layout = self.attribute if isinstance(self.attribute, MemRefLayoutAttr) else NoneAttr()
        return MemRefType.new((shape, self.element, layout, self.space))  # its constructor is slower still

    @property
    def sizes(self) -> tuple[Size, ...]:
        return self.shape or ()

    @property
    def is_contiguous(self) -> bool:
        return self.attribute is None

    @property
    def strides(self) -> tuple[Size, ...]:
        if self.attribute is None:
            return tuple(_times(*self.sizes[dim + 1 :]) for dim in range(len(self.sizes)))
        if isinstance(self.attribute, StridedLayoutAttr):
            return tuple(self.attribute.get_strides())
        return self._from_map()[0]

    @property
    def offset(self) -> Size:
        if self.attribute is None:
            return 0
        return (
            self.attribute.get_offset()
            if isinstance(self.attribute, StridedLayoutAttr)
            else self._from_map()[1]
        )

    def _from_map(self) -> tuple[tuple[Size, ...], Size]:
        """Tries the affine map with two sets of symbols; what differs between them is dynamic."""
        assert isinstance(self.attribute, AffineMapAttr)
        layout, rank = self.attribute.data, len(self.sizes)
        if len(layout.results) != 1:
            plain = self.contiguous()
            return (plain.strides, 0) if layout == AffineMap.identity(rank) else ((None,) * rank, None)
        trials = []
        for symbol in (1009, 2003):
            points = [[int(dim == moved) for dim in range(rank)] for moved in range(-1, rank)]
            origin, *moved = (layout.eval(point, [symbol] * layout.num_symbols)[0] for point in points)
            trials.append([origin, *(each - origin for each in moved)])
        offset, *strides = (one if one == other else None for one, other in zip(*trials, strict=True))
        return tuple(strides), offset

    def with_attribute(self, attribute: Attribute) -> "Layout":
        is_identity = attribute == AffineMapAttr(AffineMap.identity(len(self.sizes)))
        return replace(self, attribute=None if is_identity else attribute)

    def contiguous(self) -> "Layout":
        return self if self.is_contiguous else replace(self, attribute=None)

    def strided(self, strides: Sequence[Size], offset: Size) -> "Layout":
        return self if self.shape is None else replace(self, attribute=StridedLayoutAttr(strides, offset))

    @lru_cache(maxsize=1024)  # noqa: B019 (as for `type`)
    def dynamic(self) -> "Layout":
        return self.strided([None] * len(self.sizes), None)

    def shaped_like(self, tensor: Attribute) -> "Layout":
        """The result of a cast to that tensor's shape."""
        wanted = Layout.of(tensor, self.space)
        if self.shape is None or wanted.shape is None:
            return wanted.dynamic()
        return replace(wanted, attribute=self.attribute)

    def can_be_cast_to(self, other: "Layout") -> bool:
        """Whether a cast is sure to be right, whatever the dynamic strides turn out to be."""
        if self.shape is None and other != other.dynamic():
            return False
        if self.shape is None or other.shape is None or self.attribute == other.attribute:
            return self.space == other.space
        ours, theirs = (self.offset, *self.strides), (other.offset, *other.strides)
        fits = all(wanted is None or wanted == actual for actual, wanted in zip(ours, theirs, strict=True))
        # Dynamic strides of a contiguous buffer are not free: they follow from its sizes.
        return fits and self.space == other.space and not (other.is_contiguous and None in theirs)

    def sliced(
        self, offsets: Sequence[Size], sizes: Sequence[Size], steps: Sequence[Size], dropped: Collection[int]
    ) -> "Layout":
        strides = self.strides
        offset = _plus(self.offset, *map(_times, offsets, strides))
        kept = [dim for dim in range(len(sizes)) if dim not in dropped]
        view = replace(self, shape=tuple(sizes[dim] for dim in kept))
        return view.strided([_times(strides[dim], steps[dim]) for dim in kept], offset)

    def expanded(self, shape: tuple[Size, ...], groups: Groups) -> "Layout":
        if self.is_contiguous:
            return replace(self, shape=shape)
        strides = [
            _times(stride, *(shape[inner] for inner in group if inner > dim))
            for stride, group in zip(self.strides, groups, strict=True)
            for dim in group
        ]
        return replace(self, shape=shape).strided(strides or [1] * len(shape), self.offset)

    def collapsed(self, shape: tuple[Size, ...], groups: Groups) -> "Layout | None":
        """None unless the dimensions of each group are sure to lie end to end."""
        if self.is_contiguous:
            return replace(self, shape=shape)
        sizes, strides, merged = self.sizes, self.strides, []
        for group in groups:
            last = next((dim for dim in reversed(group) if sizes[dim] != 1), group[0])
            stride = strides[last] if sizes[last] is not None or last == group[0] else None
            merged.append(stride)
            for dim in reversed(group[1:]):
                stride = _times(stride, sizes[dim])
                if sizes[dim - 1] != 1 and (stride is None or stride != strides[dim - 1]):
                    return None
        return replace(self, shape=shape).strided(merged, self.offset)


def common_layout(layouts: Sequence[Layout]) -> Layout | None:
    """What all of them can be cast to; None if they are in different memory spaces."""
    if any(layout.space != layouts[0].space for layout in layouts):
        return None
    return layouts[0] if all(layout == layouts[0] for layout in layouts) else layouts[0].dynamic()
