"""Results compared between steps, two runs side by side, and a sweep over an option."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from irlens.core.records.costs import Costs
from irlens.core.records.source import Site
from irlens.core.records.steps import PassSpec, Step

if TYPE_CHECKING:  # the window starts without NumPy
    import numpy as np
    from numpy.typing import NDArray

WITHIN_ROUNDING = "within the rounding errors that random weights magnify"


@dataclass(frozen=True, slots=True, eq=False)
class Difference:
    """Where one output differs. `index`, `expected` and `actual` are those of the first wrong element."""

    function: str
    output: str  # `result0` or `arg2`, as the first step that ran has it
    shape: tuple[int, ...]
    index: tuple[int, ...]
    expected: float
    actual: float
    wrong: int  # elements
    largest_error: float  # infinite where a number became NaN or infinite
    tolerance: float  # relative; 0 for integers
    # The output as a matrix, its last dimension across: each cell is the largest error in a block, else 0.
    errors: "NDArray[np.float64]"
    block: tuple[int, int]
    bias: float = 0  # the share by which the whole output is off, where no single element is off enough


@dataclass(frozen=True, slots=True)
class Verdict:
    """`reference` is the first step that ran. The others are compared with `against`, the last that did."""

    step: int
    status: Literal["reference", "same", "differs", "skipped"]
    sentence: str = ""
    against: int | None = None
    difference: Difference | None = None  # None where the step differs by faulting or in shape
    op: Site | None = None  # the first whose values differ, or the one that faults
    is_partial: bool = False  # some of its functions could not be compared


@dataclass(frozen=True, slots=True)
class Side:
    """One of two runs. A step's costs are None until they are measured."""

    label: str
    steps: tuple[Step, ...]
    costs: tuple[Costs | None, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    """A step of each run, or of one alone. `same` is about the IR that each has reached by then."""

    left: int | None
    right: int | None
    reached: tuple[int, int]
    same: bool | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    left: Side
    right: Side
    pairs: tuple[Pair, ...]

    @property
    def first_divergence(self) -> int | None:
        """An index into `pairs`."""
        return next((row for row, pair in enumerate(self.pairs) if pair.same is False), None)


@dataclass(frozen=True, slots=True)
class Trial:
    """One value of a swept option: the pass at `position` becomes `spec`, and it all ends in `costs`."""

    value: str
    position: int  # in the pipeline, counted from 0
    spec: PassSpec
    costs: Costs | None
    error: str = ""  # with `costs`, why the pass did nothing


def best_trial(trials: Sequence[Trial]) -> Trial | None:
    """Of those that fit in L1, the one that copies least, and then the one that needs least L1."""
    ranked = [
        (copied, each.costs.total("peak_l1_bytes") or 0, place)
        for place, each in enumerate(trials)
        if each.costs
        and not each.error
        and each.costs.fits_l1
        and (copied := each.costs.total("copied_bytes")) is not None
    ]
    return trials[min(ranked)[2]] if ranked else None
