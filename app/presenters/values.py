"""The Values pane: while it is in sight, the step on show is run on the user's arrays."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from irlens.app.document.workbench import Workbench
from irlens.app.jobs.values import run_values
from irlens.app.presenters.registry import PanePresenter, register_pane
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.core.records.arrays import ArrayFile, Values
from irlens.core.records.source import Diagnostic, InputError
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.values import ValuesPane

_STEPPING_PAUSE_MS = 200
_TITLES = {"inputs": "Choose an input", "expected": "Choose an expected result"}


@register_pane("values", "results", rank=25)
class ValuesPresenter(PanePresenter):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget: Holder[ValuesPane] = Holder("irlens.views.values:ValuesPane", self._connect)
        self._channel = bench.workers.channel(Work.DEVICE, "Simulating", keep=8, delay_ms=_STEPPING_PAUSE_MS)
        self.refresh_when_shown(self.widget)
        for changed in (self.document.opened, self.document.page_changed, self.document.options_changed):
            changed.connect(self.refresh)
        self.document.runner.finished.connect(self.refresh)
        self.document.index_changed.connect(self.refresh)

    def refresh(self) -> None:
        self._channel.drop()
        if not self.widget.isVisible():
            return
        if self.document.awaits_step:
            self.widget.pane.show_message("", "Running the pipeline…")
        elif page := self.document.page:
            self.widget.pane.show_busy()
            job = partial(run_values, page.text, *self.document.target, self.document.options.arrays)
            self._channel.ask(job, self._show, self._failed)
        else:
            self.widget.pane.show_message("", "The step on show is run here.")

    def _connect(self, pane: ValuesPane) -> None:
        pane.choice_requested.connect(self._choose)
        pane.removal_requested.connect(lambda kind, place: self._put(kind, place, None))
        pane.run_requested.connect(self.refresh)

    def _choose(self, kind: str, place: int) -> None:
        folder = os.path.dirname(self.document.input.path or "")
        if path := QFileDialog.getOpenFileName(self.widget, _TITLES[kind], folder, "NumPy arrays (*.npy)")[0]:
            try:
                self._put(kind, place, ArrayFile.at(path))
            except InputError as error:
                self.document.failed.emit(error.diagnostic)

    def _put(self, kind: str, place: int, file: ArrayFile | None) -> None:
        options = self.document.options
        files = [*getattr(options.arrays, kind), *[None] * (place + 1)]
        files[place] = file
        while files and files[-1] is None:
            files.pop()
        self.document.choose(replace(options, arrays=replace(options.arrays, **{kind: tuple(files)})))

    def _show(self, values: Values) -> None:
        failure = values.failure and self.document.placed(values.failure)
        self.widget.pane.show_values(replace(values, failure=failure), self.document.options.arrays)

    def _failed(self, cause: Diagnostic) -> None:
        if cause is CANCELLED:
            title, why = "Nothing was run", "The simulation was cancelled."
        else:
            title, why = "This step cannot be run", str(self.document.placed(cause))
        self.widget.pane.show_message(title, why, cause is not CANCELLED, "Try again")
