"""The history of an op, worked out a little at a time, so that it can be shown growing and abandoned."""

import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from irlens.app.jobs.route import Route, RouteTimeline
from irlens.core.records.diff import Event

_SLICE_SECONDS = 0.3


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
    from irlens.core.reading.changes.history import earlier_events, later_events

    timeline = RouteTimeline(route)
    return [], chain(earlier_events(timeline, step, op), later_events(timeline, step, op))
