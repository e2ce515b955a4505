"""Tiles of structured ops: one model for all of them, from their indexing maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from xdsl.dialects import tensor
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, MemRefType, TensorType
from xdsl.dialects.linalg.ops import IndexOp
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
)

from irlens.core.dialects.linalg.packing import PACKINGS, Packing, PackingTile
from irlens.core.dialects.linalg.reordering import partial_value_obstacle
from irlens.core.ir.assembly.affine_syntax import format_expr
from irlens.core.ir.building.builder import Builder, fold_index
from irlens.core.ir.building.types import is_strided
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.assertions import first_effect
from irlens.core.ir.semantics.structured import Structured, clone_with, is_linear, structured
from irlens.core.ir.semantics.windows import Index, Span, Window
from irlens.core.ir.tiling import FOLLOWERS, TILES, Cut
from irlens.core.ir.types import shape_of


def cut_obstacle(model: Structured, cuts: Mapping[int, Cut]) -> str | None:
    """Why tiles of these loops cannot be expressed as the same op on slices; as a clause."""
    for inner in model.body.ops:
        effect = None if inner is model.body.last_op or inner.name == "memref.load" else first_effect(inner)
        if effect:
            return f"its body holds `{op_name(effect)}`, which may have side effects"
    for operand, indexing in zip((*model.inputs, *model.outputs), model.indexing_maps, strict=True):
        is_cut = bool(cuts.keys() & indexing.used_dims())
        if is_cut and not isinstance(operand.type, TensorType) and not is_strided(operand.type):
            return f"no subview can be taken of an operand of type `{operand.type}`"
        for index in indexing.results:
            strides = {cuts[loop].stride for loop in index.used_dims() if loop in cuts}
            if strides - {1} and not isinstance(index, AffineDimExpr):
                return f"a strided tile would need scattered elements for the index `{format_expr(index)}`"
            if strides and (cause := _index_obstacle(model, index, cuts)):
                return f"the index `{format_expr(index)}` {cause}"
    return None


def _index_obstacle(model: Structured, index: AffineExpr, cuts: Mapping[int, Cut]) -> str | None:
    if _repeats_in_each_tile(index, cuts) or _moves_with_tile(index, cuts):
        return None
    falling = _falling_loops(index, len(model.iterators))
    if not falling:
        return "does not pick the same shape of slice in every tile"
    if all(cuts[loop].is_even if loop in cuts else model.loop_ranges()[loop] for loop in falling):
        return None
    return "runs backwards, so a tile's map depends on its size, which is not known to be one constant"


def _falling_loops(index: AffineExpr, count: int) -> list[int]:
    """The loops along which a linear index falls. Any other index has none."""
    return [loop for loop in range(count) if step_along(index, loop, count) < 0] if is_linear(index) else []


def step_along(index: AffineExpr, loop: int, count: int) -> int:
    return index.eval([int(n == loop) for n in range(count)], []) - index.eval([0] * count, [])


def _is_aligned(index: AffineExpr, kind: AffineBinaryOpKind, cuts: Mapping[int, Cut]) -> bool:
    match index:
        case AffineBinaryOpExpr(
            kind=found, lhs=AffineDimExpr(position=loop), rhs=AffineConstantExpr(value=by)
        ):
            return found is kind and by > 0 and (loop not in cuts or cuts[loop].multiple % by == 0)
    return False


def _repeats_in_each_tile(index: AffineExpr, cuts: Mapping[int, Cut]) -> bool:
    return _is_aligned(index, AffineBinaryOpKind.Mod, cuts)


def _moves_with_tile(index: AffineExpr, cuts: Mapping[int, Cut]) -> bool:
    """Whether the index never falls, and a tile's offset only shifts it."""
    match index:
        case AffineDimExpr() | AffineConstantExpr():
            return True
        case AffineBinaryOpExpr(kind=AffineBinaryOpKind.Add):
            return _moves_with_tile(index.lhs, cuts) and _moves_with_tile(index.rhs, cuts)
        case AffineBinaryOpExpr(kind=AffineBinaryOpKind.Mul, rhs=AffineConstantExpr(value=factor)):
            return factor >= 0 and _moves_with_tile(index.lhs, cuts)
    return _is_aligned(index, AffineBinaryOpKind.FloorDiv, cuts)


def plain_loops(indexing: AffineMap) -> list[int] | None:
    """The loop of each dimension, if each has one of its own."""
    loops = [index.position for index in indexing.results if isinstance(index, AffineDimExpr)]
    return loops if len(set(loops)) == len(indexing.results) else None


def output_loops(model: Structured, number: int) -> list[int | None] | None:
    """The loop of each dimension of an output that is written all over. One kept at size 1 has none."""
    indices, shape = model.output_map(number).results, shape_of(model.outputs[number])
    loops = [index.position if isinstance(index, AffineDimExpr) else None for index in indices]
    kept = sum(
        index == AffineConstantExpr(0) and size == 1 for index, size in zip(indices, shape, strict=True)
    )
    return loops if len(set(loops) - {None}) + kept == len(loops) else None


