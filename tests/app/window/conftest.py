import threading

import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QMessageBox

from irlens.app.document.document import Options
from irlens.app.qt import start_qt
from irlens.app.window.main_window import MainWindow
from irlens.app.window.opening import Opening
from irlens.passes.runner import Engine

TWO_SUMS = """\
func.func @main(%a: i32, %b: i32) -> i32 {
  %unused = arith.subi %a, %b : i32
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %b : i32
  %product = arith.muli %x, %y : i32
  func.return %product : i32
}
"""


class User:
    """Works the window as a person would."""

    def __init__(self, qtbot, folder):
        self.qtbot, self.folder = qtbot, folder
        self.path = folder / "input.mlir"
        self.answers, self.questions = [], []
        self.window = MainWindow()
        self.workspace = self.window.workspace
        self.window.resize(1366, 768)
        self.panes, self.document = self.workspace.panes, self.workspace.document
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)

    def open(self, content=TWO_SUMS, pipeline="", tool=None, step=None, wait=True, simulate=False):
        self.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.workspace.files.open_path(str(self.path), Opening(pipeline, Options(Engine(tool)), step))
        if not simulate:
            self.panes.docks["Results"].hide()
        if wait:
            self.wait()

    def wait(self, until=lambda: True):
        self.qtbot.waitUntil(lambda: bool(until()) and not self.workspace.is_busy, timeout=60_000)

    def press(self, *keys, wait=True):
        for key in keys:
            self.qtbot.keySequence(QApplication.focusWidget() or self.window, key)
            if wait:
                self.wait()

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)

    def click_text(self, words):
        view = self.workspace.text_pane.view
        cursor = QTextCursor(view.sheet)
        cursor.setPosition(view.sheet.find(words).selectionStart() + 1)
        view.setFocus()
        self.qtbot.mouseClick(
            view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect(cursor).center()
        )
        self.wait()

    def row_centre(self, number):
        steps = self.panes.steps.list
        return steps.visualRect(steps.model().index(number, 0)).center()

    def click_row(self, number):
        self.panes.steps.list.setFocus()
        self.qtbot.mouseClick(
            self.panes.steps.list.viewport(), Qt.MouseButton.LeftButton, pos=self.row_centre(number)
        )
        self.wait()

    @property
    def text(self):
        return self.workspace.text_pane.view.sheet.text()

    @property
    def selected_line(self):
        first = self.panes.ir.view.selected[0]
        return self.panes.ir.view.sheet.text().split("\n")[first - 1].strip() if first else None

    @property
    def rows(self):
        return [(row.kind, row.title) for row in self.panes.steps.list.rows]

    def banner(self, topic):
        banner = self.panes.banners[topic]
        return banner.label.text() if banner.isVisible() else ""


def delete_closed_widgets():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def nothing_leaks(qapp, tmp_path, monkeypatch):
    """Also keeps every test away from the real settings."""
    monkeypatch.setattr("irlens.app.window.launch.default_path", lambda: tmp_path / "settings.json")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    start_qt(theme="light")
    widgets, threads = set(QApplication.allWidgets()), set(threading.enumerate())
    processes = set(psutil.Process().children(recursive=True))
    yield
    delete_closed_widgets()
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)
        assert not thread.is_alive()
    assert not set(psutil.Process().children(recursive=True)) - processes
    assert not [each for each in QApplication.topLevelWidgets() if each not in widgets]


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    def answer(box):
        person.questions.append(box.text())
        return person.answers.pop(0)

    monkeypatch.setattr(QMessageBox, "exec", answer)
    person = User(qtbot, tmp_path)
    yield person
    person.answers = [QMessageBox.StandardButton.Discard]
    assert person.window.close()
    person.window.deleteLater()


@pytest.fixture
def fake_tool(tmp_path):
    """A *-opt whose passes rename, hang, complain or kill the worker. It notes each one that it runs."""
    tool = tmp_path / "fake-opt"
    tool.write_text(f"""#!/bin/sh
case "$1" in *,*) ;; *pipeline*) echo "$1" >> {tmp_path}/runs ;; esac
case "$1" in
  --help) exit ;;
  *hang*) echo $$ > {tmp_path}/pid; exec sleep 600 ;;
  *kill-worker*) kill -9 $PPID ;;
  *refuse*) echo "<stdin>:3:8: error: not <b>this</b> one" >&2; exit 1 ;;
esac
case "$1" in *to-xor*) edits="s/arith.addi/arith.xori/;" ;; esac
case "$1" in *to-or*) edits="$edits s/arith.muli/arith.ori/;" ;; esac
case "$1" in *drop*) edits="$edits /unused/d" ;; esac
sed "$edits"
""")
    tool.chmod(0o755)
    return str(tool)
