"""Pictures of the window where there is no display."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from irlens.app.window.main_window import MainWindow
from irlens.app.window.opening import Opening
from irlens.app.window.workspace import Workspace
from irlens.core.records.source import InputError
from irlens.views.export.output import save_picture
from irlens.views.export.picture import Picture, widget_picture

_SIZE = (1600, 960)
_LOOK_MS = 30


def wait_until_filled(workspace: Workspace) -> None:
    """Idle at two looks in a row, since a pane that has just been laid out may still ask for something."""
    loop, looks = QEventLoop(), [True]

    def look() -> None:
        looks.append(workspace.is_busy)
        if not any(looks[-2:]):
            loop.quit()

    timer = QTimer(loop, interval=_LOOK_MS)
    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    timer.stop()


def window_picture(arguments: Namespace, module: int = 0, text: str | None = None) -> Picture:
    """`text` stands in for an input that cannot be read twice. The window lives as long as the picture."""
    workspace = _filled_workspace(arguments, module, text)
    workspace.window.close()
    return widget_picture(workspace.window)


def write_pictures(arguments: Namespace, folder: Path) -> list[Path]:
    """The window, the diff, the device, and each graph that has something to show."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make this folder: {error.strerror}", file=str(folder)) from None
    workspace, written = _filled_workspace(arguments, 0, None), []

    def write(name: str, picture: Picture) -> None:
        written.append(path := folder / f"{name}.png")
        save_picture(picture, path, workspace.document.caption())

    try:
        write("window", widget_picture(workspace.window))
        workspace.exporting.draw("diff", partial(write, "diff"))
        workspace.panes.show_pane("device")
        for name in workspace.panes.views:
            workspace.graphs.show_view(name)
            wait_until_filled(workspace)
            workspace.graphs.make_picture(partial(write, name))
            wait_until_filled(workspace)
        workspace.exporting.draw("l1", partial(write, "l1"))
    finally:
        workspace.window.close()
    return written


def _filled_workspace(arguments: Namespace, module: int, text: str | None) -> Workspace:
    opening = Opening.of_arguments(arguments)
    opening = replace(opening, options=replace(opening.options, module=module))
    workspace = MainWindow().workspace
    workspace.window.resize(*_SIZE)
    if getattr(arguments, "example", None):
        workspace.files.open_example(arguments.example, opening)
    elif text is not None:
        workspace.files.open_text(arguments.input, text, opening)
    else:
        workspace.files.open_path(arguments.input, opening)
    workspace.window.show()
    wait_until_filled(workspace)
    if not workspace.panes.shows_desk:
        workspace.window.close()
        raise InputError("it cannot be opened", file=arguments.input)
    if cause := workspace.document.input.error:
        workspace.window.close()
        raise InputError.of(cause)
    return workspace
