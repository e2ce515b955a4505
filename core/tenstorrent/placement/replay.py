"""L1 while a function runs, as it would be after some changes. It needs no module, and resumes at any op.

The simulator is the authority on the IR as it is; this answers "what if" many times over. It does not look
into calls or regions.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from irlens.core.reading.outline import Op
from irlens.core.records.device import Device
from irlens.core.simulator.allocator import FreeList
from irlens.core.tenstorrent.decomposition import Request, Step, decompose
from irlens.core.tenstorrent.dialects.ttnn.memory import scratch_of
from irlens.core.tenstorrent.flow import Flow, Tensor
from irlens.core.tenstorrent.layout import Place, TensorSpec
from irlens.core.tenstorrent.lifetimes import has_frees, is_terminator
from irlens.core.tenstorrent.ops import CREATIONS, DEALLOCATIONS, RESHAPES, Move, frees_input, reshape_is_view
from irlens.core.tenstorrent.placement.changes import Changes, wanted_by
from irlens.core.tenstorrent.runtime.steps import Allocate, Program, Value
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import footprint

LITTLE_HEADROOM = 0.05  # of a core's L1
_KEEPS_TABLES = re.compile(r"ttnn\.(conv\w*\dd|\w*pool\dd|upsample)")


@dataclass(frozen=True, slots=True, eq=False)
class Buffer:
    """A range of L1, on every core."""

    tensor: Tensor | None  # None for an op's own temporary
    address: int
    size: int
    above: tuple["Buffer", ...]  # what lay above it when it was placed, lowest first


@dataclass(slots=True)
class Moment:
    """One op: its tightest instant, and L1 after it."""

    op: Op
    free: FreeList
    holders: dict[object, Buffer]  # by the tensor that has a handle to it
    headroom: int  # between the circular buffers and the lowest buffer; below 0 in a clash
    live: tuple[Buffer, ...] = ()  # at that instant, lowest first
    unknown: bool = False  # the op may take more than this shows
    involved: dict[Tensor, int] = field(default_factory=dict)  # sizes of all in L1, or without a gap
    tables: dict[Work, int] = field(default_factory=dict)  # the bytes that it keeps in `l1_small`


def small_pool(moments: Iterable[Moment]) -> int:
    """What `l1_small` takes from every op's headroom. Equal ops share their tables."""
    return sum({work: size for moment in moments for work, size in moment.tables.items()}.values())


def is_pool_known(flow: Flow, moments: Iterable[Moment]) -> bool:
    """Not if an op that may keep tables has no rule, or stands in a region or in another function."""
    counted = {moment.op for moment in moments if not moment.unknown}
    return all(op in counted for op in flow.outline.ops if _KEEPS_TABLES.fullmatch(op.name))


