"""Keeps unsaved work on the disk, and offers what a window that crashed has left."""

from __future__ import annotations

import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from irlens.app.session.recovery import Unsaved, read_unsaved, write_unsaved
from irlens.app.session.trust import visible
from irlens.core.records.diagram import Role
from irlens.core.records.source import Diagnostic, InputError

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace

_LOOK_MS = 1000


class _Slot:
    """One window's file. The lock names its process, so a file with a stale lock is one that was left."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.release()


class Recovery(QObject):
    def __init__(self, workspace: Workspace, folder: Path | None) -> None:
        """Without a folder, nothing is kept."""
        super().__init__(workspace.window)
        self._workspace, self._folder = workspace, folder
        self._own: _Slot | None = None
        self._kept: object = None
        self._has_complained = False
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self.keep)
        if folder:
            self._timer.start()

    def keep(self) -> None:
        sessions = self._workspace.sessions
        state = sessions.unsaved_state()
        if state is None:
            self.forget()
        elif self._folder and state != self._kept:
            try:
                if work := sessions.unsaved_work():
                    self._kept = state
                    self._write(self._folder, work)
            except (OSError, InputError) as error:
                self._kept = state
                self._complain(error.diagnostic.message if isinstance(error, InputError) else error.strerror)

    def forget(self) -> None:
        if self._own:
            self._own.remove()
        self._own = self._kept = None

    def close(self) -> None:
        self._timer.stop()
        self.forget()

    def offer(self) -> bool:
        """The latest work that was left, if there is any. Dismissed, it is offered again next time."""
        banner = self._workspace.panes.banners["recovery"]
        for changed, path in self._files():
            slot = _Slot(path)
            work = read_unsaved(path) if slot.claim() else None
            slot.release()
            if work:
                when = time.strftime("%d %b, %H:%M", time.localtime(changed))
                text = f"irlens ended with unsaved work on {visible(work.session.name)} ({when})."
                offers = [
                    ("Restore", partial(self._restore, slot)),
                    ("Discard", partial(self._discard, slot)),
                ]
                banner.say(Role.WARNING, text, offers)
                return True
        banner.hide()
        return False

    def offer_or_say_so(self) -> None:
        if not self.offer():
            self._workspace.bench.remarked.emit("No window has left unsaved work")

    def _files(self) -> list[tuple[float, Path]]:
        found = []
        for path in self._folder.glob("*.json") if self._folder else ():
            with suppress(OSError):
                found.append((path.stat().st_mtime, path))
        return sorted(found, reverse=True)

    def _restore(self, slot: _Slot) -> None:
        work = read_unsaved(slot.path) if slot.claim() else None
        if work is None:
            self._workspace.bench.remarked.emit("Another window has taken that work")
        if work and self._workspace.sessions.restore(work):
            self.forget()
            self._own = slot
        else:
            slot.release()
        self.offer()

    def _discard(self, slot: _Slot) -> None:
        if slot.claim():
            slot.remove()
        self.offer()

    def _write(self, folder: Path, work: Unsaved) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        self._own = self._own or _Slot(folder / f"{uuid.uuid4().hex}.json")
        self._own.claim()
        write_unsaved(self._own.path, work)

    def _complain(self, why: str | None) -> None:
        if not self._has_complained:
            self._has_complained = True
            message = f"unsaved work will not survive a crash: {why}"
            self._workspace.notices.complain(Diagnostic(message, file=str(self._folder), severity="warning"))
