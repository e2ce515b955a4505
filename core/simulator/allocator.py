"""The free addresses of one bank."""

from bisect import bisect

from irlens.core.records.device import Memory
from irlens.core.support.rounding import round_up


class FreeList:
    """First fit. Freed neighbours merge, and nothing is ever moved."""

    def __init__(self, memory: Memory) -> None:
        self._start = start = round_up(memory.reserved_base, memory.alignment)
        self._gaps = [(start, max(start, memory.size - memory.size % memory.alignment))]

    @property
    def free_bytes(self) -> int:
        return sum(end - start for start, end in self._gaps)

    @property
    def largest_gap(self) -> int:
        return max((end - start for start, end in self._gaps), default=0)

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """The start and end of each, lowest first."""
        return list(self._gaps)

    @property
    def room(self) -> int:
        """The free bytes below all that is taken."""
        return self._gaps[0][1] - self._start if self._gaps and self._gaps[0][0] == self._start else 0

    def take(self, size: int, *, from_top: bool = False) -> int | None:
        """The address of `size` aligned bytes in the lowest gap that fits, or atop the highest."""
        if not size:
            return self._gaps[0][0] if self._gaps else 0
        places = range(len(self._gaps))
        for place in reversed(places) if from_top else places:
            start, end = self._gaps[place]
            if end - start >= size:
                rest = (start, end - size) if from_top else (start + size, end)
                self._gaps[place : place + 1] = [rest] if end - start > size else []
                return end - size if from_top else start
        return None

    def release(self, address: int, size: int) -> None:
        if not size:
            return
        start, end = address, address + size
        first = last = bisect(self._gaps, (start, end))
        if first and self._gaps[first - 1][1] == start:
            first -= 1
            start = self._gaps[first][0]
        if last < len(self._gaps) and self._gaps[last][0] == end:
            end = self._gaps[last][1]
            last += 1
        self._gaps[first:last] = [(start, end)]
