"""The document behind a code view, and filling one without stalling the window."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextDocumentLayout

from irlens.views.code.listing import Elisions, Listing
from irlens.views.theme import mono_font

_SLICE = 150_000  # characters in one turn of the event loop
FONT_SCALE = 0.95


class Sheet(QTextDocument):
    def __init__(self, elisions: Elisions, parent: QObject) -> None:
        super().__init__(parent)
        self.elisions = Elisions(dict(elisions.hidden))  # pasting adds to it
        self.setDocumentLayout(QPlainTextDocumentLayout(self))
        self.setDefaultFont(mono_font(FONT_SCALE))
        self.setUndoRedoEnabled(False)

    def text(self) -> str:
        """With nothing left out. `toPlainText` would also turn non-breaking spaces into plain ones."""
        return self.elisions.restore(self.toRawText().replace("\u2029", "\n"))


class SheetLoader(QObject):
    """Fills a sheet out of sight, a slice at a time. Loading again abandons the last one."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sheet: Sheet | None = None
        self._text, self._at = "", 0
        self._done: Callable[[Sheet], object] = lambda sheet: None
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._add_slice)

    @property
    def is_busy(self) -> bool:
        return self._sheet is not None

    def load(self, listing: Listing, done: Callable[[Sheet], object], *, can_wait: bool = False) -> None:
        """A sheet that can wait leaves this turn of the event loop to what is in sight."""
        self.abandon()
        self._sheet, self._text, self._at, self._done = Sheet(listing.elisions, self), listing.shown, 0, done
        if can_wait:
            self._timer.start()
        else:
            self._add_slice()

    def abandon(self) -> None:
        self._timer.stop()
        if self._sheet:
            self._sheet.deleteLater()
        self._sheet = None

    def _add_slice(self) -> None:
        assert self._sheet
        cursor = QTextCursor(self._sheet)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(self._text[self._at : self._at + _SLICE])
        self._at += _SLICE
        if self._at < len(self._text):
            self._timer.start()
        else:
            sheet, self._sheet, self._text = self._sheet, None, ""
            self._done(sheet)
