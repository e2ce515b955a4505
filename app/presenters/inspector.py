"""The inspector, and beside it the history of the selected op."""

import os
from functools import partial

from irlens.app.document.workbench import Workbench
from irlens.app.jobs.inquiries import history
from irlens.app.jobs.ops import inspect_op
from irlens.app.presenters.registry import PanePresenter, register_pane
from irlens.app.worker.pool import Work
from irlens.app.worker.stream import stream
from irlens.core.reading.files import read_text
from irlens.core.records.diff import Event
from irlens.core.records.inspection import Inspection
from irlens.core.records.source import Diagnostic, InputError
from irlens.passes.runner import PipelineRun
from irlens.views.history import HistoryView
from irlens.views.inspector.pane import INVITATION, InspectorPane
from irlens.views.inspector.source import SourceWindow

_LARGEST_SOURCE = 2 << 20
_LOST = "The selected op is not in this step. It is selected again in a step that has it."


@register_pane("inspector", "op", rank=10)
class InspectorPresenter(PanePresenter):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget = self.pane = pane = InspectorPane()
        self._channel = bench.workers.channel(Work.INSPECTION, keep=32, delay_ms=20)
        self.refresh_when_shown(pane)
        self.selection.changed.connect(self.refresh)
        self.document.page_changed.connect(self._channel.drop)
        self.document.page_changed.connect(pane.show_busy)
        self.document.options_changed.connect(self.refresh)
        bench.findings.changed.connect(self._show_findings)
        pane.op_selected.connect(self.selection.select)
        pane.pass_requested.connect(bench.add_pass)
        pane.source_requested.connect(self._open_source)
        pane.find_source = self._find_source

    def _find_source(self, file: str) -> str | None:
        """Beside the input, or in the working folder. Even asking about a network path would reach out."""
        folders = (os.path.dirname(self.document.input.path or ""), "")
        paths = () if file[:2].strip("/\\") == "" else (os.path.join(folder, file) for folder in folders)
        return next(filter(os.path.isfile, paths), None)

    def _open_source(self, path: str, line: int) -> None:
        def read() -> str:
            if os.path.getsize(path) > _LARGEST_SOURCE:
                raise InputError("it is too large for a source file", file=path)
            return read_text(path)

        self.bench.io.run(
            read,
            lambda text: SourceWindow(self.pane, path, text, line),
            lambda cause: self.bench.remarked.emit(str(cause)),
        )

    def refresh(self) -> None:
        request, op = self.document.request(), self.selection.op
        if request is None or op is None:
            self._channel.drop()
            self.pane.show_message(_LOST if self.selection.is_lost else INVITATION)
        elif self.pane.isVisible():
            self.pane.show_busy()
            job = partial(inspect_op, request, op)
            self._channel.ask(job, self._show, lambda cause: self.pane.show_message(cause.message))

    def _show(self, inspection: Inspection) -> None:
        self.pane.show_inspection(inspection)
        self._show_findings()

    def _show_findings(self) -> None:
        if site := self.selection.site:
            self.pane.show_findings(self.bench.findings.about(site))


@register_pane("history", "op", rank=20)
class HistoryPresenter(PanePresenter):
    """The history belongs to the op that the user chose, so stepping does not work it out again."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget = self.view = view = HistoryView()
        view.counted.connect(self.counted)
        self._events: list[Event] = []
        self._remark = ""
        self._asked: tuple[PipelineRun, int, int] | None = None
        self._channel = bench.workers.channel(Work.SURVEYS, "Tracing the op", delay_ms=50)
        self.selection.chosen.connect(self._trace)
        self.selection.changed.connect(self.refresh)
        self.document.runner.finished.connect(self.refresh)
        view.event_chosen.connect(lambda event: self.document.go_to(event.step))

    @property
    def _is_current(self) -> bool:
        return self._asked is not None and self._asked[0] == self.document.timeline()

    def refresh(self) -> None:
        if self.selection.op is not None and not self._is_current:
            self._trace()
        guess = "This op is a guess at what the selected one became. " if self.selection.is_guess else ""
        self.view.show_events(self._events, self.document.steps, self.document.index, guess + self._remark)

    def _trace(self) -> None:
        page, op = self.document.page, self.selection.op
        self._channel.drop()
        self._asked = None
        if page is None or op is None or len(self.document.steps) < 2 or self.document.runner.is_running:
            self._show([], "")
        else:
            self._asked = self.document.timeline(), page.index, op
            self._show([], "Tracing…")
            stream(self._channel, partial(history, *self._asked), self._arrived, self._stopped)

    def _arrived(self, more: list[Event], is_last: bool) -> None:
        if self._is_current:
            for event in more:
                if event.site:
                    self.selection.add_waypoint(event.step, event.site.op)
        events = sorted([*self._events, *more], key=lambda event: event.step)
        self._show(events, "" if is_last else "Tracing…")

    def _stopped(self, cause: Diagnostic) -> None:
        self._show(self._events, f"Stopped: {cause.message}")

    def _show(self, events: list[Event], remark: str) -> None:
        self._events, self._remark = events, remark
        self.view.show_events(events, self.document.steps, self.document.index, remark)
