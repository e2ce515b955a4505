import pytest
from PySide6.QtCore import Qt

from irlens.core.simulator.ops_table import with_l1_use
from irlens.core.simulator.run import simulate
from irlens.views.device.pane import DevicePane
from irlens.views.export.output import svg_text

TWO_OPS = """func.func @main(%a: tensor<64x64xf32>, %b: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %m = linalg.matmul ins(%a, %a : tensor<64x64xf32>, tensor<64x64xf32>) outs(%a : tensor<64x64xf32>)
    -> tensor<64x64xf32>
  %e = linalg.exp ins(%b : tensor<512x512xf32>) outs(%b : tensor<512x512xf32>) -> tensor<512x512xf32>
  return %e : tensor<512x512xf32>
}"""


@pytest.fixture
def pane(qtbot):
    pane = DevicePane()
    qtbot.addWidget(pane)
    pane.resize(1366, 240)
    pane.show()
    pane.show_run(with_l1_use(simulate(TWO_OPS)))
    pane.sections.setCurrentWidget(pane.ops)
    qtbot.waitUntil(lambda: pane.ops.roofline.width() > 200)
    return pane


def test_the_table_sorts_by_number_and_keeps_the_selection(pane):
    page = pane.ops
    pane.select(page.run.ops[0].site)
    page.table.sortByColumn([each.key for each in page.model.columns].index("dram_bytes"), Qt.DescendingOrder)
    assert [page.model.index(row, 1).data() for row in range(2)] == ["linalg.exp", "linalg.matmul"]
    assert [index.row() for index in page.table.selectionModel().selectedRows()] == [1]


def test_a_click_in_the_roofline_selects_the_op(qtbot, pane):
    page = pane.ops
    point = page.roofline.roofline(page.run).point(page.run.ops[1])
    with qtbot.waitSignal(pane.site_selected) as chosen:
        qtbot.mouseClick(page.roofline, Qt.MouseButton.LeftButton, pos=point.toPoint())
    assert chosen.args[0].line == 4
    assert "(a lower bound)" in svg_text(pane.picture()) and "exp, line 4" in svg_text(pane.picture())
