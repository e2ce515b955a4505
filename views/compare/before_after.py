"""Two pictures of one view as a single picture."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from irlens.views.export.picture import Picture
from irlens.views.painting import draw_box, draw_text
from irlens.views.theme import current

_HEADING, _PADDING, _GAP, _NARROWEST = 30, 16, 20, 360
_WIDE = 1.5  # pictures wider than this, for their height, go one above the other


def before_after(before: Picture, after: Picture, before_label: str, after_label: str) -> Picture:
    width, height = max(before.width, after.width, _NARROWEST), max(before.height, after.height, 1)
    is_stacked = width > _WIDE * height and width > 2 * _NARROWEST
    sizes = [
        (
            (width if is_stacked else max(each.width, _NARROWEST)) + 2 * _PADDING,
            max(each.height if is_stacked else height, 24) + _HEADING + 2 * _PADDING,
        )
        for each in (before, after)
    ]
    first = QRectF(0, 0, *sizes[0])
    left, top = (0, first.bottom() + _GAP) if is_stacked else (first.right() + _GAP, 0)
    second = QRectF(left, top, *sizes[1])

    def paint(painter: QPainter) -> None:
        _panel(painter, first, "Before", before_label, before)
        _panel(painter, second, "After", after_label, after)

    keys = {key.text: key for key in (*before.legend, *after.legend)}
    notes = [f"{word}: {each.note}" for word, each in (("Before", before), ("After", after)) if each.note]
    note = after.note if before.note == after.note else "\n".join(notes)
    title = (
        after.title if before.title == after.title else " → ".join(filter(None, (before.title, after.title)))
    )
    return Picture(title, second.right(), second.bottom(), paint, list(keys.values()), note)


def _panel(painter: QPainter, frame: QRectF, word: str, label: str, picture: Picture) -> None:
    theme, heading = current(), QRectF(frame.left(), frame.top(), frame.width(), _HEADING)
    draw_box(painter, heading, theme.window)
    draw_box(painter, frame, None, theme.border, radius=3)
    used = draw_text(painter, heading.adjusted(12, 0, -12, 0), word, theme.text, 12, bold=True)
    draw_text(painter, heading.adjusted(used + 24, 0, -12, 0), label, theme.muted, 12)
    if not picture.height:
        draw_text(painter, frame.adjusted(0, _HEADING, 0, 0), "nothing to draw", theme.muted, 12, align=0.5)
    painter.save()
    painter.translate(round(frame.center().x() - picture.width / 2), heading.bottom() + _PADDING)
    picture.paint(painter)
    painter.restore()
