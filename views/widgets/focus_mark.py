"""Shows which pane gets the keys."""

from collections.abc import Mapping

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from irlens.views.widgets.text import restyle


class FocusMark(QObject):
    def __init__(self, parent: QObject, headings: Mapping[QWidget, QWidget]) -> None:
        """Each pane comes with the heading that lights up for it."""
        super().__init__(parent)
        self._headings = headings
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def _follow(self, _: QWidget | None, now: QWidget | None) -> None:
        if now is None:
            return
        for pane, heading in self._headings.items():
            restyle(heading, "focused", pane.isAncestorOf(now))
            heading.update()
