import numpy as np
import pytest
from PySide6.QtCore import Qt

from irlens.core.records.comparison import Trial
from irlens.core.records.costs import COSTS, Costs
from irlens.core.records.examples import example
from irlens.passes.inquiry.check import Setup, check_steps
from irlens.passes.inquiry.compare import compare
from irlens.passes.inquiry.results import difference
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from irlens.views.compare.check import CheckPane
from irlens.views.compare.error_map import error_picture
from irlens.views.compare.pane import ComparePane
from irlens.views.compare.sweep import SweepPane
from irlens.views.export.output import svg_text


def shown(qtbot, pane, *signals):
    qtbot.addWidget(pane)
    pane.resize(1200, 260)
    pane.show()
    heard = []
    for name in signals:
        getattr(pane, name).connect(lambda *arguments: heard.append(arguments))
    return pane, heard


def texts(table, row):
    return [cell.text.strip() for cell in table.cells.rows[row]]


def click_row(qtbot, table, row):
    middle = table.visualRect(table.cells.index(row, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)


def test_the_first_difference_is_one_click_away(qtbot):
    pane, heard = shown(qtbot, ComparePane(), "pair_chosen")
    text, passes = example("shared-fill").text, parse_pipeline(example("shared-fill").pipeline)
    pane.show_comparison(compare(run_pipeline(text, passes), run_pipeline(text, passes[1:]), ("a", "b")))
    assert not heard
    pane.divergence_button.click()
    assert heard == [(1, 0)]
    assert "▲ 128 KiB" in texts(pane.table, 2)


def test_a_row_of_a_sweep_applies_its_value_and_the_table_stays(qtbot):
    pane, heard = shown(qtbot, SweepPane(), "sweep_requested", "pass_chosen")
    small, large, other = parse_pipeline("tile{sizes=8,0},tile{sizes=16,0},other")
    pane.set_passes([other, small])
    pane.button.click()
    assert heard.pop() == (1, "sizes", ["2,0", "4,0", "8,0", "16,0", "32,0"])
    fitting, too_large = (Costs(dict.fromkeys(COSTS, 1), fits_l1=fits) for fits in (True, False))
    pane.show_trials([Trial("8,0", 1, small, fitting), Trial("16,0", 1, large, too_large)])
    assert texts(pane.table, 0)[-1] == "fits, and copies least"
    assert texts(pane.table, 1)[1] == "✕ too large"
    click_row(qtbot, pane.table, 1)
    assert heard == [(1, large)]
    pane.set_passes([other, large])
    assert len(pane.trials) == 2
    pane.set_passes([large])
    assert not pane.trials


def test_a_check_shows_where_the_result_differs(qtbot):
    pane, heard = shown(qtbot, CheckPane(), "check_requested", "step_chosen")
    pane.placeholder.button.click()
    run = run_pipeline(example("broken-promise").text, parse_pipeline(example("broken-promise").pipeline))
    verdicts = list(check_steps(run, Setup()))
    pane.show_verdicts(run.steps, verdicts[:2])
    assert pane.picture() is None
    pane.show_verdicts(run.steps, verdicts)
    assert pane.summary.text().startswith("one-shot-bufferize (step 2) changes")
    assert "Where result0 of @main differs" in svg_text(pane.picture())
    click_row(qtbot, pane.table, 1)
    assert heard == [(), (1,)]


@pytest.mark.parametrize("shape", [(), (1,), (100_000,), (5000, 1), (2, 3, 4)])
def test_any_shape_has_a_picture(qapp, shape):
    picture = error_picture(difference("f", "result0", np.ones(shape), np.full(shape, np.nan), 0.1))
    assert 32 < picture.width <= 560
    assert 32 < picture.height <= 420
    assert "NaN or infinite" in svg_text(picture)
