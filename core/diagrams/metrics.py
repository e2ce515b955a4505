"""How much room text gets. Layout goes by these figures, and the scene fits its font to them."""

import re
import textwrap
from unicodedata import east_asian_width

from irlens.core.records.diagram import Box, Line, Node
from irlens.core.records.layout import Face

TITLE_SIZE, ROW_SIZE, SMALL_SIZE = 12, 11, 10
TITLE_HEIGHT, ROW_HEIGHT, SMALL_HEIGHT = 17, 15, 13
PAD_X, PAD_Y = 10, 6
GLYPH_WIDTH = 15
TOGGLE_WIDTH = 20
BADGE_PAD, BADGE_GAP = 6, 10
BUTTON_HEIGHT, BUTTON_GAP = 20, 5
LABEL_PAD = 4
BOX_PAD = 14
BAND_NAME_HEIGHT = 22

_ADVANCE = 0.61  # of a monospaced character, in ems
_TITLE_COLUMNS, _ROW_COLUMNS, _LABEL_COLUMNS, _BADGE_COLUMNS = 60, 56, 40, 28
_ROWS_PER_LINE, _MOST_ROWS = 4, 24
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line, without the characters that XML forbids or that reorder what follows them."""
    return _UNPRINTABLE.sub(" ", text)


def text_width(text: str, size: float) -> float:
    wide = 0 if text.isascii() else sum(east_asian_width(character) in "WF" for character in text)
    return (len(text) + wide) * size * _ADVANCE


def elide(text: str, columns: int) -> str:
    """Cuts the middle, since a type ends in its element and a name in its number."""
    if len(text) > columns:
        tail = columns // 3
        text = f"{text[: columns - tail - 1]}…{text[-tail:]}"
    return printable(text)


def label_rows(label: str) -> tuple[str, ...]:
    return tuple(elide(row, _LABEL_COLUMNS) for row in label.splitlines()[:_ROWS_PER_LINE])


def label_size(rows: tuple[str, ...]) -> tuple[float, float]:
    return max(text_width(row, SMALL_SIZE) for row in rows) + 2 * LABEL_PAD, len(rows) * SMALL_HEIGHT + 2


def badge_width(badge: str) -> float:
    return text_width(badge, SMALL_SIZE) + 2 * BADGE_PAD


def face_of(item: Node | Box, has_toggle: bool) -> Face:
    title, badge = elide(item.title, _TITLE_COLUMNS), elide(item.badge, _BADGE_COLUMNS)
    rows = [Line(row, line.stressed) for line in item.lines for row in _wrap(line.text)]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS - 1 :] = [Line(f"… {len(rows) - _MOST_ROWS + 1} more lines")]
    button = "+ " + elide(item.action.label, _ROW_COLUMNS) if isinstance(item, Node) and item.action else ""
    top = GLYPH_WIDTH + text_width(title, TITLE_SIZE) + TOGGLE_WIDTH * has_toggle
    widths = [
        top + (BADGE_GAP + badge_width(badge) if badge else 0),
        text_width(button, ROW_SIZE) + 2 * BADGE_PAD,
        *(text_width(row.text, ROW_SIZE) for row in rows),
    ]
    height = TITLE_HEIGHT + len(rows) * ROW_HEIGHT + (BUTTON_GAP + BUTTON_HEIGHT + 2 if button else 0)
    return Face(title, badge, tuple(rows), button, round(max(widths)) + 2 * PAD_X + 1, height + 2 * PAD_Y)


def _wrap(text: str) -> list[str]:
    if len(text) <= _ROW_COLUMNS:
        return [printable(text)]
    text = elide(text, _ROW_COLUMNS * _ROWS_PER_LINE)
    rows = textwrap.wrap(text, _ROW_COLUMNS, break_on_hyphens=False)
    if len(rows) > _ROWS_PER_LINE:
        rows[_ROWS_PER_LINE - 1 :] = [elide(" ".join(rows[_ROWS_PER_LINE - 1 :]), _ROW_COLUMNS)]
    return rows
