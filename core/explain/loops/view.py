"""The loops view."""

from irlens.core.explain.loops.picture import NestPicture
from irlens.core.ir.semantics.nest import Nest, NestedLoop, format_counts, nest_of
from irlens.core.iree.dispatches.tile_sizes import TileSizes, tile_lines, tile_sizes_of
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.explanation import Explanation, Finding, ViewRequest

_LEGEND = (
    (Role.PARALLEL, "parallel"),
    (Role.SEQUENTIAL, "sequential"),
    (Role.REDUCTION, "reduction"),
    (Role.COMPUTE, "computes"),
    (Role.VIEW, "tile"),
    (Role.MEMORY, "allocation or copy"),
)
_EMPTY = "There are no loops or structured linalg ops here. Lowering to linalg or scf would make some."


def explain(request: ViewRequest) -> Explanation:
    nest = nest_of(request.text, request.function)
    loops = nest.loops.values()
    findings = (Finding("not loaded", Role.WARNING, _caveat(nest)),) if nest.failure else ()
    tiles = [tile_sizes_of(nest.outline, loop.op) for loop in loops]
    data, lines = {"loops": list(map(_data, loops, tiles))}, tuple(map(_line, loops, tiles))
    return Explanation(data, lines or (_EMPTY,), findings)


def draw(request: ViewRequest) -> Diagram:
    nest = nest_of(request.text, request.function)
    if not nest.loops:
        return Diagram("Loops", empty=_EMPTY)
    picture = NestPicture(nest)
    return Diagram(
        "Loops", tuple(picture.nodes), tuple(picture.boxes), tuple(picture.edges), _LEGEND, note=_caveat(nest)
    )


def _data(loop: NestedLoop, tiles: TileSizes) -> dict[str, object]:
    return {
        "name": loop.op.name,
        "line": loop.op.line,
        "depth": loop.depth,
        "trips": [count.exact for count in loop.trips],
        "max_trips": [count.most for count in loop.trips],
        "iterators": list(loop.iterators),
        "tile_sizes": tiles or None,
    }


def _line(loop: NestedLoop, tiles: TileSizes) -> str:
    kinds = loop.iterators if len(set(loop.iterators)) > 1 else loop.iterators[:1]
    words: tuple[str, ...] = (loop.op.name, format_counts(loop.trips), ", ".join(kinds))
    words += (f"tiles: {'; '.join(tile_lines(tiles))}",) * bool(tiles)
    return f"{loop.op.line:>6}  {'  ' * loop.depth}{'  '.join(words)}".rstrip()


def _caveat(nest: Nest) -> str:
    if nest.failure is None:
        return ""
    place = f" at line {nest.failure.line}" if nest.failure.line else ""
    return f"Trip counts are missing, because the text does not load{place}: {nest.failure.message}."
