"""The Values pane: what each argument is given, and how each result compares with the expected one."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from irlens.core.records.arrays import ArrayFile, Arrays, Port, Values
from irlens.core.records.diagram import Role
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.support.phrasing import counted, shortened
from irlens.views.controls import BusyTag
from irlens.views.painting import plain_tooltip
from irlens.views.placeholder import Pages
from irlens.views.theme import current
from irlens.views.widgets import layouts
from irlens.views.widgets.text import plain_label

_COLUMNS = ("Name", "Type", "Array", "Values")
_NOTHING = {"inputs": "random", "expected": "not compared"}
_ROLES = {"same": Role.GOOD, "differs": Role.BAD, "not comparable": Role.WARNING}
_SLOT = Qt.ItemDataRole.UserRole


class ValuesPane(Pages):
    choice_requested = Signal(str, int)  # `inputs` or `expected`, and the position
    removal_requested = Signal(str, int)
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__(QWidget())
        self.summary, self.table = plain_label(wrap=True), QTreeWidget()
        self.choose, self.remove = QPushButton("Choose a .npy file…"), QPushButton("Remove")
        self.table.setHeaderLabels(_COLUMNS)
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setStyleSheet("QTreeView::item { padding: 3px 14px 3px 4px; }")
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.summary.setMinimumWidth(1)
        bar = layouts.row(self.summary, self.choose, self.remove, margins=(10, 4, 8, 4), grow=self.summary)
        self.content.setLayout(layouts.column(bar, self.table, grow=self.table))
        self._busy = BusyTag(self.table)
        self.placeholder.activated.connect(self.run_requested)
        self.table.currentItemChanged.connect(self._offer)
        self.table.itemActivated.connect(self.choose.click)
        self.choose.clicked.connect(partial(self._request, is_choice=True))
        self.remove.clicked.connect(partial(self._request, is_choice=False))

    def show_message(self, title: str, detail: str = "", error: bool = False, button: str = "") -> None:
        self._busy.stop()
        super().show_message(title, detail, error, button)

    def show_busy(self) -> None:
        if self.shows_content:
            self.summary.setText("Simulating…")
            self._busy.start("Simulating…")
        else:
            self.show_message("", "Simulating…")

    def show_values(self, values: Values, arrays: Arrays) -> None:
        row = max(self.table.currentIndex().row(), 0)
        self._busy.stop()
        self.table.clear()
        self._add_rows("inputs", values.arguments, arrays.inputs)
        self._add_rows("expected", values.results, arrays.expected)
        self.table.setCurrentIndex(self.table.model().index(min(row, self.table.topLevelItemCount() - 1), 0))
        self.summary.setText(_summary(values))
        self._offer()
        self.show_content()

    def _add_rows(self, kind: str, ports: Sequence[Port], files: Sequence[ArrayFile | None]) -> None:
        for place, (port, file) in enumerate(zip_longest(ports, files)):
            port = port or Port("", "one too many")
            found = port.agreement
            said = port.first_values
            if found:
                said = found.sentence.removeprefix(f"{found.key} ").removeprefix("is ")
            cells = [port.name, shortened(port.type, 60), file.name if file else _NOTHING[kind], said]
            item = QTreeWidgetItem(self.table, cells)
            item.setData(0, _SLOT, (kind, place, file is not None))
            item.setToolTip(3, plain_tooltip(port.first_values))
            if file is None:
                item.setForeground(2, current().muted)
            if found:
                item.setForeground(3, current().role(_ROLES[found.status]).stroke)

    def _offer(self) -> None:
        item = self.table.currentItem()
        self.choose.setEnabled(item is not None)
        self.remove.setEnabled(item is not None and item.data(0, _SLOT)[2])

    def _request(self, *_: object, is_choice: bool) -> None:
        if item := self.table.currentItem():
            (self.choice_requested if is_choice else self.removal_requested).emit(*item.data(0, _SLOT)[:2])


def _summary(values: Values) -> str:
    if values.failure:
        return f"✕ @{values.function} did not run: {values.failure}"
    statuses = [each.agreement.status for each in values.results if each.agreement]
    rests = f", {RESTS_ON_STAND_INS}" * values.on_stand_ins
    if "differs" in statuses:
        return f"✕ @{values.function} differs in {counted(statuses.count('differs'), 'result')}{rests}."
    if statuses and set(statuses) == {"same"}:
        share = f" in {len(statuses)} of its results" * (len(statuses) < len(values.results))
        return f"✓ @{values.function} gives what is expected{share}{rests}."
    advice = " Choose an array for an argument, or an expected one for a result." * (not statuses)
    return f"@{values.function} ran{rests}.{advice}"