class Replay:
    def __init__(self, flow: Flow, function: Op, device: Device, frees_early: bool = False) -> None:
        """With `frees_early`, each tensor goes after its last use, as `ttnn-deallocate` would have it."""
        self.flow, self.device, self.frees_early = flow, device, frees_early
        self.function, self.ops = function, list(function.children())
        self.positions = {op: place for place, op in enumerate(self.ops)}
        self.margin = int(LITTLE_HEADROOM * device.l1.capacity)
        self._has_frees = has_frees(function)
        values = flow.values.entry_arguments(function)
        self._arguments = [flow.tensors[value] for value in values if value in flow.tensors]
        self._handles: dict[Tensor, Tensor] = {}  # a result in a destination has no handle of its own
        self._attributes: dict[Op, tuple[tuple[str, str], ...]] = {}
        self.last_uses: dict[Tensor, int] = {}
        for place, op in enumerate(self.ops):
            if destination := flow.destination(op):
                self._handles[flow.results(op)[0]] = self._handle(destination)
            used = [each for inner in flow.outline.subtree(op) for each in flow.inputs(inner)]
            for tensor in () if op.name in DEALLOCATIONS else (*used, *flow.results(op)):
                self.last_uses[self._handle(tensor)] = self.last_uses[tensor] = place
        self._dying: dict[int, list[Tensor]] = defaultdict(list)
        for tensor, place in self.last_uses.items() if frees_early else ():
            is_kept = tensor.value.is_argument and flow.syntax.rules != "current"
            if not is_kept and not is_terminator(self.ops[place].name) and tensor not in self._handles:
                self._dying[place].append(tensor)

    def birth(self, tensor: Tensor) -> int:
        """The position of the op that allocates it."""
        maker = self.flow.producer(self._handle(tensor))
        return self.positions.get(maker, 0) if maker else 0

    def moments(self, changes: Changes, before: Sequence[Moment] = ()) -> Iterator[Moment]:
        """Those that follow `before`, which the changes must leave as they are."""
        last = before[-1] if before else self._entry()
        for place in range(len(before), len(self.ops)):
            turn = _Turn(self.device, self.ops[place], last)
            self._run(turn, self.ops[place], changes)
            for tensor in self._dying.get(place, ()):
                turn.release(tensor)
            yield (last := turn.moment)

    def is_tight(self, moment: Moment) -> bool:
        return moment.headroom < self.margin

    def _handle(self, tensor: Tensor) -> Tensor:
        return self._handles.get(tensor, tensor)

    def _entry(self) -> Moment:
        start = Moment(self.ops[0], FreeList(self.device.l1), {}, 0)
        turn = _Turn(self.device, start.op, start)
        for tensor in self._arguments:
            turn.allocate(tensor, tensor.real)
        return turn.moment

    def _run(self, turn: "_Turn", op: Op, changes: Changes) -> None:
        flow, inputs = self.flow, self.flow.inputs(op)
        if op.name in DEALLOCATIONS:
            for tensor in inputs[:1]:
                turn.release(self._handle(tensor), flow.attributes(op).get("force") == "true")
            return
        # Each operand as its holder and its layout. One that the op cannot take is converted back for it.
        operands: dict[Tensor, tuple[object, TensorSpec]] = {}
        for tensor in dict.fromkeys(inputs):
            spec = changes.get(tensor, tensor.real)
            wanted = wanted_by(flow, op, tensor, spec, self.device) if tensor in changes else spec
            operands[tensor] = (self._handle(tensor) if wanted == spec else (op, tensor)), wanted
            if wanted != spec:
                turn.convert(self._steps(spec, wanted), spec, (op, tensor))
        results = {each: changes.get(each, each.real) for each in flow.results(op)}
        if flow.destination(op):
            inputs = inputs[:-1]
        self._launch(turn, op, [operands[each] for each in inputs], results, changes)
        for holder, _ in operands.values() if self._has_frees or self.frees_early else ():
            if isinstance(holder, tuple):
                turn.release(holder)

    def _launch(
        self,
        turn: "_Turn",
        op: Op,
        operands: Sequence[tuple[object, TensorSpec]],
        results: dict[Tensor, TensorSpec],
        changes: Changes,
    ) -> None:
        conversion, specs = self.flow.conversions.get(op), tuple(spec for _, spec in operands)
        fresh = {tensor: spec for tensor, spec in results.items() if tensor not in self._handles}
        first = next(iter(results.values()), specs[0] if specs else None)
        if op.dialect != "ttnn" or op.name in CREATIONS or first is None or not operands or op.regions:
            turn.moment.unknown = bool(results) and op.name not in CREATIONS
            turn.deliver(fresh)
        elif fresh and (specs[0] == first if conversion else self._is_view(op, specs[0], first)):
            turn.view(next(iter(fresh)), operands[0][0])
        elif conversion and fresh:
            is_changed = conversion.source in changes or conversion.result in changes
            is_planned = is_changed or conversion.move is Move.ALL_IN_ONE
            steps = self._steps(specs[0], first) if is_planned else [Step(conversion.move.value, first)]
            turn.convert(steps, specs[0], conversion.result)
        else:
            if op not in self._attributes:
                self._attributes[op] = tuple(self.flow.attributes(op).items())
            work = Work(op.name, specs, first, self._attributes[op])
            turn.launch(work, fresh, operands[0][0])
            if ".conv" in op.name and frees_input(work.text("conv2d_config"), specs[0]):
                turn.release(operands[0][0], force=True)

    def _is_view(self, op: Op, source: TensorSpec, result: TensorSpec) -> bool:
        return op.name in RESHAPES and source.dtype == result.dtype and reshape_is_view(source, result)

    def _steps(self, source: TensorSpec, target: TensorSpec) -> Sequence[Step]:
        return decompose(Request(source, target), self.flow.syntax.rules).steps


