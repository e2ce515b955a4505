"""How large a buffer is, and how often it is made or copied."""

import math
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.index_values import Count, extents, run_count
from irlens.core.ir.types import element_size, static_shape
from irlens.core.support.phrasing import format_bytes


@dataclass(frozen=True, slots=True)
class Cost:
    """The bytes of one run of an op, and its runs in one call of its function."""

    size: Count
    runs: Count

    @property
    def total(self) -> Count:
        return product(self.size, self.runs)

    @property
    def weight(self) -> int:
        """For ranking. An op in a loop of unknown length counts once."""
        return (self.size.most or 0) * (1 if self.runs.most is None else self.runs.most)

    @property
    def data(self) -> dict[str, int | None]:
        total = self.total
        return {
            "bytes": self.size.exact,
            "runs": self.runs.exact,
            "total_bytes": total.exact,
            "most_total_bytes": total.most,
        }

    def __str__(self) -> str:
        size, runs = format_size(self.size), self.runs
        if runs.most is None:
            return f"{size}, an unknown number of times"
        if runs.most == 1:
            return size if runs.exact else f"{size}, at most once"
        times = f"{size} × {'up to ' * (runs.exact is None)}{runs.most:,} runs"
        return times if self.size.most is None else f"{times} = {format_size(self.total)}"


def cost_of(op: Operation, *alike: SSAValue) -> Cost:
    """The values have one shape, which any of them may be the one to tell."""
    return Cost(
        min(map(size_of, alike), key=lambda size: (size.exact is None, size.most is None)), run_count(op)
    )


def size_of(shaped: SSAValue) -> Count:
    each = element_size(shaped.type)
    if each is None or static_shape(shaped.type) is None:
        return Count()
    return product(Count(each, each), *extents(shaped))


def product(*counts: Count) -> Count:
    exact = [count.exact for count in counts if count.exact is not None]
    most = [count.most for count in counts if count.most is not None]
    return Count(*(math.prod(known) if len(known) == len(counts) else None for known in (exact, most)))


def format_size(size: Count) -> str:
    return "dynamic size" if size.most is None else "up to " * (size.exact is None) + format_bytes(size.most)


def format_sum(counts: list[Count]) -> str:
    known = [count.most for count in counts if count.most is not None]
    if not known:
        return "total unknown"
    size = "up to " * any(each.exact != each.most for each in counts) + format_bytes(sum(known))
    return size if len(known) == len(counts) else f"{size}, and {len(counts) - len(known):,} of unknown total"
