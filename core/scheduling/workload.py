"""A group of ops as numbers: all that its cost depends on. Groups that are equal here are decided once."""

from dataclasses import dataclass
from math import prod


@dataclass(frozen=True, slots=True)
class Axis:
    """A loop along which the group can be cut: a parallel one of its last op, or a reduction of its root."""

    loop: int
    extent: int
    is_reduction: bool = False
    is_dynamic: bool = False  # `extent` is then assumed, and the loop is always cut
    is_split: bool = True  # whether several cores may share it
    boxes: tuple[tuple[int, ...], ...] = ()  # shapes that were collapsed into it; tiles must be boxes of them


@dataclass(frozen=True, slots=True)
class Reach:
    """How many elements a tile of one axis touches: `step` for each of its steps but one, and `window`."""

    axis: int
    whole: int  # where the axis is not cut
    step: int = 1
    window: int = 1
    padding: tuple[int, int] = (0, 0)  # at each end, what is made up and not read
    inner: int = 0  # for one dimension of a collapsed shape, the elements in each of its steps

    @property
    def is_plain(self) -> bool:
        return self == Reach(self.axis, self.whole)


@dataclass(frozen=True, slots=True)
class Extent:
    """A number of elements that depends on the tile: `factor` times each reach."""

    factor: int = 1
    reaches: tuple[Reach, ...] = ()

    def __mul__(self, other: "Extent") -> "Extent":
        return Extent(self.factor * other.factor, self.reaches + other.reaches)

    @property
    def axes(self) -> frozenset[int]:
        return frozenset(reach.axis for reach in self.reaches)

    @property
    def whole(self) -> int:
        return self.factor * prod(reach.whole for reach in self.reaches)

    @property
    def plain(self) -> Reach | None:
        """Its one reach, if it is just the tile of an axis."""
        return self.reaches[0] if self.factor == len(self.reaches) == 1 and self.reaches[0].is_plain else None


@dataclass(frozen=True, slots=True)
class Transfer:
    """An operand in DRAM."""

    size: Extent  # in bytes
    is_read: bool = True
    is_written: bool = False
    pad: int | None = None  # the stage of the pad that copies it; else `promote-to-l1` stages it


@dataclass(frozen=True, slots=True)
class Stage:
    """One op of the group."""

    iterations: Extent
    flops: int  # in each iteration
    is_matrix: bool
    result: Extent  # in bytes
    is_temporary: bool  # whether the result needs a buffer of its own in L1
    feeds_root: bool  # whether it makes an input of the root
    transfers: tuple[Transfer, ...]


@dataclass(frozen=True, slots=True)
class Workload:
    axes: tuple[Axis, ...]  # in the order of the loop nest: parallel ones, then reductions
    stages: tuple[Stage, ...]  # in the order of the text
    root: int
    merged: tuple[tuple[int, int], ...] = ()  # the second axis may be cut only where the first's tile is 1
    is_spread: bool = True  # false where it has to stay on one core

    @property
    def parts(self) -> int:
        """The most tiles that cores could work on side by side."""
        return prod(axis.extent for axis in self.axes if not axis.is_reduction)
