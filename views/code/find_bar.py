"""Searching a code view."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QWidget

from irlens.views.code.code_view import CodeView
from irlens.views.controls import icon_button
from irlens.views.widgets.layouts import row
from irlens.views.widgets.text import plain_label, restyle


class FindBar(QWidget):
    def __init__(self, view: CodeView) -> None:
        super().__init__(visible=False)
        self._view = view
        self.field = QLineEdit(placeholderText="Find")
        self.field.setAcceptDrops(False)
        self.count = plain_label(tone="muted")
        self.field.textChanged.connect(self._retyped)
        buttons = (
            icon_button("up", "Previous match (Shift+Enter)", lambda: self.find_next(backward=True)),
            icon_button("down", "Next match (Enter)", self.find_next),
            icon_button("close", "Close (Esc)", self.dismiss),
        )
        self.setLayout(row(self.field, self.count, *buttons, margins=(6, 4, 4, 4), grow=self.field))

    def begin(self) -> None:
        self.show()
        if (chosen := self._view.textCursor().selectedText()) and "\u2029" not in chosen:
            self.field.setText(chosen)
        self.field.selectAll()
        self.field.setFocus()
        self.recount()

    def dismiss(self) -> None:
        self.hide()
        self._view.sought = ""
        self._view.redraw()
        self._view.setFocus()

    def recount(self) -> None:
        if self.isHidden():
            return
        self._view.sought = sought = self.field.text()
        count = self._view.sheet.toRawText().lower().count(sought.lower()) if sought else 0
        self.count.setText(f"{count:,} found" if sought else "")
        restyle(self.field, "invalid", bool(sought) and not count)
        self._view.redraw()

    def find_next(self, backward: bool = False) -> None:
        view, sought = self._view, self.field.text()
        flags = QTextDocument.FindFlag.FindBackward if backward else QTextDocument.FindFlag(0)
        found = view.sheet.find(sought, view.textCursor(), flags)
        if found.isNull():
            found = view.sheet.find(sought, view.sheet.characterCount() - 1 if backward else 0, flags)
        if not found.isNull():
            view.reveal(found.blockNumber() + 1)
            view.setTextCursor(found)
            view.picked.emit(found.blockNumber() + 1, found.selectionStart() - found.block().position() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.find_next(backward=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _retyped(self) -> None:
        cursor = QTextCursor(self._view.textCursor())
        cursor.setPosition(cursor.selectionStart())
        self._view.setTextCursor(cursor)
        self.recount()
        self.find_next()
