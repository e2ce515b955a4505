"""What the device pictures show: one bank of one run, just after one event."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from irlens.core.records.device import Core, Memory
from irlens.core.records.source import on_line
from irlens.core.records.trace import Buffer, EventKind, Fault, Run, Trace
from irlens.core.simulator.queries import (
    Gap,
    Numbers,
    Occupancy,
    Peak,
    TraceQueries,
    unknown_scratch_in_words,
)
from irlens.core.support.phrasing import counted, format_bytes

PEAK = "▾"  # marks it in the plot
_VERBS = {
    EventKind.ALLOCATE: "allocates",
    EventKind.FREE: "frees",
    EventKind.COPY: "copies into",
    EventKind.COMPUTE: "writes",
}


@dataclass(frozen=True, eq=False)
class Bank:
    """A core's L1, or with no core a DRAM bank, over a whole run."""

    run: Run
    queries: TraceQueries
    core: Core | None

    @property
    def trace(self) -> Trace:
        return self.run.trace

    @property
    def memory(self) -> Memory:
        return self.trace.device.dram if self.core is None else self.trace.device.l1

    @property
    def name(self) -> str:
        return "each DRAM bank" if self.core is None else f"core {self.core}"

    @cached_property
    def buffer_indices(self) -> Numbers:
        return self.queries.buffer_indices(self.core)

    @cached_property
    def events(self) -> Numbers:
        """Those that the core takes part in; all of them for DRAM or an idle core."""
        own = self.queries.events_on(self.core) if self.core is not None else ()
        return np.asarray(own) if len(own) else np.arange(max(self.trace.event_count, 1))

    @cached_property
    def peak(self) -> Peak:
        return self.queries.peak(self.core)

    @property
    def overflow(self) -> Fault | None:
        """The fault, if it is that this bank ran out."""
        fault = self.run.fault
        if fault and self.core is None:
            return fault if fault.kind == "out of DRAM" else None
        return fault if fault and fault.kind == "out of L1" and self.core in fault.cores else None

    def live_at(self, event: int) -> Numbers:
        """Buffer indices, highest address first, as they lie in the plot."""
        rows = self.trace.buffer_rows
        live = ((rows["allocated_at"] <= event) & (event < rows["freed_at"]))[self.buffer_indices]
        indices = self.buffer_indices[live]
        return indices[(-rows["address"][indices]).argsort()]

    def describe_peak(self) -> str:
        is_cut_short = self.overflow is not None and self.run.stopped and len(self.run.faults) == 1
        percent = _percent(self.peak.bytes / self.memory.capacity)
        return f"{PEAK} peak {self.peak.bytes:,} B, {percent}{' before the fault' * is_cut_short}"


