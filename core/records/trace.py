"""What a simulated run leaves behind. `core.simulator.queries` answers questions about it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.device import Core, Device
from irlens.core.records.explanation import Finding
from irlens.core.records.source import Diagnostic, Site
from irlens.core.records.stand_ins import StandIn
from irlens.core.records.start_up import StartUp
from irlens.core.records.work import OpWork

Space = Literal["l1", "dram", "host"]
FaultKind = Literal[
    "out of L1",
    "out of DRAM",
    "out of bounds",
    "use after free",
    "double free",
    "undefined",  # behaviour that MLIR leaves undefined, such as division by zero
    "assertion",
    "race",
    "constraint",  # something that the device cannot do
    "unsupported",
    "limit",
]

NO_BUFFER = -1

# A run may have millions of events, so they and the buffers are rows of two arrays.
# `origin` indexes `Trace.origins`; `cores` and `data_cores` index `Trace.core_sets`.
EVENT_ROW = np.dtype(
    [("kind", "u1"), ("origin", "i4"), ("cores", "i4"), ("buffer", "i4"), ("source", "i4"), ("bytes", "i8")]
)
BUFFER_ROW = np.dtype(
    [(name, "i4") for name in ("origin", "cores", "data_cores", "allocated_at", "freed_at")]
    + [(name, "i8") for name in ("address", "bytes_per_bank", "total_bytes")]
)


class EventKind(IntEnum):
    ALLOCATE = 0
    FREE = 1
    COPY = 2
    COMPUTE = 3
    FAULT = 4


@dataclass(frozen=True, slots=True)
class Origin:
    """The op behind some events. Where it makes buffers, the other fields describe them."""

    op: str
    site: Site | None
    name: str = ""  # `%tile`, as written
    type: str = ""
    space: Space = "dram"
    circular: bool = False  # the circular buffers of one of the op's programs
    temporary: bool = False  # a tensor that the op makes for itself, and frees before it ends
    unknown: str = ""  # why what the op takes besides its operands and results is not known


@dataclass(frozen=True, slots=True)
class Buffer:
    """One allocation. It is live after each event from `allocated_at` up to, not including, `freed_at`."""

    index: int
    origin: Origin
    address: int
    bytes_per_bank: int
    total_bytes: int
    cores: tuple[Core, ...]  # where its addresses are taken; empty outside L1
    data_cores: tuple[Core, ...]  # those of `cores` that hold a part of it
    allocated_at: int
    freed_at: int | None

    @property
    def end(self) -> int:
        return self.address + self.bytes_per_bank


@dataclass(frozen=True, slots=True)
class Event:
    index: int
    kind: EventKind
    origin: Origin
    cores: tuple[Core, ...]
    buffer: Buffer | None  # allocated, freed or written
    source: Buffer | None  # what a copy read
    bytes: int


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    """Events in order. The cores of a parallel loop take turns, so that one moment shows them all at work."""

    device: Device
    origins: tuple[Origin, ...]
    core_sets: tuple[tuple[Core, ...], ...]
    event_rows: NDArray[np.void]
    buffer_rows: NDArray[np.void]  # `freed_at` is the number of events for a buffer that is never freed

    @property
    def event_count(self) -> int:
        return len(self.event_rows)

    @property
    def buffer_count(self) -> int:
        return len(self.buffer_rows)

    @property
    def unknown_scratch(self) -> list[Origin]:
        """The ops that may take more L1 than the trace shows."""
        return list(dict.fromkeys(origin for origin in self.origins if origin.unknown))

    def buffer(self, index: int) -> Buffer:
        row = self.buffer_rows[index].item()
        origin, cores, data_cores, allocated_at, freed_at, address, per_bank, total = row
        return Buffer(
            index=int(index),
            origin=self.origins[origin],
            address=address,
            bytes_per_bank=per_bank,
            total_bytes=total,
            cores=self.core_sets[cores],
            data_cores=self.core_sets[data_cores],
            allocated_at=allocated_at,
            freed_at=freed_at if freed_at < self.event_count else None,
        )

    def event(self, index: int) -> Event:
        kind, origin, cores, *numbers, size = self.event_rows[index].item()
        buffer, source = (None if number == NO_BUFFER else self.buffer(number) for number in numbers)
        return Event(
            int(index), EventKind(kind), self.origins[origin], self.core_sets[cores], buffer, source, size
        )


@dataclass(frozen=True, slots=True)
class Fault:
    """What went wrong. `message` is a whole sentence with the op, the cores and the numbers in it."""

    kind: FaultKind
    message: str
    op: str
    site: Site | None
    cores: tuple[Core, ...] = ()
    buffers: tuple[int, ...] = ()  # those misused or in the way, as indices into the trace
    numbers: tuple[tuple[str, int], ...] = ()  # such as ("needed", 1048576)
    event: int = 0  # its place in the trace

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic.at(self.site, self.message)


@dataclass(frozen=True, slots=True, eq=False)
class Output:
    """A result, or a buffer argument that was written. `value` is None in a run without values."""

    key: str  # `result0` or `arg2`
    shape: tuple[int, ...]
    dtype: str  # as MLIR spells it
    value: NDArray[Any] | None
    handle: str = ""  # in words, what a value that is no data refers to: a device, an executable


@dataclass(frozen=True, slots=True)
class LayerSpan:
    """The events from `start` up to, not including, `end`, which one layer of the model makes."""

    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    function: str
    results: tuple[Output, ...]
    written_arguments: tuple[Output, ...]
    trace: Trace
    faults: tuple[Fault, ...] = ()  # without values, a TTNN run goes on past those of memory
    findings: tuple[Diagnostic, ...] = ()
    start_up: StartUp | None = None  # for an IREE module with devices
    stopped: bool = False  # at the last fault
    ops: tuple[OpWork, ...] = ()
    printed: tuple[Output, ...] = ()  # each value that the program printed, in order
    stand_ins: tuple[StandIn, ...] = ()  # for the weights that are not in the text
    layers: tuple[LayerSpan, ...] = ()  # `with_layer_spans` adds them
    steps: int = 0  # as `Limits` counts them
    advice: tuple[Finding, ...] = ()  # on memory, with remedies; `tenstorrent.view.advice` adds it

    @property
    def fault(self) -> Fault | None:
        return self.faults[0] if self.faults else None
