"""The state of one run, which every op's execution may use."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, TypeVar

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.assembly.attribute_printer import spelled
from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.buffer_views import names_l1
from irlens.core.reading.traits import Copy, traits_of
from irlens.core.records.device import Device
from irlens.core.records.source import Diagnostic, Severity, Site
from irlens.core.records.trace import EventKind, Fault, Origin, Space
from irlens.core.simulator.elements import Element, element_of
from irlens.core.simulator.memory import DeviceMemory
from irlens.core.simulator.memrefs import Allocation, MemRef, Sizes, check_sizes, reach, row_major
from irlens.core.simulator.observer import Observer
from irlens.core.simulator.recorder import Recorder
from irlens.core.simulator.stop import Limits, Stop
from irlens.core.support.phrasing import counted, format_shape

State = TypeVar("State")
Allocator = Callable[[Sizes], MemRef]

CALLER, SCOPE, MODULE = "the caller", "its scope", "the module"


class Machine:
    def __init__(self, program: Program, device: Device, values: bool, limits: Limits) -> None:
        self.program, self.device, self.values, self.limits = program, device, values, limits
        self.recorder = Recorder(device, limits.events)
        self.memory = DeviceMemory(device, self.recorder, limits)
        self.core = 0  # the index of the core that is running
        self.is_spread = False  # whether a parallel loop has the grid
        self.stack: list[Allocation] = []  # what `memref.alloca` made
        self.findings: dict[Diagnostic, None] = {}
        self.faults: list[Fault] = []
        self.observer: Observer | None = None
        self.steps = 0
        self._states: dict[object, Any] = {}

    def state(self, kind: Callable[["Machine"], State]) -> State:
        """What a dialect keeps for the length of a run, made on first use."""
        if kind not in self._states:
            self._states[kind] = kind(self)
        state: State = self._states[kind]
        return state

    def report(self, op: Operation, message: str, severity: Severity = "note") -> None:
        self.findings[Diagnostic.at(self.program.site(op), message, severity)] = None

    def record_fault(self, name: str, site: Site | None, stop: Stop) -> Fault:
        cores = (self.device.cores[self.core],) if stop.cores is None else tuple(stop.cores)
        where = f"core {cores[0]}" if len(cores) == 1 else counted(len(cores), "core")
        message = (
            f"{name} on {where} {stop.cause}" if cores and stop.kind != "race" else f"{name} {stop.cause}"
        )
        recorder = self.recorder
        fault = Fault(stop.kind, message, name, site, cores, stop.buffers, stop.numbers, recorder.event_count)
        recorder.event(EventKind.FAULT, recorder.origin(Origin(name, site)), recorder.core_set(cores))
        self.faults.append(fault)
        return fault

    def origin(self, op: Operation, name: str = "", type_: str = "", space: Space = "dram") -> int:
        """Registers an op that has events, with what describes its buffers. Call it when preparing."""
        return self.recorder.origin(Origin(op_name(op), self.program.site(op), name, type_, space))

    def report_unknown_memory(self, op: Operation, cause: str) -> None:
        """Keeps the run from saying that it fits."""
        self.recorder.origin(Origin(op_name(op), self.program.site(op), unknown=cause))
        self.report(op, f"what it takes of the device's memory is not known: {cause}")

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.limits.steps:
            cause = f"takes the run to {self.steps:,} steps, past the limit of {self.limits.steps:,}"
            raise Stop("limit", cause, steps=self.steps, limit=self.limits.steps)

    def check_size(self, shape: Sizes, element: Element) -> None:
        """Call it before making an array whose size no operand bounds."""
        check_sizes(shape)
        size, limit = prod(shape) * element.bytes, self.limits.tensor_bytes
        if self.values and size > limit:
            cause = (
                f"needs {size:,} bytes for {format_shape(shape)} {element.name}, past the limit of {limit:,}"
            )
            raise Stop("limit", f"{cause}; a run without values has no such limit", needed=size, limit=limit)

    def allocator(self, op: Operation, named: SSAValue | str, type_: Attribute, owner: str = "") -> Allocator:
        """Prepares to make buffers of a memref type, where the type and the running loop put them."""
        element = element_of(type_)
        space = getattr(type_, "memory_space", builtin.NoneAttr())
        is_unplaced, is_l1 = isinstance(space, builtin.NoneAttr), names_l1(space)
        name = named if isinstance(named, str) else self.program.value_name(named)
        written = spelled(type_)
        in_l1, in_dram = self.origin(op, name, written, "l1"), self.origin(op, name, written, "dram")
        layout = getattr(type_, "layout", None)
        has_gaps = not isinstance(layout, builtin.NoneAttr)
        marked = has_gaps or isinstance(named, str) or not _is_overwritten_at_once(op, named)

        def allocate(shape: Sizes) -> MemRef:
            check_sizes(shape)
            offset, strides = _laid_out(layout, shape)
            length = reach(offset, shape, strides)[1]
            origin = in_l1 if is_l1 or (is_unplaced and self.is_spread) else in_dram
            allocation = self.memory.allocate(origin, self.core, length * element.bytes, owner)
            if self.values:
                self.check_size([length], element)
                self.memory.back(allocation, element, marked)
            if owner == SCOPE:
                self.stack.append(allocation)
            return MemRef(allocation, element, shape, strides, offset)

        return allocate

    def unwind(self, depth: int, origin: int) -> None:
        while len(self.stack) > depth:
            self.memory.free(self.stack.pop(), origin, self.core)

    def spread(self, ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
        """The points of a parallel loop. The outermost one runs each on its core."""
        if self.is_spread:
            yield from product(*ranges)
            return
        device, first_event = self.device, self.recorder.event_count
        trips = [len(each) for each in ranges if len(each) > 1]
        keeps_shape = len(trips) == 2 and trips[0] <= device.rows and trips[1] <= device.columns
        width = trips[1] if keeps_shape else device.columns
        self.is_spread = True
        for number, point in enumerate(product(*ranges)):
            self.core = (number // width * device.columns + number % width) % device.core_count
            yield point
        self.core, self.is_spread = 0, False
        self.recorder.ran_in_parallel(first_event)


def _is_overwritten_at_once(op: Operation, buffer: SSAValue) -> bool:
    """As each tile that is brought into L1 is. Marking those takes a tenth of a tiled matmul's time."""
    then = op.next_op
    if (
        then is None
        or then.results
        or traits_of(then.name).copy is not Copy.WHOLE
        or not traits_of(op.name).allocates
    ):
        return False
    return then.operands[1] is buffer and then.operands[0] is not buffer


def _laid_out(layout: Attribute | None, shape: Sizes) -> tuple[int, Sizes]:
    """The offset and strides that a layout fixes; those that it leaves open are as tight as can be."""
    if not isinstance(layout, builtin.StridedLayoutAttr):
        return 0, row_major(shape)
    given = layout.get_strides()
    span = 1 + sum(max(0, size - 1) * abs(stride or 0) for size, stride in zip(shape, given, strict=True))
    strides = list(row_major(shape))
    for axis in reversed(range(len(shape))):
        stride = given[axis]
        strides[axis] = span if stride is None else stride
        span *= max(1, shape[axis]) if stride is None else 1
    offset = layout.get_offset()
    return -reach(0, shape, strides)[0] if offset is None else offset, strides
