"""Lines up two sequences, in bounded time and memory whatever their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, pairwise

from rapidfuzz.distance import Indel

_MAX_CELLS = 100_000_000  # rapidfuzz keeps a bit for each pair of items
_SHINGLE = 6
_ANCHOR_SPACING = 1000

Pair = tuple[int, int]


def align(before: Sequence[Hashable], after: Sequence[Hashable]) -> list[Pair]:
    """The positions of equal items, rising on both sides."""
    numbers = dict(zip({*before, *after}, count()))
    old, new = list(map(numbers.__getitem__, before)), list(map(numbers.__getitem__, after))
    if old == new:
        return list(enumerate(range(len(old))))
    cuts = _anchors(old, new) if len(old) * len(new) > _MAX_CELLS else []
    pairs: list[Pair] = []
    for (i, j), (end_i, end_j) in zip([(0, 0), *cuts], [*cuts, (len(old), len(new))], strict=True):
        pairs += _align_piece(old[i:end_i], new[j:end_j], i, j)
    return pairs


def gaps(pairs: Sequence[Pair], before: int, after: int) -> Iterator[tuple[range, range]]:
    """What lies between the pairs of two sequences with these lengths."""
    i = j = 0
    for next_i, next_j in (*pairs, (before, after)):
        if next_i > i or next_j > j:
            yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def refine(pairs: list[Pair], before: Sequence[Hashable], after: Sequence[Hashable]) -> list[Pair]:
    """Adds the pairs that looser keys find between those of stricter ones."""
    found = [
        (old.start + i, new.start + j)
        for old, new in gaps(pairs, len(before), len(after))
        if old and new
        for i, j in align(before[old.start : old.stop], after[new.start : new.stop])
    ]
    return sorted(pairs + found)


def straighten(pairs: list[Pair], before: Sequence[Hashable], after: Sequence[Hashable]) -> list[Pair]:
    """Among look-alikes, prefers one item replaced to one inserted here and another removed there."""
    straight: list[Pair] = []
    done = taken = 0
    found = list(gaps(pairs, len(before), len(after)))
    for (old, new), (next_old, next_new) in pairwise(found):
        length = next_old.stop - old.start
        first, last = bisect_left(pairs, (old.start, 0)), bisect_left(pairs, (next_old.stop, 0))
        is_detour = len(old) != len(new) and length == next_new.stop - new.start
        if is_detour and old.start >= taken:
            diagonal = zip(range(old.start, next_old.stop), count(new.start))
            equal = [(i, j) for i, j in diagonal if before[i] == after[j]]
            if len(equal) >= last - first:
                straight += pairs[done:first] + equal
                done, taken = last, next_old.stop + 1
    return straight + pairs[done:]


def _align_piece(old: list[int], new: list[int], i: int, j: int) -> list[Pair]:
    pairs: list[Pair] = []
    while len(old) * len(new) > _MAX_CELLS:
        # Nothing is unique here, so slide a window and trust the first half of what it finds.
        window = int(_MAX_CELLS**0.5) // 2
        found = _align_piece(old[:window], new[:window], i, j)
        pairs += found[: len(found) // 2 + 1]
        last_i, last_j = pairs[-1] if found else (i + window - 1, j + window - 1)
        old, new, i, j = old[last_i + 1 - i :], new[last_j + 1 - j :], last_i + 1, last_j + 1
    for a, b, size in Indel.editops(old, new).as_matching_blocks():
        pairs += zip(range(i + a, i + a + size), range(j + b, j + b + size), strict=True)
    return pairs


def _anchors(old: list[int], new: list[int]) -> list[Pair]:
    """Well-spaced starts of short stretches that occur once on each side, in the same order."""
    old_starts, new_starts = _unique_shingles(old), _unique_shingles(new)
    shared = [(i, new_starts[shingle]) for shingle, i in old_starts.items() if shingle in new_starts]
    anchors = [(0, 0)]
    for pair in _longest_rising(shared[:: len(shared) // 5000 + 1]):
        if pair[0] - anchors[-1][0] >= _ANCHOR_SPACING:
            anchors.append(pair)
    return anchors[1:]


def _unique_shingles(items: list[int]) -> dict[int, int]:
    shingles = list(map(hash, zip(*(items[shift:] for shift in range(_SHINGLE)), strict=False)))
    counts = Counter(shingles)
    return {shingle: start for start, shingle in enumerate(shingles) if counts[shingle] == 1}


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    tails: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(tails, j)
        tails[length : length + 1] = [j]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def merged(spans: list[Pair], slack: int) -> list[Pair]:
    """Rising ranges, joined where at most `slack` lies between them."""
    joined: list[Pair] = []
    for start, end in spans:
        if joined and start <= joined[-1][1] + slack:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined
