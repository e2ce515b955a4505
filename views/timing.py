"""The Timing pane: how long each pass of a log took."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal

from irlens.core.records.diagram import Role
from irlens.core.records.timing import PassTime, Timing, format_seconds
from irlens.views.compare.parts import StackedPane, Table
from irlens.views.widgets.tables import Cell
from irlens.views.widgets.text import summary_label

_WHY = "Add --mlir-timing to the command that makes the log."
_COLUMNS: dict[str, Callable[[PassTime], float | str]] = {
    "Pass": lambda each: each.name,
    "Time": lambda each: each.seconds,
    "Share": lambda each: each.seconds,
    "Runs": lambda each: len(each.steps),
    "Each": lambda each: each.seconds / max(len(each.steps), 1),
    "": lambda each: each.runs_others,
}


class TimingPane(StackedPane):
    pass_chosen = Signal(object)  # PassTime

    def __init__(self) -> None:
        super().__init__("No pass times", _WHY)
        self.summary, self.table = summary_label(), Table("Pass times")
        self.passes: list[PassTime] = []
        self._timing: Timing | None = None
        header = self.table.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._fill)
        self.table.row_chosen.connect(lambda row: self.pass_chosen.emit(self.passes[row]))
        self.arrange([self.summary], self.summary, self.table)

    def show_timing(self, timing: Timing | None) -> None:
        if timing != self._timing:
            self._timing = timing
            self._fill()

    def _fill(self) -> None:
        if not (timing := self._timing):
            self.show_empty(_WHY)
            return
        header = self.table.horizontalHeader()
        column, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        key = list(_COLUMNS.values())[column]
        self.passes = sorted(timing.passes, key=key, reverse=order == Qt.SortOrder.DescendingOrder)
        if column in (1, 2, 4):  # or the passes that only run others would lead
            self.passes.sort(key=lambda each: each.runs_others)
        arrow = " ▾" if order == Qt.SortOrder.DescendingOrder else " ▴"
        titles = [title + arrow * (at == column) for at, title in enumerate(_COLUMNS)]
        self.table.fill(titles, [_row(timing, each) for each in self.passes], range(1, 5), [0, 5])
        self.table.select_quietly(-1)
        self.summary.setText(timing.sentence)
        self.show_content()


def _row(timing: Timing, timed: PassTime) -> list[Cell]:
    runs = len(timed.steps)
    texts = [timed.name, format_seconds(timed.seconds), timing.share(timed)]
    texts += [f"{runs:,}", format_seconds(timed.seconds / runs)] if runs else ["", ""]
    texts.append("includes the passes that it runs" * timed.runs_others)
    return [Cell(text, Role.MUTED if timed.runs_others else Role.PLAIN) for text in texts]
