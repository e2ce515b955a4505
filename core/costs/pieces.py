"""Cuts printed IR into its functions and the rest, so that a step is read only where it is new."""

import re

from irlens.core.reading.statements import FUNCTION_START

_INDENT = re.compile(r"[ \t]*+")


def pieces_of(text: str) -> list[str]:
    """Each function, and last what is left. It trusts the indentation: a wrong cut scans with faults."""
    pieces, rest, done = [], [], 0
    for found in FUNCTION_START.finditer(text):
        start = found.end()
        first_end = text.find("\n", start)
        if start < done or first_end < 0 or text[first_end - 1] != "{":
            continue
        indent = _INDENT.match(text, start)
        closer = text.find(f"\n{indent[0] if indent else ''}}}", first_end)
        if closer < 0:
            break
        end = text.find("\n", closer + 1)
        rest.append(text[done:start])
        done = end if end >= 0 else len(text)
        pieces.append(text[start:done])
    return [*pieces, "".join([*rest, text[done:]])]
