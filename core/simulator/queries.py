"""Questions about a trace. "At event N" means just after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.device import Core
from irlens.core.records.trace import Buffer, EventKind, Origin, Space, Trace
from irlens.core.support.phrasing import counted, format_bytes

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Occupancy:
    """The bytes taken in one core's L1, without the reserved base."""

    data: int = 0
    reserved_only: int = 0  # by buffers whose data is all on other cores
    circular: int = 0

    @property
    def total(self) -> int:
        return self.data + self.reserved_only + self.circular


@dataclass(frozen=True, slots=True)
class Peak:
    """The most that one bank held, the first event at which it did, and what it held."""

    bytes: int = 0
    event: int = 0
    core: Core | None = None
    buffers: tuple[Buffer, ...] = ()


@dataclass(frozen=True, slots=True)
class Gap:
    address: int
    bytes: int


def unknown_scratch_in_words(origins: Sequence[Origin]) -> str:
    first, rest = origins[0], len(origins) - 1
    line = f" (line {first.site.line})" if first.site else ""
    more = f" and {counted(rest, 'more op')}" if rest else ""
    return f"irlens cannot tell the circular buffers and temporaries of {first.op}{line}{more}"


class TraceQueries:
    """Keeps the indexes that make questions cheap, so hold on to one for each trace."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._device = trace.device
        self._rows = trace.buffer_rows
        self._spaces = np.array([origin.space for origin in trace.origins], "U4")
        self._circular = np.array([origin.circular for origin in trace.origins], bool)
        self._membership = np.zeros((len(trace.core_sets), self._device.core_count), bool)
        for members, cores in zip(self._membership, trace.core_sets, strict=True):
            members[[self._device.core_index(core) for core in cores]] = True

    def occupancy(self, event: int) -> dict[Core, Occupancy]:
        rows = self._rows[self._in("l1") & self._live(event)]
        circular = self._circular[rows["origin"]]
        queues, others = rows[circular], rows[~circular]
        in_queues = self._sum_by_core(queues["cores"], queues["bytes_per_bank"])
        taken = self._sum_by_core(others["cores"], others["bytes_per_bank"])
        held = self._sum_by_core(others["data_cores"], others["bytes_per_bank"])
        return {
            core: Occupancy(int(held[at]), int(taken[at] - held[at]), int(in_queues[at]))
            for at, core in enumerate(self._device.cores)
        }

    def describe_sharing(self, event: int) -> str:
        """Such as `48 of 64 cores hold data, 16 only reserve`."""
        held = self.occupancy(event).values()
        with_data = sum(bool(each.data) for each in held)
        idle = sum(bool(each.reserved_only and not each.data) for each in held)
        holding = f"{with_data} of {len(held)} cores hold{'s' * (with_data == 1)} data"
        return holding + (f", {idle} only reserve{'s' * (idle == 1)}" if idle else "")

    def buffer_indices(self, core: Core | None) -> Numbers:
        """Every buffer ever in that core's L1, or in DRAM for None, as rows of `Trace.buffer_rows`."""
        if core is None:
            return np.flatnonzero(self._in("dram"))
        parts = [self._l1_by_core_set[at] for at in np.flatnonzero(self._sets_with(core))]
        return np.sort(np.concatenate([np.empty(0, np.int64), *parts]), kind="stable")

    def live_buffers(self, core: Core | None, event: int) -> list[Buffer]:
        """What that core's L1, or DRAM for None, holds at an event, by address."""
        indices = self.buffer_indices(core)
        indices = indices[self._live(event)[indices]]
        return sorted(map(self.trace.buffer, indices.tolist()), key=lambda buffer: buffer.address)

    def usage(self, core: Core | None) -> tuple[Numbers, Numbers]:
        """A step curve: the events that change the bank's use, and the bytes in use after each."""
        rows = self._rows.take(self.buffer_indices(core))
        events = np.concatenate([rows["allocated_at"], rows["freed_at"]]).astype(np.int64)
        changes = np.concatenate([rows["bytes_per_bank"], -rows["bytes_per_bank"]])
        order = np.argsort(events, kind="stable")
        order = order[events[order] < self.trace.event_count]
        return events[order], np.cumsum(changes[order])

    def peak(self, core: Core | None) -> Peak:
        """The peak of that core's L1, or of each DRAM bank for None."""
        events, used = self.usage(core)
        if not len(events):
            return Peak(core=core)
        event = int(events[used.argmax()])
        return Peak(int(used.max()), event, core, tuple(self.live_buffers(core, event)))

    @cached_property
    def peak_bytes(self) -> dict[Core, int]:
        return {core: size for core, (size, _) in self._l1_peaks.items()}

    @cached_property
    def _l1_peaks(self) -> dict[Core, tuple[int, int]]:
        """Each core's most bytes, and the first event at which it holds them."""
        curves = ((core, *self.usage(core)) for core in self._device.cores)
        return {
            core: (int(used.max()), int(events[used.argmax()])) if len(events) else (0, 0)
            for core, events, used in curves
        }

    @cached_property
    def l1_peak(self) -> Peak:
        """The peak of the fullest core; of equals, the one that gets there last, when most are full."""
        if not max(self.peak_bytes.values()):
            return Peak()
        return self.peak(max(self._l1_peaks, key=self._l1_peaks.__getitem__))

    @cached_property
    def dram_peak(self) -> Peak:
        """Buffers are spread over all banks at one address, so every bank has this peak."""
        return self.peak(None)

    def gaps(self, core: Core | None, event: int) -> list[Gap]:
        """The free stretches, lowest first, empty ones included."""
        memory = self._device.dram if core is None else self._device.l1
        gaps, start = [], memory.reserved_base
        for buffer in self.live_buffers(core, event):
            gaps.append(Gap(start, buffer.address - start))
            start = max(start, buffer.end)
        gaps.append(Gap(start, max(0, memory.size - start)))
        return gaps

    def largest_gap(self, core: Core | None, event: int) -> Gap:
        return max(self.gaps(core, event), key=lambda gap: gap.bytes)

    def bytes_moved(self, until: int | None = None) -> dict[Core, int]:
        """What each core has copied up to an event. Cores that copy together share the bytes evenly."""
        events = self.trace.event_rows[: None if until is None else until + 1]
        copies = events[events["kind"] == EventKind.COPY]
        sharers = np.maximum(self._membership.sum(axis=1), 1)[copies["cores"]]
        moved = self._sum_by_core(copies["cores"], copies["bytes"] // sharers)
        return dict(zip(self._device.cores, moved.tolist(), strict=True))

    @cached_property
    def busiest_copier(self) -> str:
        """Such as `64 KiB by each of 64 cores`, for those that copied the most; empty without copies."""
        moved = self.bytes_moved()
        most = max(moved.values())
        cores = [core for core, size in moved.items() if size == most]
        who = f"core {cores[0]}" if len(cores) == 1 else f"each of {len(cores):,} cores"
        return f"{format_bytes(most)} by {who}" if most else ""

    def events_on(self, core: Core) -> Numbers:
        return np.flatnonzero(self._sets_with(core)[self.trace.event_rows["cores"]])

    def events_of(self, op_index: int) -> Numbers:
        """The events of the op with that index in the outline."""
        origins = [at for at, each in enumerate(self.trace.origins) if each.site and each.site.op == op_index]
        return np.flatnonzero(np.isin(self.trace.event_rows["origin"], origins))

    def _in(self, space: Space) -> Mask:
        mask: Mask = (self._spaces == space)[self._rows["origin"]]
        return mask

    @cached_property
    def _l1_by_core_set(self) -> list[Numbers]:
        """Sorted once, so that no question about one core has to look at the buffers of all."""
        indices = np.flatnonzero(self._in("l1"))
        sets = self._rows["cores"][indices]
        ends = np.bincount(sets, minlength=len(self._membership)).cumsum()
        return np.split(indices[np.argsort(sets, kind="stable")], ends[:-1])

    def _sets_with(self, core: Core) -> Mask:
        return np.asarray(self._membership[:, self._device.core_index(core)])

    def _live(self, event: int) -> Mask:
        mask: Mask = (self._rows["allocated_at"] <= event) & (event < self._rows["freed_at"])
        return mask

    def _sum_by_core(self, core_sets: Numbers, sizes: Numbers) -> Numbers:
        by_set = np.zeros(len(self._membership), np.int64)
        np.add.at(by_set, core_sets, sizes)
        return np.asarray(by_set @ self._membership)
