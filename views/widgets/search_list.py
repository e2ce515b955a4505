"""A field above a list that it narrows: the heart of the pass picker and the command palette."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from irlens.views.theme import current
from irlens.views.widgets.layouts import column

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
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setStyleSheet("QTreeView::item { padding: 3px }")
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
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
        items = [QTreeWidgetItem(list(self._choices[number][:2])) for number in self._matches]
        for item in items:
            item.setForeground(1, current().muted)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.list.addTopLevelItems(items)
        if items:
            self.list.setCurrentItem(items[0])
        self.highlighted.emit()
