"""Whole jobs, done as a user does them in a small window."""

import psutil
import pytest
from PySide6.QtCore import QMimeData, QPointF, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, Qt, QTextDocument
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox, QWidget

from irlens.core.records.examples import example

GENERIC = """\
"func.func"() <{sym_name = "f"}> ({
^bb0(%a: f32):
  %0 = "arith.extf"(%a) : (f32) -> f64
  %1 = "arith.extf"(%a) : (f32) -> f128
  "func.return"() : () -> ()
}) : () -> ()
"""
NESTED_FAILURE = f"""\
// -----// IR Dump After A (start) //----- //
{GENERIC}
bad.mlir:5:10: error: failed to legalize operation 'arith.extf'
bad.mlir:5:10: note: see current operation: %36 = "arith.extf"(%35) : (f32) -> f128
// -----// IR Dump After B Failed (convert) //----- //
{GENERIC}
// -----// IR Dump After C Failed (translate-all) //----- //
{GENERIC}
"""
ONE = "func.func @one() {\n  func.return\n}\n"


def test_a_failed_log_opens_on_the_cause_and_shows_its_op(user):
    user.open(NESTED_FAILURE)
    assert user.document.index == 1
    assert user.banner("steps") == "Step 1: convert failed: failed to legalize operation 'arith.extf'"
    (finding,) = user.workspace.bench.findings.all
    assert finding.sentence.endswith("(bad.mlir:5)")
    user.press("L")
    user.panes.banners["steps"].buttons[0].click()
    user.wait(lambda: user.selected_line)
    assert (user.document.index, user.selected_line) == (1, '%1 = "arith.extf"(%a) : (f32) -> f128')


def test_a_layout_chain_is_folded_and_restored_by_keyboard(user):
    user.open(example("layouts").text)
    user.press("5")
    for _ in user.workspace.bench.findings.all:
        if not user.panes.tabs["findings"].has_action:
            user.press("F8")
    user.press("Shift+A")
    assert [step.name for step in user.document.steps] == ["input", "ttnn-fold-layouts"]
    assert user.document.index == 1 and user.document.steps[1].changed
    user.press("Ctrl+Z")
    assert (len(user.document.steps), user.panes.toolbar.pipeline.text()) == (1, "")


def test_an_op_that_a_pass_removes_does_not_draw_the_graph_to_another(user):
    user.open(example("layouts").text, "ttnn-fold-layouts")
    user.press("5", "[", "F8", "F8", "]")
    graph = user.workspace.graphs.tab.graph
    assert user.workspace.bench.selection.is_lost
    assert graph.canvas.visible_rect().contains(*graph.scene.layout.cards[0].rect[:2])


def test_a_narrow_window_gives_its_room_to_the_graph(user, fake_tool):
    user.open(pipeline="to-or", tool=fake_tool, step=0)
    panes = user.panes
    assert not panes.tabs["inspector"].isVisible()
    user.click_text("arith.muli")
    assert panes.tabs["inspector"].isVisible()
    user.press("H")
    assert panes.tabs["history"].isVisible() and panes.op_tabs.tabText(1) == "History (2)"
    width = panes.graph_tabs.width()
    user.press("G")
    user.wait(lambda: panes.graph_tabs.width() > 2 * width)
    user.press("D")
    user.wait(lambda: abs(panes.graph_tabs.width() - width) < 5)
    assert panes.diff.isVisible() and panes.tabs["history"].isVisible()
    panes.docks["Inspector"].hide()
    user.press("D")
    user.click_text("arith.subi")
    assert not panes.op_tabs.isVisible()


def test_f6_goes_round_the_panes_and_e_collapses_a_box(user):
    user.open()
    user.click_text("arith.muli")
    graph = user.workspace.graphs.tab.graph
    user.press("F6")
    assert graph.canvas.hasFocus()
    user.press("F6", "F6")
    assert user.panes.steps.list.hasFocus()
    user.press("E")
    assert [card.kind for card in graph.scene.layout.cards] == ["collapsed"]
    user.press("E")
    assert len(graph.scene.layout.cards) > 1


def test_an_example_selects_its_op(user):
    user.workspace.files.open_example("perceptron")
    user.panes.docks["Results"].hide()
    user.wait(lambda: user.panes.tabs["inspector"].inspection)
    assert user.document.index == len(user.document.steps) - 1
    assert user.panes.tabs["inspector"].inspection.title == "linalg.matmul"


def test_a_fault_of_the_text_is_listed_once(user):
    user.open(ONE.removesuffix("}\n"), pipeline="cse")
    assert len(user.workspace.bench.findings.all) == 1


