"""Tiles of reshapes, and of `tensor.pad`: a smaller pad of the part of the source that is in the tile."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.tensor.reshapes import RESHAPES, Reshape, ReshapeTile
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.generic import create_mixed
from irlens.core.ir.building.types import resized
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.slices import padding_of
from irlens.core.ir.semantics.windows import Index, Span, Window
from irlens.core.ir.tiling import FOLLOWERS, TILES, Cut
from irlens.core.ir.types import shape_of


@dataclass(frozen=True)
class PadTile:
    op: tensor.PadOp
    source: SSAValue
    low: tuple[Index, ...]
    high: tuple[Index, ...]
    origin: tuple[Index, ...]  # where the tile starts in the whole result
    sizes: tuple[Index | None, ...]  # of the tile; None where only the source and the padding tell

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        if not is_pure(self.op):
            return "its body may have side effects"
        strided = [dim for dim, cut in cuts.items() if cut.stride != 1]
        if not all(map(self._is_unpadded, strided)):
            return "a strided slice would skip parts of the padding"
        if strided and any(index.first_use for index in self.op.region.block.args):
            return "its padding depends on the position, which a strided slice would change"
        return None

    def narrowed(self, build: Builder, window: Window, into: SSAValue | None = None) -> "PadTile":
        parts = [self._part(build, dim, span) for dim, span in enumerate(window)]
        taken, low, high = zip(*parts, strict=True) if parts else ((), (), ())
        origin = tuple(
            build.apply(lambda a, b: a + b, start, span.offset) if index.first_use else 0
            for start, span, index in zip(self.origin, window, self.op.region.block.args, strict=True)
        )
        source, sizes = build.slice(self.source, taken), tuple(span.size for span in window)
        return replace(self, source=source, low=low, high=high, origin=origin, sizes=sizes)

    def _part(self, build: Builder, dim: int, span: Span) -> tuple[Span, Index, Index]:
        """What a span takes of the source, and the padding before and after that."""
        if self._is_unpadded(dim):
            return span, 0, 0
        low, extent = self.low[dim], build.extent(self.source, dim)
        if span.offset == 0 and span.size == self.sizes[dim]:
            return Span(0, extent), low, self.high[dim]

        def clamped(value: Index, limit: Index) -> Index:
            return build.minimum(lambda v, top: (v, top), build.maximum(lambda v: (v, 0), value), limit)

        start = clamped(build.apply(lambda o, p: o - p, span.offset, low), extent)
        end = clamped(build.apply(lambda o, s, p: o + s - p, span.offset, span.size, low), extent)
        count = build.apply(lambda a, b: b - a, start, end)
        before = clamped(build.apply(lambda o, p: p - o, span.offset, low), span.size)
        after = build.apply(lambda s, p, n: s - p - n, span.size, before, count)
        # Even an empty slice has to start inside its source.
        last = build.maximum(lambda n: (n - 1, 0), extent)
        return Span(build.minimum(lambda a, b: (a, b), start, last), count), before, after

    def destination(self, build: Builder) -> SSAValue:
        return build.empty(self._sizes(build), self.op.result.type)

    def emit(self, build: Builder) -> SSAValue:
        body, padding = self.op.region.clone(), {"static_low": self.low, "static_high": self.high}
        result_type = resized(self.op.result.type, self._sizes(build))
        op = create_mixed(tensor.PadOp, [self.source], padding, [result_type], [body])
        op.attributes.update(self.op.attributes)
        op.properties.update({"nofold": self.op.nofold} if self.op.nofold else {})
        build.add(op, self.op.result.name_hint)
        for index, start in zip(body.block.args, self.origin, strict=True):
            if start != 0 and body.block.first_op:
                users, inside = list(index.uses), Builder.before(body.block.first_op, op)
                position = inside.value(inside.apply(lambda a, b: a + b, start, index))
                for use in users:
                    use.operation.operands[use.index] = position
        return op.results[0]

    def _sizes(self, build: Builder) -> list[Index]:
        return [
            build.apply(
                lambda a, n, b: a + n + b, self.low[dim], build.extent(self.source, dim), self.high[dim]
            )
            if size is None
            else size
            for dim, size in enumerate(self.sizes)
        ]

    def _is_unpadded(self, dim: int) -> bool:
        return self.low[dim] == 0 and self.high[dim] == 0


FOLLOWERS.register(*RESHAPES)(Reshape)


@TILES.register(*RESHAPES)
def _reshape_tile(op: Operation, result: int) -> ReshapeTile:
    return ReshapeTile(Reshape(op), op.operands[0])


@TILES.register("tensor.pad")
def _pad_tile(op: Operation, result: int) -> PadTile:
    assert isinstance(op, tensor.PadOp)
    low, high = padding_of(op)
    return PadTile(op, op.source, low, high, (0,) * len(low), shape_of(op.result))
