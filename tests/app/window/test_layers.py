from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QLabel

from irlens.core.records.layers import Hit
from irlens.views.graph.scene import toggle_rect
from irlens.views.inspector.source import SourceWindow
from support.models import residual_chain, transformer


def graph(user):
    return user.workspace.graphs.tab.graph


def card(user, title):
    return next(each for each in graph(user).scene.layout.cards if each.face.title == title)


def opened(user):
    return [each.layer for each in graph(user).scene.layout.cards if each.layer and each.kind == "open"]


def selected(user):
    return [each.layer or each.face.title for each in graph(user).scene.selected]


def place_of(user, title, toggle=False):
    found = card(user, title)
    graph(user).canvas.reveal(found)
    point = QRectF(*toggle_rect(found)).center() if toggle else QPointF(found.rect.x + 30, found.rect.y + 12)
    return graph(user).canvas.mapFromScene(point)


def click(user, title, toggle=False):
    place = place_of(user, title, toggle)
    graph(user).setFocus()
    user.qtbot.mouseClick(graph(user).canvas.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()


def find(user, words):
    user.press("Ctrl+K")
    user.type(words)
    user.press("Return")


@pytest.mark.parametrize(
    ("evidence", "words", "path"),
    [
        ("", "third layer query projection", "layer.2/attention/query"),
        ("weights", "2 query", "blocks.2/attn/q"),
    ],
)
def test_a_projection_of_the_third_layer_is_three_actions_away(user, evidence, words, path):
    user.open(transformer(6, evidence))
    find(user, words)
    assert selected(user) == [path]
    assert user.selected_line.startswith('%55 = "nn.matmul"')
    assert user.panes.layers.tree.currentItem().text(0) == path.rpartition("/")[2]
    user.press("I")
    assert opened(user)[0] == path


def test_the_search_finds_weights_values_ops_and_attributes(user):
    user.open(transformer(3, "weights"))
    for words, kind in (
        ("head weight", "weight"),
        ("%12", "value"),
        ("nn.softmax", "op"),
        ("16x16", "attribute"),
    ):
        find(user, words)
        assert user.panes.layers.hits.currentItem().text(1) == kind
        assert [each.kind for each in graph(user).scene.selected] == ["node"]
    user.press("Esc")
    assert user.panes.layers.tree.isVisible()


def test_a_note_alone_does_not_keep_the_words_of_an_earlier_search(user):
    user.open(transformer(2))
    field = user.panes.layers.field
    field.setText("query")
    field.clearFocus()
    user.wait()
    assert field.text() == "query"
    user.workspace.layers._found([Hit("note", "Layers not searched in 9 functions", "", None)])
    assert not field.text()


def test_going_into_a_layer_and_back(user):
    user.open(transformer(4))
    click(user, "attention")
    user.press("I")
    assert opened(user)[0] == "layer.0/attention"
    assert [each.text() for each in graph(user).bar.crumbs] == ["Whole model", "layer.0", "attention"]
    user.press("Backspace")
    assert opened(user)[0] == "layer.0"
    graph(user).bar.crumbs[0].click()
    user.wait()
    assert card(user, "layer").face.badge == "×4"


def test_the_tree_draws_the_repeat_that_is_clicked_and_goes_into_it(user):
    user.open(transformer(4))
    tree = user.panes.layers.tree
    (item,) = tree.findItems("layer.2", Qt.MatchFlag.MatchRecursive)
    place = tree.visualItemRect(item).center()
    user.qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()
    assert card(user, "layer").face.rows[-1].text == "drawn: layer.2"
    assert tree.currentItem() is item
    user.qtbot.mouseDClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()
    assert opened(user)[0] == "layer.2"


def test_a_box_that_holds_a_change_is_marked(user):
    user.open(residual_chain(20), "tile-linalg{sizes=8,8}")
    user.press("C")
    assert "changed by this pass" in [key.text for key in graph(user).scene.keys()]  # noqa: SIM118


def test_boxes_opened_for_an_op_in_the_text_close_again(user):
    user.open(transformer(4))
    user.click_text("nn.softmax")
    assert (opened(user), selected(user)) == (["layer", "layer.0/attention"], ["nn.softmax"])
    user.click_text("nn.embedding")
    user.click_text("nn.exp")
    assert opened(user) == ["mask", "layer"]


def test_a_layer_stays_open_and_selected_across_steps_views_and_sessions(user):
    user.open(residual_chain(20), "tile-linalg{sizes=8,8},one-shot-bufferize", step=0)
    find(user, "block 7 linear")
    wanted = ["residual block.7/linear, relu"]
    user.press("Esc", "]", "]", "2")
    assert (user.document.index, selected(user)) == (2, wanted)
    assert wanted[0] in opened(user)
    user.press("I")
    user.workspace.sessions.write(path := str(user.folder / "kept.irlens"))
    user.wait()
    user.open()
    user.workspace.files.open_path(path)
    user.wait(lambda: graph(user).scene)
    assert opened(user)[:1] == wanted


def test_a_layer_found_in_one_view_is_opened_no_further_in_the_next(user):
    user.open(residual_chain(20))
    user.press("2")
    find(user, "block 7")
    user.press("Esc", "1")
    assert (opened(user), selected(user)) == (["residual block"], ["residual block"])
    assert card(user, "residual block").face.rows[-1].text == "drawn: residual block.7"


def test_the_menu_of_a_box_exports_that_layer(user, monkeypatch):
    user.open(transformer(4))
    target = user.folder / "one.svg"
    monkeypatch.setattr(user.workspace.files, "choose_target", lambda *arguments: str(target))
    viewport, place = graph(user).canvas.viewport(), place_of(user, "feed-forward")
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, viewport.mapToGlobal(place))
    )
    user.wait(lambda: user.workspace.op_menu.menu)
    menu = user.workspace.op_menu.menu
    next(each for each in menu.actions() if each.text() == "Export this layer…").trigger()
    menu.close()
    user.wait(target.exists)
    assert "nn.gelu" in target.read_text()
    assert "attention" not in target.read_text()


