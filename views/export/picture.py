"""Something to export, and the page on which it is set with its title, legend and caption."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from irlens.core.diagrams.metrics import text_width
from irlens.views.legend import Key, draw_legend, legend_height
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current

_MARGIN, _TITLE, _ROW, _GAP = 24, 34, 16, 12
_NARROWEST = 560


@dataclass(frozen=True)
class Picture:
    title: str
    width: float
    height: float
    paint: Callable[[QPainter], None]  # from the origin
    legend: Sequence[Key] = ()
    note: str = ""


def widget_picture(widget: QWidget) -> Picture:
    def paint(painter: QPainter) -> None:
        widget.render(painter, QPoint())
        draw_box(painter, QRectF(widget.rect()).adjusted(-0.5, -0.5, 0.5, 0.5), None, current().border)

    return Picture("", widget.width(), widget.height(), paint)


def message_picture(title: str, message: str) -> Picture:
    return Picture(title, 0, 0, lambda painter: None, note=message)


class Page:
    def __init__(self, picture: Picture, caption: str) -> None:
        self.picture = picture
        self._inner = max(picture.width, _NARROWEST)
        self._note, self._caption = self._wrap(picture.note), self._wrap(caption)
        self._top = _MARGIN + (_TITLE if picture.title else 0)
        self._legend_top = self._top + picture.height + _GAP * 1.5
        self._note_top = self._legend_top + legend_height(picture.legend, self._inner)
        self._rule = (
            self._note_top + len(self._note) * _ROW + (_GAP / 2 if picture.legend or self._note else 0)
        )
        self.width = round(self._inner + 2 * _MARGIN)
        self.height = round(self._rule + _GAP + len(self._caption) * _ROW + _GAP / 2)

    def _wrap(self, text: str) -> list[str]:
        columns = int(self._inner / text_width("m", 11))
        return [
            row
            for line in text.splitlines()
            for row in textwrap.wrap(line, columns, break_on_hyphens=False, max_lines=8, placeholder=" …")
        ]

    def paint(self, painter: QPainter) -> None:
        theme, picture = current(), self.picture
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.fillRect(QRectF(0, 0, self.width, self.height), theme.surface)
        draw_text(
            painter, QRectF(_MARGIN, _MARGIN - 4, self._inner, 22), picture.title, theme.text, 15, bold=True
        )
        painter.save()
        painter.translate(round(_MARGIN + (self._inner - picture.width) / 2), self._top)
        picture.paint(painter)
        painter.restore()
        draw_legend(painter, picture.legend, QPointF(_MARGIN, self._legend_top), self._inner)
        for top, rows in ((self._note_top, self._note), (self._rule + _GAP / 2 + 2, self._caption)):
            for index, row in enumerate(rows):
                draw_text(painter, QRectF(_MARGIN, top + index * _ROW, self._inner, _ROW), row, theme.muted)
        if self._caption:
            painter.fillRect(QRectF(_MARGIN, round(self._rule), self._inner, 1), theme.border)
