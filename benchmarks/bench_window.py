"""How soon the window appears, and how it keeps up while stepping through a 60 MB log."""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from make_logs import kept_log
from measure import EMPTY_WINDOW, QT_PLATFORM, STALL, Ratio, best_time, empty_window_time
from PySide6.QtCore import QCoreApplication, QEventLoop

from irlens.app.qt import start_qt
from irlens.app.window.main_window import MainWindow
from irlens.app.window.opening import Opening
from irlens.app.window.watchdog import Watchdog

_PLACES, _STEPS_AT_EACH, _KEY_PAUSE = 12, 6, 0.25
_START_UPS = 12
# It ends once Alt+F, pressed as soon as the window is on the screen, has opened the File menu.
_UNTIL_ANSWERED = """
import os
from irlens.app.cli import main
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication
def press_a_key():
    (window,) = (each for each in QApplication.topLevelWidgets() if each.isVisible())
    window.actions_table.menus["File"].aboutToShow.connect(lambda: os._exit(0))
    key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_F, Qt.KeyboardModifier.AltModifier, "f")
    QApplication.postEvent(window.menuBar(), key)
    return run_events()
run_events, QApplication.exec = QApplication.exec, press_a_key
main([])
"""
_UNTIL_TEXT = """
import os
from irlens.app.cli import main
from irlens.views.code.code_view import CodeView
CodeView.paintEvent = lambda self, event: self.blockCount() > 1 and os._exit(0)
main(["--example", "shared-fill", "--step", "0"])
"""
_LONGEST_WAIT_WHILE_BUILDING = """
import os
from irlens.app.cli import main
from irlens.app.window.main_window import MainWindow
from irlens.app.window.watchdog import Watchdog
def watch(window):
    watchdog = Watchdog(window)
    window.built.connect(lambda: os._exit(print(watchdog.longest, flush=True) or 0))
    begin(window)
begin, MainWindow.build_when_idle = MainWindow.build_when_idle, watch
main([])
"""


def measure() -> Iterator[Ratio]:
    yield from _start_up()
    times, stall = _step_through(kept_log("sixty.log", 18))
    empty = empty_window_time()
    yield Ratio(
        "a key shows the next step of a 60 MB log / an empty window", statistics.median(times), empty, STALL
    )
    yield Ratio("longest stall while stepping through a 60 MB log / an empty window", stall, empty, STALL)


def _start_up() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a worker may still write
        environment = os.environ | QT_PLATFORM | {"XDG_CONFIG_HOME": folder}
        # All run from bytecode, as they do once installed; the first repeat writes it.
        environment |= {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}

        def run(program: str) -> bytes:
            return subprocess.check_output([sys.executable, "-c", program], env=environment)

        # In turns, so that a busy spell of the machine falls on all three.
        programs = (EMPTY_WINDOW, _UNTIL_ANSWERED, _UNTIL_TEXT)
        rounds = [[best_time(partial(run, each), 1) for each in programs] for _ in range(_START_UPS)]
        empty, answered, text = map(min, zip(*rounds, strict=True))
        stall = statistics.median(float(run(_LONGEST_WAIT_WHILE_BUILDING)) for _ in range(5))
    yield Ratio("the window answers a key / an empty window", answered, empty, 2)
    yield Ratio("longest stall while the panes are made / an empty window", stall, empty, STALL)
    yield Ratio("a file's text is on screen / an empty window", text, empty, None)


def _step_through(log: Path) -> tuple[list[float], float]:
    """With an op selected, and the graph, the inspector and the history all at work."""
    start_qt()
    window = MainWindow()
    window.resize(1920, 1080)
    window.workspace.files.open_path(str(log), Opening(step=0))
    window.workspace.toggle_diff()
    window.show()
    QCoreApplication.processEvents()
    gc.freeze()  # as the program does
    watchdog, document, times = Watchdog(window), window.workspace.document, []
    _run_until(lambda: not window.workspace.is_busy)
    for place in range(_PLACES):
        document.go_to(len(document.steps) * place // _PLACES)
        _run_until(lambda: window.workspace.bench.selection.is_settled and not document.is_turning)
        window.workspace.bench.selection.select(len(window.workspace.bench.selection.ops.lines) // 2)
        for _ in range(_STEPS_AT_EACH):
            _run_until(lambda until=time.perf_counter() + _KEY_PAUSE: time.perf_counter() > until)  # noqa: B008
            start = time.perf_counter()
            window.actions_table.named["next"].trigger()
            _run_until(
                lambda: (
                    not (
                        document.is_turning
                        or window.workspace.diff.is_busy
                        or window.workspace.panes.ir.is_loading
                    )
                )
            )
            window.workspace.panes.diff.repaint()
            times.append(time.perf_counter() - start)
    _run_until(lambda: not window.workspace.is_busy)
    window.close()
    return times, watchdog.longest


def _run_until(is_done: Callable[[], object]) -> None:
    while not is_done():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
