"""The table of dispatches. A click on a figure leads to the op that it comes from."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QPushButton, QWidget

from irlens.core.records.diagram import Role
from irlens.core.records.dispatches import Column, DispatchRow, Milestone, columns_for
from irlens.views.painting import plain_tooltip
from irlens.views.placeholder import Pages
from irlens.views.theme import current
from irlens.views.widgets.layouts import clear, column, row
from irlens.views.widgets.tables import alignment, compact_table
from irlens.views.widgets.text import ElidedLabel, text_button

_SORTED_BY, _ROW = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_WIDEST = 420
_GAP = " "  # between a figure and the text to its right


class DispatchesPane(Pages):
    site_selected = Signal(object)  # Site
    dispatch_chosen = Signal(str)  # its exported name, or nothing for all
    dispatch_clicked = Signal(str)  # the same, whether or not only its steps are wanted
    milestone_chosen = Signal(object)  # Milestone

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.rows: Sequence[DispatchRow] = ()
        self.columns: list[Column] = []
        self.model = QStandardItemModel(self)
        self.model.setSortRole(_SORTED_BY)
        self.table, self.summary = compact_table(self.model), ElidedLabel()
        self.table.setAccessibleName("Dispatches")
        self.table.setEditTriggers(self.table.EditTrigger.NoEditTriggers)
        self.table.setHorizontalScrollMode(self.table.ScrollMode.ScrollPerPixel)
        self.table.horizontalHeader().setSectionsClickable(True)
        self.table.horizontalHeader().sectionClicked.connect(lambda at: self.sort_by(self.columns[at].title))
        self.table.clicked.connect(self._follow)
        self.table.activated.connect(self._follow)
        tip = "Leaves in the list of steps those that touch the selected dispatch"
        self.only = text_button("Only its steps", tip, checkable=True)
        self.only.setChecked(True)
        self.only.toggled.connect(self._choose)
        self._order: tuple[str, bool] = ("Line", False)  # a column's title, and whether it descends
        bar = row(self.summary, self.only, margins=(8, 1, 4, 1), grow=self.summary)
        self.milestones: list[QPushButton] = []
        self._milestone_bar = row(margins=(8, 0, 4, 0), spacing=6)
        self.content.setLayout(column(bar, self._milestone_bar, self.table, grow=self.table))
        self.setFocusProxy(self.table)

    @property
    def selected(self) -> DispatchRow | None:
        chosen = self.table.selectionModel().selectedRows()
        return self.rows[chosen[0].data(_ROW)] if chosen else None

    def show_message(self, title: str, detail: str = "", error: bool = False, button: str = "") -> None:
        self.rows = ()
        self.model.clear()
        super().show_message(title, detail, error, button)

    def show_rows(self, rows: Sequence[DispatchRow], summary: str, is_log: bool) -> None:
        self.rows, self.columns = rows, columns_for(rows)
        self.model.clear()
        for number, each in enumerate(rows):
            self.model.appendRow([_item(each, number, part) for part in self.columns])
        self._sort()
        self.table.resizeColumnsToContents()
        for at in range(len(self.columns)):
            self.table.setColumnWidth(at, min(self.table.columnWidth(at) + 12, _WIDEST))
        self.summary.setText(summary)
        self.only.setVisible(is_log)
        self.show_content()

    def show_milestones(self, milestones: Sequence[Milestone]) -> None:
        self.milestones.clear()
        clear(self._milestone_bar)
        for each in milestones:
            button, label = QPushButton(each.title), ElidedLabel(each.origin)
            button.setToolTip(f"Go to step {each.step}")
            label.setToolTip(plain_tooltip(each.sentence))
            button.clicked.connect(lambda _=False, each=each: self.milestone_chosen.emit(each))
            self._milestone_bar.addWidget(button)
            self._milestone_bar.addWidget(label, stretch=len(each.origin))
            self.milestones.append(button)

    def sort_by(self, title: str) -> None:
        """Figures start with the largest. The same column again turns the order round."""
        is_figure = title != "Line" and any(each.format for each in self.columns if each.title == title)
        self._order = title, not self._order[1] if title == self._order[0] else is_figure
        self._sort()

    def select(self, op: int | None) -> None:
        """The dispatch that holds the op, or that it launches."""
        for at in range(self.model.rowCount() if op is not None else 0):
            each = self.rows[self.model.index(at, 0).data(_ROW)]
            if op in range(each.site.op, each.last_op + 1) or any(site.op == op for site in each.launches):
                if each is not self.selected:
                    self.table.selectRow(at)
                return
        self.table.clearSelection()

    def _sort(self) -> None:
        title, descends = self._order
        titles = [each.title for each in self.columns]
        arrow = "▾" if descends else "▴"
        self.model.setHorizontalHeaderLabels(
            [_GAP * (not each.format) + each.title + arrow * (each.title == title) for each in self.columns]
        )
        for at, each in enumerate(self.columns):
            self.model.horizontalHeaderItem(at).setTextAlignment(alignment(bool(each.format)))
        if title in titles:
            order = Qt.SortOrder.DescendingOrder if descends else Qt.SortOrder.AscendingOrder
            self.model.sort(titles.index(title), order)

    def _follow(self, index: QModelIndex) -> None:
        chosen = self.rows[index.data(_ROW)]
        self.site_selected.emit(chosen.sites.get(self.columns[index.column()].title, chosen.site))
        self.table.setCurrentIndex(index)
        self._choose()
        self.dispatch_clicked.emit(chosen.name * chosen.is_exported)

    def _choose(self) -> None:
        chosen = self.selected if self.only.isChecked() else None
        self.dispatch_chosen.emit(chosen.name if chosen and chosen.is_exported else "")


def _item(row: DispatchRow, number: int, part: Column) -> QStandardItem:
    is_flagged = row.is_over_limit and part.title == "Dispatch"
    value = part.value(row)
    item = QStandardItem(_GAP * (not part.format) + "▲ " * is_flagged + part.text(row))
    item.setData(-1.0 if value is None else float(value) if part.format else value, _SORTED_BY)
    item.setData(number, _ROW)
    item.setTextAlignment(alignment(bool(part.format)))
    item.setToolTip(plain_tooltip("Not known at this step" if value is None else part.text(row)))
    if is_flagged:
        item.setForeground(current().role(Role.BAD).ink)
    return item
