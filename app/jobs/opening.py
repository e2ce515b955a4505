"""Jobs that open an input and fetch a step's text."""

import codecs
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from irlens.core.records.steps import Step, Timeline
from irlens.passes.runner import Engine
from irlens.views.code.listing import Listing

if TYPE_CHECKING:
    from irlens.core.reading.logs.log import Log

Stamp = tuple[int, int]
_NOT_TEXT = (b"\x1f\x8b", b"ML\xefR")
_FIRST_SYMBOL = re.compile(r"^[^/\n]*?(@[\w.$-]+)", re.MULTILINE)


def stamp_of(path: str) -> Stamp | None:
    """It differs once the file has changed."""
    try:
        status = os.stat(path)
        if os.path.isdir(path):
            return status.st_mtime_ns, sum(
                entry.stat().st_mtime_ns for entry in os.scandir(path) if entry.is_dir()
            )
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a file was written, so that saving changes only what was edited."""

    codec: str = "utf-8"
    newline: str = "\n"

    @classmethod
    def of(cls, data: bytes) -> "Encoding | None":
        if data.startswith(_NOT_TEXT):
            return None
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return cls("utf-16", "\r\n" if "\r\n" in data.decode("utf-16", "replace") else "\n")
        codec = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            data.decode(codec)
        except UnicodeDecodeError:
            codec = "latin-1"
        return cls(codec, "\r\n" if b"\r\n" in data else "\n")

    def encode(self, text: str) -> bytes:
        text = text.replace("\n", self.newline)
        try:
            return text.encode(self.codec)
        except UnicodeEncodeError:
            return text.encode(errors="replace")


@dataclass(frozen=True, slots=True)
class Module:
    text: str  # padded, so that its lines are those of the file
    label: str
    first_line: int
    last_line: int


@dataclass(frozen=True, slots=True)
class IrFile:
    text: str
    listing: Listing
    modules: tuple[Module, ...]
    run_lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LogName:
    """A log by name. Each worker that needs it indexes it for itself."""

    path: str
    stamp: Stamp | None

    def timeline(self) -> Timeline:
        from irlens.core.reading.logs.log import open_log

        if self.path not in _open_log:
            _open_log.clear()
            _open_log[self.path] = open_log(self.path)
        _open_log[self.path].refresh()
        return _open_log[self.path]


@dataclass(frozen=True, slots=True)
class LogFile:
    log: LogName
    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class LogStep:
    log: LogName
    index: int


TextSource = str | LogStep


_open_log: dict[str, "Log"] = {}  # the one that this process has indexed, by path


def open_input(path: str, stamp: Stamp | None, engine: Engine) -> tuple[IrFile | LogFile, Encoding | None]:
    """There is no encoding for what cannot be written back as it was: a log, gzip or bytecode."""
    from irlens.app.inputs import read_input

    log = _open_log.get(path)
    # A log that was rewritten may be a log no longer.
    if not (log and log.refresh()):
        _open_log.clear()
        source = read_input(path, engine)
        if isinstance(source, str):
            return read_ir(source), Encoding.of(Path(path).read_bytes())
        log = _open_log[path] = source
    return LogFile(LogName(path, stamp), tuple(log.steps)), None


def read_ir(text: str) -> IrFile:
    from irlens.core.reading.files import split_modules
    from irlens.passes.runline import run_line_pipelines

    modules = []
    for number, part in enumerate(split_modules(text), start=1):
        symbol = _FIRST_SYMBOL.search(part[(start := len(part) - len(part.lstrip("\n"))) : start + 20_000])
        label = f"{number}: {symbol[1]}" if symbol else f"{number}: line {start + 1}"
        modules.append(Module(part, label, start + 1, part.rstrip("\n").count("\n") + 1))
    return IrFile(text, Listing.of(text), tuple(modules), tuple(run_line_pipelines(text)))


def text_of(source: TextSource) -> str:
    return source if isinstance(source, str) else source.log.timeline().text(source.index)


def read_step(source: TextSource) -> tuple[str, Listing]:
    text = text_of(source)
    return text, Listing.of(text)
