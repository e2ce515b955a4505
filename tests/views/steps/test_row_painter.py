from PySide6.QtGui import QFontMetrics

from irlens.core.records.steps import Step
from irlens.views.steps.row_painter import badge_for, fitted_name
from irlens.views.steps.rows import step_row
from irlens.views.theme import ui_font


def test_a_badge_takes_only_the_room_that_the_name_leaves(qapp):
    metrics, row = QFontMetrics(ui_font(1)), step_row(Step(1, "fuse-consumers", changed=True))
    costs = "+9 ops · predicted +32 KiB L1"
    assert badge_for(row, costs, metrics, 1000) == "+9 ops · (+32 KiB L1)"
    assert badge_for(row, costs, metrics, metrics.horizontalAdvance("(+32 KiB L1)")) == "(+32 KiB L1)"
    assert badge_for(row, costs, metrics, metrics.horizontalAdvance("+9 ops")) == "+9 ops"
    assert badge_for(row, costs, metrics, -20) == ""


def test_a_long_name_loses_its_first_words(qapp):
    metrics, name = QFontMetrics(ui_font(1)), "iree-llvmcpu-virtual-vector-lowering"
    assert fitted_name(name, metrics, 1000) == name
    shorter = "…virtual-vector-lowering"
    assert fitted_name(name, metrics, metrics.horizontalAdvance(shorter)) == shorter
