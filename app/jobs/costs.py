"""The job that measures steps, and the order in which it gets them."""

from collections.abc import Iterator, Sequence

from irlens.app.jobs.inquiries import Passes, Target
from irlens.app.jobs.opening import TextSource
from irlens.core.reading.logs.phases import phases_of
from irlens.core.records.costs import Costs
from irlens.core.records.steps import Step

_COARSE = 24  # steps


def measure_each(steps: Sequence[tuple[TextSource, Passes]], target: Target) -> Iterator[Costs]:
    """Each step comes with the passes that follow it."""
    from irlens.core.costs.measure import measure_costs
    from irlens.core.costs.series import Meter

    meter = None
    for source, coming in steps:
        if isinstance(source, str):
            yield measure_costs(source, *target, coming)
        else:
            meter = meter or Meter(source.log, *target)
            yield meter.costs(source.index, coming)


def coarse_first(steps: Sequence[Step], wanted: Sequence[int]) -> list[int]:
    """A few steps from end to end, then the rest in order, and last those of nested compiles."""
    if len(wanted) <= 4 * _COARSE:
        return list(wanted)
    nested = [phase.steps for phase in phases_of(steps) if phase.is_nested]
    own = [index for index in wanted if not any(index in each for each in nested)]
    coarse = own[:: -max(len(own) // _COARSE, 1)][::-1]
    return list(dict.fromkeys([*coarse[::4], *coarse, *own, *wanted]))
