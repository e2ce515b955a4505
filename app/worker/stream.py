"""A long job that gives its results a few at a time, so that they can be shown as they come."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any, TypeVar

from irlens.app.jobs.slices import Slice, next_slice
from irlens.app.worker.pool import Channel, OnFailure

Item = TypeVar("Item")
_tickets = count()


def stream(
    channel: Channel,
    job: "partial[Iterator[Item]]",
    arrived: Callable[[list[Item], bool], object],
    failed: OnFailure,
) -> None:
    """`arrived` gets each batch, and whether it is the last. Dropping the channel ends the stream."""
    ticket, taken = next(_tickets), 0

    def ask(with_job: bool) -> None:
        channel.ask(partial(next_slice, ticket, taken, job if with_job else None), answered, failed)

    def answered(found: Slice[Any] | None) -> None:
        nonlocal taken
        if found is None:  # the worker is a new one
            ask(with_job=True)
            return
        taken += len(found.items)
        if not found.is_last:
            ask(with_job=False)
        arrived(found.items, found.is_last)

    ask(with_job=True)
