"""The rows of steps. It paints only those in sight, so their number does not matter."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QToolTip

from irlens.core.records.comparison import Verdict
from irlens.core.records.timing import time_of
from irlens.views.painting import plain_tooltip
from irlens.views.steps.row_painter import paint_row, title_left
from irlens.views.steps.rows import HOLDERS, Row
from irlens.views.theme import current
from irlens.views.widgets.painted_list import PaintedList
from irlens.views.widgets.tables import Index

_OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Left, Qt.Key.Key_Right)


class StepList(PaintedList):
    step_chosen = Signal(int)
    end_chosen = Signal(int)  # the last step of a phase or dispatch, which is to stay shut
    row_opened = Signal(object)  # Row: a fold or group to open or shut, or a pass whose options to edit
    pass_moved = Signal(int, int)
    cursor_moved = Signal()

    def __init__(self) -> None:
        super().__init__("Steps")
        self.setUniformItemSizes(True)
        self.rows: Sequence[Row] = ()
        self.badge_of: Callable[[int], str] = lambda step: ""  # asked only for the rows in sight
        self.verdicts: Mapping[int, Verdict] = {}
        self.shown_row = -1
        self.drop_row = -1
        self._shown_step = -1
        self._dragged: Row | None = None
        self._held: int | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    @property
    def cursor_row(self) -> Row | None:
        return self._row(self.currentIndex())

    def set_rows(self, rows: Sequence[Row]) -> None:
        self.is_quiet = True
        scroll, cursor = self.verticalScrollBar().value(), self.currentIndex().row()
        self.rows = rows
        self.texts.setStringList([row.title for row in rows])
        self.doItemsLayout()
        self.setCurrentIndex(self.texts.index(min(cursor, len(rows) - 1)))
        self.verticalScrollBar().setValue(scroll)
        self.shown_row = self._row_holding(self._shown_step)
        self.is_quiet = False
        self.hold_cursor(self._held)

    def show_step(self, index: int) -> None:
        self._shown_step, self.shown_row = index, self._row_holding(index)
        if self._held is None:
            self.put_cursor(self.shown_row)
        self.viewport().update()

    def scroll_to_row(self, number: int) -> None:
        self.scrollTo(self.texts.index(number), self.ScrollHint.PositionAtTop)

    def hold_cursor(self, position: int | None) -> None:
        """Keeps the cursor on that pass of the pipeline while it reruns."""
        self._held = position
        for number, row in enumerate(self.rows if position is not None else ()):
            if row.position == position:
                self.put_cursor(number)

    def row_size(self, number: int) -> QSize:
        return QSize(80, self.fontMetrics().height() + 10)

    def paint_row(self, painter: QPainter, area: QRect, number: int) -> None:
        row, costs, verdict = self.rows[number], "", None
        if row.step and row.kind == "step":
            costs, verdict = self.badge_of(row.step.index), self.verdicts.get(row.step.index)
        if number == self.currentIndex().row():
            painter.fillRect(area, current().raised)
        status = verdict.status if verdict else ""
        paint_row(painter, QRectF(area), row, costs, status, number == self.shown_row)
        if number == self.drop_row:
            edge = area.top() if number < self.currentIndex().row() else area.top() + area.height() - 2
            painter.fillRect(area.left(), edge, area.width(), 2, current().accent)

    def currentChanged(self, now: Index, before: Index) -> None:
        super().currentChanged(now, before)
        row = self._row(now)
        self._held = self._held if self.is_quiet else None
        if not self.is_quiet and row and row.kind == "step" and row.step:
            self.step_chosen.emit(row.step.index)
        elif not self.is_quiet and row and _stands_for_its_end(row):
            self.end_chosen.emit(row.last)
        self.cursor_moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The details below grow with the step, and must not push its row out of sight."""
        top = self.visualRect(self.currentIndex()).top()
        super().resizeEvent(event)
        if 0 <= top < event.oldSize().height():
            self.scrollTo(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _OPENING_KEYS and (row := self.cursor_row):
            is_arrow = event.key() in _OPENING_KEYS[2:]
            if not is_arrow or (row.kind in HOLDERS and row.is_open == (event.key() == Qt.Key.Key_Left)):
                self.row_opened.emit(row)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self._row(self.indexAt(event.position().toPoint()))
        is_on_title = row is not None and event.position().x() > title_left(row)
        self.is_quiet = bool(row and row.kind in HOLDERS)  # a click on its arrow only opens it
        super().mousePressEvent(event)
        self.is_quiet = False
        if row and event.button() == Qt.MouseButton.LeftButton:
            self._dragged = row if row.position is not None else None
            if is_on_title and _stands_for_its_end(row):
                self.end_chosen.emit(row.last)
            elif row.kind in HOLDERS:
                self.row_opened.emit(row)
            elif row.step:
                self.step_chosen.emit(row.step.index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if row := self._row(self.indexAt(event.position().toPoint())):
            self.row_opened.emit(row)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if self._dragged and (row := self._row(index)):
            self.drop_row = index.row() if row.position not in (None, self._dragged.position) else -1
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, target = self._dragged, self._row(self.texts.index(self.drop_row))
        self._dragged, self.drop_row = None, -1
        super().mouseReleaseEvent(event)
        if dragged and target:
            self.pass_moved.emit(dragged.position, target.position)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        row = self._row(self.indexAt(event.pos()))
        words = [str(row.spec or row.title), *(row.step.path if row.step else ())] if row else []
        if row and row.kind == "step" and row.step:
            verdict = self.verdicts.get(row.step.index)
            words += filter(None, [self.badge_of(row.step.index), time_of(row.step)])
            words += [f"Check: {verdict.status} {verdict.sentence}"] if verdict else []
        elif row and row.step:
            words = [row.title, f"steps {row.step.index} to {row.last}; {row.changing:,} changed the IR"]
        QToolTip.showText(event.globalPos(), plain_tooltip("\n".join(words)), self)
        return True

    def _row(self, index: Index) -> Row | None:
        return self.rows[index.row()] if 0 <= index.row() < len(self.rows) else None

    def _row_holding(self, step: int) -> int:
        """The step's own row, or else the shut fold or group that it lies in."""
        for number, row in enumerate(self.rows):
            if row.holds(step) and not row.is_open:
                return number
        return -1


def _stands_for_its_end(row: Row) -> bool:
    return row.kind in ("phase", "dispatch") and not row.is_open
