"""What the window of irlens 0.1.0 saved. These files never change."""

import json
from dataclasses import replace

import pytest

from irlens.app.session.format import read_session
from irlens.app.window.main_window import MainWindow
from irlens.app.window.settings import load_settings
from irlens.core.simulator.device import load_device
from support.tools import ROOT

SAVED = ROOT / "tests" / "inputs" / "saved-by-0.1.0"


def reopened(user, name):
    """It also has to be saved again with nothing lost."""
    user.workspace.files.open_path(str(SAVED / name))
    user.wait()
    assert not user.workspace.sessions.has_unsaved_work
    assert user.workspace.sessions.write(str(user.folder / name))
    before, after = (read_session(str(folder / name)) for folder in (SAVED, user.folder))
    assert replace(after, view=before.view) == before
    return before.view, after.view


def test_a_session_on_ir_opens_whole(user):
    stored, shown = reopened(user, "ir.irlens")
    workspace, options = user.workspace, user.document.options
    assert shown == stored
    assert [(kind, title.partition("{")[0]) for kind, title in user.rows[1:]] == [
        ("step", "dce"),
        ("off", "cse"),
        ("step", "one-shot-bufferize"),
        ("step", "canonicalize"),
    ]
    assert [spec.anchors for spec in user.document.pipeline.specs] == [("func.func",), (), ("any",)]
    assert not any(step.failed for step in user.document.steps)
    assert (options.module, options.function, options.engine.timeout) == (1, "square", 45)
    assert load_device(options.device).name == "lab-board"
    assert (workspace.graphs.tab.view.name, user.panes.result.name) == ("buffers", "costs")
    assert "memref.copy" in user.document.page.text.split("\n")[workspace.bench.selection.site.line - 1]
    assert user.panes.notes.toPlainText() == "Why is %c copied? Größe: 8×8"
    assert user.panes.views["devices"].settings == (("platform", "# none\n"),)


def test_a_session_on_a_log_opens_whole(user):
    stored, shown = reopened(user, "log.irlens")
    assert shown == stored
    assert (user.document.start, user.document.index, user.document.steps[3].name) == (2, 3, "canonicalize")


@pytest.mark.parametrize(("name", "count"), [("ir.irlens", 3), ("log.irlens", 1)])
def test_the_command_line_runs_them(irlens, name, count):
    done = irlens("steps", SAVED / name, "--json")
    assert done.status == 0, done.err
    assert sum("command" in step for step in json.loads(done.out)["steps"]) == count


def test_settings_keep_their_theme_files_and_layout():
    window = MainWindow(settings := load_settings(SAVED / "settings.json"))
    window.workspace.panes.show_desk(True)
    assert (settings.theme, len(settings.recent)) == ("dark", 4)
    assert [title for title, dock in window.workspace.panes.docks.items() if not dock.isHidden()] == [
        "Steps",
        "Results",
    ]
    assert window.close()
    window.deleteLater()
