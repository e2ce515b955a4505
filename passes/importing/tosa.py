"""TOSA as MLIR 22 and earlier print it, in the generic form that IREE's newer parser takes too."""

import re

from irlens.core.reading.outline import Outline
from irlens.core.reading.tokens import VALUE

_WITH_DICTIONARY = re.compile(rf"tosa\.\w+ +((?:{VALUE}(?:#\d+)?(?:, *)?)*) *(\{{[^{{}}]*\}})")
_ENUM = re.compile(r'\b(nan_mode|rounding_mode|mode) = "?([A-Z_]+)\b"?')


def in_generic_form(outline: Outline) -> str:
    """Each op stays on its line."""
    text, pieces, kept = outline.text, [], 0
    for op in outline.ops:
        if not op.regions and (found := _WITH_DICTIONARY.match(text, op.name_start, op.end)):
            pieces += [text[kept : op.name_start], f'"{op.name}"({found[1]}) {_ENUM.sub(_spelled, found[2])}']
            kept = found.end()
    return "".join([*pieces, text[kept:]])


def _spelled(found: re.Match[str]) -> str:
    return f"{found[1]} = #tosa.{'resize_mode' if found[1] == 'mode' else found[1]}<{found[2]}>"