def tiles_are_disjoint(model: Structured, loop: int, sizes: Mapping[int, int]) -> bool:
    """Whether tiles that differ along this loop have slices of each output that do not meet."""
    ranges, count = model.loop_ranges(), len(model.iterators)

    def separates(index: AffineExpr) -> bool:
        if isinstance(index, AffineDimExpr):
            return index.position == loop
        if not is_linear(index) or loop not in index.used_dims() or index.eval([0] * count, []):
            return False
        # As with the digits of a number, each step has to pass all that the lower ones reach.
        reach = 0
        for step, each in sorted((step_along(index, each, count), each) for each in index.used_dims()):
            is_higher = step > step_along(index, loop, count)
            if step <= reach or (is_higher and 1 not in (sizes.get(each), ranges[each])):
                return False
            reach += step * ((ranges[each] or 2**62) - 1)
        return True

    return all(any(map(separates, each.results)) for each in model.indexing_maps[len(model.inputs) :])


def overwrites(model: Structured, number: int) -> bool:
    """Whether the op writes all of that output without reading it."""
    position = len(model.inputs) + number
    is_read = position < len(model.body.args) and model.body.args[position].first_use is not None
    loops = output_loops(model, number)
    # A further loop might run no iteration, and then nothing is written.
    return not is_read and loops is not None and len(set(loops) - {None}) == len(model.iterators)


