"""What is decided about one group."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from irlens.core.records.source import InputError

PLAN = "irlens.plan"  # the attribute of a group's root that holds its decision
UNSPREAD = "irlens.unspread"  # and that of an op which stays on one core, with the reason
_SIZES = r"\d{1,12}(?:x\d{1,12})*"
_SCHEDULE = re.compile(rf"({_SIZES})(?:/({_SIZES})?(?:/({_SIZES})?)?)?(/early)?")


@dataclass(frozen=True, slots=True)
class Schedule:
    """Sizes as `tile-linalg` takes them, with 0 for a loop that stays whole. A step not needed has none."""

    split: tuple[int, ...]  # of the last op, over the cores
    inner: tuple[int, ...] = ()  # of the last op, within one core
    reduction: tuple[int, ...] = ()  # of the root
    early: bool = False  # what feeds the root is made once for each core, not once for each inner tile

    def __str__(self) -> str:
        parts = ("x".join(map(str, sizes)) for sizes in (self.split or (0,), self.inner, self.reduction))
        return "/".join(parts).rstrip("/") + "/early" * self.early

    @classmethod
    def of(cls, levels: Iterable[Sequence[int]], early: bool) -> "Schedule":
        split, inner, reduction = (tuple(sizes) if any(sizes) else () for sizes in levels)
        return cls(split, inner, reduction, early)

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        found = _SCHEDULE.fullmatch(text)
        if not found:
            raise InputError(
                f"'{text}' is no schedule; write the sizes of each level, as in 64x32/32x0/0x0x16"
            )
        levels = (list(map(int, sizes.split("x"))) if sizes else () for sizes in found.groups()[:3])
        return cls.of(levels, bool(found[4]))


@dataclass(frozen=True, slots=True)
class Candidate:
    """A schedule with its figures, for one repeat of the group."""

    schedule: Schedule
    cores: int
    least_ns: float | None  # None where the device has no rates, or a size is dynamic
    bound: str  # "compute", "link" or "dram"
    l1_bytes: int  # at most, on each core
    dram_bytes: int


@dataclass(frozen=True, slots=True)
class Decision:
    chosen: Candidate
    runners_up: tuple[Candidate, ...]
    limit: str  # a sentence on what keeps it from being faster
    is_pinned: bool = False
