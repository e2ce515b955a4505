"""Finds the lines that start dumps, in the spellings of MLIR and IREE."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from irlens.core.reading.files import STRAY_BYTES, tidy
from irlens.core.reading.logs.source import CHUNK, Source

_MARK = b" IR Dump "
_MARK_AMONG_ODD_SPACES = b"Dump"  # slower to find, so only where a web page may have left them
_MAX_LINE = 1 << 16
_HEADER = re.compile(
    r"(?P<noise>.*?)// ?(?:-----//|\*\*\*) IR Dump (?P<when>After|Before) (?P<title>.*?) ?"
    r"(?://----- //|\*\*\*)"
)
_QUOTED = re.compile(r'^\s*//|"$')  # a test's CHECK line, or a string
_TITLE = re.compile(
    r"(?P<class>.*?)(?P<failed> Failed)?"
    r"(?:: (?P<new>[^\s{]*+)(?P<options>\{.*\})?| \((?P<old>[^\s'()]*+)\))?"
    r"(?: \('(?P<op>[^']++)' operation(?:: @(?P<symbol>.*))?\))?"
)


class Header(NamedTuple):
    name: str  # the pass's argument, or its class where it has none
    options: str
    before: bool
    failed: bool
    op: str  # with module scope, what the pass ran on
    symbol: str
    noise: str  # what another program wrote on the same line
    title: str = ""  # the pass's class, by which a timing report knows it


def find_headers(source: Source, start: int = 0) -> Iterator[tuple[int, Header]]:
    """Each header with the offset of its line, from the line that starts at `start`."""
    while start < source.size:
        data = source.read(start, start + CHUNK)
        if not data:
            return
        end = len(data)
        if start + end < source.size:
            last_line = data.rfind(b"\n") + 1
            end = last_line if end - last_line < _MAX_LINE else end
        at, mark = 0, _MARK_AMONG_ODD_SPACES if b"\xa0" in data else _MARK
        while (at := data.find(mark, at, end)) >= 0:
            line_start, line_end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at)
            at = line_end if line_end >= 0 else end
            if at - line_start < _MAX_LINE and (header := _parse(data[line_start:at])):
                yield start + line_start, header
        start += end or len(data)


@lru_cache(maxsize=1024)
def _parse(line: bytes) -> Header | None:
    found = _HEADER.match(tidy(line.decode(errors=STRAY_BYTES)).strip("\n").rpartition("\n")[2])
    title = found and _TITLE.fullmatch(found["title"].rstrip())
    if not found or not title or _QUOTED.search(found["noise"]):
        return None
    return Header(
        title["new"] or title["old"] or title["class"],
        (title["options"] or "")[1:-1].strip(),
        found["when"] == "Before",
        bool(title["failed"]),
        title["op"] or "",
        (title["symbol"] or "").strip('"'),
        found["noise"].strip(),
        title["class"],
    )
