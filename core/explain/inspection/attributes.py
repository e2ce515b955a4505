"""The entries of an op's attribute dictionaries, as written."""

import re
from collections.abc import Iterator

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.tokens import COMMENT, STRING, without_comments
from irlens.core.reading.types import split_list
from irlens.core.records.inspection import Row
from irlens.core.support.phrasing import shortened

_BRACKETS = re.compile(rf"{STRING}|{COMMENT}|->|[<>]=|<\{{|[<>(){{}}\[\]]")
_ENTRY = re.compile(rf"({STRING}|[A-Za-z_][\w$.]*+)\s*+(?:=\s*+(.*))?", re.S)
_MAX_VALUE = 400


def attribute_rows(outline: Outline, op: Op) -> Iterator[Row]:
    for dictionary in _dictionaries(outline.own_text(op)):
        for item in split_list(without_comments(dictionary)):
            if entry := _ENTRY.fullmatch(item):
                value = " ".join(expand_aliases(outline, (entry[2] or "")[: 2 * _MAX_VALUE]).split())
                yield Row(entry[1], shortened(value, _MAX_VALUE))


def _dictionaries(text: str) -> Iterator[str]:
    """What stands in each `{…}` and `<{…}>` outside all other brackets."""
    depth, start = 0, None
    for token in _BRACKETS.finditer(text):
        if token[0] in ("<{", "<", "(", "[", "{"):
            if depth == 0 and token[0][-1] == "{":
                start = token.end(), len(token[0]) - 1
            depth += len(token[0])
        elif token[0] in (">", ")", "]", "}") and depth:
            depth -= 1
            if start and depth == start[1]:
                yield text[start[0] : token.start()]
                start = None
