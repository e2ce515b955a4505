"""A layout for diagrams that say in which column each thing stands.

A box keeps its nodes in their order, at one width. Edges run from side to side, and pass between the boxes
of any column on their way.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from irlens.core.diagrams.blocks import Block, Size, route_of, shortcut, trimmed
from irlens.core.diagrams.labels import untangle
from irlens.core.diagrams.metrics import BOX_PAD, label_rows, label_size
from irlens.core.records.diagram import Edge
from irlens.core.records.layout import Point, Rect, Route

_COLUMN_GAP, _STACK_GAP, _NODE_GAP, _PASSAGE_GAP = 64, 18, 8, 9
_PORT_GAP, _ARROW = 16, 7
_SWEEPS = 6


@dataclass(eq=False)
class _Stack:
    """A node, a box with its nodes, or (with no id) the room that an edge needs to pass."""

    column: int
    id: str = ""
    height: float = 0
    y: float = 0
    pulls: list[tuple[float, "_Port"]] = field(default_factory=list)  # from a height of its own to another's

    @property
    def gap(self) -> float:
        return _STACK_GAP if self.id else _PASSAGE_GAP


@dataclass(frozen=True)
class _Port:
    stack: _Stack
    offset: float

    @property
    def y(self) -> float:
        return self.stack.y + self.offset


class Columns:
    """`inside` has the nodes of each open box, and `sizes` the size of its header."""

    def __init__(
        self,
        column_of: Mapping[str, int],
        inside: Mapping[str, Sequence[str]],
        sizes: Mapping[str, Size],
        edges: Sequence[Edge],
    ) -> None:
        self.inside, self.sizes, self.edges = inside, sizes, edges
        numbers = sorted(set(column_of.values()))
        self.columns: list[list[_Stack]] = [[] for _ in numbers]
        self.ports: dict[str, _Port] = {}
        for id, number in column_of.items():
            self._add_stack(_Stack(numbers.index(number), id, sizes[id][1]))
        self.paths = [self._add_path(edge) for edge in edges]
        for column in self.columns:
            _settle(column, [0.0] * len(column))
        for sweep in range(_SWEEPS):
            for column in self.columns[:: 1 if sweep % 2 else -1]:
                wanted = {stack: _wanted(stack) for stack in column}
                middles = {stack: top + stack.height / 2 for stack, top in wanted.items()}
                column.sort(key=middles.__getitem__)
                _settle(column, [wanted[stack] for stack in column])

    def _add_stack(self, stack: _Stack) -> None:
        self.columns[stack.column].append(stack)
        self.ports[stack.id] = _Port(stack, stack.height / 2)
        for child in self.inside.get(stack.id, ()):
            self.ports[child] = _Port(stack, stack.height + _NODE_GAP + self.sizes[child][1] / 2)
            stack.height += _NODE_GAP + self.sizes[child][1]
        stack.height += BOX_PAD if stack.id in self.inside else 0

    def _add_path(self, edge: Edge) -> list[_Port]:
        """Empty for an edge that does not lead onwards."""
        start, end = self.ports[edge.source], self.ports[edge.target]
        if start.stack.column >= end.stack.column:
            return []
        passages = [_Stack(column) for column in range(start.stack.column + 1, end.stack.column)]
        for passage in passages:
            self.columns[passage.column].append(passage)
        path = [start, *(_Port(passage, 0) for passage in passages), end]
        for one, other in pairwise(path):
            one.stack.pulls.append((one.offset, other))
            other.stack.pulls.append((other.offset, one))
        return path

    def block(self) -> Block:
        block, left = Block(), 0.0
        label_widths = [0.0] * len(self.columns)
        for edge, path in zip(self.edges, self.paths, strict=True):
            if path and edge.label:
                first = path[0].stack.column
                width = _NODE_GAP + label_size(label_rows(edge.label))[0]
                label_widths[first] = max(label_widths[first], width)
        sides = []
        for column, label_width in zip(self.columns, label_widths, strict=True):
            width = max(self._width(stack.id) for stack in column if stack.id)
            for stack in (each for each in column if each.id):
                block.rects[stack.id] = Rect(left, stack.y, width, stack.height)
                for child in self.inside.get(stack.id, ()):
                    height = self.sizes[child][1]
                    top = self.ports[child].y - height / 2
                    block.rects[child] = Rect(left + BOX_PAD, top, width - 2 * BOX_PAD, height)
            sides.append((left, left + width + label_width))  # edges stay level beside labels
            left += width + _COLUMN_GAP + label_width
        starts, ends = self._fanned(0, 1), self._fanned(-1, -2)
        for number, (edge, path) in enumerate(zip(self.edges, self.paths, strict=True)):
            source, target = block.rects[edge.source], block.rects[edge.target]
            if path:
                heights = [starts[number], *(port.y for port in path[1:-1]), ends[number]]
                spans = [sides[port.stack.column] for port in path]
                block.routes.append(_route(edge, source.right, target.x, spans, heights))
            else:
                block.routes.append(shortcut(edge, source, target))
        block.routes = untangle(block.routes, block.rects.values())
        return trimmed(block)

    def _width(self, id: str) -> float:
        return max([self.sizes[id][0], *(self.sizes[x][0] + 2 * BOX_PAD for x in self.inside.get(id, ()))])

    def _fanned(self, end: int, neighbour: int) -> dict[int, float]:
        """The height of that end of each edge. Edges that share a side are spread along it."""
        sharing: dict[str, list[int]] = defaultdict(list)
        for number, edge in enumerate(self.edges):
            if self.paths[number]:
                sharing[(edge.source, edge.target)[end]].append(number)
        heights = {}
        for id, numbers in sharing.items():
            step = min(_PORT_GAP, (self.sizes[id][1] - _NODE_GAP) / len(numbers))
            for place, number in enumerate(sorted(numbers, key=lambda n: self.paths[n][neighbour].y)):
                heights[number] = self.ports[id].y + (place - (len(numbers) - 1) / 2) * step
        return heights


def _wanted(stack: _Stack) -> float:
    return fmean(other.y - offset for offset, other in stack.pulls) if stack.pulls else stack.y


def _settle(column: Sequence[_Stack], wanted: Sequence[float]) -> None:
    """Puts each stack as near to where it wants to be as those before and after it allow."""
    packed = [0.0]
    for above, below in pairwise(column):
        packed.append(packed[-1] + above.height + max(above.gap, below.gap))
    runs: list[tuple[float, int]] = []  # of stacks that touch: the sum of their shifts, and their number
    for top, place in zip(wanted, packed, strict=True):
        total, count = top - place, 1
        while runs and runs[-1][0] / runs[-1][1] > total / count:
            earlier = runs.pop()
            total, count = total + earlier[0], count + earlier[1]
        runs.append((total, count))
    shifts = (total / count for total, count in runs for _ in range(count))
    for stack, place, shift in zip(column, packed, shifts, strict=True):
        stack.y = place + shift


def _route(edge: Edge, start: float, tip: float, spans: Sequence[Size], heights: Sequence[float]) -> Route:
    """Level within each column, and curved between them."""
    corners = [(x, y) for span, y in zip(spans, heights, strict=True) for x in span]
    corners[0], corners[-1] = (start, heights[0]), (tip - _ARROW, heights[-1])
    corners[-2] = min(corners[-2], corners[-1])
    points: list[Point] = [corners[0]]
    for (x0, y0), (x1, y1) in pairwise(corners):
        points += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)] if x1 > x0 else []
    label = None
    if edge.label:
        width, height = label_size(label_rows(edge.label))
        label = Rect(corners[1][0] - width, heights[0] - height / 2, width, height)
    return route_of(edge, points, (tip, heights[-1]), label)
