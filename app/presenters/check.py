"""The Check pane, and the marks that its verdicts leave in the step list."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from irlens.app.document.workbench import Workbench
from irlens.app.jobs import inquiries as jobs
from irlens.app.presenters.inquiry import Inquiry, why_stopped
from irlens.app.presenters.registry import PaneCommand, register_pane
from irlens.app.worker.stream import stream
from irlens.core.records.comparison import Verdict
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import Step
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.compare.check import CheckPane


@register_pane(
    "check",
    "results",
    rank=40,
    commands=[PaneCommand("check", "Check the results of each step", "K", lambda p: p.check())],
)
class CheckPresenter(Inquiry):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Checking results")
        self.widget: Holder[CheckPane] = Holder("irlens.views.compare.check:CheckPane", self._connect)
        self.verdicts: list[Verdict] = []

    def check(self) -> None:
        self._show([], [])
        self.begin(self._ask)

    def outdated(self) -> None:
        self._mark([])
        self.widget.pane.show_empty("The steps as they are now have not been simulated.")

    def _connect(self, pane: CheckPane) -> None:
        pane.check_requested.connect(self.check)
        pane.step_chosen.connect(self._go_to)

    def _go_to(self, step: int) -> None:
        if site := next((each.op for each in self.verdicts if each.step == step), None):
            self.selection.select_in_step(step, site.line, site.column)
        else:
            self.document.go_to(step)

    def _ask(self) -> None:
        steps = list(self.document.steps)  # a log may grow meanwhile
        self._show(steps, [])
        job = partial(
            jobs.check, self.document.timeline(), self.document.target, self.document.options.arrays.inputs
        )
        stream(self.channel, job, lambda more, _: self._show(steps, [*self.verdicts, *more]), self._stopped)

    def _show(self, steps: list[Step], verdicts: list[Verdict]) -> None:
        wrong = next((each for each in verdicts if each.status == "differs"), None)
        is_new = wrong not in self.verdicts
        self._mark(verdicts)
        if wrong and wrong.op and is_new:
            self._go_to(wrong.step)
        if steps:
            self.widget.pane.show_verdicts(steps, verdicts)
        else:
            self.widget.pane.show_empty("Waiting for the pipeline…")

    def _mark(self, verdicts: list[Verdict]) -> None:
        self.verdicts = verdicts
        self.bench.checked.emit(verdicts)

    def _stopped(self, cause: Diagnostic) -> None:
        pane, why = self.widget.pane, why_stopped("The check", cause)
        if not self.verdicts:
            pane.show_empty(why)
        elif all(each.status != "differs" for each in self.verdicts):
            pane.summary.setText(f"{why} It got as far as step {self.verdicts[-1].step}.")
