"""The table of dispatches: while it is in sight, those of the step on show."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from irlens.app.document.workbench import Workbench
from irlens.app.jobs.dispatches import dispatch_milestones, dispatch_table, milestone_op
from irlens.app.presenters.registry import PaneCommand, PanePresenter, register_pane
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.core.reading.logs.phases import end_of_flow
from irlens.core.records.dispatches import DispatchRow, Milestone
from irlens.core.records.source import Diagnostic, Site
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.dispatches import DispatchesPane

_STEPPING_PAUSE_MS = 60


@register_pane(
    "dispatches", "results", rank=27, commands=[PaneCommand("dispatch-table", "Table of dispatches")]
)
class DispatchesPresenter(PanePresenter):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget: Holder[DispatchesPane] = Holder("irlens.views.dispatches:DispatchesPane", self._connect)
        self._text: str | None = None  # that the rows are of
        self._channel = bench.workers.channel(Work.VIEWS, "Analysing", keep=8, delay_ms=_STEPPING_PAUSE_MS)
        self._followed = ""  # the dispatch whose milestones are on show
        self._searching = bench.workers.channel(Work.TEXT, keep=8)  # that worker has read the log
        self.document.opened.connect(lambda: self._follow("") if self._followed else None)
        self.refresh_when_shown(self.widget)
        for changed in (self.document.opened, self.document.page_changed, self.document.options_changed):
            changed.connect(self.refresh)
        self.selection.changed.connect(self._show_selection)

    def refresh(self) -> None:
        self._channel.drop()
        if not self.widget.isVisible():
            return
        if request := self.document.request():
            job = partial(dispatch_table, request)
            self._channel.ask(job, partial(self._show, request.text), self._failed)
        else:
            self.widget.pane.show_message("", "The dispatches of the step on show are listed here.")

    @property
    def _is_current(self) -> bool:
        return self.document.page is not None and self.document.page.text == self._text

    def _connect(self, pane: DispatchesPane) -> None:
        pane.site_selected.connect(self._select)
        pane.dispatch_chosen.connect(self.bench.dispatch_chosen)
        pane.dispatch_clicked.connect(self._follow)
        pane.milestone_chosen.connect(self._go_to)
        pane.placeholder.activated.connect(lambda: self.document.go_to(self._end_of_flow() or 0))

    def _follow(self, name: str) -> None:
        if name != self._followed:
            self._followed, pane = name, self.widget.pane
            self._searching.drop()
            pane.show_milestones(())
            if name and (log := self.document.log):
                job = partial(dispatch_milestones, log.log, name)
                self._searching.ask(job, pane.show_milestones, self.remark_on)

    def _go_to(self, milestone: Milestone) -> None:
        self.document.go_to(milestone.step)
        self.selection.look_for(partial(milestone_op, self._followed, milestone.title))

    def _select(self, site: Site) -> None:
        if self._is_current:
            self.selection.select(site.op)

    def _show(self, text: str, answer: tuple[list[DispatchRow], str]) -> None:
        self._text, (rows, sentence) = text, answer
        if rows:
            self.widget.pane.show_rows(rows, sentence, self.document.log is not None)
            self._show_selection()
        else:
            step = self._end_of_flow()
            offer = "" if step in (None, self.document.index) else "Go to the end of flow, which has them all"
            self.widget.pane.show_message("No dispatches", sentence, button=offer)

    def _end_of_flow(self) -> int | None:
        return end_of_flow(self.document.log.steps) if self.document.log else None

    def _show_selection(self) -> None:
        if self.widget.isVisible() and self._is_current:
            self.widget.pane.select(self.selection.op)

    def _failed(self, cause: Diagnostic) -> None:
        why = "It was cancelled." if cause is CANCELLED else str(self.document.placed(cause))
        self.widget.pane.show_message("The dispatches are not listed", why, cause is not CANCELLED)
