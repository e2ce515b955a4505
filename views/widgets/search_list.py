"""A field above a list that it narrows: the heart of the pass picker and the command palette."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from irlens.views.widgets.layouts import column
from irlens.views.widgets.tables import item_with_aside, two_columns

_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


class Choice(NamedTuple):
    title: str
    aside: str  # shown at the right
    more: str = ""  # searched as well


class SearchList(QWidget):
    highlighted = Signal()
    activated = Signal()

    def __init__(self, prompt: str) -> None:
        super().__init__()
        self._choices: Sequence[Choice] = ()
        self._matches: list[int] = []
        self.field = QLineEdit(placeholderText=prompt)
        self.list = two_columns("3px")
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.field, self.list, spacing=6))
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._narrow)
        self.list.currentItemChanged.connect(self.highlighted)
        self.list.itemDoubleClicked.connect(self.activated)

    @property
    def chosen(self) -> int | None:
        """An index into the choices."""
        row = self.list.currentIndex().row()
        return self._matches[row] if 0 <= row < len(self._matches) else None

    def set_choices(self, choices: Sequence[Choice]) -> None:
        self._choices = choices
        self._narrow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (move := _MOVES.get(Qt.Key(event.key()))) and self._matches:
            row = min(max(self.list.currentIndex().row() + move, 0), len(self._matches) - 1)
            self.list.setCurrentIndex(self.list.model().index(row, 0))
        else:
            super().keyPressEvent(event)

    def _narrow(self) -> None:
        sought = self.field.text().lower().strip()
        words = sought.split()

        def rank(number: int) -> tuple[bool, bool, bool]:
            title = self._choices[number].title.lower()
            return title != sought, not title.startswith(sought), not all(word in title for word in words)

        texts = (" ".join(choice).lower() for choice in self._choices)
        self.list.clear()
        self._matches = sorted((n for n, text in enumerate(texts) if all(w in text for w in words)), key=rank)
        items = [item_with_aside(*self._choices[number][:2]) for number in self._matches]
        self.list.addTopLevelItems(items)
        if items:
            self.list.setCurrentItem(items[0])
        self.highlighted.emit()
