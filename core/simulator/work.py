"""Counts what each op computes and moves, and turns that into a lower bound on its time."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from irlens.core.records.device import Bound, Core, Device
from irlens.core.records.source import Diagnostic
from irlens.core.records.trace import Origin
from irlens.core.records.work import OpWork, TotalWork, outside_the_cores
from irlens.core.simulator.memrefs import MemRef
from irlens.core.support.phrasing import counted, format_bytes

_Read = tuple[Hashable, int]  # a slice of DRAM, and its bytes


class Account:
    """One op's work. A phase is one run of the outermost parallel loop, or one run of an op outside it."""

    def __init__(self, origin: Origin, is_matrix: bool) -> None:
        self.origin, self.is_matrix = origin, is_matrix
        self.is_spread = False
        self.flops_unknown = self.traffic_unknown = ""
        self.flops = Counter[int]()  # by core
        self.dram_bytes = 0
        self.times: dict[Bound, float] = defaultdict(float)  # by what bounded each phase
        self._phase_flops: dict[int, int] = defaultdict(int)
        self._link_bytes: dict[int, int] = defaultdict(int)
        self._reads: dict[tuple[_Read, int], int] = defaultdict(int)
        self._written_bytes = 0

    def compute(self, core: int, flops: int) -> None:
        self._phase_flops[core] += flops

    def read(self, core: int, part: _Read) -> None:
        self._reads[part, core] += 1
        self._link_bytes[core] += part[1]

    def write(self, core: int, size: int) -> None:
        self._written_bytes += size
        self._link_bytes[core] += size

    def end_phase(self, device: Device) -> None:
        # A slice is multicast to all cores that read it, but a core that reads it again fetches it again.
        fetches: dict[_Read, int] = {}
        for (part, _), count in self._reads.items():
            fetches[part] = max(count, fetches.get(part, 0))
        traffic = self._written_bytes + sum(size * count for (_, size), count in fetches.items())
        self.flops.update(self._phase_flops)
        most_flops, most_bytes = (
            max(each.values(), default=0) for each in (self._phase_flops, self._link_bytes)
        )
        self.add_phase(device, most_flops, most_bytes, traffic)
        self._phase_flops.clear()
        self._link_bytes.clear()
        self._reads.clear()
        self._written_bytes = 0

    def add_phase(self, device: Device, core_flops: float, link_bytes: float, dram_bytes: int) -> None:
        self.dram_bytes += dram_bytes
        if device.rates:
            time, bound = device.rates.least_time(core_flops, self.is_matrix, link_bytes, dram_bytes)
            self.times[bound] += time

    def record(self, device: Device) -> OpWork:
        why = self.traffic_unknown or (
            "" if device.rates else f"the device file of {device.name} gives no rates"
        )
        return OpWork(
            self.origin.op,
            self.origin.site,
            _by_core(tuple(self.flops), tuple(self.flops.values()), device),
            None if self.flops_unknown else self.flops.total(),
            None if self.traffic_unknown else self.dram_bytes,
            None if why else sum(self.times.values()),
            None if why else max(self.times, key=self.times.__getitem__, default="compute"),
            self.is_spread,
            why or self.flops_unknown,
        )


@lru_cache(maxsize=1024)  # the layers of a model spread their work alike
def _by_core(
    indices: tuple[int, ...], flops: tuple[int, ...], device: Device
) -> tuple[tuple[Core, int], ...]:
    cores = device.cores
    return tuple((cores[at], each) for at, each in sorted(zip(indices, flops, strict=True)) or [(0, 0)])


class Meter:
    """A copy into L1 is charged to the first op that uses the tile, a copy out to the last that wrote it."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._accounts: dict[Hashable, Account] = {}
        self._in_phase: set[Account] = set()
        self._staged: dict[int, list[tuple[Account, int, _Read]]] = {}  # by the number of the L1 buffer
        self._writers: dict[int, Account] = {}
        self.is_spread = False

    def account(self, op: Hashable, origin: Origin, is_matrix: bool = False) -> Account:
        if op not in self._accounts:
            self._accounts[op] = Account(origin, is_matrix)
        return self._accounts[op]

    def compute(
        self,
        account: Account,
        core: int,
        flops: int,
        reads: Sequence[tuple[object, int]],
        writes: Sequence[tuple[object, int]],
    ) -> None:
        """Operands come with their bytes. A tensor counts as the DRAM buffer that it would become."""
        account.compute(core, flops)
        for operand, size in reads:
            if not isinstance(operand, MemRef):
                self._tensor(account, core, size)
            elif operand.allocation.core is None:
                account.read(core, _slice(operand, size))
            else:
                for _, copier, part in self._staged.pop(operand.allocation.index, ()):
                    account.read(copier, part)
        for operand, size in writes:
            if not isinstance(operand, MemRef):
                self._tensor(account, core, size)
            elif operand.allocation.core is None:
                account.write(core, size)
            else:
                self._writers[operand.allocation.index] = account
        self._worked(account)

    def copy(self, own: Account, core: int, source: MemRef, target: MemRef, size: int) -> None:
        start, end = source.allocation, target.allocation
        if end.core is None:
            writer = self._writers.get(start.index, own)
            self.compute(writer, core, 0, [(source, size)] if writer is own else (), [(target, size)])
        elif start.core is None:
            own.is_spread |= self.is_spread
            self._staged.setdefault(end.index, []).append((own, core, _slice(source, size)))
        else:
            self._staged.setdefault(end.index, []).extend(self._staged.pop(start.index, ()))
            if start.index in self._writers:
                self._writers[end.index] = self._writers[start.index]

    def end_phase(self) -> None:
        for account in self._in_phase:
            account.end_phase(self._device)
        self._in_phase.clear()

    def finish(self) -> tuple[OpWork, ...]:
        for account, core, part in chain.from_iterable(self._staged.values()):  # tiles that no op used
            account.compute(core, 0)
            account.read(core, part)
            self._in_phase.add(account)
        self.end_phase()
        done = [
            each.record(self._device) for each in self._accounts.values() if each.flops or each.flops_unknown
        ]
        return tuple(sorted(done, key=lambda each: each.line or 0))

    def _worked(self, account: Account) -> None:
        if self.is_spread:
            account.is_spread = True
            self._in_phase.add(account)
        else:
            account.end_phase(self._device)

    def _tensor(self, account: Account, core: int, size: int) -> None:
        if self.is_spread:
            account.traffic_unknown = "where the tiles of tensors lie is decided by bufferization"
        account.write(core, size)


def work_outside_the_cores(ops: Sequence[OpWork]) -> Iterator[Diagnostic]:
    """Only of a program that spreads some of its work: any other is plainly not scheduled yet."""
    left = outside_the_cores(ops)
    if left:
        worst = max(left, key=lambda op: (op.least_ns or 0, op.dram_bytes or 0))
        traffic, total = sum(op.dram_bytes or 0 for op in left), TotalWork.of(ops).least_ns
        share = f", {sum(op.least_ns or 0 for op in left) / total:.0%} of the least time" if total else ""
        others = f" and {counted(len(left) - 1, 'more op')} run" if len(left) > 1 else " runs"
        message = (
            f"{worst.name}{others} outside the parallel loops, on one core and out of DRAM: "
            f"{format_bytes(traffic)}{share}"
        )
        yield Diagnostic.at(worst.site, message, "warning")


def _slice(memref: MemRef, size: int) -> _Read:
    return (memref.allocation.index, memref.base, memref.offset, memref.shape, memref.strides), size
