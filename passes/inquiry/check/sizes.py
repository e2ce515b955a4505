"""Dynamic sizes that no tile or vector width divides, and that differ wherever the program allows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from irlens.core.records.trace import Fault
from irlens.passes.inquiry.check.input_sets import InputSet

_PRIMES = (13, 7, 11, 19, 5, 23, 17, 29, 31, 43, 47, 53, 59, 61)
_LARGER = (37, 67, 41, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113)
_MOST_ELEMENTS = 1 << 18

Try = Callable[[InputSet], Fault | None]


def odd_sizes(usual: InputSet, fault_on: Try) -> list[InputSet]:
    """Sets on which the program runs, the one that other sets should build on first.

    Sizes start out all different. A fault names the ones that disagree, and those are tied together.
    """
    groups = _grouping(usual, fault_on) if usual.sizes else None
    if groups is None:
        return []
    larger = _sized(usual, groups, _LARGER)
    fits = max(map(prod, larger.shapes())) <= max(_MOST_ELEMENTS, *map(prod, usual.shapes()))
    return [_sized(usual, groups, _PRIMES), *[larger] * fits, _sized(usual, groups, (3, 1, 2))]


def _grouping(usual: InputSet, fault_on: Try) -> list[int] | None:
    """For each dynamic size, the number of its group; or, negated, the one size that it has to be."""
    if learned := _learned(usual, fault_on):
        return learned
    axes = [axis for each in usual.parameters if each for axis, size in enumerate(each.shape) if size is None]
    return next(
        (each for each in (axes, [0] * len(axes)) if not fault_on(_sized(usual, each, _PRIMES))), None
    )


def _learned(usual: InputSet, fault_on: Try) -> list[int] | None:
    groups = [place % len(_PRIMES) for place in range(len(usual.sizes))]
    while fault := fault_on(_sized(usual, groups, _PRIMES)):
        named = _sizes_in(fault)
        suspects = [group for size in named for group in set(groups) if group >= 0 and _PRIMES[group] == size]
        fixed = [size for size in named if size > 1 and size not in _PRIMES]
        if len(suspects) > 1:
            groups = [suspects[0] if group == suspects[1] else group for group in groups]
        elif suspects and fixed:
            groups = [-fixed[0] if group == suspects[0] else group for group in groups]
        else:
            return None
    return groups


def _sizes_in(fault: Fault) -> list[int]:
    numbers = dict(fault.numbers)
    if "index" in numbers and "size" in numbers:  # a whole operand asks for its last index, a loop for any
        return [numbers["size"], numbers["index"] + 1]
    shapes = [each.split("×") for each in re.findall(r"\d+(?:×\d+)*", fault.message.partition(")")[2])]
    if len(shapes) == 2 and len(shapes[0]) == len(shapes[1]):
        return next(([int(a), int(b)] for a, b in zip(*shapes, strict=True) if a != b), [])
    return list(dict.fromkeys(int(each) for shape in shapes[-2:] for each in shape))


def _sized(usual: InputSet, groups: Sequence[int], choices: Sequence[int]) -> InputSet:
    order = {
        group: group if choices is _PRIMES else place for place, group in enumerate(dict.fromkeys(groups))
    }
    sizes = tuple(-group if group < 0 else choices[order[group] % len(choices)] for group in groups)
    return replace(usual, words=f"the dynamic sizes {', '.join(map(str, sizes))}", sizes=sizes)
