"""An editor for IR that colours and decorates only the lines in sight."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from PySide6.QtCore import QMimeData, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTextBlock, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from irlens.core.reading.weight_store import whole
from irlens.core.records.diagram import Role
from irlens.views.code import folding
from irlens.views.code.gutter import Gutter, GutterMark
from irlens.views.code.highlighting import highlight, qt_column
from irlens.views.code.listing import STAND_IN, Elisions
from irlens.views.code.sheet import FONT_SCALE, Sheet
from irlens.views.theme import current, faded, mix, mono_font, switch

Span = tuple[int, int]
NO_LINES = (0, 0)
_CENTRED = Qt.AlignmentFlag.AlignCenter


class CodeView(QPlainTextEdit):
    """Lines and columns count from 1; spans are slices of a line."""

    picked = Signal(int, int)
    folds_allowed = True

    def __init__(self) -> None:
        super().__init__(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.marks: Mapping[int, Sequence[GutterMark]] = {}
        self.mentions: Mapping[int, Sequence[Span]] = {}
        self.selected: Span = NO_LINES  # first and last line to tint
        self.extent: Span = NO_LINES  # the same with the op's regions
        self.also_selected: Container[int] = ()  # lines
        self.active: Span | None = None  # lines outside it are dimmed
        self.sought = ""
        self._skipped = 0
        self._folds: dict[int, str] = {}  # by block number
        self._gutter = Gutter(self)
        self.sheet = Sheet(Elisions(), self)
        self.setFont(mono_font(FONT_SCALE))
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.show_sheet(self.sheet)
        self.updateRequest.connect(self._repaint_gutter)
        self.blockCountChanged.connect(self._place_gutter)
        switch().changed.connect(self.redraw)

    def show_sheet(self, sheet: Sheet) -> None:
        """Keeps the scroll position and what is folded."""
        top, left = self.firstVisibleBlock().blockNumber(), self.horizontalScrollBar().value()
        # Scrolled both ways, Qt loops for ever on a document that ends above the top of the view.
        self.horizontalScrollBar().setValue(0)
        self.verticalScrollBar().setValue(0)
        self.sheet = sheet
        self.setDocument(sheet)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance("  "))
        folded = [folding.refold(sheet, key, near) for near, key in self._folds.items()]
        self._folds = {block.blockNumber(): folding.fold_key(block) for block in folded if block}
        self._place_gutter()
        self.scroll_to(min(top + 1, sheet.blockCount()))
        for block, _ in self.lines_in_sight():  # laying them out gives the bar its range
            self.blockBoundingRect(block)
        self.horizontalScrollBar().setValue(left)

    def start_afresh(self) -> None:
        self._folds, self.marks, self.mentions = {}, {}, {}
        self.selected = self.extent = NO_LINES
        self.also_selected = ()
        self.verticalScrollBar().setValue(0)
        self.horizontalScrollBar().setValue(0)

    @property
    def wraps(self) -> bool:
        return self.lineWrapMode() != QPlainTextEdit.LineWrapMode.NoWrap

    def set_wrapping(self, wraps: bool) -> None:
        top, modes = self.firstVisibleBlock().blockNumber(), QPlainTextEdit.LineWrapMode
        self.setLineWrapMode(modes.WidgetWidth if wraps else modes.NoWrap)
        self.scroll_to(top + 1)

    def redraw(self) -> None:
        self.viewport().update()
        self._gutter.update()

    def scroll_to(self, line: int, rows_above: int = 0) -> None:
        self.verticalScrollBar().setValue(
            self.sheet.findBlockByNumber(line - 1).firstLineNumber() - rows_above
        )

    def row_of(self, line: int) -> int | None:
        """How far down the view a line is, if it is in sight."""
        lines = [block.blockNumber() + 1 for block, _ in self.lines_in_sight()]
        is_whole = line in lines[:-1] or (line in lines and line == self.blockCount())
        return lines.index(line) if is_whole else None

    def reveal(self, line: int) -> None:
        if (block := self.sheet.findBlockByNumber(line - 1)).isValid() and not block.isVisible():
            folding.unfold_around(block)
            self._folds_changed()
        if self.row_of(line) is None:
            self.scroll_to(line, self.viewport().height() // self.fontMetrics().height() // 3)

    def skip_indentation(self, line: int) -> None:
        """Scrolls sideways past a deep line's indentation, and back unless the user has scrolled since."""
        text, bar = self.sheet.findBlockByNumber(line - 1).text(), self.horizontalScrollBar()
        space = self.fontMetrics().horizontalAdvance(" ")
        start = self.fontMetrics().horizontalAdvance(text[: len(text) - len(text.lstrip())])
        if start - bar.value() > self.viewport().width() // 4 or bar.value() == self._skipped != 0:
            for block, _ in self.lines_in_sight():  # laying them out gives the bar its range
                self.blockBoundingRect(block)
            bar.setValue(start - 6 * space)
            self._skipped = bar.value()

    def place_cursor(self, line: int, column: int) -> None:
        """Without scrolling."""
        if (block := self.sheet.findBlockByNumber(line - 1)).isValid():
            bars = [(bar, bar.value()) for bar in (self.verticalScrollBar(), self.horizontalScrollBar())]
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + min(max(column - 1, 0), block.length() - 1))
            self.setTextCursor(cursor)
            for bar, value in bars:
                bar.setValue(value)

    def cursor_place(self) -> tuple[int, int]:
        return self.textCursor().blockNumber() + 1, self.textCursor().positionInBlock() + 1

    def toggle_fold(self, block: QTextBlock) -> None:
        folding.set_folded(block, not folding.is_folded(block))
        self._folds[block.blockNumber()] = folding.fold_key(block)
        self._folds_changed()

    def lines_in_sight(self) -> Iterator[tuple[QTextBlock, QRectF]]:
        block = self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top <= self.viewport().height():
            if block.isVisible():
                height = self.blockBoundingRect(block).height()
                most = (self.fontMetrics().height() + 1) * max(block.layout().lineCount(), 1)
                yield block, QRectF(0, top, self.viewport().width(), min(height, most))
                top += height
                block = block.next()
            else:
                after = self.sheet.findBlockByLineNumber(block.firstLineNumber())
                block = after if after.blockNumber() > block.blockNumber() else block.next()

    def block_at(self, y: float) -> QTextBlock:
        return self.cursorForPosition(QPoint(0, int(y))).block()

    def label_length(self) -> int:
        return max(2, len(str(self.blockCount())))

    def line_label(self, line: int) -> str:
        return str(line)

    def line_sign(self, block: QTextBlock) -> str:
        return "▸" if folding.is_folded(block) else "▾" if folding.can_fold(block) else ""

    def line_background(self, line: int) -> QColor | None:
        if self.selected[0] <= line <= self.selected[1] or line in self.also_selected:
            return current().selection
        marks = self.marks.get(line)
        return current().role(marks[0].role).fill if marks and marks[0].role is Role.BAD else None

    def line_spans(self, line: int) -> Iterable[tuple[Span, QColor]]:
        colour = mix(current().surface, current().accent, 0.28)
        return [(span, colour) for span in self.mentions.get(line, ())]

    def paintEvent(self, event: QPaintEvent) -> None:
        lines = list(self.lines_in_sight())
        with QPainter(self.viewport()) as painter:
            for block, place in lines:
                highlight(block)
                self.blockBoundingRect(block)
                self._paint_behind(painter, block, place)
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for block, place in lines:
                self._paint_over(painter, block, place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A pane that opens below must not push the selection out of sight."""
        line, before = self.selected[0], event.oldSize().height()
        row = self.sheet.findBlockByNumber(line - 1).firstLineNumber() - self.verticalScrollBar().value()
        super().resizeEvent(event)
        self._place_gutter()
        if line and event.size().height() < before and 0 <= row * self.fontMetrics().height() < before:
            self.reveal(line)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.picked.emit(*self.cursor_place())

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        selected = self.textCursor().selectedText().replace("\u2029", "\n")
        data.setText(whole(self.sheet.elisions.restore(selected)))
        return data

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(self.sheet.elisions.elide(source.text().replace("\r\n", "\n")))

    def _paint_behind(self, painter: QPainter, block: QTextBlock, place: QRectF) -> None:
        line = block.blockNumber() + 1
        if background := self.line_background(line):
            painter.fillRect(place, background)
        hits = re.finditer(re.escape(self.sought), block.text(), re.IGNORECASE) if self.sought else ()
        for span, colour in [*self.line_spans(line), *((hit.span(), current().match) for hit in hits)]:
            painter.fillRect(self._span_rect(block, place, span), colour)

    def _paint_over(self, painter: QPainter, block: QTextBlock, place: QRectF) -> None:
        theme, text = current(), block.text()
        chips = [self._span_rect(block, place, found.span()) for found in STAND_IN.finditer(text)]
        if folding.is_folded(block):
            chips.append(self._span_rect(block, place, (len(text), len(text))).adjusted(6, 0, 28, 0))
        for chip in chips:
            painter.fillRect(chip.adjusted(1, 2, -1, -2), theme.border)
            painter.setPen(theme.text)
            painter.drawText(chip, _CENTRED, "…")
        if self.active and not self.active[0] <= block.blockNumber() + 1 <= self.active[1]:
            painter.fillRect(place.adjusted(0, 0, 0, -1), faded(theme.surface, 150 / 255))

    def _span_rect(self, block: QTextBlock, place: QRectF, span: Span) -> QRectF:
        """Of a span that wraps, the part on its first row."""
        text = block.text()
        line = block.layout().lineForTextPosition(qt_column(text, span[0]))
        if not line.isValid():
            return QRectF()
        left, right = (line.cursorToX(qt_column(text, end))[0] + self.contentOffset().x() for end in span)  # type: ignore[index]
        return QRectF(left, place.top() + line.y(), right - left, min(place.height(), line.height() + 1))

    def _folds_changed(self) -> None:
        find = self.sheet.findBlockByNumber
        self._folds = {number: key for number, key in self._folds.items() if folding.is_folded(find(number))}
        self.redraw()

    def _repaint_gutter(self) -> None:
        self._gutter.update()

    def _place_gutter(self) -> None:
        width, area = self._gutter.needed_width(), self.contentsRect()
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(area.left(), area.top(), width, area.height())
