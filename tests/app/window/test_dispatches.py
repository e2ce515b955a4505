from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from support.dispatch_programs import EXECUTABLES, TILES, log_of, main, negation


def table_of(user):
    user.window.actions_table.named["dispatch-table"].trigger()
    pane = user.panes.presenters["dispatches"].widget.pane
    user.wait(lambda: pane.rows or pane.placeholder.title.text())
    return pane


def click(user, pane, row, title):
    index = pane.model.index(row, [each.title for each in pane.columns].index(title))
    pane.table.scrollTo(index)
    user.qtbot.mouseClick(
        pane.table.viewport(), Qt.MouseButton.LeftButton, pos=pane.table.visualRect(index).center()
    )
    user.wait()


def test_the_largest_dispatch_leads_to_its_tile_sizes_and_is_announced(user):
    user.open(EXECUTABLES)
    chosen, pane = [], table_of(user)
    pane.dispatch_chosen.connect(chosen.append)
    pane.sort_by("Iterations")
    click(user, pane, 0, "Tile sizes")
    assert "lowering_config" in user.selected_line and chosen == ["main_dispatch_1_matmul"]
    pane.only.toggle()
    assert chosen[-1] == ""
    user.click_text("arith.negf")
    assert pane.selected.name == "main_dispatch_0_neg"
    user.press("Shift+D")
    assert user.workspace.graphs.tab.view.name == "dispatches"


def test_without_dispatches_the_table_says_why(user):
    user.open()
    assert "form-dispatch-regions" in table_of(user).placeholder.detail.text()


def test_in_a_log_a_dispatch_leads_to_the_pass_that_chose_its_tile_sizes(user):
    kernel = EXECUTABLES[EXECUTABLES.index("flow.executable private @main_dispatch_1") :].partition(
        "util.func"
    )[0]
    user.open(log_of(("iree-start", EXECUTABLES.replace(TILES, "")), ("iree-choose", kernel)), step=0)
    pane = table_of(user)
    click(user, pane, 1, "Dispatch")
    (button,) = pane.milestones
    assert button.text() == "Tile sizes"
    assert any("from iree-choose (step 1): distribution 2×2×0" in x.text() for x in pane.findChildren(QLabel))
    button.click()
    user.wait(lambda: user.document.index == 1 and "lowering_config" in (user.selected_line or ""))


def test_before_there_are_dispatches_the_table_leads_to_the_step_that_has_them(user):
    start = main(negation("%a").replace("%n", "%r"), "4x8")
    user.open(log_of(("iree-start", start), ("iree-flow-outline-dispatch-regions", EXECUTABLES)), step=0)
    pane = table_of(user)
    pane.placeholder.button.click()
    user.wait(lambda: len(pane.rows) == 2)
