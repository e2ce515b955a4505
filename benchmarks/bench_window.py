"""How soon the window appears, and how it keeps up while stepping through a 60 MB log."""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from make_logs import kept_log
from measure import Ratio, best_time
from PySide6.QtCore import QCoreApplication, QEventLoop

from irlens.app.qt import start_qt
from irlens.app.window.main_window import MainWindow
from irlens.app.window.opening import Opening
from irlens.app.window.watchdog import Watchdog

_PLACES, _STEPS_AT_EACH, _KEY_PAUSE = 12, 6, 0.25
# Each program ends once its window has been painted and the paint has reached the screen.
_UNTIL_PAINTED = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda self, event: QTimer.singleShot(0, lambda: os._exit(0))
"""
_EMPTY = "app = QApplication([]); top = QMainWindow(); top.resize(1366, 768); top.show(); app.exec()"
_OURS = """
from irlens.app.window.main_window import MainWindow
MainWindow.furnish = lambda self: os._exit(0)  # it is called when the start page is on the screen
from irlens.app.cli import main
main([])
"""
_OURS_UNTIL_READY = """
import os
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda *_: os._exit(0)  # from here on it answers clicks and keys
from irlens.app.cli import main
main([])
"""


def measure() -> Iterator[Ratio]:
    empty = _start_up(_UNTIL_PAINTED + _EMPTY)
    yield Ratio("window appears / an empty PySide6 window", _start_up(_UNTIL_PAINTED + _OURS), empty, 2)
    yield Ratio("window answers input / an empty PySide6 window", _start_up(_OURS_UNTIL_READY), empty, 2)
    times, stall = _step_through(kept_log("sixty.log", 18))
    yield Ratio("key to text and diff on screen, median / 100 ms", statistics.median(times), 0.1, 1)
    yield Ratio("longest stall of the event loop / 100 ms", stall, 0.1, 1)


def _start_up(program: str) -> float:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a worker may still write
        platform = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
        environment = os.environ | platform | {"XDG_CONFIG_HOME": folder}
        # Both run from bytecode, as they do once installed; the first repeat writes it.
        environment |= {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-c", program]
        return best_time(lambda: subprocess.run(command, env=environment, check=True), repeats=12)


def _step_through(log: Path) -> tuple[list[float], float]:
    """With an op selected, and the graph, the inspector and the history all at work."""
    start_qt()
    window = MainWindow().furnish()
    window.resize(1920, 1080)
    window.files.open_path(str(log), Opening(step=0))
    window.toggle_diff()
    window.show()
    QCoreApplication.processEvents()
    gc.freeze()  # as the program does
    watchdog, document, times = Watchdog(window), window.document, []
    _run_until(lambda: not window.is_busy)
    for place in range(_PLACES):
        document.go_to(len(document.steps) * place // _PLACES)
        _run_until(lambda: window.bench.selection.is_settled and not document.is_turning)
        window.bench.selection.select(len(window.bench.selection.ops.lines) // 2)
        for _ in range(_STEPS_AT_EACH):
            _run_until(lambda until=time.perf_counter() + _KEY_PAUSE: time.perf_counter() > until)  # noqa: B008
            start = time.perf_counter()
            window.actions_table.named["next"].trigger()
            _run_until(lambda: not (document.is_turning or window.diff.is_busy or window.panes.ir.is_loading))
            window.panes.diff.repaint()
            times.append(time.perf_counter() - start)
    _run_until(lambda: not window.is_busy)
    window.close()
    return times, watchdog.longest


def _run_until(is_done: Callable[[], object]) -> None:
    while not is_done():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
