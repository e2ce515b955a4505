"""Finds iterations of a parallel loop that touch the same element, where one of them writes it.

Accesses are only noted while a loop runs. When it ends, each written buffer gets a map of who wrote
which part, and every access is held against that map.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.device import Core
from irlens.core.records.source import on_line
from irlens.core.records.trace import Origin
from irlens.core.simulator.elements import Array
from irlens.core.simulator.footprints import Footprint, Strided, cell_maps
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import Allocation, MemRef
from irlens.core.simulator.recorder import Recorder
from irlens.core.simulator.stop import UNKNOWN, Stop

Numbers = NDArray[np.int64]

_MOST_PENDING = 1 << 20  # numbers noted by scalar accesses, before they are packed into arrays


class Accessor(NamedTuple):
    origin: int
    writes: bool


class _Party(NamedTuple):
    """One side of a race."""

    origin: int
    iteration: int


class _Access(NamedTuple):
    accessor: Accessor
    footprint: Footprint
    iteration: int | Numbers  # an array has one for each address of the footprint


@dataclass(slots=True)
class _Loop:
    """One run of a parallel loop."""

    origin: int
    ranges: Sequence[range]
    cores: list[int] = field(default_factory=list)  # of each iteration
    accesses: dict[Allocation, list[_Access]] = field(default_factory=lambda: defaultdict(list))
    inserted: dict[object, Numbers] = field(default_factory=dict)


class Race(Stop):
    """Found when the loop has ended, so it names the op that it is about."""

    def __init__(self, origin: Origin, cause: str, cores: Sequence[Core], buffers: Sequence[int], **n: int):
        super().__init__("race", cause, cores=cores, buffers=buffers, **n)
        self.origin = origin


class Races:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._loops: list[_Loop] = []
        self._scalar_logs: list[tuple[Accessor, int, list[Any]]] = []
        self.iteration = 0  # of the innermost running loop
        self.first_private = 0  # buffers from this number on were made by that iteration

    @property
    def is_watching(self) -> bool:
        return bool(self._loops)

    def watch(
        self, origin: int, ranges: Sequence[range], machine: Machine, spread: bool
    ) -> Generator[tuple[int, ...], None, list[int]]:
        """Yields the loop's points, and raises `Race` after the last. It returns each iteration's core."""
        self.pack()
        loop, outer = _Loop(origin, ranges), (self.iteration, self.first_private)
        self._loops.append(loop)
        for self.iteration, point in enumerate(machine.spread(ranges) if spread else product(*ranges)):
            self.first_private = self._recorder.buffer_count
            loop.cores.append(machine.core)
            yield point
            if self._scalar_logs and not self.iteration % 16:
                self.pack(_MOST_PENDING)
        self.pack()
        self._loops.pop()
        self.iteration, self.first_private = outer
        for allocation, accesses in loop.accesses.items():
            self._check(loop, allocation, accesses)
            if allocation.index < self.first_private:
                whole = (each._replace(iteration=self.iteration) for each in accesses)
                self._loops[-1].accesses[allocation] += whole
        return loop.cores

    def view(self, accessor: Accessor, memref: MemRef) -> None:
        """All elements of a memref are accessed."""
        if memref.allocation.index < self.first_private and 0 not in memref.shape:
            footprint = Strided(_start(memref), memref.shape, memref.strides, memref.element.bytes)
            self._note(memref, _Access(accessor, footprint, self.iteration))

    def elements(self, accessor: Accessor, memref: MemRef, indices: Sequence[Array]) -> None:
        if memref.allocation.index < self.first_private:
            self._note(memref, _Access(accessor, _addresses(memref, indices), self.iteration))

    def scalar_log(self, accessor: Accessor, rank: int) -> Callable[[Sequence[Any]], None]:
        """What a load or store calls with its memref, the iteration and its indices: as cheap as can be."""
        log: list[Any] = []
        self._scalar_logs.append((accessor, rank + 2, log))
        return log.extend

    def pack(self, longer_than: int = 0) -> None:
        for accessor, width, log in self._scalar_logs:
            if len(log) > longer_than:
                for memref, (iterations, *indices) in _by_memref(log, width):
                    footprint = _addresses(memref, indices, len(iterations))
                    self._note(memref, _Access(accessor, footprint, iterations))
                log.clear()

    def insert(self, origin: int, output: object, tensor: Array, place: Any, tile: Array) -> None:
        """Slices of a shared output may be inserted in any order, so overlapping ones have to agree."""
        loop = self._loops[-1]
        if output not in loop.inserted:
            loop.inserted[output] = np.zeros(tensor.shape, np.int32)
        writers = loop.inserted[output][place]
        if writers.any():
            old = tensor[place]
            clashes = (writers != 0) & (writers != self.iteration + 1) & (old != tile) & (old == old)
            if clashes.any():
                other = _Party(origin, int(writers[clashes].flat[0]) - 1)
                element = _first(tensor.shape, place, clashes)
                what = f"writes element {element} of a shared output, and so does"
                raise self._race(loop, _Party(origin, self.iteration), what, other, (), element)
        writers[...] = self.iteration + 1

    def _note(self, memref: MemRef, access: _Access) -> None:
        self._loops[-1].accesses[memref.allocation].append(access)

    def _check(self, loop: _Loop, allocation: Allocation, accesses: list[_Access]) -> None:
        if not any(each.accessor.writes for each in accesses):
            return
        views = dict.fromkeys(each for each in accesses if isinstance(each.footprint, Strided))
        accesses = [*views, *(each for each in accesses if not isinstance(each.footprint, Strided))]
        shape, places, address_of = cell_maps([each.footprint for each in accesses], allocation.total_bytes)
        last_writer, its_access = np.full(shape, -1, np.int32), np.empty(shape, np.int32)
        for number, (access, place) in enumerate(zip(accesses, places, strict=True)):
            if access.accessor.writes:
                last_writer[place], its_access[place] = _per_cell(access), number
        for access, place in zip(accesses, places, strict=True):
            writers = last_writer[place]
            clashes = (writers != _per_cell(access)) & (writers >= 0)
            if clashes.any():
                cell = _first(shape, place, clashes)
                iteration = int(np.broadcast_to(_per_cell(access), clashes.shape)[clashes].flat[0])
                one = _Party(access.accessor.origin, iteration)
                other = _Party(accesses[its_access.flat[cell]].accessor.origin, int(last_writer.flat[cell]))
                element = address_of(cell) // access.footprint[-1]
                what = (
                    f"writes element {element} of {allocation}, and so does"
                    if access.accessor.writes
                    else f"reads element {element} of {allocation}, which is written by"
                )
                raise self._race(loop, one, what, other, [allocation.index], element)

    def _race(
        self, loop: _Loop, one: _Party, what: str, other: _Party, buffers: Sequence[int], element: int
    ) -> Race:
        origins, device = self._recorder.origins, self._recorder.device
        cores = [device.cores[loop.cores[each.iteration]] for each in (one, other)]
        first, second = (_point(loop.ranges, each.iteration) for each in (one, other))
        rival, parallel = origins[other.origin], origins[loop.origin]
        cause = (
            f"on core {cores[0]} {what} {rival.op}{on_line(rival.site)} on core {cores[1]}: "
            f"iterations ({first}) and ({second}) of the {parallel.op}{on_line(parallel.site)} race"
        )
        line = rival.site.line if rival.site else 0
        return Race(origins[one.origin], cause, cores, buffers, element=element, other_line=line)


def _first(shape: Sequence[int], place: Any, chosen: Array) -> int:
    """The flat index of the first chosen cell in a part of an array."""
    return int(np.arange(prod(shape)).reshape(shape)[place][chosen].flat[0])


def _point(ranges: Sequence[range], iteration: int) -> str:
    places = np.unravel_index(iteration, [len(each) for each in ranges])
    return ", ".join(str(each[place]) for each, place in zip(ranges, places, strict=True))


def _per_cell(access: _Access) -> Any:
    """The iteration, shaped as `cell_maps` shapes the cells of addresses: a row for each."""
    return access.iteration if isinstance(access.iteration, int) else access.iteration[:, None]


def _start(memref: MemRef) -> int:
    return memref.base + memref.offset * memref.element.bytes


def _addresses(memref: MemRef, indices: Sequence[Array], count: int = 1) -> Footprint:
    steps = sum((index * stride for index, stride in zip(indices, memref.strides, strict=True)), 0)
    starts = np.ravel(steps if indices else np.zeros(count, np.int64)) * memref.element.bytes + _start(memref)
    return starts, memref.element.bytes


def _by_memref(log: list[Any], width: int) -> Iterator[tuple[MemRef, list[Numbers]]]:
    memrefs, columns = log[::width], [log[place::width] for place in range(1, width)]
    if memrefs.count(memrefs[0]) == len(memrefs) and not any(UNKNOWN in column for column in columns):
        yield memrefs[0], [np.array(column, np.int64) for column in columns]
        return
    # Views that are made anew in each iteration: one row of a flat view for each access.
    flat: dict[tuple[Allocation, int], tuple[MemRef, list[int], list[int]]] = {}
    for memref, iteration, *indices in zip(memrefs, *columns, strict=True):
        if UNKNOWN not in indices:
            key = memref.allocation, memref.base
            if key not in flat:
                flat[key] = memref.view((0,), (1,), 0), [], []
            flat[key][1].append(iteration)
            flat[key][2].append(memref.offset + sum(map(int.__mul__, map(int, indices), memref.strides)))
    for view, iterations, offsets in flat.values():
        yield view, [np.array(iterations, np.int64), np.array(offsets, np.int64)]
