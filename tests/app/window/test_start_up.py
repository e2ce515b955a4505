import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QToolButton

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.registry import PANES, PaneCommand, PanePresenter, register_pane
from irlens.app.window.main_window import MainWindow
from irlens.app.window.settings import Settings
from irlens.core.records.examples import examples
from irlens.views.start_page import Card


@pytest.fixture
def window(qtbot):
    """As it first appears."""
    window = MainWindow(Settings(theme="light"))
    window.start_page.offer(examples(), [])
    window.resize(1700, 1200)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    assert window.close()
    window.deleteLater()


def states(window):
    window.actions_table.update()
    return {name: (each.isEnabled(), each.isChecked()) for name, each in window.actions_table.named.items()}


def test_the_menus_offer_the_same_before_and_after_the_panes_arrive(window):
    before = states(window)
    assert (before["open"], before["light"], before["run"]) == ((True, False), (True, True), (False, False))
    assert window._workspace is None
    after = states(window.workspace.window)
    assert [name for name in after if after[name][0]] == [name for name in before if before[name][0]]


def test_an_early_click_opens_its_example(window, qtbot):
    qtbot.mouseClick(window.start_page.findChildren(Card)[2], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(
        lambda: bool(window.workspace.document.steps) and not window.workspace.is_busy, timeout=60_000
    )
    assert window.workspace.panes.shows_desk
    assert window.workspace.document.input.text == examples()[2].text


def test_a_key_works_while_the_panes_are_half_made(window, qtbot):
    window.build_when_idle()
    while not window.findChildren(Workbench):
        QApplication.processEvents()
    assert window._workspace is None
    QApplication.clipboard().setText("func.func private @pasted()")
    qtbot.keySequence(window, "Ctrl+V")
    qtbot.waitUntil(lambda: "@pasted" in window.workspace.panes.ir.view.sheet.text(), timeout=60_000)


def test_the_panes_arrive_without_moving_the_focus_or_the_page(window, qtbot):
    card = window.start_page.findChildren(Card)[1]
    card.setFocus()
    place = card.mapTo(window, card.rect().center())
    with qtbot.waitSignal(window.built, timeout=60_000):
        window.build_when_idle()
    QApplication.processEvents()
    assert QApplication.focusWidget() is card
    assert card.mapTo(window, card.rect().center()) == place


def test_the_start_page_loads_no_reader_pass_or_pane():
    script = "import sys, irlens.app.window.command, irlens.app.window.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    late = (
        "xdsl",
        "numpy",
        "irlens.passes",
        "irlens.core.reading.scanner",
        "irlens.app.jobs",
        "irlens.views.code",
    )
    assert [name for name in loaded if name.startswith(late)] == []


def test_a_pane_registers_itself_with_one_call(window, qtbot):
    asked = PaneCommand(
        "count", "Count the steps", "Ctrl+Alt+C", lambda p: p.counted.emit(len(p.document.steps))
    )

    @register_pane("counter", "results", rank=15, commands=[asked], buttons={"count": "Count"})
    class Counter(PanePresenter):
        def __init__(self, bench):
            super().__init__(bench)
            self.widget = QLabel()

    try:
        workspace = window.workspace
        workspace.files.open_text("a.mlir", "func.func private @f()")
        qtbot.waitUntil(lambda: bool(workspace.document.steps) and not workspace.is_busy, timeout=60_000)
        qtbot.keySequence(window, "Ctrl+Alt+C")
        assert workspace.panes[Counter].widget.isVisible()
        assert workspace.panes.result_tabs.tabText(1) == "Counter (1)"
        assert [
            each.text() for each in workspace.panes.result_tools.findChildren(QToolButton) if each.isVisible()
        ] == ["Count"]
    finally:
        PANES[:] = [pane for pane in PANES if pane.name != "counter"]
