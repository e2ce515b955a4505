"""Diffs, findings and blame as Markdown, to paste into a review."""

import re
from collections.abc import Iterable

from irlens.core.reading.changes.unified import unified
from irlens.core.reading.weight_store import abridged
from irlens.core.records.costs import Blame
from irlens.core.records.explanation import Finding
from irlens.core.support.phrasing import shortened

_SPECIAL = re.compile(r"[\\*_\[\]<>&|~#@`]")
_LONGEST_LINE = 400


def diff_markdown(before: str, after: str, title: str = "") -> str:
    lines = unified(before, after)
    body = _fenced("diff", lines) if lines else "No change, apart from names and formatting.\n"
    return f"**{_plain(title)}**\n\n{body}" if title else body


def finding_markdown(finding: Finding, text: str, name: str = "") -> str:
    """`text` is the IR that the finding's lines are in, and `name` what to call it."""
    lines, quoted = text.split("\n"), []
    for mark in sorted(finding.marks, key=lambda mark: mark.site.line):
        if 0 < mark.site.line <= len(lines):
            place = f"{name}:{mark.site.line}" if name else f"line {mark.site.line}"
            quoted += [
                f"// {': '.join(filter(None, [place, mark.label]))}",
                abridged(lines[mark.site.line - 1].strip()),
            ]
    heading = f"**{_plain(finding.kind)}**: {_sentence(finding.sentence)}\n"
    return f"{heading}\n{_fenced('mlir', quoted)}" if quoted else heading


def blame_markdown(blame: Blame) -> str:
    return "".join(f"- {_sentence(each)}\n" for each in blame.sentences)


def _sentence(sentence: str) -> str:
    """Its `code` stays code, and the rest cannot become markup."""
    pieces = " ".join(sentence.split()).split("`")
    return "".join(
        f"`{piece}`" if place % 2 and piece and place < len(pieces) - 1 else _plain(piece)
        for place, piece in enumerate(pieces)
    )


def _plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text.replace("\n", " "))


def _fenced(language: str, lines: Iterable[str]) -> str:
    body = "\n".join(shortened(line, _LONGEST_LINE) for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}\n"
