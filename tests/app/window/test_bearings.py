"""The window keeps the user's place in sight: the focus, the selection, the tab and the folder."""

import pytest
from PySide6.QtWidgets import QFileDialog

from irlens.core.records.examples import example


def lit(panes):
    groups = {"text": panes.text_tabs, "graph": panes.graph_tabs, "op": panes.op_tabs}
    headings = {"steps": panes.steps.title, **{name: tabs.tabBar() for name, tabs in groups.items()}}
    return [name for name, heading in headings.items() if heading.property("focused")]


def test_the_pane_with_the_keys_is_marked(user):
    user.open()
    assert lit(user.panes) == ["steps"]
    user.press("F6")
    assert lit(user.panes) == ["text"]
    user.press("F6")
    assert lit(user.panes) == ["graph"]


def test_the_history_is_walked_with_the_keys(user):
    user.open(pipeline="dce,cse,dce")
    user.click_text("arith.muli")
    user.press("h")
    user.wait(lambda: len(user.panes.tabs["history"].events) == 2)
    assert lit(user.panes) == ["op"]
    visited = []
    for key in ("Up", "Up", "Up", "Down"):
        user.press(key)
        visited.append(user.document.index)
    assert visited == [2, 0, 0, 2]


def test_a_diff_opens_at_the_selection(user, fake_tool):
    sums = "".join(f"  %x{n} = arith.addi %a, %a {{n = {n}}} : i32\n" for n in range(200))
    user.open(f"func.func @main(%a: i32) {{\n{sums}  return\n}}", "to-xor", fake_tool)
    user.workspace.bench.selection.select(190)
    user.press("d")
    view = user.panes.diff.view
    assert (
        view.firstVisibleBlock().blockNumber()
        < view.selected[0]
        < view.firstVisibleBlock().blockNumber() + 50
    )
    assert view.selected[0] > 300


def test_another_file_keeps_the_tab_only_if_it_has_a_picture(user):
    user.open(example("layouts").text)
    user.press("5")
    user.open(example("layouts").text)
    assert user.workspace.graphs.tab.view.name == "layouts"
    user.open()
    assert user.workspace.graphs.tab.view.name == "dataflow"
    assert user.workspace.graphs.tab.graph.scene


def test_the_findings_give_back_the_room_that_the_costs_took(user):
    user.open(simulate=True)
    dock = user.panes.docks["Results"]
    small = dock.height()
    user.press("9")
    user.wait(lambda: dock.height() > small)
    user.press("7")
    user.wait(lambda: dock.height() == small)


def test_the_report_has_the_blame_and_the_next_export_its_folder(user, monkeypatch):
    (folder := user.folder / "review").mkdir()
    user.open(example("shared-fill").text, example("shared-fill").pipeline)
    user.press("9")
    user.workspace.costs.blame_cost("copies")
    user.wait(lambda: user.workspace.costs.blame)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(folder / "r.html"), ""))
    user.workspace.review.choose_report()
    user.wait(lambda: "Wrote" in user.window.statusBar().currentMessage())
    assert "Caused by <code>cse</code>" in (folder / "r.html").read_text().split("<section")[1]
    assert user.workspace.exporting.suggest("diff").startswith(f"{folder}/")


def test_a_step_opens_below_its_aliases(user, fake_tool):
    aliases = "".join(f"#map{n} = affine_map<(d0) -> (d0 + {n})>\n" for n in range(80))
    sums = "".join(f"  %x{n} = arith.addi %a, %a : i32\n" for n in range(80))
    user.open(f"{aliases}func.func @main(%a: i32) {{\n{sums}  return\n}}", "to-xor", fake_tool)
    assert user.panes.ir.view.firstVisibleBlock().text().startswith("func.func")


def test_many_steps_get_more_room_than_the_layers(user):
    user.open(example("transformer").text)
    before = user.panes.steps.height()
    user.workspace.pipeline.use(",".join(["dce"] * 8))
    user.wait(lambda: len(user.document.steps) == 9)
    assert user.panes.steps.height() > 1.5 * before


def test_a_text_opens_below_its_globals(user):
    weights = "".join(f'  memref.global "private" @w{n} : memref<4xf32>\n' for n in range(80))
    sums = "".join(f"  %x{n} = arith.addi %a, %a : i32\n" for n in range(80))
    user.open(f"module {{\n{weights}func.func @main(%a: i32) {{\n{sums}  return\n}}\n}}")
    assert user.panes.ir.view.firstVisibleBlock().text().startswith("func.func")


def test_the_details_of_a_step_shrink_with_their_pane(user, fake_tool):
    user.window.resize(1366, 1400)
    user.open(pipeline="refuse", tool=fake_tool)
    user.window.resize(1366, 420)
    user.wait(lambda: user.panes.steps.details.height() < user.panes.steps.height() / 2)


def test_a_graph_that_has_no_room_for_its_tab_is_in_a_menu(user):
    user.open()
    tabs = user.panes.graph_tabs
    user.panes.centre.setSizes([user.panes.centre.width() - 450, 450])
    user.wait(tabs.more.isVisible)
    assert tabs.tabBar().sizeHint().width() <= tabs.tabBar().width()
    tabs.menu.actions()[-1].trigger()
    assert tabs.currentIndex() == tabs.count() - 1 and tabs.isTabVisible(tabs.currentIndex())
    user.press("G")
    user.wait(tabs.more.isHidden)
    assert all(map(tabs.isTabVisible, range(tabs.count())))


def test_an_exported_graph_keeps_no_room_for_buttons(user):
    user.open(example("convolution").text, example("convolution").pipeline, step=2)
    user.press("3")
    layout, pictures = user.workspace.graphs.tab.graph.scene.layout, []
    assert any(card.action for card in layout.cards)
    user.workspace.exporting.draw("graph", pictures.append)
    user.wait(lambda: pictures)
    assert pictures[0].title == layout.title and pictures[0].height < layout.height


def test_a_tool_that_lacks_irees_ops_is_offered_the_import(user, tmp_path):
    (tool := tmp_path / "plain-opt").write_text(
        """#!/bin/sh
[ "$1" = --help ] && exit
echo "<stdin>:1:1: error: Dialect not found for custom op 'util.func'" >&2
exit 1
"""
    )
    tool.chmod(0o755)
    user.open("util.func public @main(%a: f32) -> f32 {\n  util.return %a : f32\n}", "cse", str(tool))
    offer = user.panes.banners["steps"].buttons[0]
    assert offer.text() == "Run import-to-linalg first"
    offer.click()
    assert user.document.pipeline.text == "import-to-linalg,cse"
    user.wait()


def test_an_op_that_is_chosen_while_its_text_loads_comes_into_sight(user, fake_tool):
    sums = "".join(f"  %x{n} = arith.addi %a, %a : i32\n" for n in range(300))
    user.open(f"func.func @main(%a: i32) {{\n{sums}  return\n}}", "to-xor", fake_tool)
    pane, page = user.panes.ir, user.document.page
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(pane), "is_loading", True)
        user.workspace.bench.selection.select(250)
    pane.view.scroll_to(1)
    pane.show_step(page.listing)
    user.wait()
    assert pane.view.row_of(251) is not None
