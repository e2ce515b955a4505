"""The open input: reading it, watching it, and keeping edits until they are saved."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from irlens.app.document.spool import Spool
from irlens.app.jobs.opening import (
    Encoding,
    IrFile,
    LogFile,
    Stamp,
    open_edited,
    open_input,
    read_ir,
    stamp_of,
)
from irlens.app.worker.pool import Work, Workers
from irlens.core.reading.weight_store import whole
from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import Diagnostic
from irlens.passes.runner import Engine

_WATCH_MS = 500  # polling also sees files that are replaced, and those on network drives
_TYPING_PAUSE_MS = 400


class InputFile(QObject):
    first_read = Signal()
    loaded = Signal()  # from the disk: what an editor holds is out of date
    changed = Signal()  # `content` is new, from the disk or from an edit
    status_changed = Signal()

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self.name = ""
        self.path: str | None = None  # None for input that has no file of its own
        self.content: IrFile | LogFile | None = None
        self.error: Diagnostic | None = None
        self.engine = Engine()  # it reads bytecode
        self.is_overtaken = False  # the file has changed under unsaved edits
        self.edits = 0  # it counts up with each one
        self._draft: Callable[[], str] | None = None
        self._spool: Spool | None = None
        self.stamp: Stamp | None = None
        self._encoding: Encoding | None = None
        self._reading = workers.channel(Work.TEXT, "Reading the input")
        self._splitting = workers.channel(Work.TEXT)
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self.look_for_change)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.take_edits)

    @property
    def is_modified(self) -> bool:
        return self._draft is not None

    @property
    def text(self) -> str | None:
        """With every edit so far. None for a log, and until the input has been read."""
        if self._draft:
            return self._draft()
        return self.content.text if isinstance(self.content, IrFile) else None

    @property
    def run_lines(self) -> tuple[str, ...]:
        return self.content.run_lines if isinstance(self.content, IrFile) else ()

    @property
    def saves_in_place(self) -> bool:
        return self.path is not None and self._encoding is not None

    @property
    def has_untaken_edits(self) -> bool:
        return self._typing.isActive()

    def open_path(self, path: str) -> None:
        self.close()
        if path == "-" or Path(path).is_fifo():
            self.name, self._spool = "standard input" if path == "-" else path, Spool()
            self._spool.follow(path)
        else:
            self.path = os.path.abspath(path)
            self.name = os.path.basename(self.path)
        self.reload()

    def open_text(self, name: str, text: str) -> None:
        spool = Spool()
        spool.write(text)
        self.close()
        self.name, self._spool = name, spool
        self.reload()

    def open_edited(self, name: str, text: str, path: str | None, stamp: Stamp | None) -> None:
        """Edits that were made when the file, if there is one, had that stamp."""
        self.close()
        self.name, self.path, self.stamp, self._draft = name, path, stamp, lambda: text
        self._reading.ask(partial(open_edited, path, text), self._read, self._failed)
        self._watch.start()
        self.status_changed.emit()

    def close(self) -> None:
        self._forget_edits()
        self._watch.stop()
        self._reading.drop()
        if self._spool:
            self._spool.remove()
        self.name, self.path, self.content, self.error, self._spool = "", None, None, None, None

    def reload(self) -> None:
        """Drops unsaved edits."""
        if self._watched:
            self._forget_edits()
            self.stamp = stamp_of(self._watched)
            self._reading.ask(
                partial(open_input, self._watched, self.stamp, self.engine), self._read, self._failed
            )
            self._watch.start()
            self.status_changed.emit()

    def look_for_change(self) -> None:
        if self._reading.is_busy or stamp_of(self._watched) in (self.stamp, None):
            return
        if not self.is_modified:
            self.reload()
        elif not self.is_overtaken:
            self.is_overtaken = True
            self.status_changed.emit()

    def edit(self, draft: Callable[[], str]) -> None:
        """Call it for each keystroke; the text is asked for once typing pauses."""
        was_modified, self._draft = self.is_modified, draft
        self.edits += 1
        if self._reading.drop():  # a reload that is under way must not replace this edit
            self.stamp = None
        self._typing.start()
        if not was_modified:
            self.status_changed.emit()

    def take_edits(self) -> None:
        self._typing.stop()
        if self._draft:
            self._splitting.ask(partial(read_ir, self._draft()), self._edited, self._failed)

    def keep_edits(self) -> None:
        """Accepts that saving will replace what another program wrote."""
        self.stamp, self.is_overtaken = stamp_of(self._watched), False
        self.status_changed.emit()

    def settle_edits(self) -> None:
        """Where the input has no file, a session that holds the edits is all the saving that they need."""
        if self._draft and not self.path:
            self.take_edits()
            self._spool = self._spool or Spool()
            self._spool.write(self._draft())
            self._draft = None
            self.keep_edits()

    def save(self, path: str) -> None:
        """Raises `InputError`, and then keeps the edits."""
        text = self.text
        assert text is not None
        encoding = self._encoding or Encoding()
        write_atomically(path, encoding.encode(whole(text)))
        self._encoding = encoding
        self.take_edits()
        self.path, self.name, self._draft = os.path.abspath(path), os.path.basename(path), None
        self.keep_edits()

    @property
    def _watched(self) -> str:
        return self.path or (self._spool.path if self._spool else "")

    def _forget_edits(self) -> None:
        self._typing.stop()
        self._splitting.drop()
        self._draft, self.is_overtaken = None, False

    def _read(self, opened: tuple[IrFile | LogFile, Encoding | None]) -> None:
        is_first = self.content is None
        (self.content, self._encoding), self.error = opened, None
        if is_first:
            self.first_read.emit()
        self.loaded.emit()
        self.changed.emit()
        self.status_changed.emit()

    def _edited(self, content: IrFile) -> None:
        self.content = content
        self.changed.emit()

    def _failed(self, cause: Diagnostic) -> None:
        self.error = Diagnostic(cause.message, cause.line, cause.column, self.path or self.name)
        self.status_changed.emit()
