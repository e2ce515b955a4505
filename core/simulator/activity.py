"""Where ops say what they read, write and compute: for the count of work, and for the search for races."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from xdsl.ir import Operation

from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.loops import loop_of, parallel_loops_around
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.structured import structured
from irlens.core.records.trace import NO_BUFFER, EventKind, Origin
from irlens.core.records.work import SCALAR_LOOPS
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import MemRef
from irlens.core.simulator.race_guards import RaceGuards, is_call
from irlens.core.simulator.races import Accessor, Races
from irlens.core.simulator.work import Account, Meter

Operands = Sequence[tuple[object, int]]  # each with the bytes that are accessed


class Activity:
    """The methods that take an op are called when it is prepared, and give what it calls when it runs."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.meter, self.races = Meter(machine.device), Races(machine.recorder)
        self.guards: dict[Operation, RaceGuards] = {}

    def account(self, op: Operation, is_matrix: bool = False) -> Account:
        return self.meter.account(op, Origin(op_name(op), self._machine.program.site(op)), is_matrix)

    def computation(
        self, op: Operation, is_matrix: bool = False
    ) -> Callable[[int, Operands, Operands], None]:
        machine, meter, races = self._machine, self.meter, self.races
        origin, account = machine.origin(op), self.account(op, is_matrix)
        reader, writer = Accessor(origin, False), Accessor(origin, True)

        def computed(flops: int, reads: Operands, writes: Operands) -> None:
            target = writes[0][0] if writes else None
            buffer = target.allocation.index if isinstance(target, MemRef) else NO_BUFFER
            machine.recorder.event(EventKind.COMPUTE, origin, machine.core, buffer)
            meter.compute(account, machine.core, flops, reads, writes)
            if races.first_private:
                for accessor, operands in ((reader, reads), (writer, writes)):
                    for operand, _ in operands:
                        if isinstance(operand, MemRef):
                            races.view(accessor, operand)

        return computed

    def copy(self, op: Operation) -> Callable[[MemRef, MemRef], None]:
        machine, meter, races, event = self._machine, self.meter, self.races, self._machine.recorder.event
        origin, account = machine.origin(op), self.account(op)
        reader, writer = Accessor(origin, False), Accessor(origin, True)

        def copied(source: MemRef, target: MemRef) -> None:
            core, size = machine.core, source.bytes
            event(EventKind.COPY, origin, core, target.allocation.index, source.allocation.index, size)
            meter.copy(account, core, source, target, size)
            races.view(reader, source)
            races.view(writer, target)

        return copied

    def element_access(self, op: Operation, writes: bool) -> Accessor:
        """Loops of loads and stores are not counted: their nest gets a row that says so."""
        around = list(ancestors(op))
        loops = [each for each in around if loop_of(each)]
        if loops and not any(map(structured, around)):
            account = self.account(loops[-1])
            account.flops_unknown = account.traffic_unknown = SCALAR_LOOPS
        return Accessor(self._machine.origin(op), writes)

    def may_be_parallel(self, op: Operation) -> bool:
        return self._calls_in_parallel or bool(parallel_loops_around(op))

    @cached_property
    def _calls_in_parallel(self) -> bool:
        return any(is_call(op) and parallel_loops_around(op) for op in self._machine.program.module.walk())

    def parallel(self, op: Operation, spread: bool) -> Callable[[Sequence[range]], Iterator[tuple[int, ...]]]:
        """What gives the points of a parallel loop."""
        machine, meter, races = self._machine, self.meter, self.races
        origin, account = machine.origin(op), self.account(op)

        def points(ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
            takes_grid = spread and not machine.is_spread
            meter.is_spread |= takes_grid
            cores = yield from races.watch(origin, ranges, machine, spread)
            if takes_grid:
                meter.is_spread = False
                meter.end_phase()
                if account.flops_unknown:
                    account.is_spread = True
                    account.flops.update(dict.fromkeys(cores, 0))

        return points