@dataclass(frozen=True)
class StructuredTile:
    model: Structured
    operands: tuple[SSAValue, ...]
    origins: Mapping[int, tuple[Index, int]]  # offset and stride of each cut loop, for `linalg.index`
    result: int = 0

    @classmethod
    def whole(cls, model: Structured, result: int = 0) -> "StructuredTile":
        return cls(model, (*model.inputs, *model.outputs), {}, result)

    def loop_size(self, build: Builder, loop: int) -> Index:
        places = [
            (operand, dim)
            for operand, indexing in zip(self.operands, self.model.indexing_maps, strict=True)
            for dim, index in enumerate(indexing.results)
            if index == AffineDimExpr(loop)
        ]
        # An output's own size is what lets a later pass prove that the tiles cover it.
        operand, dim = min(reversed(places), key=lambda place: shape_of(place[0])[place[1]] is None)
        return build.extent(operand, dim)

    def window(self, build: Builder, position: int, spans: Mapping[int, Span]) -> Window:
        """The part of one operand that these parts of the loops touch."""
        operand, indices = self.operands[position], self.model.indexing_maps[position].results
        return tuple(
            self._span(build, index, spans) or build.whole(operand, dim) for dim, index in enumerate(indices)
        )

    def _span(self, build: Builder, index: AffineExpr, spans: Mapping[int, Span]) -> Span | None:
        used = sorted(index.used_dims())
        if not spans.keys() & used or _repeats_in_each_tile(index, {}):
            return None
        if isinstance(index, AffineDimExpr):
            return spans[index.position]
        parts = [spans.get(loop) or Span(0, self.loop_size(build, loop)) for loop in used]
        loops = range(len(self.model.iterators))

        def at(points: Sequence[AffineExpr]) -> AffineExpr:
            return index.replace_dims_and_symbols(
                [points[used.index(n) if n in used else 0] for n in loops], []
            )

        # A rising index keeps its map, so the map's own constant stays inside the slice.
        falling, lowest = _falling_loops(index, len(loops)), self._lowest(index, spans)
        if lowest is None:
            return None
        start = index.eval([0] * len(loops), []) - lowest
        offset = build.apply(lambda *offsets: at(offsets) - start, *(part.offset for part in parts))

        def highest(*sizes: AffineExpr) -> AffineExpr:
            return at([(size - 1) * (loop not in falling) for loop, size in zip(used, sizes, strict=True)])

        size = build.apply(lambda *sizes: highest(*sizes) - lowest + 1, *(part.size for part in parts))
        return Span(offset, size)

    def _lowest(self, index: AffineExpr, spans: Mapping[int, Span]) -> int | None:
        """What is taken off a falling index, so that it ends at 0 in the tile."""
        corner = [0] * len(self.model.iterators)
        falling = _falling_loops(index, len(corner)) if spans.keys() & index.used_dims() else []
        for loop in falling:
            taken = fold_index(spans[loop].size) if loop in spans else None
            # `cut_obstacle` lets a span without a constant size pass only if it is all of its loop.
            size = taken if isinstance(taken, int) else self.model.loop_ranges()[loop]
            if size is None:
                return None
            corner[loop] = size - 1
        return index.eval(corner, []) if falling else 0

    def _rebased(self, indexing: AffineMap, spans: Mapping[int, Span]) -> AffineMap:
        indices = [
            (index - lowest).simplify(indexing.num_dims, 0)
            if (lowest := self._lowest(index, spans))
            else index
            for index in indexing.results
        ]
        return AffineMap(indexing.num_dims, indexing.num_symbols, tuple(indices))

    def restricted(
        self, build: Builder, spans: Mapping[int, Span], ready: Mapping[int, SSAValue] | None = None
    ) -> "StructuredTile":
        """The tile for these parts of the loops. `ready` has the operands that need no slicing."""
        operands = []
        for position, operand in enumerate(self.operands):
            if ready and position in ready:
                operand = ready[position]
            elif spans.keys() & self.model.indexing_maps[position].used_dims():
                operand = build.slice(operand, self.window(build, position, spans))
            operands.append(operand)
        origins = dict(self.origins)
        for loop in spans.keys() & {each.dim.value.data for each in _index_ops(self.model.op)}:
            origins[loop] = _shifted(build, origins.get(loop, (0, 1)), spans[loop])
        maps = tuple(self._rebased(indexing, spans) for indexing in self.model.indexing_maps)
        return StructuredTile(replace(self.model, indexing_maps=maps), tuple(operands), origins, self.result)

    def emit_op(self, build: Builder) -> Operation:
        split = len(self.model.inputs)
        op = build.add(clone_with(self.model.op, self.operands[:split], self.operands[split:]))
        if op.name == "linalg.generic":  # no other op can have an index that runs backwards
            op.properties["indexing_maps"] = ArrayAttr(map(AffineMapAttr, self.model.indexing_maps))
        for old, new in zip(self.model.op.results, op.results, strict=True):
            new.name_hint = old.name_hint
            # After bufferization, this is the name of the tile's buffer.
            output = self.operands[split + new.index]
            if old.name_hint and isinstance(output.owner, tensor.EmptyOp) and output.has_one_use():
                output.name_hint = f"{old.name_hint}_out"
        for index_op in _index_ops(op):
            if origin := self.origins.get(index_op.dim.value.data):
                users = list(index_op.result.uses)
                inside = Builder.after(index_op)
                position = inside.value(_shifted(inside, origin, Span(index_op.result, 1))[0])
                for use in users:
                    use.operation.operands[use.index] = position
        return op

    # As a `Tile`:

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        if any(isinstance(each.type, MemRefType) for each in self.operands) or first_effect(self.model.op):
            return "it touches memory, so it cannot be moved"
        for number, output in enumerate(self.model.indexing_maps[len(self.model.inputs) :]):
            if output_loops(self.model, number) is None:
                place = ", ".join(map(format_expr, output.results))
                return f"it writes at `[{place}]`, so a slice of its result is no tile of its loops"
        written = output_loops(self.model, self.result) or []
        if any(written[dim] is None and cut.size != 1 for dim, cut in cuts.items()):
            return "the tile might be empty along a dimension of size 1"
        loops = {loop: cut for dim, cut in cuts.items() if (loop := written[dim]) is not None}
        return cut_obstacle(self.model, loops) or partial_value_obstacle(self.model, self.result, loops)

    def narrowed(self, build: Builder, window: Window, into: SSAValue | None = None) -> "StructuredTile":
        output, loops = self.operands[self._output], output_loops(self.model, self.result) or []
        spans = {
            loop: span
            for dim, (loop, span) in enumerate(zip(loops, window, strict=True))
            if loop is not None and not span.is_all_of(output, dim)
        }
        is_empty = isinstance(output.owner, tensor.EmptyOp)
        if into is None and not is_empty and overwrites(self.model, self.result):
            # A slice of the old destination would keep it alive, and have bufferization copy it.
            into = build.empty([span.size for span in window], output.type)
        return self.restricted(build, spans, {} if into is None else {self._output: into})

    def destination(self, build: Builder) -> SSAValue:
        return self.operands[self._output]

    def emit(self, build: Builder) -> SSAValue:
        return self.emit_op(build).results[self.result]

    @property
    def _output(self) -> int:
        return len(self.model.inputs) + self.result


def _shifted(build: Builder, origin: tuple[Index, int], span: Span) -> tuple[Index, int]:
    offset, stride = origin
    step = fold_index(span.stride)
    assert isinstance(step, int)
    return build.apply(lambda start, local: start + local * stride, offset, span.offset), stride * step


def _index_ops(op: Operation) -> list[IndexOp]:
    return [inner for inner in op.walk() if isinstance(inner, IndexOp)]


FOLLOWERS.register(*PACKINGS)(Packing.of)


@TILES.register(*PACKINGS)
def _packing_tile(op: Operation, result: int) -> PackingTile | None:
    packing = Packing.of(op)
    return PackingTile(packing, op.operands[0], op.operands[1]) if packing else None


@TILES.register("linalg.*")
def _structured_tile(op: Operation, result: int) -> StructuredTile | None:
    model = structured(op)
    return StructuredTile.whole(model, result) if model else None