@pytest.mark.parametrize(
    "original",
    [
        f"Notes that matter\n```mlir\n{ONE}```\nand more\n".encode(),
        "".join(f"2026-01-01T10:00:00Z {line}\n" for line in ONE.splitlines()).encode(),
    ],
    ids=["markdown", "time stamps"],
)
def test_a_file_that_holds_more_than_its_ir_is_not_saved_over(user, monkeypatch, original):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda parent, title, path: (path, ""))
    user.open(original)
    user.press("F2")
    user.type("// mine")
    user.press("Return", "Ctrl+S")
    assert user.path.read_bytes() == original
    saved = (user.folder / "input-edited.mlir").read_text()
    assert saved.startswith("// mine\n") and ONE in saved


def test_an_export_asks_before_it_replaces_a_file_by_adding_an_ending(user, monkeypatch):
    (picture := user.folder / "graph.svg").write_text("mine")
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(user.folder / "graph"), "SVG (*.svg)")
    )
    user.open()
    user.answers = [QMessageBox.StandardButton.Cancel, QMessageBox.StandardButton.Save]
    user.press("Ctrl+E")
    assert picture.read_text() == "mine"
    user.press("Ctrl+E")
    assert "<svg" in picture.read_text()


def test_a_deeply_nested_op_is_scrolled_into_sight(user):
    user.open("func.func @f(%a: i32) {\n" + " " * 90 + "%0 = arith.addi %a, %a : i32\n  func.return\n}")
    bar = user.panes.ir.view.horizontalScrollBar()
    user.workspace.bench.selection.select(1)
    assert bar.value() > 0
    user.workspace.bench.selection.select(2)
    assert bar.value() == 0


def test_markup_in_names_stays_text(user, fake_tool):
    name = "<img src=x>&amp;'q"
    path = user.folder / f"{name}.mlir"
    path.write_text(f'func.func @"{name}"(%a: i32) {{\n  %0 = "my.{name}"(%a) : (i32) -> i32\n  return\n}}\n')
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *nothing))
    user.wait(lambda: user.document.page)
    user.click_text("my.")
    user.wait(lambda: user.panes.tabs["inspector"].inspection)
    user.workspace.files.show_start_page()
    rich = [label.text() for label in user.window.findChildren(QLabel) if is_rich(label)]
    rich += [tip for each in user.window.findChildren(QWidget) if Qt.mightBeRichText(tip := each.toolTip())]
    assert any(name in rendered(text) for text in rich)
    assert not [text for text in rich if "<img" in text]


def test_the_status_bar_and_the_step_list_count_ops_alike(user):
    user.open("module {\n  func.func @f() {\n    return\n  }\n}\n")
    assert user.panes.steps.list.badge_of(0) == "2 ops"
    assert user.workspace.status.place.text().endswith(" 2 ops")


def test_no_pane_keeps_a_dropped_file_from_the_window(user, monkeypatch):
    user.open(pipeline="canonicalize")
    user.press("/", "Esc", "w", "Esc", "9", "n", "Esc", "Ctrl+F")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(user.path))])
    reached = []
    monkeypatch.setattr(user.window, "dragEnterEvent", reached.append)
    held, keepers = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier), []
    for widget in user.window.findChildren(QWidget):
        event = QDragEnterEvent(
            QPointF(2, 2), Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data, *held
        )
        if widget.acceptDrops() and widget.window() is user.window:
            before = len(reached)
            QApplication.sendEvent(widget, event)
            keepers += [widget] * (len(reached) == before)
    assert not keepers


def test_an_export_that_failed_is_complained_of_until_one_is_written(user):
    user.open()
    for folder, complaint in (("missing", "cannot write it"), (".", "")):
        user.workspace.exporting.save("graph", str(user.folder / folder / "graph.png"))
        user.wait()
        assert complaint in user.banner("error") and bool(complaint) == bool(user.banner("error"))
    assert (user.folder / "graph.png").read_bytes().startswith(b"\x89PNG")


def test_the_panes_recover_from_workers_killed_at_work(user):
    user.open(wait=False)
    user.qtbot.waitUntil(lambda: bool(user.document.page), timeout=60_000)
    user.qtbot.waitUntil(lambda: len(psutil.Process().children()) >= 3)  # text, ops and views
    for worker in psutil.Process().children():
        worker.kill()
    user.wait()
    graph = user.workspace.graphs.tab.graph
    assert "was killed" in graph.placeholder.detail.text()
    graph.placeholder.button.click()
    user.click_text("arith.muli")
    assert graph.scene.selected[0].face.title == "arith.muli"


def is_rich(label):
    is_guessed = label.textFormat() == Qt.TextFormat.AutoText and Qt.mightBeRichText(label.text())
    return is_guessed or label.textFormat() == Qt.TextFormat.RichText


def rendered(markup):
    document = QTextDocument()
    document.setHtml(markup)
    return document.toPlainText().replace("\u200b", "")
