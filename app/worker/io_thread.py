"""Work on a thread, for what would cost more to send to a worker than to do: compressing and writing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from irlens.core.records.failures import diagnostic_of
from irlens.core.records.source import Diagnostic

Result = TypeVar("Result")


class IoThread(QObject):
    """Tasks run in turn, and cannot be cancelled. A task touches no widget."""

    _ended = Signal(object)  # what to call on the window's thread

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._pending = 0
        self._ended.connect(self._answer)

    @property
    def is_busy(self) -> bool:
        return self._pending > 0

    def run(
        self,
        task: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Callable[[Diagnostic], object],
    ) -> None:
        def attempt() -> None:
            try:
                self._ended.emit(partial(done, task()))
            except Exception as error:
                self._ended.emit(partial(failed, diagnostic_of(error)))

        self._pending += 1
        self._thread.submit(attempt)

    def close(self) -> None:
        """Waits, so that a file that was asked for is written."""
        self._thread.shutdown()

    def _answer(self, answer: Callable[[], object]) -> None:
        self._pending -= 1
        answer()
