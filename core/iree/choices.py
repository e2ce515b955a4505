"""What a device global asks for: targets, ordinals and fallbacks, in the order in which they are tried."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from irlens.core.ir.assembly.lexer import bracket_end
from irlens.core.reading.symbols import bare_symbol
from irlens.core.reading.tokens import ANY_SYMBOL, STRING

_ATTRIBUTE = re.compile(rf"{STRING}|#([\w.]+)")
_STRING = re.compile(STRING)
_NUMBER = re.compile(r"\d{1,18}")
_ORDINAL = re.compile(rf"^<\s*{STRING}\s*(?:\[\s*|,\s*\{{[^#]*?\bordinal\s*=\s*)(\d{{1,18}})")
_EXECUTABLE_TARGET = re.compile(
    rf"(?:#hal\.executable\.target|\btarget\s*=)\s*<\s*({STRING})\s*,\s*({STRING})"
)


@dataclass(frozen=True, slots=True)
class Choice:
    """An alias is a target that the compiler has yet to expand; `other` is anything that IREE refuses."""

    kind: Literal["target", "alias", "ordinal", "fallback", "other"]
    name: str = ""  # a target's device id, a fallback's global, or the name of another attribute
    ordinal: int = 0  # among the devices that match a target, or among all
    formats: tuple[str, ...] = ()  # a target's device has to report one of them, if there are any

    @property
    def id_pattern(self) -> str:
        return "local*" if self.name == "local" else self.name  # local-sync and local-task

    def __str__(self) -> str:
        if self.kind in ("target", "alias"):
            return f"{self.name}[{self.ordinal}]" if self.ordinal else self.name
        return {"ordinal": f"device {self.ordinal}", "fallback": f"@{self.name}"}.get(self.kind, self.name)


def read_choices(text: str) -> tuple[Choice, ...]:
    """`text` is the attribute with its aliases spelled out."""
    name, body = next(_attributes(text), ("", ""))
    if not name:
        return (Choice("other", text[:60]),)
    listed = _attributes(body) if name == "hal.device.select" else [(name, body)]
    return tuple(_choice(*each) for each in listed)


def read_executable_targets(text: str) -> list[tuple[str, str]]:
    """The backend and the format of each `#hal.executable.target`."""
    return [(backend[1:-1], format[1:-1]) for backend, format in _EXECUTABLE_TARGET.findall(text)]


def _attributes(text: str) -> Iterator[tuple[str, str]]:
    """The name and the bracketed body of each dialect attribute that is inside no other."""
    start = 0
    while found := _ATTRIBUTE.search(text, start):
        start = found.end()
        if found[1]:
            start = (text.startswith("<", start) and bracket_end(text, start)) or start
            yield found[1], text[found.end() : start]


def _choice(name: str, body: str) -> Choice:
    if name in ("hal.device.target", "hal.device.alias") and (device := _STRING.search(body)):
        ordinal = _ORDINAL.match(body)
        formats = tuple(dict.fromkeys(format for _, format in read_executable_targets(body)))
        kind: Literal["target", "alias"] = "target" if name == "hal.device.target" else "alias"
        return Choice(kind, device[0][1:-1], int(ordinal[1]) if ordinal else 0, formats)
    if name == "hal.device.ordinal" and (number := _NUMBER.search(body)):
        return Choice("ordinal", ordinal=int(number[0]))
    if name == "hal.device.fallback" and (symbol := ANY_SYMBOL.search(body)):
        return Choice("fallback", bare_symbol(symbol[0]))
    return Choice("other", f"#{name}")
