"""Paints one row of the step list."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from irlens.core.records.diagram import Role
from irlens.views.steps.rows import Row, place_of
from irlens.views.theme import current, ui_font

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_INDENT, _GLYPH = 12, 24


def paint_row(painter: QPainter, area: QRectF, row: Row, badges: Mapping[int, str], is_shown: bool) -> None:
    """`badges` are what is known of each step's costs, such as `+9 ops`."""
    theme = current()
    if is_shown:
        painter.fillRect(area, theme.selection)
        painter.fillRect(QRectF(area.left(), area.top(), 3, area.height()), theme.accent)
    area = area.adjusted(4 + _INDENT * row.is_nested, 0, -8, 0)
    colour, glyph, glyph_colour = _look(row)
    _paint_glyph(painter, QRectF(area.left(), area.top(), _GLYPH, area.height()), glyph, glyph_colour)
    area.setLeft(area.left() + _GLYPH)

    painter.setFont(small := ui_font(0.85))
    if badge := _badge(row, badges):
        painter.setPen(colour if row.step and row.step.failed and row.kind == "step" else theme.muted)
        painter.drawText(area, _RIGHT, badge)
        area.setRight(area.right() - QFontMetrics(small).horizontalAdvance(badge) - 8)

    font = ui_font(
        0.92 if row.kind in ("fold", "group") else 1, bold=row.kind == "group" and row.changing > 0
    )
    font.setStrikeOut(row.kind == "off")
    font.setItalic(row.kind == "fold")
    painter.setFont(font)
    painter.setPen(colour)
    title = QFontMetrics(font).elidedText(row.title, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, _LEFT, title)
    area.setLeft(area.left() + QFontMetrics(font).horizontalAdvance(title) + 6)
    if (aside := _aside(row)) and area.width() > 36:
        painter.setFont(small)
        painter.setPen(theme.faint)
        elided = QFontMetrics(small).elidedText(aside, Qt.TextElideMode.ElideRight, int(area.width()))
        painter.drawText(area, _LEFT, elided)


def _aside(row: Row) -> str:
    if row.spec:
        return str(row.spec)[len(row.spec.name) + 1 : -1][:200]
    return place_of(row.step) if row.step and row.kind == "step" and not row.is_nested else ""


def _look(row: Row) -> tuple[QColor, str, QColor]:
    """The colour of the title, the glyph, and its colour."""
    theme, step = current(), row.step
    if row.kind in ("fold", "group"):
        return theme.muted if row.changing else theme.faint, "▾" if row.is_open else "▸", theme.muted
    if row.kind == "running":
        return theme.text, "▸", theme.accent
    if step is None:
        return theme.faint, "–" if row.kind == "off" else "·", theme.faint
    if step.failed:
        return theme.role(Role.BAD).ink, "✕", theme.role(Role.BAD).stroke
    if step.index == 0:
        return theme.text, "◆", theme.muted
    return (theme.text, "●", theme.accent) if step.changed else (theme.faint, "○", theme.faint)


def _paint_glyph(painter: QPainter, area: QRectF, glyph: str, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.3))
    if glyph in "●○":
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(colour if glyph == "●" else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(area.center() + QPointF(0, 0.5), 3.4, 3.4)
    else:
        painter.setFont(ui_font(0.95))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, glyph)


def _badge(row: Row, badges: Mapping[int, str]) -> str:
    step = row.step
    if step is None:
        return {"off": "off", "running": "running"}.get(row.kind, "")
    if row.kind != "step":
        is_shut_group = row.kind == "group" and not row.is_open
        return (f"{row.changing} changed" if row.changing else "no-op") if is_shut_group else ""
    if step.failed:
        return "failed"
    has_words = step.diagnostics or step.tool_output.strip() or step.uncertain
    badge = badges.get(step.index, "") if step.changed or step.index == 0 else "no-op"
    return f"{'▲ ' if has_words else ''}{badge}".strip()
