"""The status bar: where the user is, what is being worked on, and the way to cancel it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.base import Presenter
from irlens.core.support.phrasing import counted
from irlens.views.widgets.layouts import row
from irlens.views.widgets.text import ElidedLabel, plain_label, text_button

_SHOW_WORK_AFTER_MS, _REMARK_MS = 250, 6000


class StatusPresenter(Presenter):
    def __init__(self, bench: Workbench, bar: QStatusBar) -> None:
        super().__init__(bench)
        self.place, self.activity = ElidedLabel(), plain_label(tone="muted")
        self.place.setContentsMargins(8, 0, 0, 0)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(120)
        self.cancel = text_button("Cancel", "Stop what is running (Esc)")
        self.cancel.setStyleSheet("padding: 0 5px")
        self.work = QWidget()
        self.work.setLayout(row(self.activity, self.progress, self.cancel, spacing=8))
        bar.addWidget(self.place, 1)
        bar.addPermanentWidget(self.work)
        self.work.hide()
        self._patience = QTimer(self, singleShot=True, interval=_SHOW_WORK_AFTER_MS)
        self._patience.timeout.connect(self.work.show)
        self.cancel.clicked.connect(bench.workers.cancel)
        bench.workers.activity_changed.connect(self._show_work)
        bench.remarked.connect(lambda text: bar.showMessage(text and f" {text}", _REMARK_MS))
        for signal in (self.document.index_changed, self.document.page_changed, self.selection.changed):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        document, ops, site = self.document, self.selection.ops, self.selection.site
        parts = []
        if document.steps:
            step = document.steps[document.index]
            parts.append(f"Step {step.index:,} of {len(document.steps) - 1:,}: {step.name}")
        parts += [counted(ops.count, "op")] if ops else []
        if site:
            parts.append(f"line {site.line:,}" + ", a guess at what the op became" * self.selection.is_guess)
        parts += [f"{len(others) + 1:,} selected"] if (others := self.selection.others) else []
        self.place.setText("   ·   ".join(parts))

    def _show_work(self) -> None:
        activities, runner = self.bench.workers.activities, self.document.runner
        self.activity.setText(", ".join(activities)[:100] + "…")
        self.progress.setRange(0, len(runner.pipeline.entries) if runner.running else 0)
        self.progress.setValue(runner.running or 0)
        if not activities:
            self._patience.stop()
            self.work.hide()
        elif not self._patience.isActive():
            self._patience.start()
