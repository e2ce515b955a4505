"""Starts the window for the command line's arguments."""

import os
import signal
import sys
from argparse import Namespace

from PySide6.QtWidgets import QApplication

from irlens.app.document.document import Options
from irlens.app.window.files import Opening
from irlens.app.window.main_window import MainWindow
from irlens.app.window.settings import default_path, load_settings
from irlens.app.window.watchdog import Watchdog
from irlens.app.worker.pool import Work
from irlens.core.analyses.catalog import VIEWS
from irlens.core.reading.files import read_text
from irlens.passes.pipeline import format_pipeline
from irlens.passes.runner import Engine
from irlens.views.style import apply_theme


def opening_of(arguments: Namespace) -> Opening:
    function = arguments.function and arguments.function.removeprefix("@")
    options = Options(Engine(arguments.tool, arguments.timeout), 0, function, arguments.device)
    files = {each.name: getattr(arguments, each.name) for view in VIEWS.values() for each in view.settings}
    settings = {name: read_text(file) for name, file in files.items() if file}
    return Opening(format_pipeline(arguments.pipeline), options, arguments.step, None, settings)


def open_window(arguments: Namespace) -> MainWindow:
    opening, path = opening_of(arguments), default_path()
    settings = load_settings(path)
    apply_theme(settings.theme)
    window = MainWindow(settings, path)
    if arguments.example:
        window.files.open_example(arguments.example, opening)
    elif arguments.input:
        window.files.open_path(arguments.input, opening)
    else:
        window.document.choose(opening.options)
        window.files.show_start_page()
    window.show()
    return window


def run_window(arguments: Namespace) -> int:
    window = open_window(arguments)
    window.bench.workers.warm_up(Work.TEXT)
    if os.environ.get("IRLENS_WATCHDOG"):
        Watchdog(window).stalled.connect(
            lambda seconds: print(f"stalled for {seconds:.3f} s", file=sys.stderr)
        )
    # Python would see Ctrl+C only at its next turn; the workers end by themselves when this process does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return QApplication.exec()
