"""The device's memory: which buffer lies where, and what goes wrong with that."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from irlens.core.records.device import Device
from irlens.core.records.source import Diagnostic
from irlens.core.records.trace import EventKind, Origin
from irlens.core.simulator.allocator import FreeList
from irlens.core.simulator.elements import Element
from irlens.core.simulator.memrefs import Allocation, describe
from irlens.core.simulator.recorder import Recorder
from irlens.core.simulator.stop import Limits, Stop
from irlens.core.support.phrasing import counted
from irlens.core.support.rounding import ceil_div, round_up

_MOST_NAMED = 4


class DeviceMemory:
    """Each core has its own L1. A DRAM buffer is spread evenly over the banks, at one address in all."""

    def __init__(self, device: Device, recorder: Recorder, limits: Limits) -> None:
        self._device, self._recorder, self._limits = device, recorder, limits
        self.dram = FreeList(device.dram)
        self._l1: dict[int, FreeList] = defaultdict(lambda: FreeList(device.l1))
        self._live: dict[int, Allocation] = {}
        self._backed_bytes = 0

    def allocate(self, origin_index: int, core: int, size: int, owner: str = "") -> Allocation:
        origin, device = self._recorder.origins[origin_index], self._device
        home = core if origin.space == "l1" else None
        if home is None:
            per_bank = round_up(ceil_div(size, device.dram_banks), device.dram.alignment)
        else:
            per_bank = round_up(size, device.l1.alignment)
        address = self._bank(home).take(per_bank)
        if address is None:
            raise self._no_room(origin, home, per_bank)
        cores = self._recorder.no_cores if home is None else home
        index = self._recorder.buffer(origin_index, cores, cores, address, per_bank, size)
        self._recorder.event(EventKind.ALLOCATE, origin_index, core, index, size=size)
        allocation = self._live[index] = Allocation(index, origin, home, address, per_bank, size, owner)
        return allocation

    def back(self, allocation: Allocation, element: Element, marked: bool) -> None:
        """Gives a buffer room for values on this computer, `marked` as never written."""
        self._backed_bytes += allocation.total_bytes
        if self._backed_bytes > self._limits.buffer_bytes:
            raise Stop(
                "limit",
                f"brings the live buffers to {self._backed_bytes:,} bytes, past the limit of "
                f"{self._limits.buffer_bytes:,}; a run without values has no such limit",
            )
        count = allocation.total_bytes // element.bytes
        allocation.data = np.full(count, element.unwritten) if marked else np.empty(count, element.dtype)

    def free(self, allocation: Allocation, origin_index: int, core: int) -> None:
        if earlier := allocation.freed:
            where = f", first on line {earlier.site.line}" if earlier.site else ""
            raise allocation.misuse("double free", f"frees {allocation} a second time{where}")
        self._recorder.event(
            EventKind.FREE, origin_index, core, allocation.index, size=allocation.total_bytes
        )
        allocation.freed = self._recorder.origins[origin_index]
        self._bank(allocation.core).release(allocation.address, allocation.bytes_per_bank)
        del self._live[allocation.index]
        if allocation.data is not None:
            self._backed_bytes -= allocation.total_bytes

    def leaks(self, returned: Iterable[Allocation]) -> Iterator[Diagnostic]:
        """One warning for each op whose buffers nobody frees or returns."""
        kept, counts, sizes = set(returned), Counter[Origin](), Counter[Origin]()
        for allocation in self._live.values():
            if not allocation.owner and allocation not in kept:
                counts[allocation.origin] += 1
                sizes[allocation.origin] += allocation.total_bytes
        for origin, count in counts.items():
            message = (
                f"leak: {origin.name or origin.op} is never freed "
                f"({counted(count, 'buffer')}, {sizes[origin]:,} bytes of {origin.space.upper()})"
            )
            yield Diagnostic.at(origin.site, message, "warning")

    def _bank(self, core: int | None) -> FreeList:
        return self.dram if core is None else self._l1[core]

    def _no_room(self, origin: Origin, core: int | None, needed: int) -> Stop:
        bank, memory = self._bank(core), self._device.dram if core is None else self._device.l1
        holders = [allocation for allocation in self._live.values() if allocation.core == core]
        held = Counter[Origin]()
        for allocation in holders:
            held[allocation.origin] += allocation.bytes_per_bank
        named = [f"{describe(holder)} holds {size:,}" for holder, size in held.most_common(_MOST_NAMED)]
        if len(held) > _MOST_NAMED:
            named.append(f"{len(held) - _MOST_NAMED} more hold the rest")
        gap = f", at most {bank.largest_gap:,} in one piece" if bank.largest_gap < bank.free_bytes else ""
        cause = (
            f"runs out of {origin.space.upper()}: {origin.name or 'its buffer'} ({origin.type}) needs "
            f"{needed:,} bytes{' in each bank' if core is None else ''}, "
            f"and {bank.free_bytes:,} of {memory.capacity:,} are free{gap}"
        )
        return Stop(
            "out of DRAM" if core is None else "out of L1",
            "; ".join([cause, ", ".join(named)] if named else [cause]),
            buffers=[allocation.index for allocation in holders],
            needed=needed,
            free=bank.free_bytes,
            largest_gap=bank.largest_gap,
            capacity=memory.capacity,
        )
