"""What the tables share."""

from collections.abc import Collection, Sequence, Sized
from dataclasses import dataclass
from typing import Any, cast

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QTreeWidget, QTreeWidgetItem

from irlens.core.records.diagram import Role
from irlens.views.painting import plain_tooltip
from irlens.views.theme import current, mono_font

Index = QModelIndex | QPersistentModelIndex
RECORD = Qt.ItemDataRole.UserRole
_ROOT, _Data = QModelIndex(), Qt.ItemDataRole


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    role: Role = Role.PLAIN
    tooltip: str = ""


class Rows(QAbstractTableModel):
    """A row of cells for each of `rows`. They are made as they come into view."""

    titles: Sequence[str] = ()
    numeric: Collection[int] = ()
    rows: Any = ()

    def reset(self, titles: Sequence[str], numeric: Collection[int], rows: Sized) -> None:
        self.beginResetModel()
        self.titles, self.numeric, self.rows = titles, numeric, rows
        self.endResetModel()

    def cell(self, row: int, column: int) -> Cell:
        return cast(Cell, self.rows[row][column])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Data.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Data.DisplayRole:
            return self.titles[section]
        return alignment(section in self.numeric) if role == _Data.TextAlignmentRole else None

    def data(self, index: Index, role: int = _Data.DisplayRole) -> Any:
        if role not in (_Data.DisplayRole, _Data.ForegroundRole, _Data.ToolTipRole):
            return alignment(index.column() in self.numeric) if role == _Data.TextAlignmentRole else None
        cell = self.cell(index.row(), index.column())
        if role == _Data.ForegroundRole:
            return current().role(cell.role).ink
        return cell.text if role == _Data.DisplayRole else plain_tooltip(cell.tooltip or cell.text)


def alignment(is_numeric: bool) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if is_numeric else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def compact_table(model: QAbstractItemModel) -> QTableView:
    table = QTableView()
    table.setModel(model)
    table.setFont(mono_font(0.92))
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setMinimumHeight(40)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(10)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 4)
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setHighlightSections(False)
    return table


def two_columns(padding: str) -> QTreeWidget:
    """For items that come from `item_with_aside`."""
    tree = QTreeWidget(columnCount=2)
    tree.setUniformRowHeights(True)
    tree.setHeaderHidden(True)
    tree.setIndentation(12)
    tree.setStyleSheet(f"QTreeView::item {{ padding: {padding} }}")
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
    return tree


def item_with_aside(title: str, aside: str, record: object = None) -> QTreeWidgetItem:
    item = QTreeWidgetItem([title, aside])
    item.setData(0, RECORD, record)
    item.setForeground(1, current().muted)
    item.setTextAlignment(1, alignment(is_numeric=True))
    return item
