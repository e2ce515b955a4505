"""The inspector's rows and findings as rich text."""

from irlens.core.records.explanation import Finding
from irlens.core.records.inspection import Link, Row
from irlens.views.theme import current
from irlens.views.widgets.markup import coloured, link_markup, sentence_markup


def row_markup(row: Row, action_target: str = "", source_target: str = "") -> str:
    theme, swatch = current(), current().role(row.role)
    label = f"{swatch.glyph} {row.label}".strip()
    heading = [f"<b>{coloured(label, swatch.ink, mono=True)}</b>"] if label else []
    text = link_markup(source_target, row.text) if source_target else coloured(row.text, theme.text)
    heading += [text] if row.text else []
    heading += [f"<b>{link_markup(action_target, row.action.label)}</b>"] if row.action else []
    below = [*(coloured(note, theme.muted) for note in row.notes), *map(_link_markup, row.links)]
    return _paragraph("&nbsp; ".join(heading), below)


def finding_markup(finding: Finding) -> str:
    swatch = current().role(finding.role)
    links = [_link_markup(Link(mark.caption, mark.site)) for mark in finding.marks]
    if not any(mark.label for mark in finding.marks):  # bare lines need no row each
        links = [", ".join(links)]
    heading = f"<b>{coloured(f'{swatch.glyph} {finding.kind}', swatch.ink)}</b>"
    return _paragraph(heading, [sentence_markup(finding.sentence), *links])


def _link_markup(link: Link) -> str:
    return link_markup(str(link.site.op), link.text)


def _paragraph(heading: str, below: list[str]) -> str:
    first = f'<div style="margin-top:4px">{heading}</div>' if heading else ""
    return first + "".join(f'<div style="margin-left:12px">{line}</div>' for line in below)
