"""Text that keeps to the room that `core.diagrams.metrics` gave it, whatever font is installed."""

from functools import cache, lru_cache
from html import escape

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from irlens.core.diagrams.metrics import elide, printable, text_width
from irlens.views.theme import mono_font

_TOOLTIP_ROWS, _TOOLTIP_COLUMNS = 30, 600


@cache
def picture_font(size: int, bold: bool = False) -> QFont:
    """In pixels and unhinted, so that it is as wide at any zoom and on any device."""
    font = mono_font(bold=bold)
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@cache
def font_metrics(size: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(picture_font(size, bold))


@lru_cache(maxsize=4096)
def squeeze(text: str, size: int, bold: bool) -> float:
    """The horizontal scale that makes the text fit its room."""
    advance = font_metrics(size, bold).horizontalAdvance(text)
    return min(1.0, text_width(text, size) / advance) if advance else 1.0


def draw_text(
    painter: QPainter,
    rect: QRectF,
    text: str,
    colour: QColor,
    size: int = 11,
    *,
    bold: bool = False,
    align: float = 0,
) -> float:
    """One line, elided to the rectangle. `align` runs from 0, left, to 1, right. Gives its width."""
    text = printable(text)
    if (width := text_width(text, size)) > rect.width() + 0.5:
        columns = int(len(text) * rect.width() / width)
        text = elide(text, columns) if columns > 3 else ""
        width = text_width(text, size)
    metrics = font_metrics(size, bold)
    start = QPointF(rect.left() + (rect.width() - width) * align, rect.center().y() + metrics.capHeight() / 2)
    painter.setFont(picture_font(size, bold))
    painter.setPen(colour)
    if (scale := squeeze(text, size, bold)) == 1:
        painter.drawText(start, text)
    else:
        painter.save()
        painter.translate(start)
        painter.scale(scale, 1)
        painter.drawText(QPointF(), text)
        painter.restore()
    return width


def draw_box(
    painter: QPainter,
    rect: QRectF,
    fill: QColor | None,
    stroke: QColor | None = None,
    radius: float = 0,
    width: float = 1,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
) -> None:
    painter.setBrush(fill if fill is not None else Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(stroke, width, style) if stroke is not None else QPen(Qt.PenStyle.NoPen))
    painter.drawRoundedRect(rect, radius, radius)


def plain_tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like HTML, as `tensor<i1>` may."""
    rows = text.splitlines()
    rows[_TOOLTIP_ROWS:] = ["…"] * (len(rows) > _TOOLTIP_ROWS)
    body = "<br>".join(escape(elide(row, _TOOLTIP_COLUMNS)) for row in rows)
    wrap = "pre-wrap" if any(len(row) > 100 for row in rows) else "pre"
    return f'<p style="white-space: {wrap}">{body}</p>' if body else ""
