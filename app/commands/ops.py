"""The Ops table of `irlens run`, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from irlens.core.records.work import OpWork, TotalWork
from irlens.core.simulator.ops_table import columns_for, row_data, work_sentence
from irlens.core.support.phrasing import counted
from irlens.core.support.tables import table

_MOST_SHOWN = 5


def ops_data(rows: Sequence[OpWork]) -> dict[str, Any]:
    total = TotalWork.of(rows)
    data = {"flops": total.flops, "dram_bytes": total.dram_bytes, "least_ns": total.least_ns}
    return {"ops": list(map(row_data, rows)), **data}


def ops_lines(rows: Sequence[OpWork], all_rows: bool) -> Iterator[str]:
    """All ops in order, or the slowest."""
    if not rows:
        return
    yield work_sentence(rows)
    shown = rows
    if not all_rows and len(rows) > _MOST_SHOWN:
        shown = sorted(rows, key=lambda row: -(row.least_ns or 0))[:_MOST_SHOWN]
    columns = columns_for(rows)
    cells = [[each.title for each in columns], *([each.text(row) for each in columns] for row in shown)]
    yield from (
        f"  {line}" for line in table(cells, [at for at, each in enumerate(columns) if not each.is_text])
    )
    if len(shown) < len(rows):
        yield f"  and {counted(len(rows) - len(shown), 'quicker op')}; --ops lists all"
