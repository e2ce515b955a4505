"""What every benchmark shares: timing, and a ratio with its target."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

IRLENS = (sys.executable, "-m", "irlens.app")
QT_PLATFORM = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
# It ends once its window has been painted and the paint has reached the screen.
EMPTY_WINDOW = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda self, event: QTimer.singleShot(0, lambda: os._exit(0))
app = QApplication([]); top = QMainWindow(); top.resize(1366, 768); top.show(); app.exec()
"""
# As shares of `empty_window_time`. Where that is 0.13 s, they are a frame at 30 Hz and a tenth of a second.
FRAME, STALL = 0.25, 0.75


class MissingInputError(Exception):
    """A benchmark needs a program or a file that is not there."""


@dataclass(frozen=True)
class Ratio:
    """Two figures from one run. Each `bench_*.py` yields some from its `measure()`."""

    name: str  # as in docs/performance.md
    ours: float
    reference: float
    at_most: float | None  # None for a figure that has no target
    unit: str = "s"

    @property
    def value(self) -> float:
        return self.ours / self.reference

    @property
    def holds(self) -> bool:
        return self.at_most is None or self.value <= self.at_most


def tool(name: str) -> str:
    if path := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
        return path
    raise MissingInputError(f"{name} is not installed")


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, which is the one least disturbed by other processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command_time(*command: str | Path) -> float:
    """The best time of a whole process, start-up included."""
    return best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def empty_window_time() -> float:
    """How long an empty PySide6 window takes to appear: the yardstick for how a window responds."""
    command = [sys.executable, "-c", EMPTY_WINDOW]
    return best_time(lambda: subprocess.run(command, env=os.environ | QT_PLATFORM, check=True), repeats=7)


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.PIPE).stdout


def peak_megabytes(*command: str | Path) -> float:
    """A child's peak counts its parent's memory at the fork, so a small process starts it."""
    child = "os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])"
    starter = f"import os, sys; print(os.wait4({child}, 0)[2].ru_maxrss)"
    return int(subprocess.check_output([sys.executable, "-c", starter, *command]).split()[-1]) * 1024 / 1e6
