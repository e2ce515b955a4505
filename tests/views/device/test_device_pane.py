import pytest
from PySide6.QtCore import QPointF, QRectF, Qt

from irlens.core.records.device import Core
from irlens.core.records.examples import example
from irlens.core.records.source import Site
from irlens.core.records.trace import Fault
from irlens.core.simulator.run import simulate
from irlens.views.device.moment import Moment
from irlens.views.device.pane import DevicePane
from irlens.views.device.plot import Plot
from irlens.views.device.poster import poster
from irlens.views.export.output import svg_text
from support.pipelines import after
from support.traces import KIB, WIDE, Script, fragmented_run, long_run


@pytest.fixture
def pane(qtbot):
    pane = DevicePane()
    qtbot.addWidget(pane)
    pane.resize(1366, 200)
    pane.show()
    pane.show_run(fragmented_run())
    qtbot.waitUntil(lambda: pane.grid.width() > 200)
    return pane


def names(pane):
    return [pane.buffers.index(row, 0).data() for row in range(pane.buffers.rowCount())]


def test_a_fault_is_shown_with_what_was_in_the_way(pane):
    assert "needs 512,000 bytes" in pane.fault.text()
    assert names(pane) == ["✕ %t1", "✕ %t3", "✕ in0"]
    assert pane.height() == 200
    picture = svg_text(pane.picture())
    assert "What was in the way" in picture and "500 KiB" in picture


def test_the_peak_lists_what_it_is_made_of(pane):
    pane.lists.setCurrentIndex(1)
    sizes = [int(pane.buffers.index(row, 2).data().replace(",", "")) for row in range(5)]
    assert sizes == [300 * KIB] * 4 + [128 * KIB]


def test_clicking_a_core_shows_it(qtbot, pane):
    cell = pane.grid.grid(pane.moment).cell(Core(12, 9))
    assert QRectF(pane.grid.rect()).contains(cell)
    qtbot.mouseClick(pane.grid, Qt.MouseButton.LeftButton, pos=cell.center().toPoint())
    assert pane.moment.bank.core == Core(12, 9)
    tooltip = pane.grid.tooltip_at(pane.moment, cell.center())
    assert "holds data: 0 B" in tooltip and "reserved only: 614,400 B" in tooltip


def test_the_ir_follows_the_scrubber_and_the_scrubber_the_ir(qtbot, pane):
    with qtbot.waitSignal(pane.site_selected) as moved:
        pane.slider.setValue(1)
    assert moved.args == [Site(3, 3)] and names(pane) == ["%t0", "✕ %t1"]
    with qtbot.assertNotEmitted(pane.site_selected):
        pane.select(Site(7, 7))
    assert pane.slider.value() == 6 and "frees %t0" in pane.status.text()


def test_clicking_a_buffer_selects_its_op(qtbot, pane):
    plot = pane.plot.plot(pane.moment)
    point = QPointF(plot.x(5), plot.axis.y(WIDE.l1.size - 450 * KIB))
    qtbot.mouseClick(pane.plot, Qt.MouseButton.LeftButton, pos=point.toPoint())
    assert (pane.moment.event, pane.moment.op) == (5, 3)


def test_playing_runs_from_the_start_to_the_end(qtbot, pane, monkeypatch):
    monkeypatch.setattr("irlens.views.device.pane._SLOWEST_TICK_MS", 1)
    lines = []
    pane.site_selected.connect(lambda site: lines.append(site.line))
    pane.play_button.click()
    qtbot.waitUntil(lambda: 9 in lines)
    assert lines == list(range(2, 10))


def test_a_run_with_nothing_to_draw_says_why(qtbot, pane):
    pane.show_run(Script().finish())
    assert "without any buffers" in pane.placeholder.title.text() and pane.picture() is None
    pane.show_run(Script().finish(Fault("unsupported", "cannot run foo.bar", "foo.bar", Site(1, 4))))
    assert "cannot run foo.bar" in pane.placeholder.detail.text()
    pane.show_empty("Press Simulate.")
    with qtbot.waitSignal(pane.run_requested):
        pane.placeholder.button.click()


def test_small_buffers_fill_the_plot_but_a_full_bank_is_to_scale(qapp):
    room, base = QRectF(0, 0, 600, 200), WIDE.l1.reserved_base
    small = Plot(Moment.most_telling(long_run(20)).bank, room).axis
    assert small.y(base) - small.y(base + 64) > 20
    full = Plot(Moment.most_telling(fragmented_run()).bank, room)
    assert full.axis.y(base + WIDE.l1.capacity // 2) == pytest.approx(full.area.center().y())


def test_a_long_trace_makes_a_small_picture(pane):
    pane.show_run(long_run(40_000))
    assert svg_text(pane.picture()).count("<rect") < 5000


def test_fragmentation_shows_each_gap_and_the_cores_that_only_reserve(qapp):
    picture = svg_text(poster(Moment.most_telling(simulate(example("fragmentation").text, values=False))))
    assert "peak 1,048,576 B, 75%" in picture
    assert picture.count(">free<") == 3 and picture.count(">idle<") == 56
    assert "338.7 KiB" in picture and "704 KiB" in picture and "8 of 64 cores hold data" in picture


def test_selecting_an_op_goes_to_its_event_on_the_core_in_sight(pane):
    matmul = example("matmul-l1")
    pane.show_run(run := simulate(after(matmul.text, matmul.pipeline), values=False))
    pane.choose_core(Core(3, 4))
    pane.select(next(each.site for each in run.trace.origins if each.op == "linalg.matmul"))
    assert "linalg.matmul" in pane.status.text() and pane.status.text().endswith("on core (3, 4)")
