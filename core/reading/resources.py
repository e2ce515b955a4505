"""The blobs at the end of a file, which `dense_resource<key>` refers to."""

import re

from irlens.core.reading.outline import Outline
from irlens.core.reading.tokens import COMMENT, STRING

_ENTRY = re.compile(rf"{COMMENT}|({STRING}|[\w$.\-]+)\s*:\s*({STRING}|\{{)|(\}})")


def resource_spans(outline: Outline) -> dict[str, tuple[int, int]]:
    """Where the inside of each blob's string is, by key."""
    spans = {}
    for start, end in outline.metadata:
        path: list[str] = []
        for found in _ENTRY.finditer(outline.text, start, end):
            if found[3]:
                del path[-1:]
            elif found[1] and outline.text[found.start(2)] == "{":
                path.append(found[1])
            elif found[1] and path == ["dialect_resources", "builtin"]:
                spans[found[1].strip('"')] = found.start(2) + 1, found.end(2) - 1
    return spans
