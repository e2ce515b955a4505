"""MLIR's basic tokens, as pieces for regular expressions, and the removal of comments."""

import re

# Weights come first: `re` runs to one given character several times faster than through a class of them.
_HEX_WEIGHTS = r'0x[0-9A-Fa-f]{1000}[^"]*+(?<=[0-9A-Fa-f])"(?![\w.])'
# It never starts at an escaped quote, or a search would read an unclosed string again from each.
STRING = rf'(?:"(?<!\\")(?:{_HEX_WEIGHTS}|(?>(?:[^"\\\n]++|\\.)*)"))'
COMMENT = r"//[^\n]*+"
GAP = rf"(?>(?:\s++|{COMMENT})*)"
VALUE = r"%[\w$.\-]++"
SYMBOL = rf"@(?:{STRING}|[\w$.]++)"
ALIAS_USE = r"[#!][A-Za-z_][\w$]*+(?![.<])"
FUNCTION_ENDINGS = (".func", ".initializer", ".named_sequence")  # of the names of ops that are functions


def _angles(depth: int) -> str:
    inside = rf'[^<>"\-\n]++|\n(?!\n)|->?+|<=|(?<= )>=|{STRING}'
    return rf"<(?>(?:{inside}{'|' + _angles(depth - 1) if depth else ''})*)>"


ANGLES = _angles(10)  # the `<…>` of an attribute or a type, which may span lines, though no empty one
ANY_SYMBOL = re.compile(SYMBOL)
STRING_OR_COMMENT = re.compile(rf"({STRING})|{COMMENT}")


def without_comments(text: str) -> str:
    return STRING_OR_COMMENT.sub(lambda found: found[1] or "", text) if "//" in text else text
