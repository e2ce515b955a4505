"""Breaks a tall, thin graph into columns, as a long text is, so that it can be read on one screen."""

from bisect import bisect
from dataclasses import replace
from itertools import pairwise
from math import ceil, dist

from irlens.core.diagrams.blocks import Block, trimmed
from irlens.core.records.layout import Point, Route

_SCREEN_WIDTH, _SCREEN_HEIGHT = 1500, 900
_TALLEST_WHOLE, _MOST_COLUMNS, _MOST_CROSSING = 1150, 6, 6
_GUTTER, _LANE, _CORNER = 22, 9, 8


def wrapped(block: Block) -> Block:
    """The block itself, unless columns would show it clearly larger."""
    if block.height <= _TALLEST_WHOLE:
        return block
    gaps = _gaps(block)
    counts = range(2, min(ceil(block.height / _SCREEN_HEIGHT), _MOST_COLUMNS) + 1) if gaps else ()
    trials = (_in_columns(block, _cuts(gaps, block.height, count)) for count in counts)
    best = max(trials, key=_fit, default=block)
    return best if _fit(best) > 1.15 * _fit(block) and _fit(best) > 0.35 else block


def _fit(block: Block) -> float:
    return min(_SCREEN_WIDTH / block.width, _SCREEN_HEIGHT / block.height, 1)


def _gaps(block: Block) -> dict[float, int]:
    """The heights at which nothing but a few edges passes, each with their number."""
    spans = [(rect.y, rect.bottom) for rect in block.taken()]
    spans += [
        (route.tip[1], route.points[0][1]) for route in block.routes if route.tip[1] < route.points[0][1]
    ]
    gaps, bottom = {}, None
    for top, end in sorted(spans):
        if bottom is not None and top - bottom > 10:
            y = bottom + min((top - bottom - 7) / 2, 8)
            gaps[y] = sum(route.points[0][1] < y < route.tip[1] for route in block.routes)
        bottom = max(bottom or end, end)
    return {y: count for y, count in gaps.items() if count <= _MOST_CROSSING}


def _cuts(gaps: dict[float, int], height: float, count: int) -> list[float]:
    wishes = (height * number / count for number in range(1, count))
    return sorted({min(gaps, key=lambda y: abs(y - wish) + 40 * gaps[y]) for wish in wishes})


def _in_columns(block: Block, cuts: list[float]) -> Block:
    pieces = [_split(route.points, cuts) for route in block.routes]
    xs: list[list[float]] = [[] for _ in range(len(cuts) + 1)]
    for rect in block.taken():
        xs[bisect(cuts, rect.y)] += rect.x, rect.right
    crossing: list[list[float]] = [[] for _ in cuts]  # where edges leave each column
    for parts in pieces:
        for column, points in parts:
            xs[column] += (x for x, _ in points)
        for column, points in parts[:-1]:
            crossing[column].append(points[-1][0])
    shifts, rights, left = [], [], 0.0
    for column, top in enumerate([0, *cuts]):
        lanes = _LANE * len(crossing[column - 1]) + _CORNER if column else 0
        shifts.append((left - min(xs[column]), lanes - top))
        rights.append(left + max(xs[column]) - min(xs[column]))
        left = rights[-1] + 2 * _GUTTER + _LANE * len(crossing[column] if column < len(cuts) else ())

    def moved(point: Point, column: int) -> Point:
        return point[0] + shifts[column][0], point[1] + shifts[column][1]

    def rerouted(route: Route, parts: list[tuple[int, list[Point]]]) -> Route:
        points = [moved(point, parts[0][0]) for point in parts[0][1]]
        for (column, before), (_, after) in pairwise(parts):
            # The edges keep their order round the corners, so none crosses another.
            rank, count = sum(x > before[-1][0] for x in crossing[column]), len(crossing[column])
            start, end = points[-1], moved(after[0], column + 1)
            low, high = start[1] + _CORNER + _LANE * rank, end[1] - _CORNER - _LANE * (count - 1 - rank)
            gutter = rights[column] + _GUTTER + _LANE * rank
            points += _rounded([start, (start[0], low), (gutter, low), (gutter, high), (end[0], high), end])
            points += (moved(point, column + 1) for point in after[1:])
        label = route.label_rect and route.label_rect.moved(*shifts[bisect(cuts, route.label_rect.y)])
        return replace(route, points=tuple(points), tip=moved(route.tip, parts[-1][0]), label_rect=label)

    rects = {id: rect.moved(*shifts[bisect(cuts, rect.y)]) for id, rect in block.rects.items()}
    return trimmed(Block(rects=rects, routes=list(map(rerouted, block.routes, pieces))))


def _split(points: tuple[Point, ...], cuts: list[float]) -> list[tuple[int, list[Point]]]:
    """The part of a curve in each column."""
    parts = [(bisect(cuts, points[0][1]), [points[0]])]
    for index in range(1, len(points) - 2, 3):
        curve = [parts[-1][1][-1], *points[index : index + 3]]
        while (column := parts[-1][0]) < len(cuts) and curve[3][1] > cuts[column]:
            low, high = 0.0, 1.0
            for _ in range(16):
                before, after = _halves(curve, middle := (low + high) / 2)
                low, high = (middle, high) if after[0][1] < cuts[column] else (low, middle)
            parts[-1][1].extend(before[1:])
            parts.append((column + 1, [after[0]]))
            curve = after
        parts[-1][1].extend(curve[1:])
    return parts


def _halves(curve: list[Point], at: float) -> tuple[list[Point], list[Point]]:
    """De Casteljau's algorithm."""
    rows = [curve]
    while len(rows[-1]) > 1:
        rows.append([_between(a, b, at) for a, b in pairwise(rows[-1])])
    return [row[0] for row in rows], [row[-1] for row in reversed(rows)]


def _between(a: Point, b: Point, at: float) -> Point:
    return a[0] + (b[0] - a[0]) * at, a[1] + (b[1] - a[1]) * at


def _rounded(corners: list[Point]) -> list[Point]:
    """Cubic curves along straight lines with round corners, without the first point."""
    points = []
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        enter, leave = (
            _between(corner, each, min(_CORNER / (dist(corner, each) or 1), 0.5)) for each in (before, after)
        )
        points += [enter, enter, enter, corner, corner, leave]
    return [*points, *[corners[-1]] * 3]
