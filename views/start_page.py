"""What the window shows while nothing is open: examples and recent files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QScrollArea, QWidget

from irlens.core.records.examples import Example
from irlens.views.theme import mono_font, ui_font
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.text import ElidedLabel, plain_label

_COLUMNS, _WIDTH, _RECENT = 3, 1080, 6
_INTRO = "Step through the passes of an MLIR compiler, and see what each one did, why, and what it costs."


class Card(QFrame):
    clicked = Signal()

    def __init__(self, title: str, summary: str, code: str) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(title)
        self.setProperty("card", True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        heading, footer = ElidedLabel(title, tone=""), ElidedLabel(code)
        heading.setFont(ui_font(1.05, bold=True))
        footer.setFont(mono_font(0.85))
        body = [plain_label(summary, wrap=True), None] if summary else []
        self.setLayout(column(heading, *body, footer, margins=(13, 10, 13, 10), spacing=4))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


class StartPage(QScrollArea):
    open_requested = Signal()
    path_chosen = Signal(str)
    example_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)

    def offer(self, examples: Sequence[Example], recent: Sequence[str]) -> None:
        title, button = plain_label("irlens"), QPushButton("Open a file or log…")
        title.setFont(ui_font(2.2, bold=True))
        button.setProperty("primary", True)
        button.clicked.connect(self.open_requested)
        page = column(title, plain_label(_INTRO, "muted", wrap=True), spacing=6)
        page.addSpacing(8)
        page.addLayout(row(button, plain_label("or drop one here, or paste IR", "muted"), None, spacing=10))
        sections: dict[str, list[Card]] = {"RECENT": [], "EXAMPLES": []}
        for path in recent[:_RECENT]:
            sections["RECENT"].append(card := Card(Path(path).name, "", str(Path(path).parent)))
            card.clicked.connect(lambda path=path: self.path_chosen.emit(path))
        for each in examples:
            sections["EXAMPLES"].append(card := Card(each.title, each.summary, each.pipeline or "no passes"))
            card.clicked.connect(lambda name=each.name: self.example_chosen.emit(name))
        for name, cards in sections.items():
            if cards:
                heading = plain_label(name, "muted")
                heading.setFont(ui_font(0.82, bold=True))
                page.addSpacing(14)
                page.addWidget(heading)
                page.addLayout(_grid(cards))
        body, frame = QWidget(maximumWidth=_WIDTH), QWidget()
        body.setLayout(page)
        centred = row(None, body, None)
        centred.setStretch(1, 100)
        frame.setLayout(column(None, centred, None, None, margins=(32, 20, 32, 20)))
        self.setWidget(frame)


def _grid(cards: Sequence[Card]) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(10)
    for number, card in enumerate(cards):
        grid.addWidget(card, *divmod(number, _COLUMNS))
    for number in range(_COLUMNS):
        grid.setColumnStretch(number, 1)
    return grid
