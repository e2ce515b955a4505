"""What every presenter has to hand."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from irlens.app.document.workbench import Workbench
from irlens.core.records.source import Diagnostic


class Presenter(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.bench, self.document, self.selection = bench, bench.document, bench.selection

    def refresh(self) -> None:
        """Brings the pane up to date."""

    def remark_on(self, cause: Diagnostic) -> None:
        self.bench.remarked.emit(cause.message)

    def refresh_when_shown(self, pane: QWidget) -> None:
        """For a pane whose work is done only while it is in sight."""
        pane.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.refresh()
        return False
