"""One op in its loop nest: its tile's place, iterators, and the enclosing loops."""

from collections.abc import Iterator
from dataclasses import replace

from xdsl.ir import Operation

from irlens.core.explain.loops.footprints import footprint, how_often
from irlens.core.explain.loops.tiles import place
from irlens.core.ir.semantics.nest import Nest, NestedLoop, format_counts, nest_of
from irlens.core.ir.semantics.structured import structured
from irlens.core.iree.dispatches.tile_sizes import tile_lines, tile_sizes_of
from irlens.core.reading.kinds import is_slice, role_of
from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import function_name_around
from irlens.core.reading.values import values_of
from irlens.core.records.inspection import Link, Row, Section


def describe(text: str, op: Op) -> Iterator[Section]:
    outline = outline_of(text)
    function = function_name_around(outline, op)
    nest = nest_of(text, function)
    loaded = nest.loaded(op)
    if loaded and is_slice(op):
        yield _tile(nest, loaded)
    if op in nest.loops:
        yield Section("Iterators", tuple(_iterator_rows(nest, nest.loops[op], loaded)))
    rows = [_loop_row(nest, loop) for loop in nest.around(op)]
    if often := how_often(nest, op):
        rows.append(Row("", f"It runs {often} in each call."))
    yield Section("Enclosing loops", tuple(rows))


def _tile(nest: Nest, op: Operation) -> Section:
    found = place(op)
    if found is None:
        return Section("Tile", (Row("", notes=("Its place depends on values known only at run time.",)),))
    spans = ", ".join(f"{start}:{end}" for start, end in found.spans)
    moment = ", ".join(f"{nest.name(variable)} = {value}" for variable, value in found.variables.items())
    sentences = [f"{nest.name(found.root)}[{spans}]" + (f" when {moment}." if moment else "")]
    if len(found.spans) > 2:
        sentences.append(f"Dimensions {found.dims[0]} and {found.dims[1]} are drawn.")
    if len(found.figure.others) > 1:
        sentences.append(f"Faint: {'the' if found.is_complete else 'some'} other iterations.")
    if found.figure.enclosing:
        sentences.append("Dashed: the slice that it is cut from.")
    return Section("Tile", figure=replace(found.figure, caption=" ".join(sentences)))


def _iterator_rows(nest: Nest, loop: NestedLoop, loaded: Operation | None) -> Iterator[Row]:
    levels = tile_sizes_of(nest.outline, loop.op)
    for dim, (count, kind) in enumerate(zip(loop.trips, loop.iterators, strict=True)):
        tiles = tile_lines(
            {level: sizes[dim : dim + 1] for level, sizes in levels.items() if any(sizes[dim : dim + 1])}
        )
        notes = (f"tiles: {', '.join(tiles)}",) * bool(tiles)
        yield Row(f"d{dim}", f"{kind}, {format_counts((count,))} trip{'s' * (count.most != 1)}", notes)
    if loaded and (model := structured(loaded)):
        operands = values_of(nest.outline).operands[loop.op.index]
        for use, indexing in zip(operands, model.indexing_maps, strict=False):
            subscripts = ", ".join(map(str, indexing.results))
            yield Row(f"{use.value.name}[{subscripts}]", notes=(footprint(nest, use.value),))


def _loop_row(nest: Nest, loop: NestedLoop) -> Row:
    link = Link(f"line {loop.op.line}", nest.outline.site(loop.op))
    return Row(loop.op.name, f"{format_counts(loop.trips)} trips", links=(link,), role=role_of(loop.op.name))
