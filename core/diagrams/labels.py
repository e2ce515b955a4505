"""Moves the few edge labels that Graphviz leaves on other text: those of loops and of sideways edges."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from irlens.core.records.layout import Rect, Route

_STEP = 8


def untangle(routes: list[Route], obstacles: Iterable[Rect]) -> list[Route]:
    """Each label stays where it is, or goes to the nearest free place."""
    fixed = list(obstacles)
    taken = np.full((len(fixed) + len(routes), 4), np.nan)
    taken[: len(fixed)] = [(rect.x, rect.y, rect.right, rect.bottom) for rect in fixed]
    left, top, right, bottom = taken.T

    def is_free(rect: Rect) -> bool:
        across = (left < rect.right - 0.5) & (rect.x + 0.5 < right)
        return not (across & (top < rect.bottom - 0.5) & (rect.y + 0.5 < bottom)).any()

    placed = []
    for row, route in enumerate(routes, len(fixed)):
        if route.label_rect:
            rect = next(filter(is_free, _outwards(route.label_rect)))
            taken[row] = rect.x, rect.y, rect.right, rect.bottom
            route = replace(route, label_rect=rect)
        placed.append(route)
    return placed


def _outwards(rect: Rect) -> Iterator[Rect]:
    yield rect
    for distance in count(_STEP, _STEP):
        for dx, dy in ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (1, 1), (-1, -1), (-1, 1)):
            yield rect.moved(dx * distance, dy * distance)
