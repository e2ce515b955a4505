"""Opening and saving, with the questions that keep edits from being lost."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox

from irlens.app.document.document import Options
from irlens.app.jobs.ops import first_named
from irlens.app.overwriting import Kind, check_target
from irlens.app.pipeline import Pipeline
from irlens.app.session.format import is_session
from irlens.app.window.opening import Opening
from irlens.core.explain.catalog import VIEWS
from irlens.core.records.examples import example, examples
from irlens.core.records.source import InputError

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace

_Button = QMessageBox.StandardButton


class Files:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._window, self._bench = workspace, workspace.window, workspace.bench
        self._input = workspace.document.input

    def choose(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open IR, a log or a session", self.folder())[0]:
            self.open_path(path)

    def choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self._window, "Open a dump folder", self.folder()):
            self.open_path(path)

    def open_path(self, path: str, opening: Opening | None = None) -> None:
        if is_session(path):
            is_kept = self._workspace.sessions.open(path, opening)
        else:
            is_kept = self.open_with(lambda: self._input.open_path(path), opening) and bool(self._input.path)
        if is_kept and os.path.exists(path):
            self._workspace.settings.add_recent(os.path.abspath(path))

    def open_text(self, name: str, text: str, opening: Opening | None = None) -> None:
        self.open_with(lambda: self._input.open_text(name, text), opening)

    def open_example(self, name: str, given: Opening | None = None) -> None:
        chosen = example(name)
        self.open_text(f"{name}.mlir", chosen.text, (given or Opening()).of_example(chosen))

    def paste(self) -> None:
        self.open_dropped(QGuiApplication.clipboard().mimeData())

    def open_dropped(self, data: QMimeData | None) -> None:
        if data and (paths := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]):
            self.open_path(paths[0])
        elif data and data.text().strip():
            self.open_text("pasted.mlir", data.text())
        else:
            self._bench.remarked.emit("The clipboard holds no text")

    def reload(self) -> None:
        if self._may_discard_edits():
            self._input.reload()

    def close(self) -> None:
        if self.may_discard():
            self._input.close()
            self._bench.document.reset(Pipeline(), self._kept_options())
            self._workspace.sessions.start_over()
            self.show_start_page()

    def show_start_page(self) -> None:
        self._window.start_page.offer(examples(), self._workspace.settings.recent)
        self._workspace.panes.show_desk(False)

    def save(self) -> bool:
        """The session, if one is open or there is nothing else to save; and the input, if it has a file."""
        sessions = self._workspace.sessions
        if sessions.file or not self._workspace.ir.can_edit:
            return (
                not (self._input.path and self._input.is_modified) or self.save_input()
            ) and sessions.save()
        is_saved = self.save_input()
        if is_saved and sessions.has_unsaved_work:
            self._bench.remarked.emit("Saved the input. Notes are kept in a session: Ctrl+Alt+S saves one")
        return is_saved

    def save_input(self) -> bool:
        self._input.look_for_change()
        if not (self._input.saves_in_place and self._input.path):
            return self.save_as()
        if self._input.is_overtaken and not self.may_overwrite(self._input.name):
            return False
        return not self._input.is_modified or self._write(self._input.path)

    def may_overwrite(self, name: str) -> bool:
        return self._may_replace(f"{name} has changed on the disk. Replace it with your version?")

    def save_as(self) -> bool:
        name, title = self._input.name, "Save the input"
        if self._input.path and not self._input.saves_in_place:
            title = f"Save the IR in a file of its own: {name} holds more than the editor shows"
            name = f"{name.partition('.')[0]}-edited.mlir"
        suggested = os.path.join(self.folder(), name)
        path, _ = QFileDialog.getSaveFileName(self._window, title, suggested)
        return bool(path) and self._write(path)

    def choose_target(self, title: str, suggested: str, kinds: str, endings: tuple[str, ...]) -> str:
        """A path to write, or "". The dialog cannot warn of a file that only the added ending names."""
        path, kind = QFileDialog.getSaveFileName(self._window, title, suggested, kinds)
        if not path or path.lower().endswith(endings):
            return path
        path += next((ending for ending in endings if ending in kind), endings[0])
        question = f"{os.path.basename(path)} exists. Replace it?"
        return path if not os.path.exists(path) or self._may_replace(question) else ""

    def check_target(self, path: str, kind: Kind) -> None:
        check_target(path, kind, [self._input.path, self._bench.document.options.device])

    def may_discard(self) -> bool:
        sessions = self._workspace.sessions
        if sessions.has_unsaved_work:
            question = "Save your notes in a session?"
            if sessions.file:
                question = f"Save your changes to {os.path.basename(sessions.file.path)}?"
            if not self._save_or_discard(question, sessions.save):
                return False
            if sessions.file and not self._input.path:  # its edits were the session's
                return True
        return self._may_discard_edits()

    def _may_discard_edits(self) -> bool:
        question = f"Save your edits to {self._input.name}?"
        return not self._input.is_modified or self._save_or_discard(question, self.save_input)

    def open_with(self, start_reading: Callable[[], None], opening: Opening | None) -> bool:
        if not self.may_discard():
            return False
        workspace, opening = self._workspace, opening or Opening(options=self._kept_options())
        self._input.engine = opening.options.engine
        try:
            start_reading()
        except InputError as error:
            workspace.notices.complain(error.diagnostic)
            return False
        workspace.bench.document.reset(opening.first_pipeline(), opening.options, opening.step, opening.start)
        for tab in workspace.panes.views.values():
            tab.set_settings(opening.settings)
        if opening.selected:
            workspace.bench.selection.look_for(partial(first_named, opening.selected))
        if opening.view in VIEWS:
            workspace.graphs.show_view(opening.view)
        workspace.sessions.start_over()
        workspace.panes.show_desk(True)
        workspace.panes.steps.setFocus()
        return True

    def _write(self, path: str) -> bool:
        self._workspace.notices.withdraw_complaint()
        try:
            if not (self._input.saves_in_place and path == self._input.path):
                self.check_target(path, "IR")
            self._input.save(path)
        except InputError as error:
            self._workspace.notices.complain(error.diagnostic)
            return False
        self._workspace.settings.add_recent(os.path.abspath(path))
        self._bench.remarked.emit(f"Saved {path}")
        return True

    def _may_replace(self, question: str) -> bool:
        return self._ask(question, _Button.Save | _Button.Cancel) == _Button.Save

    def _save_or_discard(self, question: str, save: Callable[[], bool]) -> bool:
        """False if the user cancels, or saving fails."""
        answer = self._ask(question, _Button.Save | _Button.Discard | _Button.Cancel)
        return save() if answer == _Button.Save else answer == _Button.Discard

    def _ask(self, question: str, buttons: QMessageBox.StandardButton) -> int:
        box = QMessageBox(QMessageBox.Icon.Question, "irlens", question, buttons, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        answer = box.exec()
        box.deleteLater()
        return answer

    def _kept_options(self) -> Options:
        options = self._bench.document.options
        return Options(engine=options.engine, device=options.device)

    def folder(self) -> str:
        session = self._workspace.sessions.file
        return os.path.dirname(
            self._input.path or (session and session.path) or next(iter(self._workspace.settings.recent), "")
        )
