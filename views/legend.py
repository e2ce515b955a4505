"""The key to a picture, the same on screen and in exports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from irlens.core.diagrams.metrics import text_width
from irlens.core.records.diagram import Role
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current

_ROW, _SAMPLE, _GAP, _SIZE = 20, 14, 14, 11


@dataclass(frozen=True)
class Key:
    text: str
    paint: Callable[[QPainter, QRectF], None]


def role_key(role: Role, text: str, glyph: str | None = None) -> Key:
    def paint(painter: QPainter, rect: QRectF) -> None:
        swatch = current().role(role)
        draw_box(painter, rect, swatch.fill, swatch.stroke, radius=3)
        draw_text(painter, rect, glyph or swatch.glyph, swatch.stroke, 11, align=0.5)

    return Key(text, paint)


def _corners(keys: Sequence[Key], width: float) -> list[QPointF]:
    corners, x, y = [], 0.0, 0.0
    for key in keys:
        length = _SAMPLE + 5 + text_width(key.text, _SIZE)
        if x and x + length > width:
            x, y = 0, y + _ROW
        corners.append(QPointF(x, y))
        x += length + _GAP
    return corners


def legend_height(keys: Sequence[Key], width: float) -> float:
    return _corners(keys, width)[-1].y() + _ROW if keys else 0


def draw_legend(painter: QPainter, keys: Sequence[Key], origin: QPointF, width: float) -> None:
    for key, corner in zip(keys, _corners(keys, width), strict=True):
        x, y = origin.x() + corner.x(), origin.y() + corner.y()
        key.paint(painter, QRectF(round(x) + 0.5, round(y) + 2.5, _SAMPLE, _SAMPLE))
        room = QRectF(x + _SAMPLE + 5, y, width - corner.x() - _SAMPLE - 5, _ROW)
        draw_text(painter, room, key.text, current().muted, _SIZE)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[Key] = ()

    def set_keys(self, keys: Sequence[Key]) -> None:
        self.keys = keys
        self.setFixedHeight(round(legend_height(keys, self.contentsRect().width())))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, _ROW)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_keys(self.keys)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_legend(
                painter, self.keys, QPointF(self.contentsRect().topLeft()), self.contentsRect().width()
            )
