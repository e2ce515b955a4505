"""The steps of a document, in a form that can be sent to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

from irlens.app.jobs.opening import LogName, LogStep, TextSource
from irlens.core.records.steps import Step


@dataclass(frozen=True, slots=True)
class Route:
    """The first steps of a log, if any, and then steps with their texts."""

    log: LogName | None
    log_steps: int
    rest: tuple[tuple[Step, str], ...]

    def source(self, index: int) -> TextSource:
        if self.log and index < self.log_steps:
            return LogStep(self.log, index)
        return self.rest[index - self.log_steps][1]


class RouteTimeline:
    def __init__(self, route: Route) -> None:
        self._route, self._log = route, route.log.timeline() if route.log else None
        logged = self._log.steps[: route.log_steps] if self._log else ()
        self.steps: Sequence[Step] = [*logged, *(step for step, _ in route.rest)]

    def text(self, index: int) -> str:
        if self._log and index < self._route.log_steps:
            return self._log.text(index)
        return self._route.rest[index - self._route.log_steps][1]
