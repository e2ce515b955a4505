"""A user's TOML file, with errors that point at its lines."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from irlens.core.records.source import InputError
from irlens.core.support.phrasing import suggestion


class TomlFile:
    """`kind` names it in messages. Where a method takes `start`, the search for the key begins there."""

    def __init__(self, text: str, file: str, kind: str, version: int) -> None:
        self.text, self._file = text.replace("\N{NO-BREAK SPACE}", " "), file
        try:
            self.document = tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
            line, column = map(int, place.groups()) if place else (0, 0)
            cause = str(error)[: place.start() if place else None]
            raise InputError(f"this is not valid TOML: {cause}", line, column, file) from None
        known = range(1, version + 1)
        if (given := self.document.get("version", version)) not in (*known, *map(str, known)):
            read = f"version {version}{' and earlier' * (version > 1)}"
            raise self.error(f"this {kind} has version {given!r}; this irlens reads {read}", "version")

    def start_of(self, table: str, number: int = 0) -> int:
        """Where `[table]` stands, or the `[[table]]` with that number."""
        headers = list(re.finditer(rf"^[ \t]*\[+\s*{re.escape(table)}\s*\]", self.text, re.MULTILINE))
        return headers[number].start() if number < len(headers) else 0

    def error(self, message: str, key: str, start: int = 0) -> InputError:
        found = re.compile(rf"^[ \t\[\"']*{re.escape(key)}\b", re.MULTILINE).search(self.text, start)
        offset = found.start() if found else start
        line = self.text.count("\n", 0, offset) + 1 if found or start else 0
        return InputError(message, line, file=self._file)

    def refuse_unknown(
        self, given: dict[str, Any], known: Sequence[str], header: str = "", start: int = 0
    ) -> None:
        for key in given:
            if key not in known:
                hint = suggestion(key, known) or f"; the keys are {', '.join(known)}"
                raise self.error(f"unknown key '{key}'{header and f' in {header}'}{hint}", key, start)
