"""Where two results differ: the output as a matrix, darker where the error is larger."""

from math import prod

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from irlens.core.records.comparison import Difference
from irlens.core.records.diagram import Role
from irlens.core.support.phrasing import format_shape
from irlens.views.export.picture import Picture
from irlens.views.legend import Key
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current, mix

_LEFT, _TOP, _SHADES = 46, 16, 4


def error_picture(found: Difference, note: str = "", room: QSizeF | None = None) -> Picture:
    room = room or QSizeF(560, 420)
    rows, columns = found.errors.shape
    widest, tallest = (room.width() - _LEFT - 4) / columns, (room.height() - _TOP - 4) / rows
    side = max(min(widest, tallest, 48), 0.1)
    # A long, thin matrix is stretched, so that it can be seen.
    width, height = max(side * columns, min(80, widest * columns)), max(side * rows, min(32, tallest * rows))
    title = f"Where {found.output} of @{found.function} differs ({format_shape(found.shape) or 'a scalar'})"
    grid = QRectF(_LEFT, _TOP, width, height)
    return Picture(
        title, grid.right() + 4, grid.bottom() + 4, lambda p: _paint(p, grid, found), _keys(found), note
    )


def _largest_finite(found: Difference) -> float:
    return float(found.errors[np.isfinite(found.errors)].max(initial=0))


def _colour(shade: int) -> QColor:
    """0 agrees, and one past the last shade is not a number."""
    theme = current()
    if shade > _SHADES:
        return theme.role(Role.BOUNDARY).stroke
    if not shade:
        return theme.raised
    return mix(theme.surface, theme.role(Role.BAD).stroke, 0.2 + 0.8 * shade / _SHADES)


def _keys(found: Difference) -> list[Key]:
    def key(text: str, shade: int) -> Key:
        return Key(text, lambda painter, rect: draw_box(painter, rect, _colour(shade), radius=2))

    largest = _largest_finite(found)
    keys = [key("agrees", 0)]
    keys += [key(f"off by ≤ {largest * shade / _SHADES:.3g}", shade) for shade in (1, _SHADES) if largest]
    keys += [key("NaN or infinite", _SHADES + 1)] * bool(np.isinf(found.errors).any())
    return [
        *keys,
        Key("first", lambda painter, rect: draw_box(painter, rect, None, current().text, width=1.5)),
    ]


def _paint(painter: QPainter, grid: QRectF, found: Difference) -> None:
    theme, errors = current(), found.errors
    with np.errstate(all="ignore"):
        shades = np.where(
            np.isinf(errors), _SHADES + 1, np.ceil(errors / (_largest_finite(found) or 1) * _SHADES)
        )
    width, height = grid.width() / errors.shape[1], grid.height() / errors.shape[0]
    colours = [_colour(shade) for shade in range(_SHADES + 2)]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillRect(grid, colours[0])
    for y, row in enumerate(shades.astype(int)):
        starts = np.flatnonzero(np.diff(row, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(row)], strict=True):
            if row[start]:
                run = QRectF(
                    grid.left() + start * width, grid.top() + y * height, (end - start) * width, height
                )
                painter.fillRect(run, colours[row[start]])
    painter.restore()
    last = found.shape[-1] if found.shape else 1
    row, column = divmod(int(np.ravel_multi_index(found.index, found.shape)) if found.shape else 0, last)
    cell = QRectF(column // found.block[1] * width, row // found.block[0] * height, width, height)
    draw_box(painter, cell.translated(grid.topLeft()).adjusted(-2, -2, 2, 2), None, theme.text, width=1.5)
    above, beside = QRectF(grid.left(), 0, grid.width(), 12), QRectF(0, grid.top(), _LEFT - 6, 12)
    draw_text(painter, above, "0", theme.muted, 10)
    draw_text(painter, beside, "0", theme.muted, 10, align=1)
    if last > 1:
        draw_text(painter, above, str(last - 1), theme.muted, 10, align=1)
    if (rows := prod(found.shape[:-1])) > 1:
        draw_text(painter, beside.translated(0, grid.height() - 12), str(rows - 1), theme.muted, 10, align=1)
