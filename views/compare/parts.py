"""What the panes of costs and comparisons share."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from irlens.views.placeholder import Pages
from irlens.views.theme import switch
from irlens.views.widgets import layouts
from irlens.views.widgets.tables import Cell, Index, Rows


class StackedPane(Pages):
    """Its `content`, or why there is none, always under the same title."""

    def __init__(self, title: str, why: str, button: str = "") -> None:
        super().__init__(layouts.on_base(QWidget()))
        self._title, self._button = title, button
        self.show_empty(why)

    def show_empty(self, why: str) -> None:
        self.show_message(self._title, why, button=self._button)

    def arrange(self, bar: Sequence[QWidget], stretched: QWidget, body: QWidget) -> None:
        """A row of controls above the body."""
        controls = layouts.row(*bar, margins=(10, 6, 8, 6), spacing=8, grow=stretched)
        self.content.setLayout(layouts.column(controls, body, grow=body))


class Table(QTableView):
    """Rows of cells. `row_chosen` comes from the user's moves only."""

    row_chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.cells, self._is_quiet = Rows(self), False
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
        self.cells.reset(titles, numeric, rows)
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

    def currentChanged(self, now: Index, before: Index) -> None:
        super().currentChanged(now, before)
        if now.isValid() and now.row() != before.row() and not self._is_quiet:
            self.row_chosen.emit(now.row())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()  # Qt's own would move to the first row, which the user has not asked for
