"""One worker process and the requests that wait for it."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from PySide6.QtCore import QObject, QProcess, QTimer

from irlens.app.worker import wire
from irlens.core.records.source import Diagnostic

CANCELLED = Diagnostic("cancelled")
_PATIENCE_MS = 3000  # for a stale job to end by itself, which keeps the process and its caches
_FIRST_PATIENCE_MS = 5000  # the first job includes the imports, which a new process would repeat
_KEPT_ERROR_BYTES = 2000


@dataclass(eq=False)
class Request:
    job: Callable[[], Any]
    answer: Callable[[Any, Diagnostic | None], None]
    progressed: Callable[[str], object] | None = None


class Lane(QObject):
    """Runs requests in turn. The process starts with the first, and again after it has been ended."""

    def __init__(self, niceness: int, parent: QObject) -> None:
        super().__init__(parent)
        self._niceness = niceness
        self._process: QProcess | None = None
        self._waiting: list[Request] = []
        self._running: Request | None = None
        self._running_is_stale = False
        self._received = bytearray()
        self._errors = b""
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self.end_stale_job)

    def submit(self, request: Request) -> None:
        self._waiting.append(request)
        self._send_next()

    def withdraw(self, request: Request) -> None:
        """The request is never answered."""
        if request is self._running:
            self._running_is_stale = True
            self._patience.start()
            if "psutil" not in sys.modules:  # slow to import, and needed to end the process
                threading.Thread(target=import_module, args=("psutil",)).start()
        self.unqueue(request)

    def unqueue(self, request: Request) -> None:
        if request in self._waiting:
            self._waiting.remove(request)

    def end_stale_job(self) -> None:
        if self._running and self._running_is_stale:
            self._end_process()
            self._finish(None, CANCELLED)

    def close(self) -> None:
        self._waiting.clear()
        self._running = None
        self._end_process()
        for process in self.findChildren(QProcess):
            process.waitForFinished()

    def warm_up(self) -> QProcess:
        if self._process is None:
            self._process = process = QProcess(self)
            self._patience.setInterval(_FIRST_PATIENCE_MS)
            process.readyReadStandardOutput.connect(self._read_answer)
            process.readyReadStandardError.connect(self._read_errors)
            process.finished.connect(self._died)
            process.errorOccurred.connect(self._failed_to_start)
            # -P: a Python file that lies beside the user's IR is never imported.
            process.start(sys.executable, ["-P", "-m", "irlens.app.worker.serve", str(self._niceness)])
        return self._process

    def _send_next(self) -> None:
        if self._running is None and self._waiting:
            self._running = request = self._waiting.pop(0)
            self._running_is_stale = False
            self.warm_up().write(wire.pack(request.job))

    def _read_answer(self) -> None:
        assert self._process
        self._received += self._process.readAllStandardOutput().data()
        while taken := wire.take(self._received):
            message, is_progress = taken
            if not is_progress:
                self._patience.setInterval(_PATIENCE_MS)
                self._errors = b""
                self._finish(*((None, CANCELLED) if self._running_is_stale else wire.unpack(message)))
            elif self._running and self._running.progressed and not self._running_is_stale:
                self._running.progressed(wire.unpack(message))

    def _read_errors(self) -> None:
        assert self._process
        self._errors = (self._errors + self._process.readAllStandardError().data())[-_KEPT_ERROR_BYTES:]

    def _failed_to_start(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._died(-1, QProcess.ExitStatus.NormalExit)

    def _died(self, code: int, status: QProcess.ExitStatus) -> None:
        how = "crashed or was killed" if status == QProcess.ExitStatus.CrashExit else f"ended with {code}"
        last_words = self._errors.decode(errors="replace").strip().rpartition("\n")[2]
        self._end_process()
        self._finish(None, Diagnostic(f"the worker {how}" + (f": {last_words}" if last_words else "")))

    def _finish(self, result: object, failure: Diagnostic | None) -> None:
        request, self._running = None if self._running_is_stale else self._running, None
        self._patience.stop()
        self._send_next()
        if request:
            request.answer(result, failure)

    def _end_process(self) -> None:
        process, self._process = self._process, None
        self._received, self._errors = bytearray(), b""
        if process is None:
            return
        for signal in (process.readyReadStandardOutput, process.readyReadStandardError):
            signal.disconnect()
        process.errorOccurred.disconnect()
        process.finished.disconnect()
        if process.state() == QProcess.ProcessState.NotRunning:
            process.deleteLater()
            return
        from irlens.passes.external.process import kill_tree

        process.finished.connect(process.deleteLater)  # waiting for it here would stall the window
        if process.processId():
            kill_tree(process.processId())
        process.kill()
