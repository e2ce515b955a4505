"""Compares an op that was printed alone with the same op printed inside its module.

The two differ in indentation, aliases and the spelling of locations, and in generic form in their numbering.
"""

import re
from itertools import count

from irlens.core.reading.statements import LOCATION, NAME, Aliases
from irlens.core.reading.tokens import SYMBOL

_ATTRIBUTE_NAME = re.compile(r"#[\w.]++(?=<)")  # left out where the op implies it, unless an alias is used
_DISTINCT = re.compile(r"distinct\[\d++\]")
_SYMBOL = re.compile(SYMBOL)
_WORD = re.compile(r"@?[A-Za-z_][\w$.]*+|\d++")


def is_same(one: str, one_aliases: Aliases, other: str, other_aliases: Aliases) -> bool:
    ones, others = one.split("\n"), other.split("\n")
    if len(ones) != len(others):
        return False
    if one.lstrip().startswith('"'):
        ones, others = _renumbered(one).split("\n"), _renumbered(other).split("\n")
    agree = one_aliases.agree_with(other_aliases)
    pairs = zip(map(str.strip, ones), map(str.strip, others), strict=True)
    return all(
        (a == b and agree) or _plain(a, one_aliases) == _plain(b, other_aliases)
        for a, b in dict.fromkeys(pairs)
    )


def features(text: str, aliases: Aliases) -> frozenset[str]:
    """An op's lines and words, to tell which of several ops it is a later state of."""
    plain = _plain(NAME.sub("%", text[:200_000]), aliases)
    return frozenset(map(str.strip, plain.split("\n"))).union(_WORD.findall(plain))


def references(text: str) -> frozenset[str]:
    """The symbols that an op names. Two initializers may differ in nothing but the global that they store."""
    return frozenset(_SYMBOL.findall(text))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0


def _plain(text: str, aliases: Aliases) -> str:
    if "loc(" in text:
        text = LOCATION.sub("", text)
    if "#" in text or "!" in text:
        text = _ATTRIBUTE_NAME.sub("", aliases.expand(text))
    if "distinct[" in text:
        text = _DISTINCT.sub("", text)
    return text.replace("builtin.module", "module")


def _renumbered(text: str) -> str:
    """Numbers the names of each function in the order in which they come."""
    numbers: dict[str, int] = {}
    counter = count()
    lines = []
    for line in text.split("\n"):
        if "sym_name" in line or 'initializer"' in line:
            numbers.clear()
        if line.lstrip().startswith(("%", "^")):
            for name in NAME.findall(line.partition(" = ")[0]):
                if name[0] == "%":
                    numbers.pop(name, None)
        lines.append(NAME.sub(lambda name: f"%{numbers.setdefault(name[0], next(counter))}", line))
    return "\n".join(lines)