@dataclass(frozen=True, eq=False)
class Moment:
    bank: Bank
    event: int
    op: int | None = None  # the selected op, whose buffers stand out

    @classmethod
    def most_telling(cls, run: Run) -> "Moment":
        """At the first fault; else where L1, or failing that DRAM, was fullest."""
        queries, fault = TraceQueries(run.trace), run.fault
        peak = queries.l1_peak if queries.l1_peak.bytes else queries.dram_peak
        if fault is None:
            return cls(Bank(run, queries, peak.core), peak.event)
        core = peak.core
        spaces = {run.trace.buffer(index).origin.space for index in fault.buffers}
        if fault.kind == "out of DRAM" or spaces == {"dram"}:
            core = None
        elif fault.cores and (core or "l1" in spaces or fault.kind == "out of L1"):
            core = fault.cores[0]
        return cls(Bank(run, queries, core), fault.event)

    def on(self, core: Core | None) -> "Moment":
        return replace(self, bank=replace(self.bank, core=core))

    def at_op(self, op: int) -> "Moment":
        """Its next event: one of work if it has any, since only then does it hold all that it needs."""
        moment, events = replace(self, op=op), self.bank.queries.events_of(op)
        if not len(events):
            return moment
        kinds = self.bank.trace.event_rows["kind"][events]
        for wanted in ((EventKind.FAULT,), (EventKind.COMPUTE, EventKind.COPY)):
            if (chosen := np.isin(kinds, wanted)).any():
                events = events[chosen]
                break
        own = events[np.isin(events, self.bank.events, kind="table")]  # on the core in sight
        events = own if len(own) else events
        event = int(events[min(int(events.searchsorted(self.event)), len(events) - 1)])
        cores = self.bank.trace.event(event).cores
        if self.bank.core is not None and cores and self.bank.core not in cores:
            moment = moment.on(cores[0])
        return replace(moment, event=event)

    @cached_property
    def occupancy(self) -> dict[Core, Occupancy]:
        return self.bank.queries.occupancy(self.event)

    @cached_property
    def most_data(self) -> int:
        """What the fullest core holds, if some cores reserve more than they hold; else 0."""
        held = self.occupancy.values()
        return max(each.data for each in held) if any(each.reserved_only for each in held) else 0

    @cached_property
    def copied(self) -> dict[Core, int]:
        """What each core copies in the whole run. The grid shows that if L1 stays empty; else it is {}."""
        queries = self.bank.queries
        is_idle = not queries.l1_peak.bytes and not self.bank.run.fault
        return queries.bytes_moved() if is_idle and queries.busiest_copier else {}

    @cached_property
    def gap(self) -> Gap:
        return self.bank.queries.largest_gap(self.bank.core, self.event)

    def describe(self) -> str:
        if not self.bank.trace.event_count:
            return "no events"
        event = self.bank.trace.event(self.event)
        words = [event.origin.op]
        if event.kind is EventKind.FAULT:
            words.append("has a fault")
        elif event.buffer:
            words += [_VERBS[event.kind], buffer_name(event.buffer)]
            words += [f"({format_bytes(event.bytes)})"] * bool(event.bytes)
        if cores := event.cores:
            words.append(f"on core {cores[0]}" if len(cores) == 1 else f"on {counted(len(cores), 'core')}")
        line = f"line {event.origin.site.line}: " if event.origin.site else ""
        return line + " ".join(words)


def nothing_to_draw(run: Run) -> str:
    """Why a run has no picture, if it has none."""
    if run.trace.buffer_count or (run.fault and run.fault.kind in ("out of L1", "out of DRAM")):
        return ""
    if run.fault:
        return run.fault.message
    return (
        "Scalars and plain tensors have no address. The pass fit-to-device places them, in linalg or TTIR. "
        "By hand, add one-shot-bufferize, and promote-to-l1 to stage tiles in L1."
    )


def verdict_of(run: Run) -> str:
    """The first fault, or why there may be one that the run could not see. Empty if all is well."""
    if run.fault:
        more = f" ({counted(len(run.faults) - 1, 'more fault')} after it)" if len(run.faults) > 1 else ""
        return f"✕ {run.fault.message}{more}"
    unknown = run.trace.unknown_scratch
    return f"? Whether it fits in L1 is not known: {unknown_scratch_in_words(unknown)}" if unknown else ""


def all_clear_of(bank: Bank) -> str:
    """Only for a run that used L1, and of which nothing is unknown."""
    if verdict_of(bank.run) or not (peak := bank.queries.l1_peak.bytes):
        return ""
    return f"✓ Fits in L1, at {_percent(peak / bank.trace.device.l1.capacity)}"


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def buffer_name(buffer: Buffer) -> str:
    return buffer.origin.name or buffer.origin.op


def describe_buffer(buffer: Buffer) -> str:
    origin = buffer.origin
    kind = ", a temporary of the op" if origin.temporary else ""
    freed = "never freed" if buffer.freed_at is None else f"freed at event {buffer.freed_at + 1:,}"
    rows = (
        f"{buffer_name(buffer)} from {origin.op}{on_line(origin.site)}",
        origin.type,
        f"{buffer.bytes_per_bank:,} B at {buffer.address:#x}{kind}",
        f"allocated at event {buffer.allocated_at + 1:,}, {freed}",
    )
    return "\n".join(filter(None, rows))
