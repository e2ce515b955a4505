import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from irlens.app.window.main_window import MainWindow
from irlens.app.window.settings import Settings, load_settings, save_settings
from irlens.app.window.watchdog import Watchdog
from irlens.views import theme


def test_every_key_is_in_a_menu_once(user):
    actions = [action for menu in user.window.actions_table.menus.values() for action in menu.actions()]
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    promised = (
        "[ ] { } 1 2 3 4 5 6 D F U Up Down F12 F8 Ctrl+F Ctrl+Return Esc Space Ctrl+Shift+P Ctrl+Shift+C"
    )
    assert set(promised.split()) <= set(keys)
    assert set(keys.values()) == {1}


def test_the_palette_runs_a_command(user):
    user.press("Ctrl+Shift+P")
    field = QApplication.activeModalWidget().search.field
    user.qtbot.keyClicks(field, "dark")
    user.qtbot.keySequence(field, "Return")
    assert theme.current().dark


def test_exports(user, fake_tool, monkeypatch):
    user.open(pipeline="drop", tool=fake_tool)
    for subject, name in (("graph", "a.svg"), ("diff", "b.svg"), ("window", "c")):
        answer = (str(user.folder / name), "PNG image (*.png)")
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, answer=answer: answer)
        user.window.actions_table.named[f"export-{subject}"].trigger()
        user.wait()
    graph = (user.folder / "a.svg").read_text()
    assert "arith.muli" in graph
    assert "input.mlir · step 1: drop" in graph
    assert "arith.subi" in (user.folder / "b.svg").read_text()
    assert QImage(user.folder / "c.png").width() >= 2 * 1366

    QGuiApplication.clipboard().clear()
    user.press("Ctrl+Shift+C")
    assert QGuiApplication.clipboard().image().width() > 500


def test_the_layout_is_remembered(tmp_path):
    path = tmp_path / "new" / "settings.json"
    first = MainWindow(Settings(recent=["/a.mlir"]), path)
    first.workspace.panes.show_desk(True)
    first.workspace.panes.docks["Inspector"].hide()
    first.close()
    second = MainWindow(load_settings(path), path)
    second.workspace.panes.show_desk(True)
    assert [dock.isHidden() for dock in second.workspace.panes.docks.values()] == [False, True, True, False]
    assert second.settings.recent == ["/a.mlir"]
    for window in (first, second):
        window.deleteLater()


@pytest.mark.parametrize("stored", ["{", "[]", '{"version": 1, "recent": [1], "theme": 2, "layout": []}'])
def test_damaged_settings_give_the_defaults(tmp_path, stored):
    (tmp_path / "s").write_text(stored)
    assert load_settings(tmp_path / "s") == Settings()


def test_settings_of_a_later_version_are_left_alone(tmp_path):
    (path := tmp_path / "s").write_text('{"version": 2, "theme": "dark"}')
    save_settings(load_settings(path), path)
    assert json.loads(path.read_text()) == {"version": 2, "theme": "dark"}


def test_the_watchdog_sees_a_stall(user):
    watchdog = Watchdog(user.window)
    subprocess.run(["sleep", "0.15"], check=True)
    with user.qtbot.waitSignal(watchdog.stalled):
        pass
    assert watchdog.longest > 0.1


def without_display(*arguments):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=120
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display(tmp_path):
    refused = without_display("-m", "irlens.app")
    assert (refused.returncode, "no display" in refused.stderr) == (1, True)

    (tmp_path / "a.mlir").write_text("func.func @main() {\n %0 = arith.constant 1 : i32\n func.return\n}")
    arguments = [str(tmp_path / "a.mlir"), "-p", "dce", "--pictures-without-display", str(tmp_path / "out")]
    script = f"import sys, irlens.app.cli as c; c.main({arguments}); sys.exit('xdsl' in sys.modules)"
    done = without_display("-c", script)
    assert (done.returncode, done.stderr) == (0, "")
    for name in ("window", "diff", "dataflow"):
        assert str(tmp_path / "out" / f"{name}.png") in done.stdout
        assert not QImage(tmp_path / "out" / f"{name}.png").isNull()
