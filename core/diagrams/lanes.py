"""Layout in bands, which Graphviz cannot keep straight or in order.

Nodes stand in the even columns. Each edge books a cell in every column that it crosses, the first of
them for its label, so that it runs through nothing. The sums are for a flow to the right; a downward
flow is their transpose.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from irlens.core.diagrams.blocks import Block, Size, ranks_of, route_of
from irlens.core.diagrams.metrics import BAND_NAME_HEIGHT, ROW_SIZE, label_rows, label_size, text_width
from irlens.core.records.diagram import Edge
from irlens.core.records.layout import Band, Point, Rect

_COLUMN_GAP, _TURN_GAP, _CELL_GAP, _PAD, _ARROW = 10, 44, 12, 12, 7


@dataclass(eq=False)
class _Cell:
    lane: str
    column: int
    length: float = 0
    breadth: float = 0
    follows: "_Cell | None" = None
    x: float = 0
    middle: float = 0

    @property
    def rect(self) -> Rect:
        return Rect(self.x, self.middle - self.breadth / 2, self.length, self.breadth)


def place_in_lanes(
    lane_of: Mapping[str, str],
    sizes: Mapping[str, Size],
    edges: Sequence[Edge],
    lanes: Sequence[str],
    down: bool,
) -> Block:
    def turned(pair: tuple[float, float]) -> tuple[float, float]:
        return (pair[1], pair[0]) if down else pair

    def turned_rect(rect: Rect) -> Rect:
        return Rect(*turned(rect[:2]), *turned(rect[2:]))

    ranks = ranks_of(list(lane_of), [(edge.source, edge.target) for edge in edges if edge.ranks])
    nodes = {id: _Cell(lane, 2 * ranks[id], *turned(sizes[id])) for id, lane in lane_of.items()}
    paths = {index: _book(edge, nodes) for index, edge in enumerate(edges) if edge.style != "invisible"}
    for index, path in paths.items():
        if rows := label_rows(edges[index].label):
            path[1].length, path[1].breadth = turned(label_size(rows))
    cells = [*nodes.values(), *(cell for path in paths.values() for cell in path[1:-1])]
    names = list(dict.fromkeys([*lanes, *lane_of.values()]))
    name_sizes = [turned((text_width(name, ROW_SIZE) + 2 * _PAD, BAND_NAME_HEIGHT)) for name in names]
    tops = _spread_across(cells, {name: size[1] for name, size in zip(names, name_sizes, strict=True)})
    starts, ends = _spread_along(cells, list(paths.values()), max(size[0] for size in name_sizes) + 4)
    length = ends[-1] + _PAD + _TURN_GAP * any(path[0].column == path[-1].column for path in paths.values())

    block = Block(*turned((length, tops[-1])), {id: turned_rect(cell.rect) for id, cell in nodes.items()})
    for index, name in enumerate(names):
        band = Rect(0, tops[index], length, tops[index + 1] - tops[index] - 3)
        block.bands.append(Band(name, index, turned_rect(band)))
    for index, path in paths.items():
        *points, tip = map(turned, _curve(path, starts, ends))
        label = turned_rect(path[1].rect) if path[1].length else None
        block.routes.append(route_of(edges[index], points, tip, label))
    return block


def _book(edge: Edge, nodes: Mapping[str, _Cell]) -> list[_Cell]:
    source, target = nodes[edge.source], nodes[edge.target]
    step = 1 if target.column >= source.column else -1
    path = [source]
    for column in range(source.column + step, target.column, step) or [source.column + 1]:
        path.append(_Cell(source.lane, column, follows=path[-1] if step > 0 else None))
    if target.column > source.column and (target.follows is None or source.lane == target.lane):
        target.follows = path[-1]
    return [*path, target]


def _spread_across(cells: Sequence[_Cell], least_breadths: Mapping[str, float]) -> list[float]:
    """Keeps each cell level with the one that it follows where there is room. Gives the lanes' borders."""
    stacks: dict[str, dict[int, list[_Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        stacks[cell.lane][cell.column].append(cell)
    tops = [0.0]
    for lane, least in least_breadths.items():
        members = [cell for stack in stacks[lane].values() for cell in stack]
        first = tops[-1] + _PAD + max((cell.breadth for cell in members), default=0) / 2
        for _, stack in sorted(stacks[lane].items()):
            wishes = {c: c.follows.middle if c.follows and c.follows.lane == lane else first for c in stack}
            free = tops[-1] + _PAD
            for cell in sorted(stack, key=wishes.__getitem__):
                cell.middle = max(wishes[cell], free + cell.breadth / 2)
                free = cell.rect.bottom + _CELL_GAP
        tops.append(max([tops[-1] + least, *(cell.rect.bottom + _PAD for cell in members)]) + 3)
    return tops


def _spread_along(
    cells: Sequence[_Cell], paths: Sequence[list[_Cell]], start: float
) -> tuple[list[float], list[float]]:
    """Gives where each column starts and ends. A gap in which an edge turns is wider."""
    lengths = [0.0] * (max(cell.column for cell in cells) + 1)
    gaps = [_COLUMN_GAP + _ARROW * (column % 2) for column in range(len(lengths))]
    for cell in cells:
        lengths[cell.column] = max(lengths[cell.column], cell.length)
    for path in paths:
        for before, after in pairwise(path):
            if abs(before.middle - after.middle) > 1:
                gaps[min(before.column, after.column)] = _TURN_GAP
    *starts, _ = accumulate((length + gap for length, gap in zip(lengths, gaps, strict=True)), initial=start)
    for cell in cells:
        cell.x = starts[cell.column] + (lengths[cell.column] - cell.length) / 2
    return starts, [x + length for x, length in zip(starts, lengths, strict=True)]


def _curve(path: Sequence[_Cell], starts: Sequence[float], ends: Sequence[float]) -> list[Point]:
    """Straight through each column and bending between them. The last point is the arrow's tip."""
    source, target = path[0], path[-1]
    stops = [(source.rect.right if path[1].column > source.column else source.x, source.middle)]
    for before, after in pairwise(path):
        leave, enter = (ends, starts) if after.column > before.column else (starts, ends)
        stops += [(leave[before.column], before.middle), (enter[after.column], after.middle)]
    if source.column == target.column:  # go to the far side of the label before turning back
        stops.insert(3, (ends[path[1].column], path[1].middle))
    tip, back = (target.x, -_ARROW) if target.column > path[-2].column else (target.rect.right, _ARROW)
    stops[-1:] = [(stops[-1][0] + back, target.middle), (tip + back, target.middle)]
    points = stops[:1]
    for (x0, y0), (x1, y1) in pairwise(stops):
        points += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
    return [*points, (tip, target.middle)]
