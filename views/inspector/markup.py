"""Records as Qt rich text. Everything that came from the user's file is escaped here."""

import re
from html import escape

from PySide6.QtGui import QColor

from irlens.core.records.explanation import Finding
from irlens.core.records.inspection import Link, Row
from irlens.views.theme import current, mono_font

_LONG_WORD = re.compile(r"\S{25,}")
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(?:[KMG]i)?B\b)")
_PIECE = re.compile(r".{8,23}?[<,(_./:-]|.{1,24}")


def text_markup(text: str) -> str:
    """Escaped, with places to wrap inside long words, which would otherwise widen the pane."""
    breakable = _LONG_WORD.sub(lambda word: "\u200b".join(_PIECE.findall(word[0])), text)
    return escape(_BEFORE_UNIT.sub("\xa0", breakable)).replace("\n", "<br>")


def coloured(text: str, colour: QColor, *, mono: bool = False) -> str:
    family = f"font-family:'{mono_font().family()}';" if mono else ""
    return f'<span style="{family}color:{colour.name()}">{text_markup(text)}</span>'


def link_markup(target: str, text: str, *, wraps: bool = True) -> str:
    style = "text-decoration:none" + ";white-space:nowrap" * (not wraps)
    return f'<a href="{escape(target)}" style="{style}">{coloured(text, current().accent)}</a>'


def row_markup(row: Row) -> str:
    theme, swatch = current(), current().role(row.role)
    label = f"{swatch.glyph} {row.label}".strip()
    heading = [f"<b>{coloured(label, swatch.ink, mono=True)}</b>"] if label else []
    heading += [coloured(row.text, theme.text)] if row.text else []
    below = [*(coloured(note, theme.muted) for note in row.notes), *map(_link_markup, row.links)]
    return _paragraph("&nbsp; ".join(heading), below)


def finding_markup(finding: Finding) -> str:
    theme, swatch = current(), current().role(finding.role)
    pieces = finding.sentence.split("`")
    sentence = "".join(coloured(piece, theme.text, mono=n % 2 == 1) for n, piece in enumerate(pieces))
    links = [
        Link(f"{mark.label}, line {mark.site.line}".removeprefix(", "), mark.site) for mark in finding.marks
    ]
    heading = f"<b>{coloured(f'{swatch.glyph} {finding.kind}', swatch.ink)}</b>"
    return _paragraph(heading, [sentence, *map(_link_markup, links)])


def _link_markup(link: Link) -> str:
    return link_markup(str(link.site.op), link.text)


def _paragraph(heading: str, below: list[str]) -> str:
    first = f'<div style="margin-top:4px">{heading}</div>' if heading else ""
    return first + "".join(f'<div style="margin-left:12px">{line}</div>' for line in below)