def test_the_overview_appears_when_part_of_the_graph_is_out_of_sight(user):
    user.open(transformer(4))
    user.press("F")
    assert not graph(user).overview.isVisible()
    user.press("+", "+", "+")
    top = graph(user).canvas.visible_rect().top()
    overview = graph(user).overview
    user.qtbot.mouseClick(overview, Qt.MouseButton.LeftButton, pos=overview.rect().bottomRight())
    assert graph(user).canvas.visible_rect().top() > top


def test_the_inspector_shows_the_call_stack_and_opens_a_file_that_is_there(user):
    Path(user.folder, "net.py").write_text("import nn\nx = nn.relu(x)\n")
    user.open('"nn.relu"() : () -> () loc(callsite("forward"("net.py":2:1) at "lib/gone.py":7:0))')
    user.click_text("nn.relu")
    inspector = user.panes.tabs["inspector"]
    assert [row.text for row in inspector.inspection.sections[-1].rows] == [
        "net.py:2 in forward",
        "gone.py:7",
    ]
    (label,) = (
        each for each in inspector.findChildren(QLabel) if each.isVisible() and "net.py" in each.text()
    )
    assert label.text().count("href") == 1
    label.linkActivated.emit("source0")
    user.wait(lambda: inspector.findChild(SourceWindow))
    source = inspector.findChild(SourceWindow)
    assert source.editor.textCursor().block().text() == "x = nn.relu(x)"
    source.close()


def test_empty_panes_give_their_room_away(user):
    user.window.resize(1920, 1080)
    user.open(transformer(4), simulate=True)
    canvas, view = graph(user).canvas, user.panes.ir.view
    assert canvas.width() * canvas.height() > 0.36 * 1920 * 1080
    assert view.viewport().width() > 80 * view.fontMetrics().horizontalAdvance("m")
    user.click_text("nn.softmax")
    assert user.panes.docks["Inspector"].isVisible()
    user.press("Esc")
    assert not user.panes.docks["Inspector"].isVisible()
    user.open('%a = "nn.relu"(%missing) : (f32) -> f32', simulate=True)
    assert user.workspace.findings.height() > 100


def test_long_lines_can_wrap(user):
    user.open(residual_chain(2), "cse")
    view = user.panes.ir.view
    user.press("Alt+Z", "[")
    user.click_text("linalg.generic")
    assert view.horizontalScrollBar().maximum() == 0
    assert view.sheet.find("linalg.generic").block().layout().lineCount() > 2
    assert "linalg.generic" in user.selected_line


def test_a_layer_is_found_in_the_function_that_is_named(user):
    user.open("".join(transformer(3).replace("@main", f"@{name}") for name in ("prefill", "decode")))
    find(user, "decode layer 1 key")
    assert selected(user) == ["@decode/layer.1/attention/key"]
    assert user.workspace.bench.selection.site.line > transformer(3).count("\n")


def test_a_session_keeps_the_selected_layer_and_opens_no_other(user):
    user.open(transformer(4))
    click(user, "attention")
    before = opened(user), selected(user)
    user.workspace.sessions.write(path := str(user.folder / "kept.irlens"))
    user.wait()
    user.open()
    user.workspace.files.open_path(path)
    user.wait(lambda: graph(user).scene and selected(user))
    assert (opened(user), selected(user)) == before
