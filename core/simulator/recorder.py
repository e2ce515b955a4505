"""Builds a trace while a program runs."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured

from irlens.core.records.device import Core, Device
from irlens.core.records.trace import BUFFER_ROW, EVENT_ROW, NO_BUFFER, EventKind, Origin, Trace
from irlens.core.simulator.stop import Stop

Rows = np.typing.NDArray[np.void]


class Recorder:
    """Sets of cores and origins go by number. A single core's set has that core's index in the grid."""

    def __init__(self, device: Device, most_events: int) -> None:
        self.device, self._most_events = device, most_events
        self.origins: list[Origin] = []
        self._core_sets: dict[tuple[Core, ...], int] = {(core,): at for at, core in enumerate(device.cores)}
        self._events, self._buffers = array("q"), array("q")
        self._parallel_spans: list[tuple[int, int]] = []
        self.event_count = self.buffer_count = 0
        self.no_cores = self.core_set(())

    def origin(self, origin: Origin) -> int:
        self.origins.append(origin)
        return len(self.origins) - 1

    def core_set(self, cores: Iterable[Core]) -> int:
        return self._core_sets.setdefault(tuple(cores), len(self._core_sets))

    def buffer(
        self, origin: int, cores: int, data_cores: int, address: int, per_bank: int, total: int
    ) -> int:
        """Numbers a buffer. It is live from its ALLOCATE event to its FREE event."""
        self._buffers.extend((origin, cores, data_cores, -1, -1, address, per_bank, total))
        self.buffer_count += 1
        return self.buffer_count - 1

    def event(
        self,
        kind: EventKind,
        origin: int,
        cores: int,
        buffer: int = NO_BUFFER,
        source: int = NO_BUFFER,
        size: int = 0,
    ) -> None:
        if self.event_count >= self._most_events and kind != EventKind.FAULT:
            raise Stop("limit", f"goes past the limit of {self._most_events:,} events in a trace")
        self._events.extend((kind, origin, cores, buffer, source, size))
        self.event_count += 1

    def ran_in_parallel(self, first_event: int) -> None:
        """The events from that one on were made core after core, but stand for cores that work at once."""
        self._parallel_spans.append((first_event, self.event_count))

    def finish(self) -> Trace:
        events, buffers = _rows(self._events, EVENT_ROW), _rows(self._buffers, BUFFER_ROW)
        for start, end in self._parallel_spans:
            events[start:end] = _taking_turns(events[start:end], buffers)
        for kind, field in ((EventKind.ALLOCATE, "allocated_at"), (EventKind.FREE, "freed_at")):
            places = np.flatnonzero(events["kind"] == kind)
            buffers[field] = len(events)
            buffers[field][events["buffer"][places]] = places
        return Trace(self.device, tuple(self.origins), tuple(self._core_sets), events, buffers)


def _rows(numbers: "array[int]", row: np.dtype[np.void]) -> Rows:
    table = np.frombuffer(numbers, np.int64).reshape(-1, len(row.names or ()))
    return np.array(unstructured_to_structured(table, row))


def _taking_turns(events: Rows, buffers: Rows) -> Rows:
    """Each core's first event, then each one's second, and so on."""
    changes = events[events["kind"] <= EventKind.FREE]
    if (buffers["cores"][changes["buffer"]] != changes["cores"]).any():
        return events  # addresses in shared memory were handed out for this order, and hold in no other
    by_core = np.argsort(events["cores"], kind="stable")
    cores = events["cores"][by_core]
    turn = np.arange(len(events)) - np.searchsorted(cores, cores)
    return events[by_core[np.argsort(turn, kind="stable")]]
