"""Pictures of the window's panes, to a file or to the clipboard."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog

from irlens.app.jobs.views import compare
from irlens.app.worker.pool import Work
from irlens.core.records.source import InputError
from irlens.core.writing import write_atomically
from irlens.views.export.picture import Picture, widget_picture

if TYPE_CHECKING:
    from irlens.app.window.main_window import MainWindow
    from irlens.core.records.diff import Diff

Use = Callable[[Picture], object]


class Exporting:
    """A subject is "graph", "diff", "l1" or "window"."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._bench = window, window.bench
        self._channel = window.bench.workers.channel(Work.TEXT)

    def choose_file(self, subject: str) -> None:
        from irlens.views.export.output import FILE_FILTER

        name = self._window.graphs.tab.view.name if subject == "graph" else subject
        path, chosen = QFileDialog.getSaveFileName(self._window, "Export", self._suggest(name), FILE_FILTER)
        if path:
            has_format = Path(path).suffix.lower() in (".png", ".svg", ".pdf")
            self.save(
                subject, path if has_format else path + (chosen.partition("*")[2].rstrip(")") or ".png")
            )

    def save(self, subject: str, path: str) -> None:
        from irlens.views.export.output import save_picture

        def write(picture: Picture) -> None:
            self._report(path, lambda: save_picture(picture, path, self._bench.document.caption()))

        self.draw(subject, write)

    def copy(self, subject: str | None = None) -> None:
        """By default, of the pane that has the focus if it has a picture, and else of the graph."""
        from irlens.views.export.output import copy_picture

        panes, focus = self._window.panes, QApplication.focusWidget()
        focused = (
            name
            for name, pane in (("diff", panes.diff), ("l1", panes.device))
            if focus and pane.isAncestorOf(focus)
        )
        subject = subject or next(focused, "graph")

        def put(picture: Picture) -> None:
            copy_picture(picture, self._bench.document.caption())
            self._bench.remarked.emit(f"Copied a picture of {picture.title or 'the window'}")

        self.draw(subject, put)

    def save_text(self) -> None:
        page = self._bench.document.page
        if page and (
            path := QFileDialog.getSaveFileName(self._window, "Export the IR", self._suggest("ir") + ".mlir")[
                0
            ]
        ):
            self._report(path, lambda: write_atomically(path, page.text.lstrip("\n")))

    def copy_command(self) -> None:
        QGuiApplication.clipboard().setText(self._bench.document.steps[self._bench.document.index].command)
        self._bench.remarked.emit("Copied the command that makes this step")

    def draw(self, subject: str, use: Use) -> None:
        window = self._window
        if subject == "diff" and (sources := window.diff.sources):
            draw = partial(_draw_diff, f"Diff: {window.diff.title}", use)
            self._channel.ask(partial(compare, *sources), draw, window.notices.complain)
            return
        pictures: dict[str, Callable[[], Picture | None]] = {
            "graph": lambda: window.graphs.tab.graph.picture() if window.graphs.is_current else None,
            "l1": lambda: window.device.pane.picture() if window.device.pane and window.device.run else None,
            "window": lambda: widget_picture(window),
            "diff": lambda: None,
        }
        if picture := pictures[subject]():
            use(picture)
        else:
            self._bench.remarked.emit("That pane has no picture yet")

    def _report(self, path: str, write: Callable[[], str | None]) -> None:
        try:
            self._bench.remarked.emit("; ".join(filter(None, [f"Wrote {path}", write()])))
        except InputError as error:
            self._window.notices.complain(error.diagnostic)

    def _suggest(self, what: str) -> str:
        document = self._bench.document
        folder = Path(document.input.path).parent if document.input.path else Path()
        return str(folder / f"{Path(document.input.name).stem}-step{document.index}-{what}")


def _draw_diff(title: str, use: Use, compared: tuple[Diff, str, str]) -> None:
    from irlens.views.export.diff import diff_picture

    use(diff_picture(*compared, title))
