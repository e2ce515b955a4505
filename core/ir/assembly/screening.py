"""Refuses, from its outline, a text that is not worth parsing."""

import re

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import symbol_of
from irlens.core.records.source import InputError

MAX_ALIAS_USES = 100_000  # inside one alias, once it is spelled out
_SYMBOLS = ("func.func", "memref.global", "ml_program.global", "util.func", "util.global", "llvm.func")
_ALIAS_USE = re.compile(r"[#!][\w$.\-]++")
# Locations and dialect attributes can stay text, so that nothing walks what they share.
_STAYS_TEXT = re.compile(r"loc\b|dense|distinct|[#!][\w$]++[.<]")


def screen(outline: Outline) -> None:
    for fault in outline.faults[:1]:
        raise InputError.of(fault)
    _check_symbols(outline)
    uses: dict[str, int] = {}
    for name in outline.aliases:
        _count_uses(outline, name, uses)


def _check_symbols(outline: Outline) -> None:
    seen: dict[tuple[Op | None, str], Op] = {}
    for op in outline.ops:
        name = symbol_of(outline, op) if op.name in _SYMBOLS else None
        if name and (first := seen.setdefault((op.parent, name), op)) is not op:
            message = f"@{name} is defined twice, first on line {outline.site(first).line}"
            raise InputError.at(outline.site(op), message)


def _count_uses(outline: Outline, name: str, uses: dict[str, int]) -> int:
    """Aliases that each use the last one twice double in size with every line."""
    alias = outline.aliases.get(name)
    if alias and name not in uses:
        uses[name] = 1
        if not _STAYS_TEXT.match(outline.text, alias.value_start):
            for used in _ALIAS_USE.findall(outline.text, alias.value_start, alias.end):
                uses[name] += _count_uses(outline, used, uses)
        if uses[name] > MAX_ALIAS_USES:
            message = f"spelled out, {name} holds more than {MAX_ALIAS_USES:,} other aliases, the limit"
            raise InputError(message, *outline.position(alias.start))
    return uses.get(name, 0)
