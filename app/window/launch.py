"""Starts the window for the command line's arguments."""

import gc
import os
import signal
import sys
from argparse import Namespace

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from irlens.app.window.main_window import MainWindow
from irlens.app.window.settings import default_path, load_settings
from irlens.core.records.examples import examples
from irlens.views.style import apply_theme

_PAINT_WAIT_MS = 500  # a window that opens out of sight is never painted


def run_window(arguments: Namespace) -> int:
    # Python would see Ctrl+C only at its next turn; the workers end by themselves when this process does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    path = default_path()
    settings = load_settings(path)
    apply_theme(settings.theme)
    window, has_input = MainWindow(settings, path), arguments.example or arguments.input
    if not has_input:
        window.start_page.offer(examples(), settings.recent)
    _show_at_once(window)
    if not window.isVisible():
        return 0
    window.built.connect(lambda: _settle(window))
    if has_input:
        _open(window, arguments)
    else:
        window.built.connect(lambda: _await_input(window, arguments))
        window.build_when_idle()
    return QApplication.exec()


def _show_at_once(window: MainWindow) -> None:
    """Clicks and keys wait in the queue until the first paint."""
    loop = QEventLoop()
    window.painted.connect(loop.quit)
    QTimer.singleShot(_PAINT_WAIT_MS, loop, loop.quit)
    window.show()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def _settle(window: MainWindow) -> None:
    from irlens.app.window.watchdog import Watchdog
    from irlens.app.worker.pool import Work

    window.workspace.bench.workers.warm_up(Work.TEXT)
    window.workspace.recovery.offer()
    gc.freeze()  # a full collection would otherwise walk every imported module, and stall the window
    gc.enable()
    if os.environ.get("IRLENS_WATCHDOG"):
        Watchdog(window).stalled.connect(lambda time: print(f"stalled for {time:.3f} s", file=sys.stderr))


def _await_input(window: MainWindow, arguments: Namespace) -> None:
    from irlens.app.window.opening import options_of

    window.workspace.document.choose(options_of(arguments))


def _open(window: MainWindow, arguments: Namespace) -> None:
    from irlens.app.window.opening import Opening

    opening = Opening.of_arguments(arguments)
    if arguments.example:
        window.workspace.files.open_example(arguments.example, opening)
    else:
        window.workspace.files.open_path(arguments.input, opening)
    if not window.workspace.panes.shows_desk:  # a session that was refused
        window.workspace.files.show_start_page()
