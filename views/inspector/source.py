"""A model's source file, shown at a line. It is only ever read, since an outside program might run it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor, QTextFormat
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTextEdit, QWidget

from irlens.views.theme import current, mono_font
from irlens.views.widgets.layouts import column


class SourceWindow(QDialog):
    def __init__(self, parent: QWidget, file: str, text: str, line: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{file}:{line}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editor = editor = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        editor.setFont(mono_font())
        editor.setPlainText(text)
        editor.setTextCursor(
            QTextCursor(editor.document().findBlockByNumber(min(line, editor.blockCount()) - 1))
        )
        mark = QTextEdit.ExtraSelection()
        mark.cursor = editor.textCursor()
        mark.format.setBackground(current().selection)
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        editor.setExtraSelections([mark])
        self.setLayout(column(editor))
        self.resize(900, 640)
        self.show()
        editor.centerCursor()
