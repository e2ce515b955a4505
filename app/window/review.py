"""What goes to a reviewer: the report, and Markdown for the clipboard."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from irlens.app.jobs import inquiries as jobs
from irlens.app.presenters.inquiry import Inquiry, why_stopped
from irlens.app.report.content import DevicePart, Part, Report, StepDiff, ViewPart, report_command
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.app.worker.stream import stream
from irlens.core.reading.writing import write_atomically
from irlens.core.records.layout import Focus
from irlens.core.records.source import Diagnostic
from irlens.views.theme import current

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace


class Review(Inquiry):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.bench, "Writing the report")
        self._workspace = workspace
        self._path: str | None = None  # of the report that is under way
        self._parts: list[Part] = []
        self._step = 0
        self._copying = workspace.bench.workers.channel(Work.TEXT)
        workspace.bench.costs.changed.connect(self._write_if_ready)

    def copy_finding(self) -> None:
        """The one that is chosen in the list, or else the first."""
        from irlens.core.explain.markdown import finding_markdown

        pane, page = self._workspace.findings, self.document.page
        if pane.findings and page:
            finding = pane.findings[max(pane.list.currentIndex().row(), 0)]
            self._copy("finding", finding_markdown(finding, page.text, self.document.text_name))

    def copy_blame(self) -> None:
        from irlens.core.explain.markdown import blame_markdown

        if blame := self._workspace.costs.blame:
            self._copy("blame", blame_markdown(blame))

    def copy_diff(self) -> None:
        if sources := self._workspace.diff.sources:
            job = partial(jobs.diff_as_markdown, *sources, self._workspace.diff.title)
            self._copying.ask(job, partial(self._copy, "diff"), self._workspace.notices.complain)

    def choose_report(self) -> None:
        suggested = self._workspace.exporting.suggest("report") + ".html"
        endings = (".html", ".htm")
        if path := self._workspace.files.choose_target(
            "Export a report", suggested, "HTML (*.html)", endings
        ):
            self.write_report(path)

    def write_report(self, path: str) -> None:
        self.begin(partial(self._collect, path))

    def outdated(self) -> None:
        if self._path:
            self._stopped(Diagnostic("the steps changed while it was being made"))

    def _copy(self, what: str, markdown: str) -> None:
        QGuiApplication.clipboard().setText(markdown)
        self.bench.remarked.emit(f"Copied the {what} as Markdown")

    def _collect(self, path: str) -> None:
        document, views = self.document, self._workspace.panes.views
        self._path, self._parts, self._step = path, [], document.index
        request, in_sight = document.request_at(self._step, ""), self._workspace.graphs.tab
        shown = {in_sight.view.name: Focus().with_layers_of(in_sight.graph.focus_state)}
        requests = {name: replace(request, settings=tab.settings) for name, tab in views.items()}
        inputs = document.options.arrays.inputs
        job = partial(jobs.report_parts, document.timeline(), self._step, requests, shown, inputs)
        stream(self.channel, job, self._arrived, self._stopped)
        self.bench.costs.resume()

    def _arrived(self, parts: list[Part], is_last: bool) -> None:
        self._parts += parts
        self._write_if_ready()

    def _write_if_ready(self) -> None:
        costs, path = self.bench.costs, self._path
        if path is None or self.channel.is_busy:
            return
        if costs.stopped is CANCELLED:
            self._stopped(CANCELLED)
        elif costs.is_complete or costs.stopped:
            job = partial(jobs.report_page, self._report(), current().name)
            self.channel.ask(job, partial(self._write, path), self._stopped)

    def _write(self, path: str, html: bytes) -> None:
        self._path = None
        self._workspace.exporting.write(path, partial(write_atomically, path, html))

    def _report(self) -> Report:
        document = self.document
        views = tuple(part for part in self._parts if isinstance(part, ViewPart))
        return Report(
            document.input.name,
            self._command(views),
            document.pipeline.text,
            tuple(document.steps),
            tuple(self.bench.costs.all),
            tuple(part for part in self._parts if isinstance(part, StepDiff)),
            views,
            self._workspace.panes.notes.toPlainText(),
            self._step,
            self._workspace.costs.blame,
            next((part for part in self._parts if isinstance(part, DevicePart)), None),
        )

    def _command(self, views: tuple[ViewPart, ...]) -> str:
        """Empty where no file holds what the report is about."""
        document, sessions, options = self.document, self._workspace.sessions, self.document.options
        is_session = sessions.file and not sessions.has_unsaved_work
        path = sessions.file.path if sessions.file and is_session else document.input.path
        if not path or ((document.input.is_modified or any(options.arrays.inputs)) and not is_session):
            return ""
        step = document.start if document.log and document.pipeline.specs else self._step
        chosen = [
            ("-p", None if is_session else document.pipeline.text or None),
            ("--tool", options.engine.tool),
            ("--step", None if step == len(document.steps) - 1 else step),
            ("--function", options.function),
            ("--device", None if is_session else options.device),
            *(("--view", part.name) for part in views),
        ]
        return report_command(path, chosen)

    def _stopped(self, cause: Diagnostic) -> None:
        path, self._path = self._path, None
        if cause is CANCELLED:
            self.bench.remarked.emit(why_stopped("The report", cause))
        elif path:
            self._workspace.notices.complain(Diagnostic(f"it was not written: {cause.message}", file=path))
