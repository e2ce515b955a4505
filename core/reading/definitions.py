"""Where a name in the text is defined."""

import re

from irlens.core.reading.outline import Outline
from irlens.core.reading.symbols import bare_symbol, symbol_of
from irlens.core.reading.tokens import SYMBOL, VALUE
from irlens.core.reading.values import values_of

_NAME = re.compile(rf"{VALUE}|{SYMBOL}|[#!][\w$]++")


def definition_at(outline: Outline, op: int | None, offset: int) -> int | None:
    """The offset that defines the value, symbol or alias at `offset`, or else the next such on its line."""
    text = outline.text
    end = text.find("\n", offset)
    for name in _NAME.finditer(text, text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end):
        if name.end() >= offset and (found := _definition(outline, op, name)) is not None:
            return found
    return None


def _definition(outline: Outline, op: int | None, name: re.Match[str]) -> int | None:
    if name[0].startswith("%"):
        uses = values_of(outline).operands[op] if op is not None else ()
        return next((use.value.start for use in uses if use.start == name.start() and use.value.op), None)
    if name[0].startswith("@"):
        wanted = bare_symbol(name[0])
        return next((each.name_start for each in outline.ops if symbol_of(outline, each) == wanted), None)
    alias = outline.aliases.get(name[0])
    return alias.start if alias else None
