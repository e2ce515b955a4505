"""The least time and the L1 of many schedules at once, counted as the simulator counts a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.device import Device, Rates
from irlens.core.scheduling.workload import Extent, Reach, Stage, Transfer, Workload

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]
BOUNDS = ("compute", "link", "dram")


@dataclass(frozen=True)
class Estimates:
    """One entry for each schedule."""

    ns: Numbers
    bound: NDArray[np.intp]  # an index into `BOUNDS`: that of the slowest op
    work: Numbers  # of the busiest core, in FLOP and elements moved
    dram_bytes: Numbers
    l1_bytes: Numbers  # at most
    cores: Numbers
    steps: Numbers  # tiles on the busiest core
    uneven: Numbers  # loops whose last tile is short


def column(by_axis: Sequence[int], dtype: type) -> NDArray[Any]:
    return np.array(by_axis, dtype).reshape(-1, 1)


def _unit_times(rates: Rates, is_matrix: bool) -> Numbers:
    """What one FLOP, one byte through a link and one byte of DRAM take, as a column."""
    return np.array([[rates.least_time(a, is_matrix, b, c)[0]] for a, b, c in np.eye(3)])


class Schedules:
    """`split` and `inner` have a row of tile sizes for each axis: a core's tile, and those within it.

    With `early`, what feeds the root is made once for the core's tile, and else in the innermost loop.
    """

    def __init__(self, workload: Workload, split: Numbers, inner: Numbers, early: Mask) -> None:
        self.workload, self.split, self.inner, self.early = workload, split, inner, early
        self.extents = column([axis.extent for axis in workload.axes], float)
        self.shares, self.trips = np.ceil(self.extents / split), np.ceil(split / inner)
        self.last = self.extents - (self.shares - 1) * split
        self.is_looped = inner < split
        self.ones = np.ones(len(early))

    def are_legal(self) -> Mask:
        legal = self.ones > 0
        for outer, within in self.workload.merged:
            for sizes in (self.split, self.inner):
                legal &= (sizes[outer] == 1) | (sizes[within] == self.extents[within])
        return legal

    def estimate(self, device: Device, rates: Rates) -> Estimates:
        stages, alignment = self.workload.stages, device.l1.alignment
        nests = [self._nest(number, stage) for number, stage in enumerate(stages)]
        ns, slowest, work, dram_bytes, held = (0 * self.ones for _ in range(5))
        bound = np.zeros(len(self.ones), np.intp)
        # The root's inputs are freed before the last op's operands are fetched.
        passing = dict.fromkeys((self.workload.root, len(stages) - 1), 0 * self.ones)
        for number, (stage, nest) in enumerate(zip(stages, nests, strict=True)):
            iterations = self._count(stage.iterations, nest)[1] * self._repeats(stage.iterations, nest)
            link, dram = 0 * self.ones, 0 * self.ones
            for transfer in stage.transfers:
                around = nest if transfer.pad is None else nests[transfer.pad]
                kept = around if transfer.pad is not None else self._hoisted(transfer, nest)
                tile, on_core, in_all = self._count(transfer.size, around)
                times = self._repeats(transfer.size, kept) * (transfer.is_read + transfer.is_written)
                link, dram = link + on_core * times, dram + in_all * times
                if transfer.pad is None:
                    size = np.ceil(tile / alignment) * alignment
                    is_passing = self._is_passing(number, nest, kept)
                    held = held + size * ~is_passing
                    passing[number] = passing.get(number, 0) + size * is_passing
            if stage.is_temporary:
                held = held + np.ceil(self._count(stage.result, nest)[0] / alignment) * alignment
            times = np.stack([iterations * stage.flops, link, dram]) * _unit_times(rates, stage.is_matrix)
            time = times.max(axis=0)
            bound = np.where(time > slowest, times.argmax(axis=0), bound)
            ns, slowest = ns + time, np.maximum(slowest, time)
            work, dram_bytes = work + iterations * max(stage.flops, 1), dram_bytes + dram
        uneven = (self.extents % self.split > 0).sum(axis=0) + (self.split % self.inner > 0).sum(axis=0)
        l1_bytes = held + reduce(np.maximum, passing.values())
        cores, steps = self.shares.prod(axis=0), self.trips.prod(axis=0)
        return Estimates(ns, bound, work, dram_bytes, l1_bytes, cores, steps, uneven)

    def _nest(self, number: int, stage: Stage) -> Mask:
        """For each axis, whether its inner loop is around the op. Fusion follows slices of the result."""
        is_reduction = column([axis.is_reduction for axis in self.workload.axes], bool)
        if number == self.workload.root:
            return self.is_looped
        sliced = self.is_looped & self._along(stage.result) & ~(self.early & stage.feeds_root)
        in_reductions = (sliced & is_reduction).any(axis=0)
        nest: Mask = self.is_looped & np.where(is_reduction, in_reductions, sliced.any(axis=0))
        return nest

    def _along(self, extent: Extent) -> Mask:
        return column([axis in extent.axes for axis in range(len(self.split))], bool)

    def _hoisted(self, transfer: Transfer, nest: Mask) -> Mask:
        """The loops that stay around a staged operand: it leaves the innermost ones that do not move it."""
        moving = nest & self._along(transfer.size)
        kept: Mask = nest & np.logical_or.accumulate(moving[::-1], axis=0)[::-1]
        return kept

    def _is_passing(self, number: int, nest: Mask, kept: Mask) -> Mask:
        stages, root = self.workload.stages, self.workload.root
        is_own = number in (root, len(stages) - 1) and stages[root].is_matrix and stages[root].is_temporary
        parallel = [n for n, axis in enumerate(self.workload.axes) if not axis.is_reduction]
        stays_inside: Mask = (nest[parallel] == kept[parallel]).all(axis=0) & is_own
        return stays_inside

    def _repeats(self, extent: Extent, nest: Mask) -> Numbers:
        repeats: Numbers = np.where(nest & ~self._along(extent), self.trips, 1).prod(axis=0)
        return repeats

    def _count(self, extent: Extent, nest: Mask) -> tuple[Numbers, Numbers, Numbers]:
        """In the largest tile, in all tiles of the busiest core, and in all different tiles."""
        tile = on_core = in_all = self.ones * extent.factor
        for reach in extent.reaches:
            one, core, every = self._reach(reach, nest[reach.axis])
            tile, on_core, in_all = tile * one, on_core * core, in_all * every
        return tile, on_core, in_all

    def _reach(self, reach: Reach, is_looped: Mask) -> tuple[Numbers, Numbers, Numbers]:
        axis = reach.axis
        split, shares, last = self.split[axis], self.shares[axis], self.last[axis]
        size = np.where(is_looped, self.inner[axis], split)
        if reach.is_plain:
            return size, split, self.ones * reach.whole
        if reach.inner:
            one, core = (np.clip(each // reach.inner, 1, reach.whole) for each in (size, split))
            return one, core, self.ones * reach.whole

        def touched(steps: Numbers) -> Numbers:
            tiles = np.ceil(steps / size)
            return np.asarray(reach.step * (steps - tiles) + reach.window * tiles)

        low, high = reach.padding
        first, final = touched(split) - low, touched(last) - high
        core = np.select([shares == 1, shares == 2], [first - high, np.maximum(first, final)], first + low)
        every = (shares - 1) * touched(split) + final - low
        is_whole = size == self.extents[axis]
        one, core, every = (np.where(is_whole, reach.whole, each) for each in (touched(size), core, every))
        return one, core, every
