"""tt-metal's allocator: a buffer has one address in every bank, and reserves it even where it has no data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from irlens.core.records.device import Core
from irlens.core.records.trace import EventKind, Origin
from irlens.core.simulator.allocator import FreeList
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import Allocation
from irlens.core.simulator.stop import Stop
from irlens.core.support.phrasing import counted, first_few
from irlens.core.tenstorrent.constraints import broken_by_tensor
from irlens.core.tenstorrent.layout import Place, TensorSpec
from irlens.core.tenstorrent.sizes import Footprint, footprint, memory_of, shares

_MOST_NAMED = 4


@dataclass(frozen=True, slots=True)
class _Placement:
    size: Footprint
    in_l1: bool
    cores: int  # sets of cores, as the recorder numbers them
    data_cores: int


class LockstepMemory:
    """L1 fills from the top, and DRAM from the bottom. Circular buffers rise from the bottom of L1."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._device, self._recorder = machine, machine.device, machine.recorder
        self._l1, self._dram = FreeList(self._device.l1), machine.memory.dram
        self._in_l1: dict[int, Allocation] = {}
        self._in_dram: dict[int, Allocation] = {}
        self._placements: dict[TensorSpec, _Placement] = {}
        self._programs = 0
        self._homeless: dict[int, tuple[Allocation, int]] = {}  # with their sets of cores
        self._has_failed = False  # the op that is running

    @property
    def live(self) -> list[Allocation]:
        return sorted((*self._in_l1.values(), *self._in_dram.values()), key=lambda each: each.index)

    @property
    def room(self) -> int:
        """For circular buffers."""
        return self._l1.room

    def data_cores(self, spec: TensorSpec) -> int:
        return self._recorder.no_cores if spec.on_host else self._placement(spec).data_cores

    def allocate(self, origin_index: int, spec: TensorSpec, owner: str = "") -> Allocation:
        recorder, place = self._recorder, self._placement(spec)
        origin = recorder.origins[origin_index]
        per_bank, total = place.size.bytes_per_bank, place.size.total_bytes
        address = self._l1.take(per_bank, from_top=True) if place.in_l1 else self._dram.take(per_bank)
        is_placed = address is not None
        if address is None:
            self._fail(origin, self._no_gap(origin.name, spec, place))
            address = memory_of(spec.place, self._device).reserved_base
        index = recorder.buffer(origin_index, place.cores, place.data_cores, address, per_bank, total)
        recorder.event(EventKind.ALLOCATE, origin_index, place.cores, index, size=total)
        allocation = Allocation(index, origin, None, address, per_bank, total, owner)
        if is_placed:
            (self._in_l1 if place.in_l1 else self._in_dram)[index] = allocation
        else:
            self._homeless[index] = allocation, place.cores
        return allocation

    def free(self, allocation: Allocation, origin_index: int, spec: TensorSpec) -> None:
        index = allocation.index
        if self._in_l1.pop(index, None):
            self._l1.release(allocation.address, allocation.bytes_per_bank)
        elif self._in_dram.pop(index, None):
            self._dram.release(allocation.address, allocation.bytes_per_bank)
        elif not self._homeless.pop(index, None):
            return
        cores = self._placement(spec).cores
        self._recorder.event(EventKind.FREE, origin_index, cores, index, size=allocation.total_bytes)

    def open_circular(self, origin_index: int, size: int, cores: Sequence[Core], core_set: int) -> int:
        """The buffer of a program's circular buffers, which the allocator knows nothing of."""
        self._programs += 1
        base = self._device.l1.reserved_base
        if size > self._l1.room:
            self._fail(self._recorder.origins[origin_index], self._no_room_for_circular(size, cores))
        index = self._recorder.buffer(origin_index, core_set, core_set, base, size, size * len(cores))
        self._recorder.event(EventKind.ALLOCATE, origin_index, core_set, index, size=size)
        return index

    def end_op(self) -> None:
        """A tensor that found no gap counts while its op runs, and then takes no memory.

        So each later fault is one that would remain if that tensor were put elsewhere.
        """
        self._has_failed = False
        while self._homeless:
            index, (allocation, cores) = self._homeless.popitem()
            origin = self._recorder.origin(Origin(allocation.origin.op, allocation.origin.site))
            self._recorder.event(EventKind.FREE, origin, cores, index, size=allocation.total_bytes)

    def _fail(self, origin: Origin, stop: Stop) -> None:
        if self._machine.values:
            raise stop
        if not self._has_failed:
            self._machine.record_fault(origin.op, origin.site, stop)
        self._has_failed = True

    def _placement(self, spec: TensorSpec) -> _Placement:
        if found := self._placements.get(spec):
            return found
        device, recorder, in_l1 = self._device, self._recorder, spec.place is Place.L1
        if why := broken_by_tensor(spec, device):
            raise Stop("constraint", f"cannot place a tensor as {spec}: {why}", cores=())
        holders = sorted(self._holders(spec), key=device.core_index)
        cores = recorder.core_set(device.cores if in_l1 else ())
        found = _Placement(footprint(spec, device), in_l1, cores, recorder.core_set(holders))
        self._placements[spec] = found
        return found

    def _holders(self, spec: TensorSpec) -> list[Core]:
        return [share.core for share in shares(spec, self._device)] if spec.place is Place.L1 else []

    def _no_gap(self, name: str, spec: TensorSpec, place: _Placement) -> Stop:
        bank, live = (self._l1, self._in_l1) if place.in_l1 else (self._dram, self._in_dram)
        capacity = memory_of(spec.place, self._device).capacity
        size, needed, free = place.size, place.size.bytes_per_bank, bank.free_bytes
        cause = (
            f"runs out of {spec.place}: {name or 'its result'} needs {needed:,} bytes in each of "
            f"{counted(size.banks, 'bank')} ({size.total_bytes:,} in all)"
        )
        in_the_way = list(live.values())
        if needed > capacity:
            cause, in_the_way = f"{cause}, and a whole bank has {capacity:,}", []
        elif needed <= free:
            cause += f"; {free:,} of {capacity:,} are free, but the largest gap is {bank.largest_gap:,}"
            edges = {edge for gap in bank.gaps for edge in gap}
            splitting = [each for each in in_the_way if {each.address, _end(each)} & edges]
            cause, in_the_way = f"{cause}. The gaps are split by {_listed(splitting)}", splitting
        else:
            cause += f", and {free:,} of {capacity:,} are free. In the way: {_listed(in_the_way)}"
            if "ttnn.dealloc" not in self._machine.program.outline.text:
                cause += ". This IR frees nothing yet; ttnn-deallocate adds that"
        return Stop(
            "out of L1" if place.in_l1 else "out of DRAM",
            cause,
            cores=self._holders(spec),
            buffers=[each.index for each in in_the_way],
            needed=needed,
            total=size.total_bytes,
            banks=size.banks,
            allocated=capacity - free,
            free=free,
            largest_gap=bank.largest_gap,
            capacity=capacity,
        )

    def _no_room_for_circular(self, size: int, cores: Sequence[Core]) -> Stop:
        l1 = self._device.l1
        end = l1.reserved_base + size
        cause = (
            f"runs out of L1: its circular buffers ({size:,} bytes on {_span(cores)}) end at address {end:,}"
        )
        numbers = {"needed": size, "end": end, "l1_size": l1.size, "program": self._programs}
        hit = sorted((each for each in self._in_l1.values() if each.address < end), key=_end)
        if end > l1.size or not hit:
            cause += f", past the end of L1 at {l1.size:,}"
        else:
            numbers["address"] = lowest = hit[0].address
            cause += (
                f", {end - lowest:,} bytes above the lowest tensor, at {lowest:,}. They hit {_listed(hit)}"
            )
        return Stop("out of L1", cause, cores=cores, buffers=[each.index for each in hit], **numbers)


def _end(allocation: Allocation) -> int:
    return allocation.address + allocation.bytes_per_bank


def _listed(allocations: Iterable[Allocation]) -> str:
    largest = sorted(allocations, key=lambda each: -each.bytes_per_bank)
    return first_few(_MOST_NAMED, [f"{each} with {each.bytes_per_bank:,} bytes" for each in largest])


def _span(cores: Sequence[Core]) -> str:
    return f"core {cores[0]}" if len(cores) == 1 else f"cores {cores[0]} to {cores[-1]}"
