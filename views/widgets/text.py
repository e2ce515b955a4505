"""Showing a user's text where Qt would otherwise read it as markup."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QToolButton, QWidget


def plain_label(text: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("tone", tone)
    return label


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class ElidedLabel(QLabel):
    """One line that gives way instead of widening its pane."""

    def __init__(self, text: str = "", tone: str = "muted") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, self.alignment(), text)


def summary_label(tone: str = "") -> QLabel:
    """Sentences that can be copied. A long word does not widen the pane."""
    label = plain_label(tone=tone, wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)
    return label


def text_button(text: str, tip: str = "", checkable: bool = False) -> QToolButton:
    button = QToolButton()
    button.setText(text.replace("&", "&&"))
    button.setToolTip(tip)
    button.setCheckable(checkable)
    return button
