"""What each op of a run did, and the least time in which the device could do it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from irlens.core.records.device import Bound, Core
from irlens.core.records.source import Site, line_of

SCALAR_LOOPS = "loops of single loads and stores are not counted"
_TOO_SMALL_TO_SPREAD = 4096  # bytes of traffic: one tile of f32


@dataclass(frozen=True, slots=True)
class L1Split:
    """The bytes on the op's fullest core, at its fullest moment."""

    tensors: int = 0
    circular: int = 0
    temporaries: int = 0
    headroom: int = 0  # above its circular buffers, if it has any
    is_whole: bool = True  # else its circular buffers and temporaries are not known

    @property
    def total(self) -> int:
        return self.tensors + self.circular + self.temporaries


@dataclass(frozen=True, slots=True)
class OpWork:
    """One op as written, summed over its runs. None is not known, and `why_unknown` says why."""

    name: str
    site: Site | None
    flops_by_core: tuple[tuple[Core, int], ...]  # of each core that ran it
    flops: int | None
    dram_bytes: int | None  # with those of the copies that stage its tiles
    least_ns: float | None
    bound: Bound | None

    is_spread: bool = True  # whether it ran in a parallel loop, or as a program of the device's own
    why_unknown: str = ""
    l1: L1Split = field(default_factory=L1Split)  # `with_l1_use` fills this in

    @property
    def line(self) -> int | None:
        return line_of(self.site)

    @property
    def cores(self) -> int:
        return len(self.flops_by_core)


@dataclass(frozen=True, slots=True)
class TotalWork:
    """Ops run one after another, so their least times add up."""

    flops: int | None
    dram_bytes: int | None
    least_ns: float | None
    why_unknown: str

    @classmethod
    def of(cls, ops: Sequence[OpWork]) -> "TotalWork":
        flops, traffic, times = zip(
            *[(op.flops, op.dram_bytes, op.least_ns) for op in ops], (0, 0, 0), strict=True
        )
        return cls(
            None if None in flops else sum(filter(None, flops)),
            None if None in traffic else sum(filter(None, traffic)),
            None if None in times else sum(filter(None, times)),
            next((op.why_unknown for op in ops if op.why_unknown), ""),
        )


def outside_the_cores(ops: Sequence[OpWork]) -> list[OpWork]:
    """The ops that a program leaves on one core and in DRAM, while it spreads others."""
    if not any(op.is_spread for op in ops):
        return []
    return [op for op in ops if not op.is_spread and (op.dram_bytes or 0) > _TOO_SMALL_TO_SPREAD]


def flops_by_core(ops: Sequence[OpWork]) -> dict[Core, int]:
    """Of each core that runs any of the ops."""
    totals: dict[Core, int] = {}
    for op in ops:
        for core, flops in op.flops_by_core:
            totals[core] = totals.get(core, 0) + flops
    return totals
