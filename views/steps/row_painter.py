"""Paints one row of the step list."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from irlens.core.records.diagram import Role
from irlens.core.records.timing import time_of
from irlens.views.steps.rows import HOLDERS, Row, place_of
from irlens.views.theme import current, ui_font

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_INDENT, _GLYPH = 9, 24
_TELLING = (" copy", " copies", " conversion", " L1", " op", " alloc")
_VERDICTS = {
    "reference": ("◆", Role.GOOD),
    "same": ("✓", Role.GOOD),
    "differs": ("≠", Role.BAD),
    "skipped": ("?", Role.MUTED),
}


def paint_row(painter: QPainter, area: QRectF, row: Row, costs: str, verdict: str, is_shown: bool) -> None:
    """`costs` is as `+9 ops · +1 copy`, and `verdict` is the status that a check gave the step."""
    theme = current()
    if is_shown:
        painter.fillRect(area, theme.selection)
        painter.fillRect(QRectF(area.left(), area.top(), 3, area.height()), theme.accent)
    area = area.adjusted(4 + _INDENT * row.depth, 0, -8, 0)
    colour, glyph, glyph_colour = _look(row)
    if verdict in _VERDICTS and not (row.step and row.step.failed):
        glyph, role = _VERDICTS[verdict]
        is_quiet = verdict != "differs" and colour == theme.faint
        glyph_colour = theme.faint if is_quiet else theme.role(role).stroke
        colour = theme.role(role).ink if verdict == "differs" else colour
    faint = theme.muted if is_shown else theme.faint  # or it would be lost on the selection
    colour, glyph_colour = (faint if each == theme.faint else each for each in (colour, glyph_colour))
    _paint_glyph(painter, QRectF(area.left(), area.top(), _GLYPH, area.height()), glyph, glyph_colour)
    area.setLeft(area.left() + _GLYPH)

    painter.setFont(small := ui_font(0.85))
    room = area.width() - QFontMetrics(ui_font(1)).horizontalAdvance(row.title) - 9
    if badge := "differs" if verdict == "differs" else badge_for(row, costs, QFontMetrics(small), room):
        is_bad = verdict == "differs" or (row.step and row.step.failed and row.kind == "step")
        painter.setPen(colour if is_bad else theme.muted)
        painter.drawText(area, _RIGHT, badge)
        area.setRight(area.right() - QFontMetrics(small).horizontalAdvance(badge) - 8)

    font = ui_font(0.92 if row.kind in HOLDERS else 1, bold=row.kind in HOLDERS and row.changing > 0)
    font.setStrikeOut(row.kind == "off")
    font.setItalic(row.kind == "fold")
    painter.setFont(font)
    painter.setPen(colour)
    title = fitted_name(row.title, QFontMetrics(font), area.width())
    painter.drawText(area, _LEFT, title)
    area.setLeft(area.left() + QFontMetrics(font).horizontalAdvance(title) + 6)
    if (aside := _aside(row)) and area.width() > 36:
        painter.setFont(small)
        painter.setPen(faint)
        elided = QFontMetrics(small).elidedText(aside, Qt.TextElideMode.ElideRight, int(area.width()))
        painter.drawText(area, _LEFT, elided)


def title_left(row: Row) -> int:
    return 4 + _INDENT * row.depth + _GLYPH


def fitted_name(name: str, metrics: QFontMetrics, room: float) -> str:
    """A pass's first words, such as `iree-codegen`, say the least, so they are the first to go."""
    words = name.split("-")
    for shown in (name, *("…" + "-".join(words[first:]) for first in range(1, len(words) - 1))):
        if metrics.horizontalAdvance(shown) <= room:
            return shown
    return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room))


def _aside(row: Row) -> str:
    if row.spec:
        return str(row.spec)[len(row.spec.name) + 1 : -1][:200]
    return place_of(row.step) if row.step and row.kind == "step" and not row.is_placed else ""


def _look(row: Row) -> tuple[QColor, str, QColor]:
    """The colour of the title, the glyph, and its colour."""
    theme, step = current(), row.step
    if row.kind in HOLDERS:
        ink = theme.text if row.kind == "phase" else theme.muted
        return ink if row.changing else theme.faint, "▾" if row.is_open else "▸", theme.muted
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


def _shortened(costs: str, metrics: QFontMetrics, room: float) -> str:
    """The changes that fit, the most telling first. The tooltip has them all."""
    written, _, predicted = costs.partition("predicted ")
    parts = [part for part in written.split(" · ") if part]
    parts += [f"({part})" for part in predicted.split(", ") if part]  # as in the cost curves
    kept = sorted(
        parts, key=lambda part: next((n for n, word in enumerate(_TELLING) if word in part), len(_TELLING))
    )
    kept = [part for part in kept if metrics.horizontalAdvance(part) <= room]
    while metrics.horizontalAdvance(" · ".join(kept)) > room and kept:
        kept.pop()
    return " · ".join(part for part in parts if part in kept)


def badge_for(row: Row, costs: str, metrics: QFontMetrics, room: float) -> str:
    """`room` is what the name leaves. Only what the glyph does not say already may take more."""
    step = row.step
    if step is None:
        return {"off": "off", "running": "running"}.get(row.kind, "")
    if row.kind != "step":
        if row.kind == "fold" or row.is_open:
            return ""
        badge = f"{row.changing:,} changed" if row.changing else "no-op"
        is_cramped = row.kind != "group" and metrics.horizontalAdvance(badge) > room
        return f"{row.changing:,}" if is_cramped else badge
    if step.failed:
        return _shortened("failed", metrics, room)
    sign = "▲ " if step.diagnostics or step.tool_output.strip() or step.uncertain else ""
    badge = costs if step.changed or step.index == 0 else "no-op"
    badge = " · ".join(filter(None, ["" if step.spec else time_of(step), badge]))
    return (sign + _shortened(badge, metrics, room - metrics.horizontalAdvance(sign))).strip()
