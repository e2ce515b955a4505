from PySide6.QtCore import Qt

from support.dispatch_programs import EXECUTABLES


def table_of(user):
    user.window.actions_table.named["dispatch-table"].trigger()
    pane = user.panes.presenters["dispatches"].holder.pane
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
