"""Replaces an op by a nest of loops over its tiles."""

from collections.abc import Iterable, Mapping, Sequence

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.linalg.packing import Packing, PackingTile
from irlens.core.dialects.linalg.tile import StructuredTile
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import remove
from irlens.core.ir.building.loops import hand_on, new_for, new_forall, store_tile, terminator
from irlens.core.ir.building.motion import erase_if_dead, erase_maker_if_dead, hoist, is_invariant
from irlens.core.ir.semantics.index_values import constant_value
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.structured import Structured
from irlens.core.ir.semantics.windows import Index, Span, Window
from irlens.core.ir.types import shape_of


def tile_structured(model: Structured, sizes: Mapping[int, int], is_parallel: bool) -> None:
    op, whole, build = model.op, StructuredTile.whole(model), Builder.before(model.op)
    extents = {loop: whole.loop_size(build, loop) for loop in sizes}
    inits = [output for output in model.outputs if isinstance(output.type, TensorType)]
    nest, spans, build = _nest(op, model.iterators, sizes, extents, inits, is_parallel)
    if inits:
        whole = StructuredTile(model, (*model.inputs, *as_loop(nest[-1]).carried), {})
    tiled = whole.restricted(build, spans).emit_op(build)
    windows = (whole.window(build, len(model.inputs) + result.index, spans) for result in tiled.results)
    _finish(op, nest, zip(tiled.results, windows, strict=True))


def tile_packing(packing: Packing, sizes: Mapping[int, int], is_parallel: bool) -> None:
    """Its loops are the dimensions of its result, without those of a block."""
    op, (source, destination) = packing.op, packing.op.operands[:2]
    build, rank = Builder.before(op), len(shape_of(destination))
    extents = {loop: build.extent(destination, loop) for loop in sizes}
    nest, spans, build = _nest(op, ["parallel"] * rank, sizes, extents, [destination], is_parallel)
    window = tuple(spans.get(dim) or build.whole(destination, dim) for dim in range(rank))
    into = build.slice(as_loop(nest[-1]).carried[0], window)
    tile = PackingTile(packing, source, destination).narrowed(build, window, into)
    _finish(op, nest, [(tile.emit(build), window)])
    erase_maker_if_dead(into)


def _nest(
    op: Operation,
    iterators: Sequence[str],
    sizes: Mapping[int, int],
    extents: Mapping[int, Index],
    inits: Sequence[SSAValue],
    is_parallel: bool,
) -> tuple[list[Operation], dict[int, Span], Builder]:
    """Empty loops before the op, the part of each of its loops in one iteration, and where that goes."""
    nest: list[Operation] = []
    spans: dict[int, Span] = {}
    build, extents = Builder.before(op), {loop: _constant_if_known(each) for loop, each in extents.items()}
    for loops in [list(sizes)] if is_parallel else [[loop] for loop in sizes]:
        uppers, steps = [extents[loop] for loop in loops], [sizes[loop] for loop in loops]
        made = (
            new_forall(build, uppers, steps, inits)
            if is_parallel
            else new_for(build, uppers[0], steps[0], inits)
        )
        for number, result in enumerate(made.results if nest else ()):
            hand_on(nest[-1], number, result)
        nest.append(made)
        build, inits = Builder.before(terminator(made), op), list(as_loop(made).carried)
        for carried in inits:
            carried.name_hint = "out" if is_parallel else "acc"
        for loop, variable in zip(loops, as_loop(made).induction_variables, strict=True):
            variable.name_hint = _variable_name(iterators, loop)
            spans[loop] = Span(variable, _tile_size(build, variable, sizes[loop], extents[loop]))
    return nest, spans, build


def _finish(op: Operation, nest: list[Operation], tiles: Iterable[tuple[SSAValue, Window]]) -> None:
    for number, (tile, window) in enumerate(tiles):
        store_tile(nest[-1], number, tile, window)
        nest[0].results[number].name_hint, tile.name_hint = op.results[number].name_hint, None
        op.results[number].replace_all_uses_with(nest[0].results[number])
    remove(op)
    _tidy(nest)


def _constant_if_known(index: Index) -> Index:
    known = constant_value(index)
    return index if known is None else known


def is_even(extent: Index | None, size: int) -> bool:
    return isinstance(extent, int) and (extent % size == 0 or extent < size)


def _tile_size(build: Builder, offset: SSAValue, size: int, extent: Index) -> Index:
    if isinstance(extent, int) and is_even(extent, size):
        return min(size, extent)
    return build.minimum(lambda start, end: (size, end - start), offset, extent)


def _variable_name(iterators: Sequence[str], loop: int) -> str:
    kind = iterators[loop]
    letters = "kqrst" if kind == "reduction" else "ijlmn"
    return letters[list(iterators[:loop]).count(kind) % len(letters)]


def _tidy(nest: list[Operation]) -> None:
    """Sizes are asked for where a slice needs them, but belong outside the loops."""
    for inner in list(nest[-1].regions[0].block.ops):
        if inner.name in ("tensor.dim", "memref.dim") and is_invariant(inner.results, nest[0]):
            hoist(inner.results, nest[0])
        if inner.name.startswith("affine.") or inner.name.endswith(".dim"):
            erase_if_dead(inner)
