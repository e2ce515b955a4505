"""What a pane shows when it has nothing else: why, and what would fill it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QPushButton, QVBoxLayout, QWidget

from irlens.views.theme import ui_font

_LONGEST = 1200


class Placeholder(QWidget):
    activated = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.title, self.detail, self.button = QLabel(), QLabel(), QPushButton()
        self.title.setFont(ui_font(1.15, bold=True))
        self.detail.setProperty("tone", "muted")
        self.button.setProperty("primary", True)
        self.button.clicked.connect(self.activated)
        column = QVBoxLayout(self)
        column.setContentsMargins(28, 8, 28, 8)
        column.addStretch(4)
        for label in (self.title, self.detail):
            label.setTextFormat(Qt.TextFormat.PlainText)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setWordWrap(True)
            label.setMinimumWidth(1)  # a long word must not widen the pane
            column.addWidget(label)
        column.addWidget(self.button, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addStretch(5)
        self.button.hide()

    def show_message(self, title: str, detail: str = "", error: bool = False, button: str = "") -> None:
        self.title.setText(title[:_LONGEST])
        self.title.setProperty("tone", "error" if error else "")
        self.title.style().polish(self.title)
        self.detail.setText(detail[:_LONGEST])
        self.button.setText(button)
        self.button.setVisible(bool(button))
