"""Colours for one line of MLIR. No line depends on another, so only those in sight are ever coloured."""

import re
from collections.abc import Iterator
from functools import cache

from PySide6.QtGui import QColor, QTextBlock, QTextCharFormat, QTextLayout

from irlens.core.reading.tokens import COMMENT, STRING, SYMBOL, VALUE
from irlens.views.code.listing import STAND_IN
from irlens.views.theme import Theme, current

_KEYWORDS = "ins|outs|to|step|in|into|iter_args|shared_outs|else|do|attributes|private|public|loc|true|false"
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "comment": COMMENT,
            "op": r'"[a-z_]\w*+\.[\w.]++"(?=\()|(?:[a-z_]\w*+\.[\w.$]++(?!\s*=)|return\b|module\b|call\b)',
            "string": STRING,
            "value": rf"{VALUE}(?:#\d++)?",
            "symbol": SYMBOL,
            "block": r"\^[\w$.]++",
            "type": r"![\w.$]++|(?:tensor|memref|vector|complex|tuple)(?=<)|(?>(?:[\d?]++x)+)\w*+"
            r"|(?:[su]?i\d++|b?f\d\w*+|index)\b",
            "attribute": r"#[\w.$]++|(?:affine_map|affine_set|dense\w*+|array|strided)(?=<)",
            "keyword": rf"(?:{_KEYWORDS})\b",
            "number": r"0x[\da-fA-F]++|\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?",
            "word": r"[A-Za-z_][\w.$]*+",
        }.items()
    )
)


def highlight(block: QTextBlock) -> None:
    text, theme = block.text(), current()
    state = hash((text, theme.name)) & 0x7FFFFFFF
    if block.userState() != state:
        block.setUserState(state)
        block.layout().setFormats(list(_ranges(text, _formats(theme))))


def qt_column(text: str, column: int) -> int:
    """Qt counts UTF-16 units."""
    return column if text.isascii() else len(text[:column].encode("utf-16-le", "replace")) // 2


def _ranges(text: str, formats: dict[str, QTextCharFormat]) -> Iterator[QTextLayout.FormatRange]:
    tokens = [(found.lastgroup or "", found) for found in _TOKEN.finditer(text)]
    for kind, found in [*tokens, *(("stand-in", found) for found in STAND_IN.finditer(text))]:
        if kind in formats:
            piece = QTextLayout.FormatRange()
            piece.start = qt_column(text, found.start())
            piece.length = qt_column(text, found.end()) - piece.start
            piece.format = formats[kind]
            yield piece


@cache
def _formats(theme: Theme) -> dict[str, QTextCharFormat]:
    formats = {}
    for kind, colour in {**theme.syntax, "stand-in": QColor(0, 0, 0, 0)}.items():
        formats[kind] = QTextCharFormat()
        formats[kind].setForeground(colour)
    formats["stand-in"].setFontLetterSpacing(300)  # room for the chip that the view paints there
    return formats
