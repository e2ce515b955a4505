"""What a location says: its names, and its call stack."""

import re
from dataclasses import dataclass
from functools import lru_cache

from irlens.core.reading.outline import Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.tokens import STRING

_PART = re.compile(rf"({STRING})(?::(\d{{1,9}})(?::(\d{{1,9}}))?)?(\((?={STRING}:\d))?")
_FUSED = re.compile(rf"fused(?:<(?>(?:{STRING}|[^>])*)>)?")


@dataclass(frozen=True, slots=True)
class Frame:
    file: str
    line: int
    column: int = 0
    function: str = ""


@dataclass(frozen=True, slots=True)
class Location:
    names: tuple[str, ...] = ()  # as written: the op's own comes first
    frames: tuple[Frame, ...] = ()  # innermost first


def location_in(outline: Outline, start: int, end: int) -> Location:
    """The last location in a stretch of the text, such as an op or an argument."""
    opening = outline.text.rfind("loc(", start, end)
    return _read(outline, outline.text[opening:end]) if opening >= 0 else Location()


@lru_cache(maxsize=4096)
def _read(outline: Outline, written: str) -> Location:
    text = _FUSED.sub("", expand_aliases(outline, written)).replace("loc(", "(").replace('(("', '("')
    names, frames, function = [], [], ""
    for found in _PART.finditer(text):
        string = found[1][1:-1]
        if found[2]:
            frames.append(Frame(string, int(found[2]), int(found[3] or 0), function))
        if not found[2] and (not found[4] or "/" in string or "::" in string):
            names.append(string)
        function = string if found[4] else ""
    return Location(tuple(names), tuple(frames))
