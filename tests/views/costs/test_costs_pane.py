import pytest
from PySide6.QtCore import Qt, QUrl

from irlens.core.records.costs import COSTS, Blame, Cause, Costs
from irlens.core.records.source import Site
from irlens.core.records.steps import Step
from irlens.views.costs.pane import CostsPane
from irlens.views.export.output import svg_text


def costs(**amounts):
    return Costs(dict.fromkeys(COSTS, 0) | amounts)


@pytest.fixture
def pane(qtbot):
    pane = CostsPane()
    qtbot.addWidget(pane)
    pane.resize(1200, 240)
    steps = [Step(index, f"pass{index}", changed=True) for index in range(3000)]
    pane.show_costs(steps, [costs(ops=5)] * 1700 + [costs(ops=5, copies=2, peak_l1_bytes=None)] * 1000)
    pane.show()
    pane.heard = []
    for signal in (pane.step_chosen, pane.jump_chosen, pane.blame_requested, pane.sites_chosen):
        signal.connect(lambda *arguments: pane.heard.append(arguments))
    return pane


def test_the_curves_say_where_nothing_is_predicted(pane):
    unpredicted = Costs(costs(ops=5).actual, unknown={"predicted": "the hal dialect is not bufferized here"})
    pane.show_costs([Step(0, "input", changed=False)], [unpredicted])
    assert "would add is not known: the hal dialect" in pane.chart.curves.note()


def test_a_click_near_a_jump_finds_it_among_thousands_of_steps(pane, qtbot):
    chart = pane.chart
    near = chart.curves.column(chart.curves.row(chart.area, "copies"), 1710).center().toPoint()
    qtbot.mouseClick(chart, Qt.MouseButton.LeftButton, pos=near)
    pane.blame_button.click()
    assert pane.heard == [(1700,), (1700, "copies"), ("copies",)]


def test_keys_go_from_jump_to_jump(pane, qtbot):
    qtbot.keyClick(pane.chart, Qt.Key.Key_Right)
    qtbot.keyClick(pane.chart, Qt.Key.Key_Right)
    qtbot.keyClick(pane.chart, Qt.Key.Key_Up)
    assert pane.heard == [(1700,), (1700, "copies")]
    assert pane.blame_button.text() == "Blame: ops"
    pane.chart.choose(None, "dram_bytes")
    assert pane.blame_button.text() == "Blame: DRAM traffic"


def test_unknown_is_drawn_as_unknown_and_is_no_jump(pane):
    assert pane.chart.curves.names == ["ops", "copies", "peak_l1_bytes"]
    assert pane.chart.curves.jumps["peak_l1_bytes"] == {}
    assert svg_text(pane.chart.curves.picture()).count(">unknown<") == 2  # the curve and the legend


def test_blame_stays_text_and_leads_to_its_ops(pane):
    cause = Cause((1,), ("cse",), 0, "Caused by `<b>x</b>`.", (Site(3, 8),), 0)
    pane.show_blame(Blame("copies", 1, "Inserted.", "b", 2, (Site(5, 9),), (cause,)))
    assert "Caused by <b>x</b>." in pane.answer.toPlainText()
    pane.answer.anchorClicked.emit(QUrl("1"))
    assert pane.heard == [(0, (Site(3, 8),))]


def test_the_hint_names_the_mark_that_a_predicted_cost_has(pane):
    predicted = Costs(costs(ops=5).actual, predicted={"copies": 1})
    pane.show_costs([Step(0, "input")], [predicted])
    assert f"Dashes, {predicted.format('copies')[0]} and" in pane.answer.toPlainText()
