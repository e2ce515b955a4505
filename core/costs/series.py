"""The costs of a timeline's steps. In a log, a step is read only where it differs from the one before."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from irlens.core.costs.measure import Measurement, measure_costs
from irlens.core.costs.tally import Tally, tally_of
from irlens.core.records.costs import Costs
from irlens.core.records.steps import PassSpec, Timeline, is_patched


class Meter:
    """It takes steps in any order, and is quickest where each follows the last."""

    def __init__(
        self, timeline: Timeline, function: str | None, device: str | None, only: str | None = None
    ) -> None:
        self._timeline, self._function, self._device, self._only = timeline, function, device, only
        self._last: tuple[int, Tally] | None = None

    def costs(self, index: int, next_passes: Sequence[PassSpec] = ()) -> Costs:
        text = cache(partial(self._timeline.text, index))
        if self._function:
            return measure_costs(text(), self._function, self._device, next_passes, only=self._only)
        tally = self._patched(index) or tally_of(text(), only=self._only)
        self._last = index, tally
        return Measurement(tally, text, None, self._device).costs(next_passes, self._only)

    def _patched(self, index: int) -> Tally | None:
        timeline = self._timeline
        if not (self._last and is_patched(timeline)):
            return None
        last, tally = self._last
        if last >= index or any(timeline.steps[at].changed for at in range(last + 1, index)):
            return None
        if not (patch := timeline.patch(index)):
            return None
        old, new = (tally_of(each, only=self._only) for each in patch)
        return tally.patched(old, new)


def timeline_costs(
    timeline: Timeline,
    function: str | None = None,
    device: str | None = None,
    passes: Sequence[PassSpec] = (),
    *,
    only: str | None = None,
) -> Iterator[Costs]:
    """One for each step. `passes` is the whole pipeline, which may go on past the timeline's end."""
    meter, costs, done = Meter(timeline, function, device, only), None, 0
    for step in timeline.steps:
        done += step.spec is not None
        if costs is None or step.affects_costs:
            costs = meter.costs(step.index, passes[done:])
        yield costs
