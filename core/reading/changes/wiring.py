"""Finds operands that come from elsewhere, in statements that otherwise read the same."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import compress

from irlens.core.reading.changes.alignment import Pair
from irlens.core.reading.statements import Statements

Link = tuple[int | None, int | None, list[Pair] | None]
"""A statement on each side, and which of their names stand in the same place: all, if None."""


def find_rewired(old: Statements, new: Statements, links: Iterable[Link]) -> dict[int, list[Pair]]:
    """For each old statement that has any, the places of the names that no longer mean the same."""
    rewired: dict[int, list[Pair]] = {}
    forward: dict[str, str] = {}  # each old name's new one; "" if its definition has no counterpart
    backward: dict[str, str] = {}
    early: list[tuple[int, Pair, str, str]] = []  # uses that come before the definition, as of blocks

    def end_function() -> None:
        for i, place, was, now in early:
            if forward.setdefault(was, now) != now or backward.setdefault(now, was) != was:
                rewired.setdefault(i, []).append(place)
        for each in (early, forward, backward):
            each.clear()

    for i, j, places in links:
        if i is not None and j is not None and old.shapes[i].is_function and new.shapes[j].is_function:
            end_function()
        if places is not None:
            forward.update(dict.fromkeys(_defined(old, i), ""))
            backward.update(dict.fromkeys(_defined(new, j), ""))
        if i is None or j is None:
            continue
        old_names, new_names, defines = old.names[i], new.names[j], old.shapes[i].defines
        for a, b in _in_step(len(defines)) if places is None else places:
            was, now = old_names[a], new_names[b]
            if defines[a]:
                forward[was], backward[now] = now, was
            elif was not in forward or now not in backward:
                early.append((i, (a, b), was, now))
            elif forward[was] != now or backward[now] != was:
                rewired.setdefault(i, []).append((a, b))
    end_function()
    return rewired


def dataflow_keys(side: Statements) -> list[tuple[int, int]]:
    """Keys that tell look-alike statements apart by all that feeds them, and then by their order."""
    keys = []
    sources: dict[str, int] = {}
    seen: Counter[int] = Counter()
    for shape, names in zip(side.shapes, side.names, strict=True):
        if shape.is_function:
            sources.clear()
            seen.clear()
        mentions = list(zip(names, shape.defines, strict=True))
        key = hash((shape.key, *(sources.get(name) for name, defined in mentions if not defined)))
        sources.update((name, key + place) for place, (name, defined) in enumerate(mentions) if defined)
        seen[key] += 1
        keys.append((key, seen[key]))
    return keys


def _defined(side: Statements, index: int | None) -> Iterable[str]:
    return () if index is None else compress(side.names[index], side.shapes[index].defines)


@cache
def _in_step(count: int) -> list[Pair]:
    return list(enumerate(range(count)))
