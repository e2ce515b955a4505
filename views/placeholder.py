"""What a pane shows when it has nothing else: why, and what would fill it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QStackedWidget, QVBoxLayout, QWidget

from irlens.views.theme import ui_font
from irlens.views.widgets.layouts import on_base
from irlens.views.widgets.text import restyle, summary_label

_LONGEST = 1200


class Placeholder(QWidget):
    activated = Signal()

    def __init__(self) -> None:
        super().__init__()
        on_base(self)
        self.title, self.detail, self.button = summary_label(), summary_label("muted"), QPushButton()
        self.title.setFont(ui_font(1.15, bold=True))
        self.button.setProperty("primary", True)
        self.button.clicked.connect(self.activated)
        column = QVBoxLayout(self)
        column.setContentsMargins(28, 8, 28, 8)
        column.addStretch(4)
        for label in (self.title, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addWidget(self.button, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addStretch(5)
        self.button.hide()

    def show_message(self, title: str, detail: str = "", error: bool = False, button: str = "") -> None:
        self.title.setText(title[:_LONGEST])
        restyle(self.title, "tone", "error" if error else "")
        self.detail.setText(detail[:_LONGEST])
        self.button.setText(button)
        self.button.setVisible(bool(button))


class Pages(QStackedWidget):
    """The `content` of a pane, or a message in its place."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.placeholder, self.content = Placeholder(), content
        self.addWidget(self.placeholder)
        self.addWidget(content)

    @property
    def shows_content(self) -> bool:
        return self.currentWidget() is self.content

    def show_content(self) -> None:
        self.setCurrentWidget(self.content)

    def show_message(self, title: str, detail: str = "", error: bool = False, button: str = "") -> None:
        self.placeholder.show_message(title, detail, error, button)
        self.setCurrentWidget(self.placeholder)
