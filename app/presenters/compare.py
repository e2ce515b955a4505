"""The Compare pane. A is what the window has open, and B another pipeline or another file."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from irlens.app.document.workbench import Workbench
from irlens.app.jobs import inquiries as jobs
from irlens.app.jobs.opening import source_in
from irlens.app.presenters.inquiry import Inquiry, why_stopped
from irlens.app.presenters.registry import PaneCommand, register_pane
from irlens.core.records.comparison import Comparison
from irlens.core.records.source import Diagnostic, InputError
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import PipelineRun
from irlens.views.steps.pipeline_prompt import PipelinePrompt
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.compare.pane import ComparePane


@register_pane(
    "compare",
    "results",
    rank=50,
    commands=[
        PaneCommand("compare-pipeline", "Compare with another pipeline…", "M", lambda p: p.choose_pipeline()),
        PaneCommand("compare-file", "Compare with a log or file…", "Shift+M", lambda p: p.choose_file()),
        PaneCommand("compare-folder", "Compare with a dump folder…", "", lambda p: p.choose_folder()),
        PaneCommand(
            "divergence",
            "First difference between the two",
            run=lambda p: p.widget.pane.go_to_divergence(),
            enabled=lambda p: p.comparison and p.comparison.first_divergence is not None,
        ),
    ],
    buttons={"compare-pipeline": "With a pipeline…", "compare-file": "With a log or file…"},
)
class ComparePresenter(Inquiry):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Comparing")
        self.widget: Holder[ComparePane] = Holder(
            "irlens.views.compare.pane:ComparePane", lambda pane: pane.pair_chosen.connect(self._show_pair)
        )
        self.comparison: Comparison | None = None
        self._other: PipelineRun | None = None
        self._last_typed: str | None = None

    def choose_pipeline(self) -> None:
        def submit(text: str) -> None:
            try:
                self.with_pipeline(text)
                prompt.accept()
            except InputError as error:
                prompt.refuse(error.diagnostic)

        own = self.document.pipeline.text
        prompt = PipelinePrompt(
            self.widget.window(), own, own if self._last_typed is None else self._last_typed
        )
        prompt.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        prompt.submitted.connect(submit)
        self.bench.passes_listed.connect(prompt.set_passes, Qt.ConnectionType.SingleShotConnection)
        prompt.open()
        self.bench.list_passes()

    def choose_file(self) -> None:
        folder = os.path.dirname(self.document.input.path or "")
        if path := QFileDialog.getOpenFileName(self.widget, "Compare with a log, IR or a session", folder)[0]:
            self.with_file(path)

    def choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self.widget, "Compare with a dump folder"):
            self.with_file(path)

    def with_pipeline(self, text: str) -> None:
        """It starts where A's does, or on a plain log at the step on show. Raises `InputError`."""

        def ask() -> None:
            document = self.document
            start = document.index if document.log and not document.pipeline.entries else document.start
            job = partial(jobs.continued, document.timeline(start), passes)
            self._ask(job, ("this pipeline", "the other pipeline"))

        passes, self._last_typed = parse_pipeline(text), text
        self.begin(ask)

    def with_file(self, path: str) -> None:
        def ask() -> None:
            document, options = self.document, self.document.options
            passes = parse_pipeline(document.pipeline.text)
            job = partial(jobs.timeline_of_file, path, passes, options.engine, options.device, options.module)
            self._ask(job, (document.input.name, os.path.basename(path)))

        self.begin(ask)

    def outdated(self) -> None:
        self._clear("The steps as they are now have not been compared with others.")

    def _clear(self, why: str) -> None:
        self.comparison = self._other = None
        self.bench.versus_chosen.emit(None)
        self.widget.pane.show_empty(why)

    def _ask(self, other: partial[PipelineRun], labels: tuple[str, str]) -> None:
        own, target = self.document.timeline(), self.document.target

        def opened(run: PipelineRun) -> None:
            self._other = run
            self.channel.ask(partial(jobs.align, own, run, labels), partial(aligned, run), self._stopped)

        def aligned(run: PipelineRun, outline: Comparison) -> None:
            self._show(outline)
            self.channel.ask(partial(jobs.compare, own, run, labels, target), self._show, self._stopped)

        self._clear(f"Waiting for {labels[1]}…")
        self.channel.ask(other, opened, self._stopped)

    def _show(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.widget.pane.show_comparison(comparison)

    def _stopped(self, cause: Diagnostic) -> None:
        if self.comparison:
            self.widget.pane.summary.setText(why_stopped("Comparing", cause))
        else:
            self._clear(why_stopped("Comparing", cause))

    def _show_pair(self, own: int, other: int) -> None:
        if self.comparison and self._other:
            step = self.comparison.right.steps[other]
            self.bench.versus_chosen.emit((own, f"B {other} {step.name}", source_in(self._other, other)))
            self.document.go_to(own)
            if step.failed:
                cause = step.error.message if step.error else "it gave no reason"
                self.bench.remarked.emit(f"In B, {step.name} failed: {cause}")
