"""`irlens [INPUT]`: the window."""

import gc
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from irlens.app.commands.options import (
    INPUT_HELP,
    add_array_options,
    add_common_options,
    add_view_settings,
    usage_error,
)
from irlens.app.qt import has_display, start_qt
from irlens.core.records.examples import example
from irlens.core.records.source import InputError

_NO_DISPLAY = "there is no display to open the window on"
_WITHOUT_DISPLAY_PLATFORMS = ("offscreen", "minimal", "vnc", "eglfs", "linuxfb")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", nargs="?", metavar="INPUT", help=INPUT_HELP)
    add("--example", metavar="NAME", help="open one of the examples, with its pipeline")
    add(
        "--pictures-without-display",
        metavar="DIR",
        help="if there is no display, write pictures here instead",
    )
    add_common_options(parser, with_json=False)
    add_array_options(parser)
    add_view_settings(parser)


def run(arguments: Namespace) -> int:
    if arguments.example and arguments.input:
        raise usage_error("give INPUT or --example, not both")
    if arguments.example:
        example(arguments.example)
    elif arguments.input not in (None, "-") and not os.path.exists(arguments.input):
        raise InputError("there is no such file", file=arguments.input)
    if arguments.input and arguments.input.lower().endswith(".irlens"):
        from irlens.app.session.format import read_session

        read_session(arguments.input)  # what is wrong with it is said where it was typed
    if has_display() or os.environ.get("QT_QPA_PLATFORM", "").startswith(_WITHOUT_DISPLAY_PLATFORMS):
        gc.disable()  # until the window is built: starting makes many objects and no garbage
        start_qt()
        from irlens.app.window.launch import run_window

        return run_window(arguments)
    if not (arguments.pictures_without_display and (arguments.input or arguments.example)):
        raise InputError(
            f"{_NO_DISPLAY}; `irlens export` draws without one, and `irlens --help` lists the rest"
        )
    return _write_pictures(arguments, Path(arguments.pictures_without_display))


def _write_pictures(arguments: Namespace, folder: Path) -> int:
    from irlens.app.commands.sessions import with_session

    arguments = with_session(arguments, arguments.input or "")
    print(f"{_NO_DISPLAY.capitalize()}, so these pictures are written instead:", flush=True)
    start_qt(offscreen=True)
    from irlens.app.window.snapshot import write_pictures

    for path in write_pictures(arguments, folder):
        print(f"  {path.resolve()}")
    return 0
