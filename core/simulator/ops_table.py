"""The Ops table: each op's work, with what is in L1 while it runs."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from irlens.core.records.trace import EventKind, Run
from irlens.core.records.work import L1Split, OpWork, TotalWork
from irlens.core.simulator.queries import Numbers, TraceQueries
from irlens.core.support.phrasing import format_bytes, format_count, format_time


@dataclass(frozen=True, slots=True)
class Column:
    key: str  # in JSON and CSV
    title: str
    value: Callable[[OpWork], Any]
    format: Callable[[Any], str] = "{:,}".format
    is_text: bool = False

    def text(self, row: OpWork) -> str:
        value = self.value(row)
        at_least = "≥ " * (self.key == "peak_l1_bytes" and not row.l1.is_whole)
        return "?" if value is None else value if self.is_text else at_least + self.format(value)


def _scratch(part: str) -> Callable[[OpWork], int | None]:
    return lambda row: getattr(row.l1, part) if row.l1.is_whole else None


COLUMNS = (
    Column("line", "Line", lambda row: row.line, str),
    Column("name", "Op", lambda row: row.name, is_text=True),
    Column("cores", "Cores", lambda row: row.cores),
    Column("peak_l1_bytes", "L1", lambda row: row.l1.total),
    Column("tensor_bytes", "Tensors", lambda row: row.l1.tensors),
    Column("circular_bytes", "Circular", _scratch("circular")),
    Column("temporary_bytes", "Temporaries", _scratch("temporaries")),
    Column("headroom_bytes", "Headroom", _scratch("headroom")),
    Column("flops", "FLOP", lambda row: row.flops, format_count),
    Column("dram_bytes", "DRAM", lambda row: row.dram_bytes, format_bytes),
    Column("least_ns", "Least time", lambda row: row.least_ns, format_time),
    Column("bound", "Bound", lambda row: row.bound, is_text=True),
)


def columns_for(ops: Sequence[OpWork]) -> list[Column]:
    """Without those that have nothing to say."""
    idle = set()
    if all(op.l1.is_whole and op.l1.total == op.l1.tensors for op in ops):
        idle = {"tensor_bytes", "circular_bytes", "temporary_bytes"}
        idle |= set() if any(op.l1.total for op in ops) else {"peak_l1_bytes", "headroom_bytes"}
    return [column for column in COLUMNS if column.key not in idle]


def with_l1_use(run: Run, queries: TraceQueries | None = None) -> Run:
    """Not part of every run, since it looks at each event on each core."""
    splits = _l1_by_op(queries or TraceQueries(run.trace))
    empty = L1Split(headroom=run.trace.device.l1.capacity)
    unknown = {each.site for each in run.trace.unknown_scratch}

    def filled(op: OpWork) -> OpWork:
        l1 = splits.get(op.site.op, empty) if op.site else empty
        return replace(op, l1=replace(l1, is_whole=False) if op.site in unknown else l1)

    return replace(run, ops=tuple(map(filled, run.ops)))


def work_sentence(ops: Sequence[OpWork]) -> str:
    total = TotalWork.of(ops)
    flops = "" if total.flops is None else f"{format_count(total.flops, 'FLOP')}, "
    if total.dram_bytes is None:
        return f"Work: {flops}traffic and least time not known: {total.why_unknown}"
    work = f"Work: {flops}{format_bytes(total.dram_bytes)} to and from DRAM"
    if total.least_ns is None:
        return f"{work}; the least time is not known: {total.why_unknown}"
    return f"{work}; at least {format_time(total.least_ns)} (a lower bound)"


def row_data(row: OpWork) -> dict[str, Any]:
    return {column.key: column.value(row) for column in COLUMNS}


def as_csv(rows: Sequence[OpWork]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column.key for column in COLUMNS)
    writer.writerows(map(_inert, row_data(row).values()) for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A quoted op name can be any text, and a spreadsheet would run one that starts as a formula does."""
    return f"'{cell}" if isinstance(cell, str) and not cell[:1].isalnum() else cell


def _l1_by_op(queries: TraceQueries) -> dict[int, L1Split]:
    trace = queries.trace
    ops = np.array([each.site.op if each.site else -1 for each in trace.origins], np.int64)
    kinds = np.array([each.circular + 2 * each.temporary for each in trace.origins], np.int64)
    is_work = np.isin(trace.event_rows["kind"], (EventKind.COMPUTE, EventKind.COPY))
    fullest = np.zeros((ops.max(initial=0) + 2, 4), np.int64)  # by op: the three parts, and the event
    seen = set()  # in a TTNN model, most cores do and hold the same
    for core in trace.device.cores:
        events, buffers = queries.events_on(core), queries.buffer_indices(core)
        if (key := (events.tobytes(), buffers.tobytes())) in seen:
            continue
        seen.add(key)
        events, rows = events[is_work[events]], trace.buffer_rows[buffers]
        parts = [_held(rows[kinds[rows["origin"]] == kind], events) for kind in range(3)]
        totals = parts[0] + parts[1] + parts[2]
        found, at = _largest(ops[trace.event_rows["origin"][events]], totals)
        is_more = totals[at] > fullest[found, :3].sum(axis=1)
        fullest[found[is_more]] = np.stack([*parts, events], axis=1)[at[is_more]]
    tensors = trace.buffer_rows[queries.buffer_indices(trace.device.cores[0])]
    tensors, l1 = tensors[kinds[tensors["origin"]] != 1], trace.device.l1
    splits = {}
    for op in np.flatnonzero(fullest[:-1, :3].any(axis=1)).tolist():
        held, circular, temporaries, event = fullest[op].tolist()
        headroom = l1.capacity - held - circular - temporaries
        if circular and held + temporaries:  # they rise from the base, and cannot use a gap between tensors
            live = tensors["address"][(tensors["allocated_at"] <= event) & (event < tensors["freed_at"])]
            headroom = min(headroom, int(live.min(initial=l1.size)) - l1.reserved_base - circular)
        splits[op] = L1Split(held, circular, temporaries, headroom)
    return splits


def _held(buffers: Any, events: Numbers) -> Numbers:
    """The bytes of those buffers that are live after each event."""
    totals = []
    for times in (buffers["allocated_at"], buffers["freed_at"]):
        order = times.argsort(kind="stable")
        sums = np.append(0, buffers["bytes_per_bank"][order].cumsum())
        totals.append(sums[times[order].searchsorted(events, "right")])
    return np.asarray(totals[0] - totals[1])


def _largest(groups: Numbers, values: Numbers) -> tuple[Numbers, Numbers]:
    """Each group, with the place of its largest value."""
    order = np.lexsort((-values, groups))
    found, firsts = np.unique(groups[order], return_index=True)
    return found, order[firsts]
