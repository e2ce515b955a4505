"""Which parts of a tensor are still rectangles after `expand_shape` or `collapse_shape`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from irlens.core.ir.assembly.directives import split_mixed
from irlens.core.ir.building.builder import Builder, fold_index
from irlens.core.ir.building.types import resized
from irlens.core.ir.semantics.constants import looking_through
from irlens.core.ir.semantics.slices import reassociation
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.semantics.windows import Index, Span, Window
from irlens.core.ir.tiling import Cut
from irlens.core.ir.types import shape_of

RESHAPES = ("tensor.expand_shape", "tensor.collapse_shape")
Shape = Sequence[int | None]


def before_reshapes(value: SSAValue) -> SSAValue:
    return looking_through(value, *RESHAPES)


def split_sizes(extents: Sequence[int], size: int, multiple: int) -> list[int] | None:
    """The box that `size` elements in a row fill, if they do so from each multiple of `multiple`."""
    for dim, extent in enumerate(extents):
        inner = prod(extents[dim + 1 :])
        if inner and size % inner == 0 and multiple % inner == 0 and size // inner <= extent:
            count, is_outermost = size // inner, prod(extents[:dim]) == 1
            if is_outermost or (count and extent % count == 0 and multiple % size == 0):
                return [*[1] * dim, count, *extents[dim + 1 :]]
    return None


def _digit(step: int, base: int | None, offset: AffineExpr) -> AffineExpr:
    steps = offset // step if step > 1 else offset
    return steps % base if base else steps


@dataclass(frozen=True)
class Reshape:
    """Maps a window from one side of the op to the other. The wide side is that of higher rank."""

    op: Operation

    @property
    def expands(self) -> bool:
        return self.op.name == "tensor.expand_shape"

    @property
    def wide(self) -> Shape:
        return shape_of(self.op.results[0] if self.expands else self.op.operands[0])

    def window_obstacle(self, cuts: Mapping[int, Cut], *, on_wide: bool) -> str | None:
        if any(cut.stride != 1 for cut in cuts.values()):
            return "a strided tile is no rectangle on the other side of the reshape"
        for narrow, group in enumerate(reassociation(self.op)):
            dims = [dim for dim in group if self.wide[dim] != 1]
            extents = [self.wide[dim] for dim in dims]
            if len(dims) > 1 and None in extents[on_wide:]:
                return "it regroups dimensions whose sizes are not all static"
            if on_wide:
                if any(cuts[dim].size != 1 for dim in group if dim in cuts and dim not in dims):
                    return "the tile might be empty along a dimension of size 1"
                last = max((dim for dim in dims if dim in cuts), default=-1)
                if loose := [dim for dim in dims if dim < last and (dim not in cuts or cuts[dim].size != 1)]:
                    return (
                        f"the tile holds several steps of dimension {loose[0]} and only a part of "
                        f"dimension {last}, which do not lie end to end once the two are merged"
                    )
            elif (cut := cuts.get(narrow)) and len(dims) > 1:
                sizes = [extent or 0 for extent in extents]
                if cut.size is None or split_sizes(sizes, cut.size, cut.multiple) is None:
                    whole = "×".join(map(str, sizes))
                    return f"the tiles along dimension {narrow} are no equal boxes of its {whole} elements"
        return None

    def merged(self, build: Builder, window: Window) -> Window:
        spans = []
        for group in reassociation(self.op):
            dims = [dim for dim in group if self.wide[dim] != 1] or group[:1]
            steps = [prod(self.wide[later] or 0 for later in dims if later > dim) for dim in dims]
            offset = build.apply(
                lambda *at, steps=steps: sum(a * step for a, step in zip(at, steps, strict=True)),
                *(window[dim].offset for dim in dims),
            )
            sizes = [fold_index(window[dim].size) for dim in dims]
            factor = prod(size for size in sizes if isinstance(size, int))
            varying = next((size for size in sizes if not isinstance(size, int)), 1)
            spans.append(Span(offset, build.apply(lambda size, factor=factor: size * factor, varying)))
        return tuple(spans)

    def split(self, build: Builder, window: Window, wide: Shape) -> Window:
        """`wide` is the shape of the tensor that the spans are for, which may be a tile already."""
        spans = [Span(0, 1)] * len(wide)
        for span, group in zip(window, reassociation(self.op), strict=True):
            dims = [dim for dim in group if wide[dim] != 1] or group[:1]
            if len(dims) == 1:
                spans[dims[0]] = span
                continue
            extents, size = [wide[dim] or 0 for dim in dims], fold_index(span.size)
            # `window_obstacle` lets a span without a constant size pass only if it is all of its dimension.
            sizes = split_sizes(extents, size, 0) if isinstance(size, int) else extents
            assert sizes is not None
            for place, (dim, extent, count) in enumerate(zip(dims, extents, sizes, strict=True)):
                digit = partial(_digit, prod(extents[place + 1 :]), extent if place else None)
                spans[dim] = Span(0 if count == extent else build.apply(digit, span.offset), count)
        return tuple(spans)

    def emit(self, build: Builder, source: SSAValue, sizes: Sequence[Index]) -> SSAValue:
        """The same reshape of a tile. A size is static on one side only if it is on the other."""
        properties, operands, sizes = dict(self.op.properties), [source], list(map(fold_index, sizes))
        if self.expands:
            properties["static_output_shape"], dynamic = split_mixed(sizes)
            operands += dynamic
        op = self.op.create(
            operands=operands,
            result_types=[resized(self.op.results[0].type, sizes)],
            properties=properties,
            attributes=self.op.attributes,
        )
        return build.add(op, self.op.results[0].name_hint).results[0]

    # As a `ConsumerRule`, by which it joins a loop only to take the ops after it along:

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        result = self.op.results[0]
        if None in shape_of(result):
            return "its result has a dynamic size"
        if cause := self.window_obstacle(cuts, on_wide=not self.expands):
            return cause
        for use in result.uses:
            if (model := structured(use.operation)) is None:
                continue
            for dim in self._cut_dims(cuts):
                loops = model.indexing_maps[use.index].results[dim].used_dims()
                if len(loops) > 1 or any(model.iterators[each] != "parallel" for each in loops):
                    return f"the `{model.op.name}` after it needs all of dimension {dim} at once"
        return None

    def _cut_dims(self, cuts: Mapping[int, Cut]) -> Iterator[int]:
        for narrow, group in enumerate(reassociation(self.op)):
            if not self.expands:
                yield from [narrow] * bool(cuts.keys() & group)
            elif cut := cuts.get(narrow):
                extents = [self.wide[dim] or 0 for dim in group]
                sizes = split_sizes(extents, cut.size or 1, 0) or extents
                yield from (
                    dim for dim, size, extent in zip(group, sizes, extents, strict=True) if size < extent
                )

    def destination(self, build: Builder) -> SSAValue:
        return ReshapeTile(self, self.op.operands[0]).destination(build)

    def follow(
        self, build: Builder, tile: SSAValue, window: Window, whole: SSAValue
    ) -> tuple[SSAValue, Window]:
        part = self.split(build, window, self.wide) if self.expands else self.merged(build, window)
        tile = build.cast(tile, resized(tile.type, [fold_index(span.size) for span in window]))
        return self.emit(build, tile, [span.size for span in part]), part


@dataclass(frozen=True)
class ReshapeTile:
    """A slice of the result is the same reshape of a slice of the source."""

    reshape: Reshape
    source: SSAValue
    sizes: tuple[Index, ...] = ()

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        return self.reshape.window_obstacle(cuts, on_wide=self.reshape.expands)

    def narrowed(self, build: Builder, window: Window, into: SSAValue | None = None) -> "ReshapeTile":
        window = tuple(replace(span, size=fold_index(span.size)) for span in window)
        if self.reshape.expands:
            part = self.reshape.merged(build, window)
        else:
            part = self.reshape.split(build, window, shape_of(self.source))
        source = build.cast(build.slice(self.source, part), resized(self.source.type, [s.size for s in part]))
        return replace(self, source=source, sizes=tuple(span.size for span in window))

    def destination(self, build: Builder) -> SSAValue:
        result = self.reshape.op.results[0]
        return build.empty(self.sizes or [size or 0 for size in shape_of(result)], result.type)

    def emit(self, build: Builder) -> SSAValue:
        return self.reshape.emit(build, self.source, self.sizes)
