"""Jobs that open an input and fetch a step's text."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product, starmap
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache

from irlens.core.reading.weight_store import PIECE
from irlens.core.reading.weights import put_away
from irlens.core.records.source import InputError
from irlens.core.records.steps import Step
from irlens.core.records.timing import Timing
from irlens.passes.runner import Engine, PipelineRun
from irlens.views.code.listing import Listing

if TYPE_CHECKING:
    from irlens.core.reading.logs.log import Log
    from irlens.core.reading.logs.packed import PackedLog

Stamp = tuple[int, int]
_CODECS = ("utf-8", "latin-1", "utf-16-le", "utf-16-be")
_FIRST_SYMBOL = re.compile(r"^[^/\n]*?(@[\w.$-]+)", re.MULTILINE)


def stamp_of(path: str) -> Stamp | None:
    """It differs once the file has changed."""
    try:
        status = os.stat(path)
        if os.path.isdir(path):
            return status.st_mtime_ns, _changes_below(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _changes_below(folder: str) -> int:
    """A dump folder nests as the ops do, and a new file shows only in the folder that holds it."""
    with os.scandir(folder) as entries:
        inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
    return sum(entry.stat().st_mtime_ns + _changes_below(entry.path) for entry in inner)


@dataclass(frozen=True, slots=True)
class Encoding:
    """How a file was written, so that saving changes only what was edited."""

    codec: str = "utf-8"
    newline: str = "\n"
    mark: str = ""  # a byte-order mark

    @classmethod
    def of(cls, data: bytes) -> "Encoding | None":
        """None where writing the text back would lose some of the file, such as the prose around a fence."""
        from irlens.core.reading.files import BYTECODE_MAGIC, GZIP_MAGIC, decode

        if data.startswith((GZIP_MAGIC, BYTECODE_MAGIC)):
            return None
        with suppress(InputError):
            text = decode(data)
            forms = starmap(cls, product(_CODECS, ("\n", "\r\n"), ("", "\ufeff")))
            return next((each for each in forms if each.encode(text) == data), None)
        return None

    def encode(self, text: str) -> bytes:
        text = self.mark + text.replace("\n", self.newline)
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
    reproducer: str  # the pipeline that it records


@dataclass(frozen=True)
class LogName:
    """A log by name, as a `Timeline`. Each worker that needs it opens it for itself."""

    path: str
    stamp: Stamp | None

    @property
    def steps(self) -> Sequence[Step]:
        return self.opened.steps

    def text(self, index: int) -> str:
        return self.opened.text(index)

    def patch(self, index: int) -> tuple[str, str] | None:
        return self.opened.patch(index)

    @cached_property
    def opened(self) -> "Log":
        from irlens.app.inputs import read_input
        from irlens.app.jobs.log_index import indexed_log

        log = _open_logs.get(self.path) or indexed_log(self.path) or read_input(self.path, Engine())
        if isinstance(log, str):
            raise InputError("it is no longer a log", file=self.path)
        log.refresh()
        _open_logs[self.path] = log
        return log


@dataclass(frozen=True, slots=True)
class LogFile:
    log: LogName
    steps: tuple[Step, ...]
    edition: int  # it stays the same while the log only grows
    timing: Timing | None


@dataclass(frozen=True, slots=True)
class LogStep:
    log: LogName
    index: int


TextSource = str | LogStep


_open_logs = LRUCache[str, "Log"](2)  # those indexed by this process, by path: one, and one to compare with


def open_input(path: str, stamp: Stamp | None, engine: Engine) -> tuple[IrFile | LogFile, Encoding | None]:
    """There is no encoding for what cannot be written back as it was, such as a log or bytecode."""
    from irlens.app.inputs import read_input
    from irlens.app.jobs.log_index import leave_index
    from irlens.core.reading.logs.log import is_log

    log = _open_logs.get(path)
    # A log that was rewritten may be a log no longer.
    if not (log and (log.refresh() or (os.path.isfile(path) and is_log(path)))):
        _open_logs.pop(path, None)
        source = read_input(path, engine)
        if isinstance(source, str):
            encoding = Encoding() if _holds_just(path, source) else Encoding.of(Path(path).read_bytes())
            return read_ir(put_away(source)), encoding
        leave_index(path, log := source)
    return LogFile(remembered(path, stamp, log), tuple(log.steps), log.edition, log.timing), None


def _holds_just(path: str, text: str) -> bool:
    """Piece by piece, since a model's text is too large to hold three times."""
    with open(path, "rb") as file:
        pieces = (text[at : at + PIECE].encode(errors="replace") for at in range(0, len(text), PIECE))
        return all(file.read(len(piece)) == piece for piece in pieces) and not file.read(1)


def remembered(path: str, stamp: Stamp | None, log: "Log") -> LogName:
    _open_logs[path] = log
    return LogName(path, stamp)


def open_edited(path: str | None, text: str) -> tuple[IrFile, Encoding | None]:
    """Text that stands in for what the file holds."""
    try:
        return read_ir(put_away(text)), Encoding.of(Path(path).read_bytes()) if path else None
    except OSError:
        return read_ir(text), Encoding()


def pack_log(log: LogName) -> "PackedLog":
    return log.opened.packed()


def read_ir(text: str) -> IrFile:
    from irlens.core.reading.files import split_modules
    from irlens.passes.reproducer import recorded_pipeline
    from irlens.passes.runline import run_line_pipelines

    modules = []
    for number, part in enumerate(split_modules(text), start=1):
        symbol = _FIRST_SYMBOL.search(part[(start := len(part) - len(part.lstrip("\n"))) : start + 20_000])
        label = f"{number}: {symbol[1]}" if symbol else f"{number}: line {start + 1}"
        modules.append(Module(part, label, start + 1, part.rstrip("\n").count("\n") + 1))
    return IrFile(
        text, Listing.of(text), tuple(modules), tuple(run_line_pipelines(text)), recorded_pipeline(text)
    )


def text_of(source: TextSource) -> str:
    return source if isinstance(source, str) else source.log.text(source.index)


def source_in(run: PipelineRun, index: int) -> TextSource:
    """It reads no log."""
    return LogStep(run.log, index) if isinstance(run.log, LogName) and index <= run.start else run.text(index)


def read_step(source: TextSource) -> tuple[str, Listing]:
    text = text_of(source)
    return text, Listing.of(text)
