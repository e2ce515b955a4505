"""The history of an op, worked out a little at a time, so that it can be shown growing and abandoned."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from irlens.app.jobs.opening import LogName
from irlens.core.records.diff import Event
from irlens.core.records.steps import Step

_SLICE_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class Route:
    """A timeline that can be sent: the first steps of a log, if any, and then steps with their texts."""

    log: LogName | None
    log_steps: int
    rest: tuple[tuple[Step, str], ...]


@dataclass
class _Timeline:
    route: Route
    steps: Sequence[Step] = field(init=False)

    def __post_init__(self) -> None:
        route = self.route
        logged = route.log.timeline().steps[: route.log_steps] if route.log else ()
        self.steps = [*logged, *(step for step, _ in route.rest)]

    def text(self, index: int) -> str:
        route = self.route
        if route.log and index < route.log_steps:
            return route.log.timeline().text(index)
        return route.rest[index - route.log_steps][1]


def events_so_far(route: Route, step: int, op: int) -> tuple[list[Event], bool]:
    """Each call goes on where the last stopped. The flag says that there are no more."""
    found, coming = _search(route, step, op)
    deadline, is_complete = time.monotonic() + _SLICE_SECONDS, True
    for event in coming:
        found.append(event)
        if time.monotonic() > deadline:
            is_complete = False
            break
    return sorted(found, key=lambda event: event.step), is_complete


@lru_cache(maxsize=4)
def _search(route: Route, step: int, op: int) -> tuple[list[Event], Iterator[Event]]:
    from irlens.core.reading.history import earlier_events, later_events

    timeline = _Timeline(route)
    return [], chain(earlier_events(timeline, step, op), later_events(timeline, step, op))
