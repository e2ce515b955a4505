"""`linalg.pack` and `unpack`: which part of the packed tensor goes with which part of the plain one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.attributes import numbers_of
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.semantics.index_sources import index_formula
from irlens.core.ir.semantics.index_values import divisor_of
from irlens.core.ir.semantics.windows import Index, Span, Window
from irlens.core.ir.tiling import Cut
from irlens.core.ir.types import shape_of

PACKINGS = ("linalg.pack", "linalg.unpack")


@dataclass(frozen=True)
class Packing:
    """The packed tensor has an outer dimension for each plain one, in `order`, and then those of a block."""

    op: Operation
    order: tuple[int, ...]
    blocks: Mapping[int, int]  # the block's size along each plain dimension that is packed, in its order

    @classmethod
    def of(cls, op: Operation) -> "Packing | None":
        """None unless it is on tensors, with blocks of a static size."""
        if op.name not in PACKINGS or not op.results:
            return None
        names = "outer_dims_perm", "inner_dims_pos", "static_inner_tiles"
        order, dims, sizes = (tuple(numbers_of(op, name)) for name in names)
        plain, packed = (
            len(shape_of(op.operands[n])) for n in ((0, 1) if op.name == "linalg.pack" else (1, 0))
        )
        is_sound = len(set(dims) & set(range(plain))) == len(dims) == len(sizes) == packed - plain
        if not is_sound or sorted(order or range(plain)) != list(range(plain)) or min(sizes, default=1) < 1:
            return None
        return cls(op, order or tuple(range(plain)), dict(zip(dims, sizes, strict=True)))

    @property
    def packs(self) -> bool:
        return self.op.name == "linalg.pack"

    @property
    def is_ragged(self) -> bool:
        """Whether the last blocks may reach past the plain tensor."""
        if self.packs and len(self.op.operands) < 3:
            return False
        plain = shape_of(self.op.operands[not self.packs])
        return any((plain[dim] or -1) % size for dim, size in self.blocks.items())

    def block_obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        """For cuts of the packed tensor."""
        if any(dim >= len(self.order) for dim in cuts):
            return "the tile holds only a part of each block"
        return _stride_obstacle(cuts)

    def plain_window(self, build: Builder, packed: Window, plain: SSAValue) -> Window:
        spans = dict(zip(self.order, packed, strict=False))
        for dim, block in self.blocks.items():
            offset, size = (_times(build, each, block) for each in (spans[dim].offset, spans[dim].size))
            extent = build.extent(plain, dim)
            if self.is_ragged and not (isinstance(extent, int) and extent % block == 0):
                size = build.minimum(lambda start, count, end: (count, end - start), offset, size, extent)
            spans[dim] = Span(offset, size)
        return tuple(spans[dim] for dim in range(len(spans)))

    def packed_window(self, build: Builder, plain: Window) -> Window:
        """For a window that starts where blocks do."""
        outer = [_blocks_of(build, plain[dim], self.blocks.get(dim, 1)) for dim in self.order]
        return (*outer, *(Span(0, size) for size in self.blocks.values()))

    def emit(self, build: Builder, source: SSAValue, destination: SSAValue) -> SSAValue:
        op = self.op.create(
            operands=[source, destination, *self.op.operands[2:]],
            result_types=[destination.type],
            properties=self.op.properties,
            attributes=self.op.attributes,
        )
        return build.add(op, self.op.results[0].name_hint).results[0]

    # As a `ConsumerRule`:

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        if not self.packs:
            return self.block_obstacle(cuts)
        for dim, block in self.blocks.items():
            if dim in cuts and cuts[dim].multiple % block:
                return f"along dimension {dim} the tiles do not start at multiples of its block size, {block}"
        return _stride_obstacle(cuts)

    def destination(self, build: Builder) -> SSAValue:
        return self.op.operands[1]

    def follow(
        self, build: Builder, tile: SSAValue, window: Window, whole: SSAValue
    ) -> tuple[SSAValue, Window]:
        part = self.packed_window(build, window) if self.packs else self.plain_window(build, window, whole)
        return self.emit(build, tile, build.slice(whole, part)), part


@dataclass(frozen=True)
class PackingTile:
    packing: Packing
    source: SSAValue
    into: SSAValue
    wanted: Window = ()  # the part of `into` that is asked for, where an unpacked tile starts inside a block

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        return self.packing.block_obstacle(cuts) if self.packing.packs else _stride_obstacle(cuts)

    def narrowed(self, build: Builder, window: Window, into: SSAValue | None = None) -> "PackingTile":
        packing, sizes = self.packing, [span.size for span in window]
        if packing.packs:
            source = build.slice(self.source, packing.plain_window(build, window, self.source))
            return PackingTile(packing, source, into or build.empty(sizes, self.into.type))
        starts = [span.offset for span in self.wanted] or [0] * len(window)
        pairs = [
            _from_block_start(
                build, replace(span, offset=_sum(build, start, span.offset)), packing.blocks.get(dim, 1)
            )
            for dim, (span, start) in enumerate(zip(window, starts, strict=True))
        ]
        source = build.slice(self.source, packing.packed_window(build, tuple(span for span, _ in pairs)))
        if all(skipped == 0 for _, skipped in pairs):
            return PackingTile(packing, source, into or build.empty(sizes, self.into.type))
        wanted = tuple(Span(skipped, size) for (_, skipped), size in zip(pairs, sizes, strict=True))
        return PackingTile(
            packing, source, build.empty([span.size for span, _ in pairs], self.into.type), wanted
        )

    def destination(self, build: Builder) -> SSAValue:
        return build.slice(self.into, self.wanted)

    def emit(self, build: Builder) -> SSAValue:
        return build.slice(self.packing.emit(build, self.source, self.into), self.wanted)


def _stride_obstacle(cuts: Mapping[int, Cut]) -> str | None:
    return (
        "a strided tile would skip parts of the blocks" if any(c.stride != 1 for c in cuts.values()) else None
    )


def _times(build: Builder, index: Index, factor: int) -> Index:
    return build.apply(lambda value: value * factor, index)


def _sum(build: Builder, first: Index, second: Index) -> Index:
    return build.apply(lambda a, b: a + b, first, second)


def _blocks_of(build: Builder, span: Span, block: int) -> Span:
    if block == 1:
        return span
    offset = build.apply(lambda start: start // block, span.offset)
    return Span(offset, build.apply(lambda size: size.ceil_div(block), span.size))


def _from_block_start(build: Builder, span: Span, block: int) -> tuple[Span, Index]:
    """The span, stretched back to where its first block starts, and by how much."""
    if divisor_of(index_formula(span.offset)) % block == 0:
        return span, 0
    skipped = build.apply(lambda start: start % block, span.offset)
    return Span(span.offset, _sum(build, skipped, span.size)), skipped
