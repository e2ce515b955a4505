"""Pictures of the window's panes, to a file or to the clipboard."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog

from irlens.app.document.step_command import made_runnable
from irlens.app.jobs.views import compare, pair_of_layouts, pair_of_runs
from irlens.app.worker.lane import CANCELLED
from irlens.app.worker.pool import Work
from irlens.core.reading.weight_store import whole
from irlens.core.reading.writing import write_atomically
from irlens.core.records.layout import Focus
from irlens.core.records.source import Diagnostic, InputError
from irlens.views.export.picture import Picture, message_picture, widget_picture

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace
    from irlens.core.records.diff import Diff
    from irlens.core.records.trace import Run
    from irlens.core.records.work import OpWork

_NO_PICTURE = "That pane has no picture yet"
Side = TypeVar("Side")
Use = Callable[[Picture], object]


class Exporting:
    """A subject is "graph", "diff", "l1", "costs", "check", "window", "graph-pair" or "l1-pair"."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._bench = workspace, workspace.bench
        self._channel = workspace.bench.workers.channel(Work.TEXT)
        self._pairs = workspace.bench.workers.channel(Work.INQUIRIES, "Drawing before and after")
        self._folder: Path | None = None  # of the last export
        workspace.panes.steps.details.command_wanted.connect(self.copy_command)

    def choose_file(self, subject: str) -> None:
        from irlens.views.export.output import FILE_FILTER

        if subject == "graph" and not self._workspace.graphs.tab.graph.scene:
            self._bench.remarked.emit(_NO_PICTURE)
            return
        name = subject.replace("graph", self._workspace.graphs.tab.view.name).replace("pair", "before-after")
        endings = (".png", ".svg", ".pdf")
        if path := self._workspace.files.choose_target("Export", self.suggest(name), FILE_FILTER, endings):
            self.save(subject, path)

    def save(self, subject: str, path: str) -> None:
        from irlens.views.export.output import paint_for_saving

        caption = self._bench.document.caption()
        self.draw(subject, lambda picture: self.write(path, paint_for_saving(picture, path, caption)))

    def write(self, path: str, save: Callable[[], str | None]) -> None:
        """`save` runs in the background, and may give a remark."""

        def done(remark: str | None) -> None:
            self._folder = Path(path).parent
            self._bench.remarked.emit("; ".join(filter(None, [f"Wrote {path}", remark])))

        def failed(cause: Diagnostic) -> None:
            self._bench.remarked.emit("")
            self._workspace.notices.complain(cause)

        self._workspace.notices.withdraw_complaint()
        try:
            # One step of one module is not the input either.
            self._workspace.files.check_target(path, "other")
        except InputError as error:
            failed(error.diagnostic)
            return
        self._bench.remarked.emit(f"Writing {path}…")
        self._bench.io.run(save, done, failed)

    def copy(self, subject: str | None = None) -> None:
        """By default, of the pane that has the focus if it has a picture, and else of the graph."""
        from irlens.views.export.output import copy_picture

        panes, focus = self._workspace.panes, QApplication.focusWidget()
        tabs = panes.tabs
        holders = {"diff": panes.diff, "l1": tabs["device"], "costs": tabs["costs"], "check": tabs["check"]}
        focused = (name for name, pane in holders.items() if focus and pane.isAncestorOf(focus))
        subject = subject or next(focused, "graph")

        def put(picture: Picture) -> None:
            copy_picture(picture, self._bench.document.caption())
            self._bench.remarked.emit(f"Copied a picture of {picture.title or 'the window'}")

        self.draw(subject, put)

    def save_text(self) -> None:
        page, suggested = self._bench.document.page, self.suggest("ir") + ".mlir"
        if page and (
            path := QFileDialog.getSaveFileName(self._workspace.window, "Export the IR", suggested)[0]
        ):
            self.write(path, lambda: write_atomically(path, whole(page.text.lstrip("\n"))))

    def save_ops(self, ops: Sequence[OpWork]) -> None:
        from irlens.core.simulator.ops_table import as_csv

        if path := self._workspace.files.choose_target(
            "Export", self.suggest("ops"), "CSV (*.csv)", (".csv",)
        ):
            self.write(path, partial(write_atomically, path, as_csv(ops)))

    def copy_command(self) -> None:
        def put(command: str) -> None:
            QGuiApplication.clipboard().setText(command)
            self._bench.remarked.emit("Copied the command that makes this step, and saved its input for it")

        document = self._bench.document
        command, given = document.steps[document.index].command, document.given_to(document.index)
        self._bench.io.run(partial(made_runnable, command, given), put, self._workspace.notices.complain)

    def draw(self, subject: str, use: Use) -> None:
        workspace = self._workspace
        if subject == "diff" and (sources := workspace.diff.sources):
            draw = partial(_draw_diff, f"Diff: {workspace.diff.title}", use)
            self._channel.ask(partial(compare, *sources), draw, workspace.notices.complain)
        elif subject.endswith("-pair"):
            self._draw_pair(subject, use)
        elif picture := self._picture_at_hand(subject):
            use(picture)
        elif not (subject == "graph" and workspace.graphs.make_picture(use)):
            self._bench.remarked.emit(_NO_PICTURE)

    def _picture_at_hand(self, subject: str) -> Picture | None:
        workspace, document, costs = self._workspace, self._bench.document, self._bench.costs.all
        if subject == "window":
            return widget_picture(workspace.window)
        if subject == "l1" and workspace.device.pane and workspace.device.run:
            return workspace.device.pane.picture()
        if subject == "costs" and any(costs):
            from irlens.views.costs.curves import Curves

            return Curves(document.steps, costs).picture(document.index)
        return workspace.check.widget.pane.picture() if subject == "check" else None

    def _draw_pair(self, subject: str, use: Use) -> None:
        """The step on show, beside the one that the diff compares it with."""
        from irlens.views.compare.before_after import before_after
        from irlens.views.graph.scene import GraphScene

        workspace, document = self._workspace, self._bench.document
        if workspace.diff.earlier is None:
            return
        indices = workspace.diff.earlier, document.index
        labels = [f"step {index}: {document.steps[index].name}" for index in indices]
        sources = [document.source(index) for index in indices]

        def join(draw: Callable[[Side], Picture], sides: list[Side | str]) -> None:
            before, after = (
                message_picture("", each) if isinstance(each, str) else draw(each) for each in sides
            )
            use(before_after(before, after, *labels))

        if subject == "l1-pair":
            self._pairs.ask(
                partial(pair_of_runs, sources, *document.target), partial(join, _poster), self._undrawn
            )
            return
        tab = workspace.graphs.tab
        requests = [replace(document.request_at(index, ""), settings=tab.settings) for index in indices]
        job = partial(
            pair_of_layouts, tab.view.name, sources, requests, Focus().with_layers_of(tab.graph.focus_state)
        )
        self._pairs.ask(job, partial(join, lambda layout: GraphScene(layout).picture()), self._undrawn)

    def _undrawn(self, cause: Diagnostic) -> None:
        if cause is not CANCELLED:
            self._workspace.notices.complain(cause)

    def suggest(self, what: str) -> str:
        document = self._bench.document
        folder = self._folder or Path(document.input.path or "").parent
        return str(folder / f"{Path(document.input.name).stem}-step{document.index}-{what}")


def _poster(run: Run) -> Picture:
    from irlens.views.device.moment import Moment
    from irlens.views.device.poster import poster

    return poster(Moment.most_telling(run))


def _draw_diff(title: str, use: Use, compared: tuple[Diff, str, str]) -> None:
    from irlens.views.export.diff import diff_picture

    use(diff_picture(*compared, title))
