"""Where dispatches are launched, and which tensors cross from one launch to another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from irlens.core.iree.dispatches.kernels import Dispatch
from irlens.core.iree.dispatches.ports import REGION, Port
from irlens.core.iree.dispatches.signature import callee_in, numbered_text, signature_in
from irlens.core.reading.kernel_memory import constant_integer
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of

_ON_VALUES = ("flow.dispatch", "stream.tensor.dispatch", "stream.async.dispatch")
_ON_MEMORY = "stream.cmd.dispatch"
_BY_NAME = (
    *("hal.executable.lookup.function", "hal.executable.export.ordinal"),
    *("hal.command_buffer.dispatch.symbol", "gpu.launch_func"),
)
_LAUNCHES = (*_ON_VALUES, _ON_MEMORY, *_BY_NAME)
_RESOURCE = re.compile(r"\b(ro|wo|rw) (%[\w$.\-#]+)\[(%[\w$.\-#]+) for")
_ORDINAL = re.compile(r"\bordinal\((\d{1,6})\)")
_CAPTURED_AS = re.compile(r"\bas\s*\Z")
_KEEPS_NUMBER = ("arith.index_castui", "arith.index_cast", "arith.extui", "util.assume.int")
_MOST_OPS_BETWEEN = 64


@dataclass(eq=False, repr=False)
class Launch:
    dispatch: Dispatch
    op: Op
    inputs: list["Crossing"] = field(default_factory=list)
    outputs: list["Crossing"] = field(default_factory=list)
    is_traced: bool = True  # whether it is known where all that it reads comes from

    @property
    def is_at_start_up(self) -> bool:
        return any(op.name.endswith(".initializer") for op in self.op.ancestors())


@dataclass(frozen=True, slots=True, eq=False)
class Crossing:
    producer: Launch
    written: Port
    consumer: Launch
    read: Port
    between: tuple[Op, ...] = ()  # the ops outside any dispatch that the tensor goes through

    @property
    def bytes(self) -> int | None:
        return min(filter(None, (self.written.bytes, self.read.bytes)), default=None)


@dataclass(frozen=True, slots=True)
class _Write:
    start: int
    end: int
    launch: Launch
    port: Port


class Launches:
    """`dispatches` gains those that only a launch still names."""

    def __init__(self, outline: Outline, dispatches: list[Dispatch]) -> None:
        self.outline, self.values = outline, values_of(outline)
        self.all: list[Launch] = []
        self._made: dict[Value, tuple[Launch, Port]] = {}
        self._writes: dict[Value, list[_Write]] = {}
        self._blurred: set[Value] = set()  # storage that was written in places that are not known
        inline = {each.op: each for each in dispatches if not each.is_exported}
        named = {(each.executable, each.name): each for each in reversed(dispatches)}
        for op in outline.ops:
            if op in inline:
                self._add(Launch(inline[op], op))
            elif op.name in _LAUNCHES and (path := callee_in(outline.own_text(op))):
                executable, name = path[0], path[-1]
                dispatch = named.get((executable, name)) or named.get(("", name))
                if dispatch is None:
                    dispatch = Dispatch(outline, name, op, executable, has_body=False)
                    named[executable, name] = dispatch
                    dispatches.append(dispatch)
                self._add(Launch(dispatch, op))

    def _add(self, launch: Launch) -> None:
        self.all.append(launch)
        op, ports = launch.op, launch.dispatch.ports
        if ports is None or op.name in _BY_NAME or (self.outline.is_generic(op) and op.name != REGION):
            launch.is_traced = False
            self._forget_writes(launch)
        elif op.name == _ON_MEMORY:
            self._follow_memory(launch, ports)
        elif op.name == REGION:
            results = self.values.results[op.index]
            for port in ports:
                if port.argument is None:
                    self._trace(launch, port, port.value)
                elif port.argument < len(results):
                    self._made[results[port.argument]] = launch, port
        else:
            self._follow_values(launch, ports)

    def _join(self, producer: Launch, written: Port, consumer: Launch, read: Port, *between: Op) -> None:
        if not any(each.written is written and each.producer is producer for each in consumer.inputs):
            crossing = Crossing(producer, written, consumer, read, between)
            producer.outputs.append(crossing)
            consumer.inputs.append(crossing)

    def _follow_values(self, launch: Launch, ports: Sequence[Port]) -> None:
        signature = signature_in(numbered_text(self.outline, launch.op))
        operands = [use.value for use in self.values.operands[launch.op.index]]
        given = [operands[each] for each in signature.arguments if each < len(operands)]
        by_argument = {port.argument: port for port in ports}
        for number, value in enumerate(given):
            if port := by_argument.get(number):
                self._trace(launch, port, value)
        fresh = len(given)
        for value, result in zip(self.values.results[launch.op.index], signature.results, strict=False):
            if result.tied is None:
                port, fresh = by_argument.get(fresh), fresh + 1
            else:
                places = (n for n, each in enumerate(given) if each is operands[result.tied])
                port = next((each for each in map(by_argument.get, places) if each and each.writes), None)
            if port:
                self._made[value] = launch, port

    def _trace(self, launch: Launch, port: Port, value: Value) -> None:
        pending: list[tuple[Value, tuple[Op, ...]]] = [(value, ())]
        seen = {value}
        for each, between in pending:
            if made := self._made.get(each):
                self._join(*made, launch, port, *between)
            elif len(pending) > _MOST_OPS_BETWEEN:
                launch.is_traced = False
            elif each.op:
                onward = between if each.is_argument or each.op.dialect == "stream" else (each.op, *between)
                sources = [source for source in self._sources(each, each.op) if source not in seen]
                seen.update(sources)
                pending += [(source, onward) for source in sources]

    def _sources(self, value: Value, op: Op) -> list[Value]:
        """The tensors or resources that it is made of, by an op outside any dispatch."""
        uses = self.values.operands[op.index]
        if value.is_argument:
            is_captured = _CAPTURED_AS.search(self.outline.text, max(0, value.start - 8), value.start)
            return [use.value for use in uses if use.start < value.start][-1:] if is_captured else []
        if op.regions and op.dialect != "linalg" and op.name != "tensor.pad":
            ends = (block.ops[-1] for region in op.regions for block in region.blocks[-1:] if block.ops)
            uses = [use for end in ends for use in self.values.operands[end.index]]
        data = list(dict.fromkeys(use.value for use in uses if self._is_data(use.value)))
        count = sum(map(self._is_data, self.values.results[op.index]))
        is_one_to_one = len(data) == count and op.dialect != "linalg"
        return data[value.number : value.number + 1] if is_one_to_one else data

    def _is_data(self, value: Value) -> bool:
        return (type_of(self.outline, value) or "").startswith(("tensor<", "!stream.resource"))

    def _resources(self, op: Op) -> tuple[list[tuple[str, str, str]], dict[str, Value]]:
        """The access, resource and offset of each binding, and the values by those names."""
        inside = (use for each in self.outline.subtree(op) for use in self.values.operands[each.index])
        named = {use.value.name: use.value for use in inside}
        return _RESOURCE.findall(self.outline.text, op.name_end, op.end), named

    def _forget_writes(self, launch: Launch) -> None:
        """A lowered kernel may have written any part of the resources that it is allowed to."""
        bound, named = self._resources(launch.op)
        for access, resource, _ in bound:
            if access != "ro" and resource in named:
                self._blurred.add(storage := self._storage(named[resource]))
                self._writes.pop(storage, None)

    def _follow_memory(self, launch: Launch, ports: Sequence[Port]) -> None:
        """A read leads back to the last launches that wrote those bytes of its resource."""
        bound, named = self._resources(launch.op)
        places = []
        for port in ports:
            if port.binding is None or port.binding >= len(bound):
                launch.is_traced = False
                continue
            _, resource, base = bound[port.binding]
            start = constant_integer(self.outline, named[base]) if base in named else None
            offset = self._number(launch, port.offset) if port.offset else 0
            if start is None or offset is None or not port.bytes or resource not in named:
                launch.is_traced = False
            else:
                place = _Write(start + offset, start + offset + port.bytes, launch, port)
                places.append((self._storage(named[resource]), place))
        for storage, place in places:
            writes = list(self._last_writes(storage, place)) if place.port.reads else []
            for write in writes:
                self._join(write.launch, write.port, launch, place.port)
            if place.port.reads and not writes and storage in self._blurred:
                launch.is_traced = False
        for storage, place in places:
            if place.port.writes:
                self._writes.setdefault(storage, []).append(place)

    def _last_writes(self, storage: Value, read: _Write) -> Iterator[_Write]:
        """Memory is reused, so the search ends at the first write that covers all of the read."""
        for write in reversed(self._writes.get(storage, ())):
            if write.start < read.end and read.start < write.end:
                if write.start <= read.start and read.end <= write.end:
                    yield write
                    return
                if not read.start <= write.start < write.end <= read.end:
                    return
                yield write

    def _storage(self, value: Value) -> Value:
        """The resource, before it was captured by a region or waited for."""
        while value.op and (value.is_argument or value.op.name == "stream.timepoint.await"):
            sources = self._sources(value, value.op)
            if len(sources) != 1 or sources[0].start >= value.start:
                break
            value = sources[0]
        return value

    def _number(self, launch: Launch, value: Value, depth: int = 8) -> int | None:
        """An offset in a kernel, which may be pieced together from the constants of its launch."""
        op = value.op
        if op is None or not depth:
            return None
        if value.is_argument or op.name == "hal.interface.constant.load":
            return self._constant(launch, value, op)
        operands = [use.value for use in self.values.operands[op.index]]
        if op.name in _KEEPS_NUMBER and value.number < len(operands):
            return self._number(launch, operands[value.number], depth - 1)
        if op.name in ("arith.ori", "arith.addi", "arith.shli") and len(operands) == 2:
            left, right = (self._number(launch, each, depth - 1) for each in operands)
            if left is None or right is None:
                return None
            return left << min(right, 64) if op.name == "arith.shli" else left + right
        return constant_integer(self.outline, value)

    def _constant(self, launch: Launch, value: Value, op: Op) -> int | None:
        if value.is_argument:
            before = self.values.entry_arguments(op)[: value.number]
            number = sum(type_of(self.outline, each) != "!stream.binding" for each in before)
        elif ordinal := _ORDINAL.search(self.outline.own_text(op)):
            number = int(ordinal[1])
        else:
            return None
        given = signature_in(numbered_text(self.outline, launch.op)).arguments
        operands = self.values.operands[launch.op.index]
        return constant_integer(self.outline, operands[given[number]].value) if number < len(given) else None
