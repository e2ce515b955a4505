"""Finds the schedule of a group with the least time that fits L1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

import numpy as np

from irlens.core.dialects.tensor.reshapes import split_sizes
from irlens.core.records.device import Device, Rates
from irlens.core.records.source import InputError
from irlens.core.scheduling.choices import Candidate, Decision, Schedule
from irlens.core.scheduling.estimate import BOUNDS, Estimates, Numbers, Schedules, column
from irlens.core.scheduling.workload import Axis, Workload
from irlens.core.simulator.device import load_device
from irlens.core.support.phrasing import counted, format_bytes
from irlens.core.support.rounding import ceil_div

_RUNNERS_UP = 4
_MOST_SPLITS_TILED = 64  # of those that need inner tiles, best first
_MOST_INNER_TILINGS = 6000
_WORTH_MORE_STEPS = 1.01  # smaller inner tiles have to gain this much
_LIMITS = {
    "compute": "The busiest core's arithmetic takes longest.",
    "link": "The bytes through the busiest core's link take longest.",
    "dram": "The bytes to and from DRAM take longest.",
}


@dataclass(frozen=True, slots=True)
class Loops:
    """What it takes to spell tiles along the axes as sizes for `tile-linalg`."""

    last: int  # the number of loops of the last op
    root: int
    idle: tuple[int, int] | None = None  # a loop and its size, for a `forall` of one tile


@dataclass(frozen=True, slots=True)
class _Scored:
    rank: tuple[float, ...]
    figures: Candidate


def least_l1(workload: Workload, device: Device) -> int:
    """What the smallest tiles take."""
    split = column([axis.extent for axis in workload.axes], float)
    schedules = Schedules(workload, split, np.ones_like(split), np.zeros(1, bool))
    return int(schedules.estimate(device, _rates(device)).l1_bytes[0])


@lru_cache(maxsize=1024)
def decide(
    workload: Workload, loops: Loops, device: Device, pinned: Schedule | None = None
) -> Decision | None:
    """None if nothing fits."""
    search = _Search(workload, loops, device)
    found, unlimited_ns = search.best()
    if pinned is not None:
        mine = search.given(pinned)
        others = [each.figures for each in found if each.figures.schedule != mine.schedule]
        fits = mine.l1_bytes <= device.l1.capacity
        limit = _LIMITS[mine.bound] + ("" if fits else " These tiles may not fit L1.")
        return Decision(mine, tuple(others[:_RUNNERS_UP]), limit, is_pinned=True)
    if not found:
        return None
    best = found[0].figures
    limit = _LIMITS[best.bound]
    if unlimited_ns < found[0].rank[0] * 0.999:
        gain, capacity = 1 - unlimited_ns / found[0].rank[0], format_bytes(device.l1.capacity)
        limit += f" Larger tiles would save {gain:.1%}, but do not fit {capacity} of L1."
    if workload.is_spread and workload.parts < device.core_count:
        limit += f" It has only {counted(workload.parts, 'independent part')} to spread."
    return Decision(best, tuple(each.figures for each in found[1 : _RUNNERS_UP + 1]), limit)


def _rates(device: Device) -> Rates:
    """A device file without rates still needs its candidates ranked."""
    rates = device.rates or load_device().rates
    assert rates is not None
    return rates


class _Search:
    def __init__(self, workload: Workload, loops: Loops, device: Device) -> None:
        self.workload, self.axes, self.loops, self.device = workload, workload.axes, loops, device
        self.rates = _rates(device)

    def best(self) -> tuple[list[_Scored], float]:
        """The best for each of the best splits, and the least time if L1 had no limit.

        Inner tiles only add traffic, so a split's time without them bounds all that it can reach.
        """
        splits = self._splits()
        whole = Schedules(self.workload, splits, splits, np.zeros(splits.shape[1], bool))
        figures, legal = whole.estimate(self.device, self.rates), whole.are_legal()
        order = [n for n in np.lexsort(self._ranks(figures)[::-1]) if legal[n]]
        found: list[_Scored] = []
        budget = _MOST_SPLITS_TILED
        for n in order:
            if len(found) > _RUNNERS_UP:
                bound = tuple(float(rank[n]) for rank in self._ranks(figures))
                if bound >= found[_RUNNERS_UP].rank:
                    break
            if figures.l1_bytes[n] <= self.device.l1.capacity:
                found.append(self._scored(whole, figures, n))
            elif (budget := budget - 1) >= 0 or not found:
                found += self._tiled(splits[:, n])
            found.sort(key=lambda each: each.rank)
        return found, float(figures.ns[order[0]])

    def given(self, schedule: Schedule) -> Candidate:
        split, inner = [], []
        for axis in self.axes:
            size = 0 if axis.is_reduction else _size_at(schedule.split, axis.loop)
            split.append(min(size or axis.extent, axis.extent))
            size = _size_at(schedule.reduction if axis.is_reduction else schedule.inner, axis.loop)
            inner.append(min(size or split[-1], split[-1]))
        one = Schedules(self.workload, column(split, float), column(inner, float), np.array([schedule.early]))
        figures = self._scored(one, one.estimate(self.device, self.rates), 0).figures
        self._check(schedule, figures.schedule)
        are_boxes = all(
            _is_box(axis, outer, axis.extent) and _is_box(axis, size, outer)
            for axis, outer, size in zip(self.axes, split, inner, strict=True)
        )
        if not are_boxes or not one.are_legal()[0]:
            raise InputError("such tiles are no rectangles on the other side of a reshape in the group")
        if figures.cores > self.device.core_count:
            cores = counted(self.device.core_count, "core")
            raise InputError(f"that makes {figures.cores} tiles for {cores}")
        return figures

    def _check(self, schedule: Schedule, taken: Schedule) -> None:
        levels = ((schedule.split, False), (schedule.inner, False), (schedule.reduction, True))
        for sizes, is_reduction in levels if schedule != taken else ():
            free = [axis.loop for axis in self.axes if axis.is_reduction == is_reduction]
            if wrong := [loop for loop, size in enumerate(sizes) if size and loop not in free]:
                others = f"loops {', '.join(map(str, free))} can" if free else "no loop can"
                raise InputError(f"loop {wrong[0]} cannot be cut at that level; {others}")

    def _splits(self) -> Numbers:
        """A column for each way to cut the parallel axes into no more tiles than there are cores."""
        cores = self.device.core_count if self.workload.is_spread else 1
        splits, tiles = np.ones((0, 1)), np.ones(1)
        for axis in self.axes:
            counts = range(1, 1 + (min(cores, axis.extent) if axis.is_split and not axis.is_reduction else 1))
            sizes = np.array(_sizes(axis, axis.extent, counts), float)
            grown = np.outer(tiles, np.ceil(axis.extent / sizes))
            old, new = np.nonzero(grown <= cores)
            splits, tiles = np.vstack([splits[:, old], sizes[new]]), grown[old, new]
        return splits

    def _tiled(self, split: Numbers) -> list[_Scored]:
        """The best inner tiles for one split, if any fit."""
        growth = 1.08
        while True:
            options = [
                _sizes(axis, int(size), _counts(int(size), 2 if axis.is_reduction else growth))
                for axis, size in zip(self.axes, split, strict=True)
            ]
            if prod(map(len, options)) <= _MOST_INNER_TILINGS or growth > 1e6:
                break
            growth **= 1.5
        has_choice = any(stage.feeds_root for stage in self.workload.stages)
        grid = np.array(np.meshgrid(*options, range(1 + has_choice)), float).reshape(len(options) + 1, -1)
        inner, early = grid[:-1], grid[-1] > 0
        schedules = Schedules(self.workload, np.broadcast_to(split[:, None], inner.shape), inner, early)
        figures = schedules.estimate(self.device, self.rates)
        fitting = np.flatnonzero((figures.l1_bytes <= self.device.l1.capacity) & schedules.are_legal())
        if not len(fitting):
            return []
        near = fitting[figures.ns[fitting] <= figures.ns[fitting].min() * _WORTH_MORE_STEPS]
        best = near[np.lexsort((figures.ns[near], figures.uneven[near], figures.steps[near]))[0]]
        return [self._scored(schedules, figures, best)]

    def _ranks(self, figures: Estimates) -> list[Numbers]:
        # Rounded, so that the order in which the terms were added decides nothing.
        time = figures.ns.astype(np.float32).astype(float)
        return [time, figures.work, figures.steps, figures.uneven, figures.dram_bytes, figures.l1_bytes]

    def _scored(self, schedules: Schedules, figures: Estimates, n: int) -> _Scored:
        split, inner = (tuple(map(int, sizes[:, n])) for sizes in (schedules.split, schedules.inner))
        early, is_known = bool(schedules.early[n]), not any(axis.is_dynamic for axis in self.axes)
        candidate = Candidate(
            self._spelled(split, inner, early),
            int(figures.cores[n]),
            float(figures.ns[n]) if self.device.rates and is_known else None,
            BOUNDS[figures.bound[n]],
            int(figures.l1_bytes[n]),
            int(figures.dram_bytes[n]),
        )
        return _Scored(tuple(float(rank[n]) for rank in self._ranks(figures)), candidate)

    def _spelled(self, split: Sequence[int], inner: Sequence[int], early: bool) -> Schedule:
        shares, within, steps = [0] * self.loops.last, [0] * self.loops.last, [0] * self.loops.root
        is_spread = self.workload.is_spread
        for axis, share, size in zip(self.axes, split, inner, strict=True):
            is_shared = is_spread and not axis.is_reduction
            if is_shared and (share < axis.extent or axis.is_dynamic):
                shares[axis.loop] = share
            if size < share or (axis.is_dynamic and not is_shared):
                (steps if axis.is_reduction else within)[axis.loop] = size
        if is_spread and not any(shares) and self.loops.idle:
            shares[self.loops.idle[0]] = self.loops.idle[1]
        return Schedule.of((shares, within, steps), early)


def _size_at(sizes: Sequence[int], loop: int) -> int:
    return sizes[loop] if loop < len(sizes) else 0


def _counts(extent: int, growth: float) -> list[int]:
    """Numbers of tiles, from 1 to `extent`, each about `growth` times the last."""
    counts = [1]
    while counts[-1] < extent:
        counts.append(min(extent, max(counts[-1] + 1, int(counts[-1] * growth))))
    return counts


def _sizes(axis: Axis, extent: int, counts: Sequence[int]) -> list[int]:
    """The smallest size that makes each number of tiles: any larger one only loads the first core more."""
    if axis.boxes:
        counts = [count for count in range(1, counts[-1] + 1) if extent % count == 0]
    sizes = dict.fromkeys(ceil_div(extent, count) for count in counts)
    return [size for size in sizes if _is_box(axis, size, extent)]


def _is_box(axis: Axis, size: int, within: int) -> bool:
    return all(within % size == 0 and split_sizes(shape, size, size) for shape in axis.boxes)
