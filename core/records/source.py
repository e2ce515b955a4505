"""Places in IR text, and the errors that point at them."""

import re
from dataclasses import dataclass, replace
from typing import Literal

Severity = Literal["error", "warning", "note"]

_LONGEST_WORD = 400
_LONG_WORD = re.compile(rf"(?<!\S)(?=\S{{{_LONGEST_WORD}}})(\S{{80}})\S*(\S{{20}})")


@dataclass(frozen=True, slots=True)
class Site:
    """An op in one step's text: its index in the outline, and where its name stands, counted from 1."""

    op: int
    line: int
    column: int = 1


def line_of(site: Site | None) -> int | None:
    return site.line if site else None


def on_line(site: Site | None) -> str:
    """To follow the name of an op, which may not be in the text."""
    return f" on line {site.line}" if site else ""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A message about some text. Line 0 means the text as a whole."""

    message: str
    line: int = 0
    column: int = 0
    file: str = ""
    severity: Severity = "error"

    def __post_init__(self) -> None:
        if len(self.message) > _LONGEST_WORD:  # it may quote a token of any length
            object.__setattr__(self, "message", _LONG_WORD.sub(r"\1…\2", self.message))

    @classmethod
    def at(cls, site: Site | None, message: str, severity: Severity = "error") -> "Diagnostic":
        line, column = (site.line, site.column) if site else (0, 0)
        return cls(message, line, column, severity=severity)

    def in_file(self, file: str) -> "Diagnostic":
        return self if self.file else replace(self, file=file)

    def __str__(self) -> str:
        place = [self.file] if self.file else []
        if self.line:
            place += [str(self.line), str(self.column or 1)]
        prefix = ":".join(place) + ": " if place else ""
        return f"{prefix}{self.severity}: {self.message}"


class InputError(Exception):
    """Something that the user gave cannot be used. It is shown as a message, never as a traceback.

    Code that sees only text leaves `file` empty; whoever opened the file fills it in.
    """

    def __init__(self, message: str, line: int = 0, column: int = 0, file: str = "") -> None:
        super().__init__(message, line, column, file)
        self.diagnostic = Diagnostic(message, line, column, file)

    @classmethod
    def at(cls, site: Site | None, message: str) -> "InputError":
        return cls(message, site.line, site.column) if site else cls(message)

    @classmethod
    def of(cls, cause: Diagnostic) -> "InputError":
        return cls(cause.message, cause.line, cause.column, cause.file)

    def __str__(self) -> str:
        return str(self.diagnostic)
