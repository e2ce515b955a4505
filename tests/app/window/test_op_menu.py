"""A right click on an op: changing its tensor's layout, taking a remedy, and undoing either."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QContextMenuEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from irlens.core.records.examples import example
from support.ttnn import Builder, tensor

IN_DRAM, IN_L1 = tensor((12288, 2048), buf="dram"), tensor((12288, 2048))


def model(first=IN_DRAM, second=IN_DRAM):
    """Two tensors of 768 KiB a core that are live at once."""
    program = Builder(IN_DRAM)
    held = [program.op("exp", ["%arg0"], first), program.op("relu", ["%arg0"], second)]
    result = program.op("add", held, IN_DRAM)
    for value in held:
        program.free(value)
    return program.text(result)


def menu_at(user, viewport, point):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    QApplication.sendEvent(viewport, event)
    user.wait(lambda: user.workspace.op_menu.menu)
    return user.workspace.op_menu.menu


def menu_in_text(user, words):
    view = user.panes.ir.view
    cursor = QTextCursor(view.sheet)
    cursor.setPosition(view.sheet.find(words).selectionStart() + 1)
    return menu_at(user, view.viewport(), view.cursorRect(cursor).center())


def entry(menu, *path):
    found = next(each for each in menu.actions() if each.text().split("\t")[0] == path[0])
    return entry(found.menu(), *path[1:]) if path[1:] else found


def choose(user, menu, *path):
    entry(menu, *path).trigger()
    menu.close()
    user.wait()


def test_a_layout_is_chosen_in_the_text_and_undone(user):
    user.open(model())
    menu = menu_in_text(user, "ttnn.relu")
    assert entry(menu, "Place", "DRAM").isChecked()
    assert entry(menu, "Place", "L1").text().endswith("768 KiB on each core")
    choose(user, menu, "Sharding", "Height-sharded")
    assert user.document.pipeline.text == "ttnn-optimizer{override-output-layout=line3=height_sharded}"
    assert "height_sharded" in user.text
    user.document.undo()
    user.wait()
    assert not user.document.pipeline.entries and "height_sharded" not in user.text


def test_a_dtype_is_chosen_in_a_graph(user):
    user.open(model())
    canvas = user.workspace.graphs.tab.graph.canvas
    card = next(each for each in canvas.graph.layout.cards if each.site and each.site.line == 2)
    point = canvas.mapFromScene(QPointF(card.rect.x + 8, card.rect.y + 8))
    choose(user, menu_at(user, canvas.viewport(), point), "Dtype", "bfp_bf8")
    assert "bfp_bf8" in next(line for line in user.text.splitlines() if "ttnn.exp" in line)


def test_the_remedy_of_a_clash_is_taken_from_the_ops_table(user):
    user.open(model(IN_L1, IN_L1), simulate=True)
    user.wait(lambda: user.workspace.device.run)
    assert user.workspace.device.run.fault
    pane = user.workspace.device.pane
    row = [op.site.line for op in pane.ops.model.ops].index(3)
    pane.sections.setCurrentWidget(pane.ops)
    table = pane.ops.table
    menu = menu_at(user, table.viewport(), table.visualRect(table.model().index(row, 0)).center())
    choose(user, menu, next(each.text() for each in menu.actions() if each.text().startswith("Spill")))
    user.wait(lambda: user.workspace.device.run)
    assert user.document.index == 1 and user.workspace.device.run.fault is None


def test_remedies_of_one_name_are_told_apart(user):
    user.open(example("convolution").text, example("convolution").pipeline, step=2)
    user.press("3")
    menu = menu_in_text(user, "tensor.pad")
    entries = [each.text() for each in menu.actions() if each.text().startswith("Fuse here")]
    assert entries == ["Fuse here\tlevel=1", "Fuse here\tlevel=2"]
    choose(user, menu, "Show its history")
    assert user.panes.tabs["history"].isVisible()
