"""Measures how long the event loop goes without a turn."""

import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

_BEAT_MS, _STALL_SECONDS = 5, 0.1


class Watchdog(QObject):
    stalled = Signal(float)  # seconds

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.longest, self._last = 0.0, time.perf_counter()
        timer = QTimer(self, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(self._beat)
        timer.start()

    def _beat(self) -> None:
        before, self._last = self._last, time.perf_counter()
        stall = self._last - before - _BEAT_MS / 1000
        self.longest = max(self.longest, stall)
        if stall > _STALL_SECONDS:
            self.stalled.emit(stall)
