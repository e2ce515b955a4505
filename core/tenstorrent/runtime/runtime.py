"""What a run keeps for TTIR and TTNN: the types that it has decoded, and the tensors that are live."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.opaque import op_name
from irlens.core.ir.types import is_tensor
from irlens.core.ir.verbatim import TextAttr
from irlens.core.reading.symbols import expand_aliases
from irlens.core.records.device import Core, Device
from irlens.core.records.source import Diagnostic
from irlens.core.records.trace import NO_BUFFER, EventKind, Origin, Space
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.elements import Array
from irlens.core.simulator.machine import CALLER, MODULE, Machine
from irlens.core.simulator.memrefs import Allocation, describe
from irlens.core.simulator.ownership import shared
from irlens.core.support.phrasing import counted, format_shape
from irlens.core.tenstorrent.decoding import TensorType, decode_type
from irlens.core.tenstorrent.flow import mentions_tenstorrent
from irlens.core.tenstorrent.layout import Place, TensorSpec
from irlens.core.tenstorrent.ops import Move
from irlens.core.tenstorrent.runtime.formats import stored
from irlens.core.tenstorrent.runtime.lockstep import LockstepMemory
from irlens.core.tenstorrent.runtime.scratch import scratch_of
from irlens.core.tenstorrent.runtime.small_pool import SmallPool
from irlens.core.tenstorrent.runtime.steps import Allocate, Program, Scratch, Value
from irlens.core.tenstorrent.runtime.tensors import Handle, Held, Storage, Tensor
from irlens.core.tenstorrent.runtime.traffic import traffic_of
from irlens.core.tenstorrent.runtime.work import Work
from irlens.core.tenstorrent.sizes import tensor_bytes
from irlens.core.tenstorrent.syntax import Syntax, syntax_of

_SPACES: dict[Place, Space] = {Place.HOST: "host", Place.DRAM: "dram", Place.L1: "l1"}
_COPIES = frozenset({Move.TO_DEVICE, Move.FROM_DEVICE, Move.TO_MEMORY_CONFIG})


class Runtime:
    def __init__(self, machine: Machine) -> None:
        self.machine, self._recorder = machine, machine.recorder
        self.memory = LockstepMemory(machine)
        self._texts: dict[Attribute, str] = {}
        self._types_by_id: dict[int, TensorType | None] = {}
        self._descriptions: dict[TensorSpec, tuple[str, Space]] = {}
        self._unknown: set[str] = set()
        self._small = SmallPool(machine)
        self._has_freed = False

    @cached_property
    def syntax(self) -> Syntax:
        return syntax_of(self.machine.program.outline.text)

    def text_of(self, attribute: Attribute) -> str:
        """With aliases spelled out."""
        if (text := self._texts.get(attribute)) is None:
            text = attribute.data.text if isinstance(attribute, TextAttr) else str(attribute)
            text = self._texts[attribute] = expand_aliases(self.machine.program.outline, text)
        return text

    def typed(self, value: SSAValue) -> TensorType | None:
        """What the value's type says, if it is a tensor that the layout model covers."""
        type_ = value.type
        if id(type_) not in self._types_by_id:  # hashing a type is slow, and printing it slower
            self._types_by_id[id(type_)] = decode_type(self.text_of(type_)) if is_tensor(type_) else None
        return self._types_by_id[id(type_)]

    def maker(self, op: Operation) -> Origin:
        """The op, as the trace names it."""
        return Origin(op_name(op), self.machine.program.site(op))

    def argument(self, function: Operation, parameter: SSAValue, values: Array) -> Array | Tensor:
        """One with a layout starts where its type says."""
        typed = self.typed(parameter)
        if not typed or not typed.encoding:
            return values
        if typed.is_guess and not mentions_tenstorrent(self.machine.program.outline.text):
            return values  # an undefined alias of some other dialect
        name, held = self.machine.program.value_name(parameter), values if self.machine.values else None
        tensor = self.create(self.maker(function), name, typed.spec, held, CALLER)
        self.memory.end_op()
        return tensor

    def create(
        self,
        maker: Origin,
        name: str,
        spec: TensorSpec,
        values: Array | None,
        owner: str = "",
        temporary: bool = False,
    ) -> Tensor:
        origin = self._origin(maker, name, spec, temporary)
        allocation = None if spec.on_host else self.memory.allocate(origin, spec, owner)
        storage = Storage(None if values is None else stored(values, spec.dtype), allocation)
        return Tensor(spec, Handle(storage, self._recorder.origins[origin]))

    def view(self, maker: Origin, name: str, source: Tensor, spec: TensorSpec) -> Tensor:
        return Tensor(spec, Handle(source.handle.storage, Origin(maker.op, maker.site, name)))

    def occupy(self, destination: Tensor, spec: TensorSpec, values: Array | None) -> Tensor:
        """The result of an op that writes into an operand."""
        destination.handle.storage.values = None if values is None else stored(values, spec.dtype)
        return Tensor(spec.with_memory(destination.spec.memory), destination.handle)

    def launch(
        self, maker: Origin, work: Work, source: Held | None, deliver: Callable[[], Sequence[object]]
    ) -> Sequence[object]:
        """Accounts for an op while it runs. `deliver` makes its results, at the moment when ttnn does."""
        scratch = scratch_of(work, self.machine.device, self.memory.room)
        results: Sequence[object] = ()
        temporaries: dict[Value, Allocation] = {}
        written = read = source.buffer if isinstance(source, Tensor) else NO_BUFFER
        for step in scratch.steps:
            if isinstance(step, Program):
                self._run_program(maker, step, scratch.unknown, work, written, read)
                if not scratch.least_room:  # else it would make do with less
                    self._small.note_headroom(maker, self.memory.room - sum(step.circular))
            elif step.value is scratch.result:
                results = deliver()
                written = next((each.buffer for each in results if isinstance(each, Tensor)), written)
            elif isinstance(step, Allocate):
                origin = self._origin(maker, step.value.label, step.value.spec, temporary=True)
                temporaries[step.value] = allocation = self.memory.allocate(origin, step.value.spec)
                written = allocation.index
            elif step.value in temporaries:
                self.memory.free(temporaries.pop(step.value), self._recorder.origin(maker), step.value.spec)
            elif step.value is scratch.input and isinstance(source, Tensor):
                self.free_buffer(maker, source)
        self._charge(maker, work, scratch)
        if scratch.small_bytes:
            self._small.keep(work, maker.site, scratch.small_bytes)
        if scratch.unknown and scratch.unknown not in self._unknown:
            self._unknown.add(scratch.unknown)
            message = f"its circular buffers and temporaries are not known: {scratch.unknown}"
            self.machine.findings[Diagnostic.at(maker.site, message, "warning")] = None
        return results

    def _charge(self, maker: Origin, work: Work, scratch: Scratch) -> None:
        device, traffic = self.machine.device, traffic_of(work)
        if not scratch.cores and not scratch.unknown:
            return  # a transfer between the host and the device, or a view
        cores = scratch.cores or device.cores
        account = self.machine.state(Activity).meter.account(maker, maker, traffic.is_matrix)
        account.is_spread = True
        if traffic.flops is None:
            account.flops_unknown = f"irlens does not count the FLOP of {maker.op}"
        flops, count = traffic.flops or 0, len(cores)
        account.flops.update(_shares(flops, cores, device))
        if traffic.is_matrix and not any("program_config" in key for key, _ in work.attributes):
            count = device.core_count  # a compiler may still choose a config that takes them all
        flops_each, link_each = flops * traffic.passes / count, traffic.link_bytes / count
        account.add_phase(device, flops_each, link_each, traffic.dram_bytes)

    def _run_program(
        self, maker: Origin, program: Program, unknown: str, work: Work, written: int, read: int
    ) -> None:
        recorder, size = self._recorder, sum(program.circular)
        cores = recorder.core_set(program.cores)
        origin = recorder.origin(
            Origin(maker.op, maker.site, "circular buffers", program.name, "l1", bool(size), unknown=unknown)
        )
        buffer = self.memory.open_circular(origin, size, program.cores, cores) if size else None
        if work.name in _COPIES:
            end = work.inputs[0] if work.result.on_host else work.result
            movers = cores if program.cores else self.memory.data_cores(end)
            recorder.event(EventKind.COPY, origin, movers, written, read, tensor_bytes(work.result))
        else:
            recorder.event(EventKind.COMPUTE, origin, cores, written)
        if buffer is not None:
            recorder.event(EventKind.FREE, origin, cores, buffer, size=size)

    def release(self, maker: Origin, tensor: Tensor, force: bool = False) -> None:
        """Gives up a handle. The buffer goes with the last one, or at once if forced."""
        handle, storage = tensor.handle, tensor.handle.storage
        if handle.freed:
            cause = f"frees {describe(handle.origin)} a second time, first"
            raise tensor.misuse("double free", cause, handle.freed)
        handle.freed = maker
        storage.handles -= 1
        self._has_freed |= maker.op.startswith("ttnn.dealloc")
        if force or not storage.handles:
            self.free_buffer(maker, tensor)

    def free_buffer(self, maker: Origin, tensor: Tensor) -> None:
        """Whoever else holds it. The handles can still be given up."""
        storage = tensor.handle.storage
        if not storage.freed:
            storage.freed, storage.values = maker, None
            if storage.allocation:
                self.memory.free(storage.allocation, self._recorder.origin(maker), tensor.spec)

    def lend(self, op: Operation, values: Sequence[Held]) -> list[Held]:
        """The op's results: handles to what the runtime keeps for later runs, and so has not leaked."""
        lent: list[Held] = []
        for result, value in zip(op.results, values, strict=True):
            self.keep(value)
            if isinstance(value, Tensor):
                value = self.view(self.maker(op), self.machine.program.value_name(result), value, value.spec)
            lent.append(shared(value))
        return lent

    def keep(self, value: Held) -> None:
        if isinstance(value, Tensor):
            value.check_alive()
            if allocation := value.handle.storage.allocation:
                allocation.owner = allocation.owner or MODULE

    def hand_back(self, returned: Sequence[object]) -> list[object]:
        """The entry function's results as arrays. What is live besides them has leaked."""
        arrays = [value.read() if isinstance(value, Tensor) else value for value in returned]
        kept = {value.buffer for value in returned if isinstance(value, Tensor)}
        leaked = [each for each in self.memory.live if not each.owner and each.index not in kept]
        self.machine.findings.update(dict.fromkeys(self._leaks(leaked)))
        self._small.report()
        return arrays

    def _leaks(self, leaked: Sequence[Allocation]) -> Iterator[Diagnostic]:
        if leaked and not self._has_freed:
            message = (
                f"leak: nothing is ever freed, which leaves {counted(len(leaked), 'tensor')} on the device; "
                "ttnn-deallocate frees each after its last use"
            )
            yield Diagnostic.at(leaked[0].origin.site, message, "warning")
        for each in leaked if self._has_freed else ():
            size = f"{each.bytes_per_bank:,} bytes in each bank of {each.origin.space.upper()}"
            message = f"leak: {each.origin.name} is never freed ({size})"
            yield Diagnostic.at(each.origin.site, message, "warning")

    def _origin(self, maker: Origin, name: str, spec: TensorSpec, temporary: bool = False) -> int:
        if not (found := self._descriptions.get(spec)):
            words = f"{format_shape(spec.shape)} {spec.dtype}, {spec.layout}, {spec.memory.sharding}"
            found = self._descriptions[spec] = words.strip(" ,"), _SPACES[spec.place]
        return self._recorder.origin(Origin(maker.op, maker.site, name, *found, temporary=temporary))


@lru_cache(maxsize=1024)
def _shares(flops: int, cores: tuple[Core, ...], device: Device) -> dict[int, int]:
    """By the index of the core. The first takes the remainder."""
    each, rest = divmod(flops, len(cores))
    return dict.fromkeys(map(device.core_index, cores), each) | {device.core_index(cores[0]): each + rest}
