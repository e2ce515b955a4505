"""Cuts what follows a header into IR and other output. It relies on the printer's layout."""

import re
from dataclasses import dataclass, replace

from irlens.core.reading.patterns import end_of
from irlens.core.reading.tokens import ANGLES
from irlens.core.records.source import Diagnostic, Severity

_MAX_OUTPUT = 50_000  # characters kept for one step
_ALIASES = re.compile(r"(?>(?:\n*+[#!][\w$.\-]++ = [^\n]*+\n)*)")
_DIALECT_ATTRIBUTE = re.compile(rf"[#!][\w$.]++{ANGLES}")
_INNER_BREAK = "\v"
_METADATA = re.compile(r"\n*+\{-#\n")
_OP = re.compile(r'(?>%[^=\n]*+= |)(?:"[\w$.]++"\(|(?:module|func|[A-Za-z_]\w*+\.[\w$.]++)(?=[ (\n]))')
_UNINDENTED = re.compile(r"\n(?=[^\s^])([^\n]*+)")
_STILL_IR = re.compile(r"return\b|//")
_MESSAGE = re.compile(
    r"^(?:(\S[^\n]{0,500}?)(?::(\d{1,9}):(\d{1,9})|:0)?: )??(error|warning|note|remark): ([^\n]*+)",
    re.MULTILINE,
)
_CRASH = re.compile(
    r"^(?:LLVM ERROR: |PLEASE submit a bug|Please report issues|Segmentation fault)[^\n]*+"
    r"|Assertion [`'][^\n]*failed\.",
    re.MULTILINE,
)
_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}


@dataclass(frozen=True, slots=True)
class Dump:
    prologue: str  # the aliases before the op
    body: str  # the op, with no final line end
    epilogue: str  # the aliases and resources after it
    output: str  # all that is not IR
    is_complete: bool
    blank_lines: int  # the printer leaves two after the top op, and one after a nested op


def read_dump(text: str) -> Dump:
    """`text` runs from one header up to the next."""
    dump = _cut(text)
    if dump.is_complete and not dump.output:
        return dump
    # What looks like other output may be the rest of an attribute, whose printer indents as it likes.
    joined = _DIALECT_ATTRIBUTE.sub(lambda found: found[0].replace("\n", _INNER_BREAK), text)
    if joined == text:
        return dump
    dump = _cut(joined)
    return replace(dump, output=as_printed(dump.output))


def as_printed(text: str) -> str:
    """In a `Dump`, an attribute is on one line. This gives it its line breaks back."""
    return text.replace(_INNER_BREAK, "\n")


def _cut(text: str) -> Dump:
    noise: list[str] = []
    prologue = []
    start = text.find("\n") + 1 or len(text)
    while start < len(text):
        end = end_of(_ALIASES, text, start)
        prologue.append(text[start:end])
        if _OP.match(text, start := end):
            break
        start = _line_end(text, end) + 1
        noise.append(text[end:start])
    body, end, is_complete = _read_op(text, start, noise)
    last = end_of(_ALIASES, text, min(end + 1, len(text)))
    if _METADATA.match(text, last):
        close = text.find("\n#-}", last)
        is_complete &= close >= 0
        last = close + 5 if close >= 0 else len(text)
    rest = text[last:]
    blank_lines = len(rest) - len(rest.lstrip("\n"))
    output = ("".join(noise) + rest).strip("\n")
    return Dump("".join(prologue), body, text[end + 1 : last], output, is_complete, blank_lines)


def _read_op(text: str, start: int, noise: list[str]) -> tuple[str, int, bool]:
    """The op without the lines that other programs wrote into it, where it ends, and whether it is closed."""
    end = _line_end(text, start)
    if not text.endswith("{", start, end):
        return text[start:end], end, end < len(text)
    pieces: list[str] = []
    for line in _UNINDENTED.finditer(text, end):
        if line[1][0] == "}":
            if not line[1].endswith("{"):
                return "".join([*pieces, text[start : line.end()]]), line.end(), True
        elif not _OP.match(line[1]) and not _STILL_IR.match(line[1]):
            pieces.append(text[start : line.start()])
            noise.append(line[1] + "\n")
            start = line.end()
    return "".join([*pieces, text[start:]]).rstrip("\n"), len(text), False


def without_middle(output: str) -> str:
    half = _MAX_OUTPUT // 2
    return output if len(output) <= _MAX_OUTPUT else f"{output[:half]}\n…\n{output[-half:]}"


def messages_in(output: str) -> tuple[Diagnostic, ...]:
    """The compiler's diagnostics, which point into its own input, and the first sign of a crash."""
    messages = [
        Diagnostic(
            text.strip()[:2000], int(line or 0), int(column or 0), file, _SEVERITIES.get(severity, "note")
        )
        for file, line, column, severity, text in _MESSAGE.findall(output)
        if not text.startswith("see current operation")
    ]
    crash = _CRASH.search(output)
    return (*messages[:200], *([Diagnostic(f"the compiler crashed: {crash[0][:500]}")] if crash else ()))


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return end if end >= 0 else len(text)
