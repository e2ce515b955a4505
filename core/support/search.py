"""A search of a graph that is given as a function, and so need not be built first."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def search(starts: Iterable[Item], onwards: Callable[[Item], Iterable[Item]]) -> Iterator[Item]:
    """`starts`, and whatever repeated use of `onwards` leads to: each once, the nearest first."""
    reached = list(dict.fromkeys(starts))
    seen = set(reached)
    for item in reached:  # which grows meanwhile
        yield item
        for other in onwards(item):
            if other not in seen:
                seen.add(other)
                reached.append(other)
