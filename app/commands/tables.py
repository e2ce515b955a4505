"""The headings and footnotes of tables of costs."""

from collections.abc import Collection, Iterable

from irlens.core.costs.wording import unpredicted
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


def footnotes(shown: Iterable[Costs | None], names: Collection[str] = HEADINGS) -> list[str]:
    """What the marks in a table of costs mean."""
    cells = [(costs, name) for costs in shown if costs for name in names]
    notes = ["≈ includes what bufferization is predicted to add"] * any(c.is_predicted(n) for c, n in cells)
    reasons = {
        name: costs.unknown.get(name, "") for costs, name in reversed(cells) if costs.total(name) is None
    }
    notes += [f"? {HEADINGS[name]}: {why}" for name, why in reasons.items()]
    return notes + unpredicted(costs for costs, _ in cells)
