"""The pipeline as text, with completion of passes, options and their values."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QPoint, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCompleter, QLineEdit

from irlens.core.records.diagram import Role
from irlens.core.records.steps import PassInfo
from irlens.views.theme import current, mono_font
from irlens.views.widgets.text import restyle

_WORD = re.compile(r"[\w.-]*$")
_OPEN_OPTIONS = re.compile(r"([\w.-]+)\s*\{[^{}]*$")
_OPTION_VALUE = re.compile(r"([\w-]+)=[^\s]*$")
_TEXT_MARGIN = 10


def completions(before_cursor: str, passes: Sequence[PassInfo]) -> tuple[str, list[str]]:
    """The word being typed, and what it could become."""
    tail = before_cursor[-500:]
    word = found[0].lstrip("-") if (found := _WORD.search(tail)) else ""
    if inside := _OPEN_OPTIONS.search(tail):
        options = next((info.options for info in passes if info.name == inside[1]), ())
        if value := _OPTION_VALUE.search(tail):
            names = [choice for option in options if option.name == value[1] for choice in option.choices]
        else:
            names = [option.name + "=" * (option.kind != "flag") for option in options]
    else:
        names = [info.name for info in passes] if word else []
    matches = [name for name in names if word in name]
    return word, [] if word in matches else sorted(matches, key=lambda name: not name.startswith(word))


class PipelineField(QLineEdit):
    entered = Signal()  # the user may be about to want completions
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Passes, as for mlir-opt: canonicalize,cse", maxLength=1_000_000)
        self.passes: Sequence[PassInfo] = ()
        self._error_column: int | None = None
        self._word = ""
        self._names = QStringListModel(self)
        self.suggestions = QCompleter(self._names, self, maxVisibleItems=12)
        self.suggestions.setWidget(self)
        self.suggestions.activated.connect(self._complete)
        self.setFont(mono_font(0.95))
        self.setAccessibleName("Pipeline")
        self.setMinimumWidth(160)
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.textEdited.connect(self.suggest)

    def mark_error(self, column: int | None) -> None:
        self._error_column = column
        restyle(self, "invalid", column is not None)
        self.update()

    def suggest(self) -> None:
        self._word, names = completions(self.text()[: self.cursorPosition()], self.passes)
        self._names.setStringList(names)
        if popup := self.suggestions.popup():
            popup.setFont(self.font())
            popup.setStyleSheet("QListView { border: 1px solid palette(mid) }")
            if names and self.hasFocus():
                place = self.cursorRect().translated(-self.fontMetrics().horizontalAdvance(self._word), 6)
                place.setWidth(max(map(len, names)) * self.fontMetrics().averageCharWidth() + 40)
                self.suggestions.complete(place)
            else:
                popup.hide()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.suggestions.popup()
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if popup and popup.isVisible() and (is_enter or event.key() == Qt.Key.Key_Tab):
            popup.hide()
            if popup.currentIndex().isValid() or not is_enter:
                self._complete(popup.currentIndex().data() or self._names.stringList()[0])
                return
        if is_enter:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        popup = self.suggestions.popup()
        return False if popup and popup.isVisible() else super().focusNextPrevChild(forward)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._error_column is None:
            return
        start, text = min(self._error_column, len(self.text())) - 1, self.text()
        cursor_x = self.cursorRect().center().x() + 1
        advance = self.fontMetrics().horizontalAdvance
        left = cursor_x - advance(text[: self.cursorPosition()]) + advance(text[:start])
        if left >= _TEXT_MARGIN / 2:
            with QPainter(self) as painter:
                painter.setPen(QPen(current().role(Role.BAD).stroke, 2))
                painter.drawLine(
                    QPoint(left, self.height() - 4), QPoint(left + advance("m"), self.height() - 4)
                )

    def _complete(self, name: str) -> None:
        self.setSelection(self.cursorPosition() - len(self._word), len(self._word))
        self.insert(name)
