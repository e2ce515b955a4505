"""Finds operands that come from elsewhere, in statements that otherwise read the same."""

from collections import Counter
from collections.abc import Iterable

from irlens.core.reading.alignment import Pair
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
        if (i is not None and old.shapes[i].is_function) and (j is not None and new.shapes[j].is_function):
            end_function()
        if places is not None:
            for side, index, names in ((old, i, forward), (new, j, backward)):
                if index is not None:
                    names.update(
                        (name, "")
                        for name, defined in zip(side.names[index], side.shapes[index].defines, strict=True)
                        if defined
                    )
        if i is None or j is None:
            continue
        old_names, new_names, defines = old.names[i], new.names[j], old.shapes[i].defines
        for a, b in enumerate(range(len(defines))) if places is None else places:
            was, now = old_names[a], new_names[b]
            if defines[a]:
                forward[was], backward[now] = now, was
            elif forward.get(was) != now or backward.get(now) != was:
                if was in forward and now in backward:
                    rewired.setdefault(i, []).append((a, b))
                else:
                    early.append((i, (a, b), was, now))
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
