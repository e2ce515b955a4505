"""A diff as a picture: one column of hunks, as in a code review."""

from collections.abc import Iterator
from itertools import islice

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from irlens.core.diagrams.metrics import text_width
from irlens.core.reading.weight_store import abridged
from irlens.core.records.diff import Diff
from irlens.core.support.phrasing import counted
from irlens.views.code.diff_lines import ADDED, GAP, REMOVED, DiffLine, diff_lines
from irlens.views.export.picture import Picture, message_picture
from irlens.views.legend import Key
from irlens.views.painting import draw_box, draw_text, font_metrics, squeeze
from irlens.views.theme import current

_SIZE, _ROW = 12, 18
_COLUMNS, _ROWS_PER_LINE, _MOST_ROWS = 130, 6, 600


def diff_picture(diff: Diff, before: str, after: str, title: str) -> Picture:
    before, after = abridged(before), abridged(after)
    if not diff.rows:
        return message_picture(title, "Nothing changed, apart from the names of values.")
    lines = diff_lines(diff, before.split("\n"), after.split("\n"))
    rows = list(islice((row for line in lines for row in _wrapped(line)), _MOST_ROWS + 1))
    note = ", ".join(
        f"{counted(n, 'line')} {kind}" for kind in ("added", "removed", "changed") if (n := diff.count(kind))
    )
    note += ". Renumbered values do not count."
    if len(rows) > _MOST_ROWS:
        note += f" Only the first {_MOST_ROWS} rows are drawn."
        rows.pop()
    number_width = text_width(str(max(max(row.before, row.after) for row in rows)), _SIZE) + 12
    width = max(2 * number_width + 36 + max(text_width(row.text, _SIZE) for row in rows), 560)

    def paint(painter: QPainter) -> None:
        for index, row in enumerate(rows):
            _draw_row(painter, row, QRectF(0, index * _ROW, width, _ROW), number_width)
        draw_box(painter, QRectF(0, 0, width, len(rows) * _ROW), None, current().border)

    return Picture(
        title, width, len(rows) * _ROW, paint, (_key(REMOVED, "before"), _key(ADDED, "after")), note
    )


def _wrapped(line: DiffLine) -> Iterator[DiffLine]:
    indent = min(len(line.text) - len(line.text.lstrip()) + 4, _COLUMNS // 2)
    start = 0
    for row in range(_ROWS_PER_LINE):
        margin = indent if row else 0
        end = start + _COLUMNS - margin
        if end < len(line.text):
            end = line.text.rfind(" ", end - 24, end) + 1 or end
        is_cut = row == _ROWS_PER_LINE - 1 and end < len(line.text)
        shift = margin - start
        spans = tuple(
            (max(a, start) + shift, min(b, end) + shift) for a, b in line.spans if a < end and b > start
        )
        numbers = (0, 0) if row or line.sign == GAP else (line.before, line.after)
        yield DiffLine(line.sign, *numbers, " " * margin + line.text[start:end] + "…" * is_cut, spans)
        if (start := end) >= len(line.text):
            return


def _draw_row(painter: QPainter, row: DiffLine, rect: QRectF, number_width: float) -> None:
    theme = current()
    fills = {REMOVED: theme.removed, ADDED: theme.added, GAP: theme.window}
    painter.fillRect(rect, fills.get(row.sign, theme.surface))

    def cell(x: float, width: float) -> QRectF:
        return QRectF(x, rect.y(), width, _ROW)

    for column, number in enumerate((row.before, row.after)):
        room = cell(column * number_width, number_width - 4)
        draw_text(painter, room, str(number or ""), theme.faint, 11, align=1)
    if row.before or row.after:
        draw_text(painter, cell(2 * number_width, 20), row.sign, theme.muted, _SIZE, align=0.5)
    left = 2 * number_width + 24
    advance = font_metrics(_SIZE).horizontalAdvance
    for start, end in row.spans:
        scale = squeeze(row.text, _SIZE, False)
        word = cell(left + advance(row.text[:start]) * scale, advance(row.text[start:end]) * scale)
        draw_box(painter, word.adjusted(0, 1, 0, -1), _word_colour(row.sign), radius=2)
    ink = theme.text if row.sign in (ADDED, REMOVED) else theme.muted
    draw_text(painter, cell(left, rect.width() - left), row.text, ink, _SIZE)


def _word_colour(sign: str) -> QColor:
    return current().added_word if sign == ADDED else current().removed_word


def _key(sign: str, text: str) -> Key:
    def paint(painter: QPainter, rect: QRectF) -> None:
        draw_box(painter, rect, _word_colour(sign), radius=3)
        draw_text(painter, rect, sign, current().text, align=0.5)

    return Key(text, paint)
