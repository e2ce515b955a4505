"""Buffers as rows. They are read from the trace on demand, since there may be a million."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from irlens.core.records.diagram import Role
from irlens.core.records.trace import Buffer
from irlens.core.simulator.queries import Numbers
from irlens.views.device.holdings import Holding, holding_of
from irlens.views.device.moment import Bank, buffer_name, describe_buffer
from irlens.views.painting import plain_tooltip
from irlens.views.theme import current, mono_font

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole
_TOOLTIP, _INK = Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.ForegroundRole
_REMARKS = {Holding.DATA: "", Holding.RESERVED: "reserved only: ", Holding.CIRCULAR: ""}


def is_culprit(bank: Bank, buffer: Buffer) -> bool:
    return bank.run.fault is not None and buffer.index in bank.run.fault.buffers


COLUMNS: dict[str, Callable[[Bank, Buffer], str]] = {
    "Buffer": lambda bank, buffer: "✕ " * is_culprit(bank, buffer) + buffer_name(buffer),
    "Line": lambda _, buffer: str(buffer.origin.site.line) if buffer.origin.site else "",
    "Bytes": lambda _, buffer: f"{buffer.bytes_per_bank:,}",
    "Of peak": lambda bank, buffer: f"{buffer.bytes_per_bank / max(bank.peak.bytes, 1):.0%}",
    "Address": lambda _, buffer: f"{buffer.address:#x}",
    "Type": lambda bank, buffer: (
        _REMARKS[holding_of(buffer, bank.core)] + (buffer.origin.type or buffer.origin.op)
    ),
}
NUMERIC = ("Line", "Bytes", "Of peak", "Address")
_TITLES = list(COLUMNS)


def largest_first(bank: Bank, indices: Numbers) -> Numbers:
    return indices[(-bank.trace.buffer_rows["bytes_per_bank"][indices]).argsort(kind="stable")]


class BufferTable(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._bank: Bank | None = None
        self._indices: Numbers = np.zeros(0, np.int64)

    def show(self, bank: Bank, indices: Numbers) -> None:
        if bank is self._bank and np.array_equal(indices, self._indices):
            return
        self.beginResetModel()
        self._bank, self._indices = bank, indices
        self.endResetModel()

    def buffer(self, row: int) -> Buffer:
        assert self._bank
        return self._bank.trace.buffer(self._indices[row])

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._indices)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return None
        if role == _ALIGNMENT:
            return _alignment(section)
        return _TITLES[section] if role == _DISPLAY else None

    def data(self, index: _Index, role: int = 0) -> Any:
        if self._bank is None:
            return None
        if role == _DISPLAY:
            return COLUMNS[_TITLES[index.column()]](self._bank, self.buffer(index.row()))
        if role == _ALIGNMENT:
            return _alignment(index.column())
        if role == _TOOLTIP:
            return plain_tooltip(describe_buffer(self.buffer(index.row())))
        if role == _INK and is_culprit(self._bank, self.buffer(index.row())):
            return current().role(Role.BAD).ink
        return None


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if _TITLES[column] in NUMERIC else Qt.AlignmentFlag.AlignLeft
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
