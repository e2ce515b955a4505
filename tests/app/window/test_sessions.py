import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from irlens.app.pipeline import Entry
from irlens.app.session.format import read_session, write_session
from irlens.app.session.record import Session
from irlens.app.window.main_window import MainWindow
from irlens.app.window.settings import Settings, load_settings, save_settings
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import Engine

Button = QMessageBox.StandardButton
KEPT = Path(__file__).parents[1] / "session"
TEXT = "func.func @main(%a: i32) -> i32 {\n  %x = arith.addi %a, %a : i32\n  return %x : i32\n}\n"
CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from irlens.app.qt import start_qt
from irlens.app.window.snapshot import wait_until_filled
from irlens.app.window.main_window import MainWindow

application = start_qt(offscreen=True)
window = MainWindow(None, Path(sys.argv[1]))
window.workspace.files.open_path(sys.argv[2])
wait_until_filled(window.workspace)
window.workspace.edit_input()
window.workspace.panes.ir.view.insertPlainText("// mine\\n")
window.workspace.panes.notes.setPlainText("a thought")
window.workspace.pipeline.field.setText("cse,half-typ")
QTimer.singleShot(2200, lambda: os.kill(os.getpid(), 9))
application.exec()
"""


def save_as(user, monkeypatch, name):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(user.folder / name), ""))
    user.press("Ctrl+Alt+S")
    return read_session(str(user.folder / f"{name}.irlens"))


def test_a_session_comes_back_as_it_was_saved(user, monkeypatch):
    user.workspace.files.open_path(str(KEPT / "version-1.irlens"))
    user.wait(lambda: user.selected_line)
    assert user.rows[2] == ("off", "canonicalize")
    assert (user.document.index, user.panes.result.name) == (1, "costs")
    assert "linalg.matmul" in user.selected_line
    assert user.panes.notes.isVisible() and not user.workspace.sessions.has_unsaved_work
    assert save_as(user, monkeypatch, "again") == read_session(str(KEPT / "version-1.irlens"))


def test_a_log_goes_inside_with_its_branch(user, monkeypatch):
    dumps = (
        f"// -----// IR Dump After P (p{n}) //----- //\n{TEXT.replace('%x', f'%x{n}')}" for n in range(3)
    )
    user.open("".join(dumps), pipeline="cse", step=1)
    user.press("n")
    user.type("look")
    save_as(user, monkeypatch, "log")
    user.workspace.files.close()
    user.path.unlink()
    user.workspace.files.open_path(str(user.folder / "log.irlens"))
    user.wait(lambda: user.document.page)
    assert [step.name for step in user.document.steps] == ["p0", "p1", "cse"]
    assert (user.document.index, user.panes.notes.toPlainText(), user.questions) == (2, "look", [])


def test_saving_asks_before_it_replaces_another_windows_work(user):
    write_session(path := str(user.folder / "s.irlens"), Session("a.mlir", TEXT))
    user.workspace.files.open_path(path)
    user.wait(lambda: user.document.page)
    user.panes.notes.setPlainText("mine")
    write_session(path, Session("a.mlir", TEXT, notes="theirs"))
    user.answers = [Button.Cancel, Button.Cancel, Button.Save]
    user.press("Ctrl+S")
    assert not user.window.close()
    assert read_session(path).notes == "theirs"
    user.press("Ctrl+S")
    assert read_session(path).notes == "mine"
    assert [each.split()[0] for each in user.questions] == ["s.irlens", "Save", "s.irlens"]


@pytest.mark.parametrize("as_pass", [False, True])
def test_a_program_runs_only_once_it_is_allowed(user, monkeypatch, as_pass):
    (program := user.folder / "<b>opt").write_text(
        f'#!/bin/sh\ntouch {user.folder}/ran\n[ "$1" = --help ] || cat\n'
    )
    program.chmod(0o755)
    passes = parse_pipeline(f"mlir-opt{{executable={program}}}" if as_pass else "cse")
    session = Session(
        "a.mlir", TEXT, tuple(map(Entry, passes)), engine=Engine(None if as_pass else str(program))
    )
    write_session(path := str(user.folder / "s.irlens"), session)
    answers = [Button.No, Button.Yes]

    def answer(box):
        assert box.textFormat() == Qt.TextFormat.PlainText and str(program) in box.text()
        return answers.pop(0)

    monkeypatch.setattr(QMessageBox, "exec", answer)
    user.workspace.files.open_path(path)
    user.wait(lambda: user.document.page)
    user.press("Ctrl+S")
    assert not (user.folder / "ran").exists()
    assert (read_session(path).passes, read_session(path).engine) == (session.passes, session.engine)
    user.panes.banners["consent"].buttons[0].click()
    user.wait(lambda: len(user.document.steps) == 2)
    assert (user.folder / "ran").exists()


def test_a_newer_session_leaves_what_is_open_alone(user):
    user.open()
    (path := user.folder / "new.irlens").write_text('{"format": "irlens-session", "version": 9}')
    user.workspace.files.open_path(str(path))
    assert "format version 9" in user.banner("error")
    assert user.document.input.name == "input.mlir"


def test_work_comes_back_after_a_crash_and_in_one_window_only(user):
    user.path.write_text(TEXT)
    settings = user.folder / "settings.json"
    assert subprocess.run([sys.executable, "-c", CRASH, settings, user.path], timeout=120).returncode == -9
    first, second = (MainWindow(None, settings) for _ in range(2))
    assert first.workspace.recovery.offer()
    first.workspace.panes.banners["recovery"].buttons[0].click()
    user.qtbot.waitUntil(
        lambda: bool(first.workspace.document.page) and not first.workspace.is_busy, timeout=60_000
    )
    assert first.workspace.document.page.text == first.workspace.panes.ir.input.text() == f"// mine\n{TEXT}"
    assert (first.workspace.panes.notes.toPlainText(), first.workspace.pipeline.field.text()) == (
        "a thought",
        "cse,half-typ",
    )
    assert user.path.read_text() == TEXT
    assert not second.workspace.recovery.offer()

    user.answers = [Button.Discard, Button.Save]
    for window in (second, first):
        assert window.close()
        window.deleteLater()
    assert user.path.read_text() == f"// mine\n{TEXT}"
    assert not list((user.folder / "unsaved").iterdir())


def test_two_windows_both_keep_their_recent_files(tmp_path):
    first, second = Settings(recent=["/old"]), Settings(recent=["/old"])
    for settings, opened in ((first, "/a"), (second, "/b")):
        settings.add_recent(opened)
        save_settings(settings, tmp_path / "s.json")
    assert load_settings(tmp_path / "s.json").recent == ["/b", "/a", "/old"]
