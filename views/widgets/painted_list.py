"""A list whose rows are painted by hand, and only while they are in sight."""

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from irlens.views.widgets.tables import Index


class PaintedList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.texts = QStringListModel(self)  # one for each row
        self.is_quiet = False  # the cursor is being moved, and not by the user
        self.setAccessibleName(name)
        self.setModel(self.texts)
        self.setItemDelegate(_Delegate(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def row_size(self, number: int) -> QSize:
        raise NotImplementedError

    def paint_row(self, painter: QPainter, area: QRect, number: int) -> None:
        raise NotImplementedError

    def put_cursor(self, number: int) -> None:
        self.is_quiet = True
        self.setCurrentIndex(self.texts.index(number))
        self.is_quiet = False

    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's commands."""


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: PaintedList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.row_size(index.row())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._view.paint_row(painter, option.rect, index.row())
        painter.restore()
