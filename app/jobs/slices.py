"""The worker's side of a stream: generators that are run for a moment at a time."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

Item = TypeVar("Item")
_SECONDS = 0.3
_under_way = LRUCache[int, Iterator[Any]](6)


@dataclass(frozen=True)
class Slice(Generic[Item]):
    items: list[Item]
    is_last: bool


def next_slice(ticket: int, taken: int, job: Callable[[], Iterable[Item]] | None) -> Slice[Item] | None:
    """None if this process does not know the ticket, and needs the job."""
    coming = islice(job(), taken, None) if job else _under_way.pop(ticket, None)
    if coming is None:
        return None
    items, deadline = [], time.monotonic() + _SECONDS
    for item in coming:
        items.append(item)
        if time.monotonic() > deadline:
            _under_way[ticket] = coming
            return Slice(items, False)
    return Slice(items, True)
