"""What the presenters of blame, check, compare and sweep have in common."""

from collections.abc import Callable, Hashable

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.registry import PanePresenter
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.core.records.source import Diagnostic


class Inquiry(PanePresenter):
    """A question about the steps. It waits for the pipeline to end, and its answer goes when they change."""

    def __init__(self, bench: Workbench, activity: str) -> None:
        super().__init__(bench)
        self.channel = bench.workers.channel(Work.INQUIRIES, activity)
        self._about: Hashable = None
        self._waiting: Callable[[], object] | None = None
        self.document.opened.connect(self._give_up)
        self.document.steps_changed.connect(self._look)
        self.document.options_changed.connect(self._look)
        self.document.runner.finished.connect(self._go_on)
        bench.workers.cancelled.connect(self._give_up)

    def subject(self) -> Hashable:
        """What the answer depends on."""
        return self.document.signature

    def outdated(self) -> None:
        """Takes the answer away."""

    def begin(self, ask: Callable[[], object]) -> None:
        self.channel.drop()
        self._waiting = ask
        if not self.document.runner.is_running:
            self._go_on()

    def _go_on(self) -> None:
        ask, self._waiting = self._waiting, None
        if ask and self.document.steps:
            self._about = self.subject()
            ask()

    def _give_up(self) -> None:
        if self._waiting:
            self._waiting = None
            self.outdated()

    def _look(self) -> None:
        if self._about is not None and self._about != self.subject():
            self._about = None
            self.channel.drop()
            self.outdated()


def why_stopped(what: str, cause: Diagnostic) -> str:
    if cause is CANCELLED:
        return f"{what} was cancelled."
    return f"{what} failed: {cause.file and f'{cause.file}: '}{cause.message}"
