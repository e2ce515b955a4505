"""A strip that says one thing and offers what to do about it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from irlens.core.records.diagram import Role
from irlens.core.support.phrasing import shortened
from irlens.views.controls import icon_button
from irlens.views.painting import plain_tooltip
from irlens.views.theme import current
from irlens.views.widgets.layouts import clear, row
from irlens.views.widgets.text import plain_label

Offer = tuple[str, Callable[[], object]]
_MAX_LENGTH = 300


class Banner(QWidget):
    def __init__(self) -> None:
        super().__init__(visible=False)
        self.label = plain_label(wrap=True)
        self.label.setMinimumWidth(60)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._role, self._offers = Role.PLAIN, row()
        close = icon_button("close", "Dismiss", self.hide)
        self.setLayout(
            row(self.label, self._offers, close, margins=(12, 4, 4, 4), spacing=8, grow=self.label)
        )

    def say(self, role: Role, text: str, offers: Sequence[Offer] = ()) -> None:
        self._role = role
        self.label.setText(shortened(text, _MAX_LENGTH))
        self.label.setToolTip(plain_tooltip(text) if len(text) > _MAX_LENGTH else "")
        clear(self._offers)
        self.buttons = [QPushButton(title) for title, _ in offers]
        for button, (_, act) in zip(self.buttons, offers, strict=True):
            button.clicked.connect(lambda _=False, act=act: act())
            self._offers.addWidget(button)
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        swatch = current().role(self._role)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), swatch.fill)
            painter.fillRect(QRect(0, 0, 3, self.height()), swatch.stroke)
            painter.fillRect(QRect(0, self.height() - 1, self.width(), 1), current().border)
