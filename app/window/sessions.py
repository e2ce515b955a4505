"""Opening and saving sessions, and knowing whether there is work that none of them holds."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEventLoop, QObject, Qt, Signal
from PySide6.QtWidgets import QProgressDialog

from irlens.app.jobs.opening import LogName, pack_log, stamp_of
from irlens.app.session.format import EXTENSION, read_session, session_text, write_session
from irlens.app.session.record import Session, StoredDevice
from irlens.app.session.recovery import Origin, Unsaved
from irlens.app.session.trust import visible
from irlens.app.window.consent import may_run, programs_of
from irlens.app.window.opening import Opening
from irlens.app.window.session_state import SessionState
from irlens.app.worker.pool import Work
from irlens.core.records.diagram import Role
from irlens.core.records.source import Diagnostic, InputError

if TYPE_CHECKING:
    from irlens.app.window.workspace import Workspace
    from irlens.core.reading.logs.packed import PackedLog


class Sessions(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace, self._document, self._input = workspace, workspace.document, workspace.document.input
        self._state = SessionState(workspace)
        self.file: Origin | None = None
        self._saved: object = None  # the work, as it was opened or last saved
        self._withheld: tuple[Opening, Opening] | None = None  # as the session has it, and as it was opened
        # A session's log has no name, since it never grows.
        self._packed: tuple[LogName | None, PackedLog] | None = None
        self._packing = workspace.bench.workers.channel(Work.INQUIRIES)
        workspace.panes.notes.textChanged.connect(self.changed)
        self._document.steps_changed.connect(self.changed)
        self._document.options_changed.connect(self.changed)
        self._input.status_changed.connect(self.changed)

    @property
    def has_unsaved_work(self) -> bool:
        """Such as is worth a question: a pipeline alone is not, unless it is a session's."""
        is_worth_it = self.file or self._workspace.panes.notes.toPlainText().strip()
        return bool(self._input.name and is_worth_it) and self._work() != self._saved

    def start_over(self) -> None:
        """Call it once another input is being opened, or none."""
        self._packing.drop()
        self.file = self._withheld = self._packed = None
        self._workspace.panes.notes.setPlainText("")
        self._saved = self._work()
        self.changed.emit()

    def open(self, path: str, given: Opening | None = None) -> bool:
        origin = Origin(os.path.abspath(path), stamp_of(path))
        try:
            return self._open(Unsaved(read_session(path), session_file=origin), given or Opening())
        except InputError as error:
            self._workspace.notices.complain(error.diagnostic)
            return False

    def restore(self, work: Unsaved) -> bool:
        try:
            if not self._open(work, Opening()):
                return False
        except InputError as error:
            self._workspace.notices.complain(error.diagnostic)
            return False
        if work.typed_pipeline:
            self._workspace.pipeline.field.setText(work.typed_pipeline)
        self._saved = None
        self.changed.emit()
        return True

    def save(self) -> bool:
        if self.file is None:
            return self.save_as()
        is_overtaken = stamp_of(self.file.path) not in (self.file.stamp, None)
        if is_overtaken and not self._workspace.files.may_overwrite(Path(self.file.path).name):
            return False
        return self.write(self.file.path)

    def save_as(self) -> bool:
        files = self._workspace.files
        suggested = self.file.path if self.file else os.path.join(files.folder(), Path(self._input.name).stem)
        suggested = suggested.removesuffix(EXTENSION) + EXTENSION
        path = files.choose_target("Save the session", suggested, f"Sessions (*{EXTENSION})", (EXTENSION,))
        return bool(path) and self.write(path)

    def write(self, path: str) -> bool:
        self._workspace.notices.withdraw_complaint()
        try:
            if (content := self._wait_for_content()) is None:
                return False
            self._workspace.files.check_target(path, "session")
            write_session(path, self._session(content))
            self._input.settle_edits()
        except InputError as error:
            self._workspace.notices.complain(error.diagnostic)
            return False
        self.file = Origin(os.path.abspath(path), stamp_of(path))
        self._saved = self._work()
        self._workspace.settings.add_recent(self.file.path)
        self._workspace.recovery.keep()
        self._workspace.bench.remarked.emit(f"Saved {path}")
        self.changed.emit()
        return True

    def unsaved_state(self) -> object:
        """None if a crash would lose nothing. It differs whenever there is more to lose."""
        if not self._input.name:
            return None
        work, typed = self._work(), self._typed_pipeline()
        is_safe = work == self._saved and not (self._input.is_modified or typed)
        return None if is_safe else (work, typed, self._input.edits, self._input.is_modified)

    def unsaved_work(self) -> Unsaved | None:
        """None while the input is being read or compressed. Raises `InputError`."""
        file = self._input
        content = "" if file.path and not file.is_modified else self._content(may_be_stale=True)
        if content is None:
            return None
        try:
            session = self._session(content)
        except InputError:  # a device file that is gone must not cost the notes
            session = replace(self._state.capture(), input=content)
        origin = Origin(file.path, file.stamp) if file.path else None
        return Unsaved(session, file.is_modified, self._typed_pipeline(), origin, self.file)

    def _open(self, work: Unsaved, given: Opening) -> bool:
        workspace, session = self._workspace, work.session
        wanted = given.of_session(session)
        name = Path(work.session_file.path).name if work.session_file else session.name
        if (is_allowed := may_run(workspace.window, name, wanted)) is None:
            return False
        opening = wanted if is_allowed else wanted.disarmed()
        if not workspace.files.open_with(partial(self._start_reading, work), opening):
            return False
        is_same_run = not given.given & {"step", "pipeline"}
        self._state.show(session.view if is_same_run else replace(session.view, line=None))
        workspace.panes.notes.setPlainText(session.notes)
        if session.notes:
            workspace.panes.show_notes()
        self.file = work.session_file
        self._packed = None if isinstance(session.input, str) else (None, session.input)
        if not is_allowed:
            self._withhold(name, wanted, opening)
        self._saved = self._work()
        self.changed.emit()
        return True

    def _start_reading(self, work: Unsaved) -> None:
        session, origin = work.session, work.input_file
        if not isinstance(session.input, str):
            self._input.open_text(session.name, session_text(session))
        elif work.is_edited:
            path, stamp = (origin.path, origin.stamp) if origin else (None, None)
            self._input.open_edited(session.name, session.input, path, stamp)
        elif origin:
            self._input.open_path(origin.path)
        else:
            self._input.open_text(session.name, session.input)

    def _withhold(self, name: str, wanted: Opening, opened: Opening) -> None:
        def run() -> None:
            if may_run(self._workspace.window, name, wanted):
                self._withheld = None
                self._workspace.panes.banners["consent"].hide()
                self._document.choose(replace(self._document.options, engine=wanted.options.engine))
                self._document.set_pipeline(wanted.first_pipeline(), wanted.step)

        self._withheld = wanted, opened
        text = f"Opened without {visible(programs_of(wanted)[0], 160)}."
        text += " The session's passes are off." * bool(wanted.passes)
        self._workspace.panes.banners["consent"].say(Role.WARNING, text, [("Run it…", run)])

    def _captured(self) -> Session:
        """What was not allowed to run is still the session's, for as long as the user leaves it alone."""
        session = self._state.capture()
        if self._withheld:
            wanted, opened = self._withheld
            if (session.passes, session.engine) == (opened.first_pipeline().entries, opened.options.engine):
                passes, engine = wanted.first_pipeline().entries, wanted.options.engine
                return replace(session, passes=passes, engine=engine, start=wanted.start)
        return session

    def _work(self) -> object:
        session = self._captured()
        edits = self._input.edits if self.file else 0
        device = self._document.options.device
        return session.passes, session.engine, device, session.settings, session.notes, session.arrays, edits

    def _typed_pipeline(self) -> str:
        typed = self._workspace.pipeline.field.text()
        return "" if typed == self._document.pipeline.text else typed

    def _session(self, content: str | PackedLog) -> Session:
        device = self._document.options.device
        return replace(self._captured(), input=content, device=StoredDevice.of(device) if device else None)

    def _content(self, may_be_stale: bool = False) -> str | PackedLog | None:
        """None until it is at hand; a log is compressed meanwhile."""
        if (log := self._document.log) is None:
            return self._input.text
        if self._packed and (may_be_stale or self._packed[0] in (None, log.log)):
            return self._packed[1]
        if not self._packing.is_busy:
            self._packing.ask(partial(pack_log, log.log), partial(self._packed_up, log.log), self._not_packed)
        return None

    def _wait_for_content(self) -> str | PackedLog | None:
        """None if the user cancels, or compressing fails."""
        if (content := self._content()) is not None:
            return content
        if not self._packing.is_busy:
            raise InputError("the input has not been read, so there is no session to save")
        earlier, loop = self._packed, QEventLoop()
        dialog = QProgressDialog("Compressing the log…", "Cancel", 0, 0, self._workspace.window)
        dialog.setWindowTitle("irlens")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.canceled.connect(self._packing.drop)
        self._packing.changed.connect(loop.quit)
        dialog.show()
        loop.exec()
        dialog.hide()
        dialog.deleteLater()
        return self._packed[1] if self._packed and self._packed is not earlier else None

    def _packed_up(self, log: LogName, packed: PackedLog) -> None:
        self._packed = log, packed

    def _not_packed(self, cause: Diagnostic) -> None:
        self._workspace.notices.complain(cause.in_file(self._input.name))
