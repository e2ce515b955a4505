"""Qt rich text. Everything that came from the user's file is escaped here."""

import re
from html import escape

from PySide6.QtGui import QColor

from irlens.views.theme import current, mono_font

_LONG_WORD = re.compile(r"\S{25,}")
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(?:[KMG]i)?B\b)")
_PIECE = re.compile(r".{8,23}?[<,(_./:-]|.{1,24}")


def _breakable(text: str) -> str:
    """Escaped, with places to wrap inside long words, which would otherwise widen the pane."""
    breakable = _LONG_WORD.sub(lambda word: "\u200b".join(_PIECE.findall(word[0])), text)
    return escape(_BEFORE_UNIT.sub("\xa0", breakable)).replace("\n", "<br>")


def coloured(text: str, colour: QColor, *, mono: bool = False) -> str:
    family = f"font-family:'{mono_font().family()}';" if mono else ""
    return f'<span style="{family}color:{colour.name()}">{_breakable(text)}</span>'


def link_markup(target: str, text: str, *, wraps: bool = True) -> str:
    style = "text-decoration:none" + ";white-space:nowrap" * (not wraps)
    return f'<a href="{escape(target)}" style="{style}">{coloured(text, current().accent)}</a>'


def sentence_markup(sentence: str) -> str:
    """What stands between backticks is code."""
    pieces = sentence.split("`")
    return "".join(coloured(piece, current().text, mono=place % 2 == 1) for place, piece in enumerate(pieces))
