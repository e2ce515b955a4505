"""The strip beside a code view: marks, line numbers and fold arrows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from irlens.core.records.diagram import Role
from irlens.views.code.folding import can_fold, is_folded
from irlens.views.painting import plain_tooltip
from irlens.views.theme import current

if TYPE_CHECKING:
    from irlens.views.code.code_view import CodeView

_MARK_WIDTH, _FOLD_WIDTH = 16, 14
_CENTRED = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True, slots=True)
class GutterMark:
    role: Role
    text: str


class Gutter(QWidget):
    def __init__(self, view: CodeView) -> None:
        super().__init__(view)
        self._view = view

    def needed_width(self) -> int:
        digits = self._view.fontMetrics().horizontalAdvance("9" * self._view.label_length())
        return _MARK_WIDTH + digits + _FOLD_WIDTH

    def paintEvent(self, event: QPaintEvent) -> None:
        view, theme = self._view, current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.surface)
            painter.setFont(view.font())
            for block, place in view.lines_in_sight():
                line, top, height = block.blockNumber() + 1, place.top(), view.fontMetrics().height()
                if background := view.line_background(line):
                    painter.fillRect(QRectF(0, top, self.width(), place.height()), background)
                if view.extent[0] <= line <= view.extent[1] or line in view.also_selected:
                    painter.fillRect(QRectF(0, top, 2, place.height()), theme.accent)
                if marks := view.marks.get(line):
                    swatch = theme.role(marks[0].role)
                    painter.setPen(swatch.stroke)
                    painter.drawText(QRectF(2, top, _MARK_WIDTH - 2, height), _CENTRED, swatch.glyph or "•")
                painter.setPen(theme.muted if background else theme.faint)
                numbers = QRectF(0, top, self.width() - _FOLD_WIDTH, height)
                painter.drawText(numbers, Qt.AlignmentFlag.AlignRight, view.line_label(line))
                painter.drawText(
                    QRectF(numbers.right(), top, _FOLD_WIDTH, height), _CENTRED, view.line_sign(block)
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        block = self._view.block_at(event.position().y())
        is_on_arrow = event.position().x() > self.width() - _FOLD_WIDTH
        if is_on_arrow and self._view.folds_allowed and (is_folded(block) or can_fold(block)):
            self._view.toggle_fold(block)
        else:
            self._view.picked.emit(block.blockNumber() + 1, 0)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            marks = self._view.marks.get(self._view.block_at(event.y()).blockNumber() + 1, [])
            QToolTip.showText(event.globalPos(), plain_tooltip("\n".join(m.text for m in marks)), self)
            return True
        return super().event(event)
