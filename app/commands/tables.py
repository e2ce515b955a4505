"""Tables for the terminal."""

from collections.abc import Collection, Container, Iterable, Sequence

from irlens.core.records.costs import Costs

HEADINGS = {
    "ops": "ops",
    "allocations": "allocs",
    "copies": "copies",
    "copied_bytes": "copied",
    "layout_conversions": "layout ops",
    "peak_l1_bytes": "peak L1",
    "dram_bytes": "DRAM",
    "least_ns": "least time",
}


def table(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """`right` has the columns of numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if column in right else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def footnotes(shown: Iterable[Costs | None], names: Collection[str] = HEADINGS) -> list[str]:
    """What the marks in a table of costs mean."""
    cells = [(costs, name) for costs in shown if costs for name in names]
    notes = ["≈ includes what bufferization is predicted to add"] * any(c.is_predicted(n) for c, n in cells)
    reasons = {
        name: costs.unknown.get(name, "") for costs, name in reversed(cells) if costs.total(name) is None
    }
    return notes + [f"? {HEADINGS[name]}: {why}" for name, why in reasons.items()]
