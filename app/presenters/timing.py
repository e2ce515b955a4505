"""The Timing pane."""

from __future__ import annotations

from typing import TYPE_CHECKING

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.registry import PaneCommand, PanePresenter, register_pane
from irlens.core.records.timing import PassTime
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.timing import TimingPane


@register_pane("timing", "results", rank=35, commands=[PaneCommand("timing", "Time of each pass")])
class TimingPresenter(PanePresenter):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget: Holder[TimingPane] = Holder(
            "irlens.views.timing:TimingPane", lambda pane: pane.pass_chosen.connect(self._go_to)
        )
        self.refresh_when_shown(self.widget)
        self.document.steps_changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.widget.isVisible():
            self.widget.pane.show_timing(self.document.log.timing if self.document.log else None)

    def _go_to(self, timed: PassTime) -> None:
        """Its slowest run, where the report tells them apart, and else its last."""
        steps = [self.document.steps[index] for index in timed.steps if index < len(self.document.steps)]
        if steps:
            self.document.go_to(max(steps, key=lambda step: (step.seconds or 0, step.index)).index)
