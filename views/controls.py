"""Small parts that the drawn panes share."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QToolButton, QWidget

from irlens.views.style import icon

_BUSY_DELAY_MS = 200


def icon_button(name: str, tip: str, act: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(name))
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(act)
    return button


def action_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setDefaultAction(action)
    return button


class BusyTag(QLabel):
    """Floats over a picture that is out of date. It waits a moment, so that quick work does not flicker."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("card", True)
        self.setProperty("tone", "muted")
        self.setMargin(5)
        self.hide()
        self._delay = QTimer(self, singleShot=True, interval=_BUSY_DELAY_MS)
        self._delay.timeout.connect(self.show)

    def start(self, text: str) -> None:
        self.setText(text)
        self.adjustSize()
        if parent := self.parentWidget():  # the corners hold a breadcrumb and buttons
            self.move((parent.width() - self.width()) // 2, 34)
        self.raise_()
        self._delay.start()

    def stop(self) -> None:
        self._delay.stop()
        self.hide()