class _Turn:
    """Writes one op's moment. It shares L1 with the moment before until it changes something."""

    def __init__(self, device: Device, op: Op, before: Moment) -> None:
        self._device, self._is_shared = device, True
        self.moment = Moment(op, before.free, before.holders, device.l1.capacity)
        self.moment.involved = {each.tensor: each.size for each in before.holders.values() if each.tensor}

    def _own(self) -> Moment:
        if self._is_shared:
            self.moment.free, self.moment.holders = deepcopy(self.moment.free), dict(self.moment.holders)
        self._is_shared = False
        return self.moment

    def _live(self) -> tuple[Buffer, ...]:
        return tuple(sorted(set(self.moment.holders.values()), key=lambda each: each.address))

    def _note(self, headroom: int) -> None:
        if headroom < self.moment.headroom:
            self.moment.headroom, self.moment.live = headroom, self._live()

    def allocate(self, holder: object, spec: TensorSpec) -> None:
        if spec.place is not Place.L1:
            return
        moment, size = self._own(), footprint(spec, self._device).bytes_per_bank
        tensor = holder if isinstance(holder, Tensor) else None
        if tensor:
            moment.involved[tensor] = size
        address = moment.free.take(size, from_top=True)
        if address is None:
            self._note(moment.free.largest_gap - size)
        else:
            above = tuple(each for each in self._live() if each.address > address)
            moment.holders[holder] = Buffer(tensor, address, size, above)
            self._note(address - self._device.l1.reserved_base)

    def deliver(self, results: Mapping[Any, TensorSpec]) -> None:
        for holder, spec in results.items():
            self.allocate(holder, spec)

    def view(self, tensor: Tensor, source: object) -> None:
        if source in self.moment.holders:
            self._own().holders[tensor] = self.moment.holders[source]

    def release(self, holder: object, force: bool = False) -> None:
        if holder not in self.moment.holders:
            return
        moment = self._own()
        buffer = moment.holders.pop(holder)
        if force:
            moment.holders = {key: each for key, each in moment.holders.items() if each is not buffer}
        if buffer not in moment.holders.values():
            moment.free.release(buffer.address, buffer.size)

    def launch(self, work: Work, results: Mapping[Any, TensorSpec], source: object) -> None:
        if all(spec.on_host for spec in (*work.inputs, work.result)):
            return
        scratch, l1 = scratch_of(work, self._device, self.moment.free.room), self._device.l1
        self.moment.unknown |= bool(scratch.unknown)
        if scratch.small_bytes:
            self.moment.tables[work] = scratch.small_bytes
        for step in scratch.steps:
            if isinstance(step, Program):
                lowest = min((each.address for each in self.moment.holders.values()), default=l1.size)
                self._note(lowest - l1.reserved_base - sum(step.circular))
            elif step.value is scratch.result:
                self.deliver(results)
            elif isinstance(step, Allocate):
                self.allocate(step.value, step.value.spec)
            else:
                self.release(source if step.value is scratch.input else step.value, force=True)

    def convert(self, steps: Sequence[Step], state: TensorSpec, holder: object) -> None:
        held = None
        for number, step in enumerate(steps, 1):
            made = holder if number == len(steps) else Value(step.result)
            self.launch(Work(str(step.name), (state,), step.result), {made: step.result}, None)
            self.release(held)
            held, state = made, step.result
