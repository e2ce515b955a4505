"""The device pane: while it is in sight, the step on show is simulated in the background."""

from __future__ import annotations

import threading
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from irlens.app.document.findings import finding_of
from irlens.app.document.workbench import Workbench
from irlens.app.presenters.registry import PanePresenter, register_pane
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.core.explain.device_run import run_on_device
from irlens.core.records.source import Diagnostic, Site
from irlens.views.placeholder import Placeholder

if TYPE_CHECKING:
    from irlens.core.records.trace import Run
    from irlens.views.device.pane import DevicePane

_STEPPING_PAUSE_MS = 200


@register_pane("device", "results", rank=20)
class DevicePresenter(PanePresenter):
    """The pane is made for the first run, since it needs NumPy, which is imported in a thread meanwhile."""

    csv_requested = Signal(object)  # the ops

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.widget = self._pages = QStackedWidget()
        self.pane: DevicePane | None = None
        self._waiting = Placeholder()
        self._pages.addWidget(self._waiting)
        self.run: Run | None = None  # of the step on show
        self._asked: object = None
        self._channel = bench.workers.channel(Work.DEVICE, "Simulating", keep=4, delay_ms=_STEPPING_PAUSE_MS)
        self.refresh_when_shown(self.widget)
        self.document.opened.connect(self._start_over)
        self.document.page_changed.connect(self._start_over)
        self.document.options_changed.connect(self.refresh)
        self.document.runner.finished.connect(self.refresh)
        self.document.index_changed.connect(self.refresh)
        self.selection.changed.connect(self._show_selection)

    def refresh(self) -> None:
        page, options = self.document.page, self.document.options
        arguments = (page.text, options.function, options.device, options.arrays.inputs) if page else None
        if arguments == self._asked:
            return
        self._channel.drop()
        self._asked = self.run = None
        self.bench.findings.post("device", ())
        if not (arguments and self.widget.isVisible()):
            if self.pane:
                self.pane.show_empty("The step on show is simulated here.")
        elif self.document.awaits_step:
            self._show_busy("Running the pipeline…")
        else:
            self._asked = arguments
            self._show_busy("Simulating…")
            self._channel.ask(partial(run_on_device, *arguments), self._show, self._failed)

    def _show_busy(self, text: str) -> None:
        if self.pane:
            self.pane.show_busy(text)
        else:
            self._waiting.show_message("", text)
            threading.Thread(target=import_module, args=("numpy",)).start()

    def simulate_again(self) -> None:
        """A device file may have changed, or the last run was cancelled."""
        self._channel.forget()
        self._start_over()

    def _start_over(self) -> None:
        self._asked = ()
        self.refresh()

    def _pane(self) -> DevicePane:
        if self.pane is None:
            from irlens.views.device.pane import DevicePane

            self.pane = DevicePane()
            self._pages.setCurrentIndex(self._pages.addWidget(self.pane))
            self.pane.site_selected.connect(self._clicked)
            self.pane.ops.csv_requested.connect(self.csv_requested)
            self.pane.pass_requested.connect(self.bench.add_pass)
            self.pane.run_requested.connect(self.simulate_again)
        return self.pane

    def _show(self, run: Run) -> None:
        self.run = run
        self._pane().show_run(run)
        # An op that the simulator cannot run is no fault of the IR.
        faults = [
            finding_of(
                fault.diagnostic, "run stopped" if run.stopped and fault is run.faults[-1] else fault.kind
            )
            for fault in run.faults
            if fault.kind != "unsupported"
        ]
        # A model may have dozens of faults, which would hide what cures them.
        remedies = [each for each in run.advice if each.action] if faults else []
        advice = [each for each in run.advice if each not in remedies]
        rest = [*faults[1:], *advice, *map(finding_of, run.findings)]
        self.bench.findings.post("device", [*faults[:1], *remedies, *rest])
        self._show_selection()

    def _failed(self, cause: Diagnostic) -> None:
        if cause is CANCELLED:
            self._pane().show_empty("The simulation was cancelled.")
        else:
            self._pane().show_error(self.document.placed(cause))

    def _show_selection(self) -> None:
        if self.pane and self.run:
            self.pane.select(self.selection.site)

    def _clicked(self, site: Site) -> None:
        if self.run:
            self.selection.select(site.op)
