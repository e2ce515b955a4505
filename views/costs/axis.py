"""Where the steps stand along the cost curves. In a long log, a nested compile is folded to a narrow band."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from irlens.core.reading.logs.phases import Phase, long_phases
from irlens.core.records.steps import Step

_FOLDED_SHARE = 0.03  # of the width that the log's own steps take


class StepAxis:
    """Places run from 0 to 1."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.phases: list[Phase] = long_phases(steps)
        own = sum(len(each.steps) for each in self.phases if not each.is_nested)
        widths = [1.0] * len(steps)
        for phase in self.phases:
            if phase.is_nested and (count := len(phase.steps)) > own * _FOLDED_SHARE:
                widths[phase.steps.start : phase.steps.stop] = [own * _FOLDED_SHARE / count] * count
        self._edges = list(accumulate(widths, initial=0.0))

    def place(self, step: int) -> float:
        """Where the step begins."""
        return self._edges[step] / self._edges[-1]

    def step_at(self, place: float) -> int:
        return min(bisect_right(self._edges, place * self._edges[-1]), len(self._edges) - 1) - 1
