"""What the panes of costs and comparisons share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFocusEvent, QPalette
from PySide6.QtWidgets import (
    QHeaderView,
    QLabel,
    QStackedWidget,
    QTableView,
    QWidget,
)

from irlens.core.records.diagram import Role
from irlens.views.painting import plain_tooltip
from irlens.views.placeholder import Placeholder
from irlens.views.theme import current, switch
from irlens.views.widgets import layouts

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Data = Qt.ItemDataRole


class StackedPane(QStackedWidget):
    """Its `content`, or why there is none."""

    def __init__(self, title: str, why: str, button: str = "") -> None:
        super().__init__()
        self.placeholder, self.content = Placeholder(), QWidget()
        self.content.setBackgroundRole(QPalette.ColorRole.Base)
        self.content.setAutoFillBackground(True)
        self._title, self._button = title, button
        self.addWidget(self.placeholder)
        self.addWidget(self.content)
        self.show_empty(why)

    def show_empty(self, why: str) -> None:
        self.placeholder.show_message(self._title, why, button=self._button)
        self.setCurrentWidget(self.placeholder)

    def arrange(self, bar: Sequence[QWidget], stretched: QWidget, body: QWidget) -> None:
        """A row of controls above the body."""
        controls = layouts.row(*bar, margins=(10, 6, 8, 6), spacing=8, grow=stretched)
        self.content.setLayout(layouts.column(controls, body, grow=body))


def summary_label() -> QLabel:
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)
    return label


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    role: Role = Role.PLAIN
    tooltip: str = ""


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.titles: Sequence[str] = ()
        self.rows: Sequence[Sequence[Cell]] = ()
        self.numeric: Collection[int] = ()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Data.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Data.DisplayRole:
            return self.titles[section]
        return self._alignment(section) if role == _Data.TextAlignmentRole else None

    def data(self, index: _Index, role: int = _Data.DisplayRole) -> Any:
        cell = self.rows[index.row()][index.column()]
        if role == _Data.DisplayRole:
            return cell.text
        if role == _Data.ForegroundRole:
            return current().role(cell.role).ink
        if role == _Data.ToolTipRole:
            return plain_tooltip(cell.tooltip or cell.text)
        return self._alignment(index.column()) if role == _Data.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if column in self.numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class Table(QTableView):
    """Rows of cells. `row_chosen` comes from the user's moves only."""

    row_chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.cells, self._is_quiet = _Rows(self), False
        self.setModel(self.cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(24)
        switch().changed.connect(self.viewport().update)

    def fill(
        self,
        titles: Sequence[str],
        rows: Sequence[Sequence[Cell]],
        numeric: Collection[int],
        wide: Collection[int],
    ) -> None:
        """Keeps the chosen row and the scroll position. `wide` columns share the room that is left."""
        row, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
        self.cells.beginResetModel()
        self.cells.titles, self.cells.rows, self.cells.numeric = titles, rows, numeric
        self.cells.endResetModel()
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        for column, title in enumerate(titles):
            modes = QHeaderView.ResizeMode
            header.setSectionResizeMode(column, modes.Stretch if column in wide else modes.Interactive)
            texts = {title, *(each[column].text for each in rows)} if column not in wide else {""}
            header.resizeSection(column, min(max(map(metrics.horizontalAdvance, texts)) + 20, 300))
        self.select_quietly(row)
        self.verticalScrollBar().setValue(scrolled)

    def select_quietly(self, row: int) -> None:
        self._is_quiet = True
        self.setCurrentIndex(self.cells.index(row, 0))
        self._is_quiet = False

    def choose(self, row: int) -> None:
        self.select_quietly(row)
        self.scrollTo(self.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
        self.row_chosen.emit(row)

    def currentChanged(self, now: _Index, before: _Index) -> None:
        super().currentChanged(now, before)
        if now.isValid() and now.row() != before.row() and not self._is_quiet:
            self.row_chosen.emit(now.row())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()  # Qt's own would move to the first row, which the user has not asked for
