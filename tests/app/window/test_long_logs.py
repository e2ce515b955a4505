from PySide6.QtCore import QPoint, Qt

from irlens.app.jobs.costs import coarse_first
from irlens.core.reading.logs.log import log_from_text
from support.logs import REPORT, dump, function, iree_log, module

PHASES = ["global-optimization", "constant evaluation", "global-optimization", "flow", "executable-targets"]


def titles(user):
    return [title for _, title in user.rows]


def test_a_long_log_opens_at_its_input_in_phases_and_narrows_to_a_dispatch(user):
    user.open(iree_log() + REPORT)
    assert titles(user) == ["input", *PHASES]
    user.click_row(4)
    assert (user.document.index, titles(user)) == (104, ["input", *PHASES])
    user.click_row(0)
    user.press("]")
    assert user.document.steps[user.document.index].name == "iree-consteval-jit-globals"

    user.document.go_to(107)
    user.wait()
    assert titles(user)[-5:-1] == [
        "main_dispatch_1",
        "iree-codegen-tile-and-distribute",
        "cse",
        "main_dispatch_0",
    ]

    user.workspace.bench.dispatch_chosen.emit("main_dispatch_0_fill")
    assert not {"main_dispatch_1", "constant evaluation"} & set(titles(user))
    assert titles(user)[-4:] == ["main_dispatch_0", "iree-codegen-tile-and-distribute", "cse", "cse"]
    user.panes.steps.all_steps.click()
    assert "main_dispatch_1" in titles(user)

    holder = user.panes.tabs["timing"]
    user.window.actions_table.named["timing"].trigger()
    pane = holder.pane
    assert pane.summary.text().startswith(
        "The slowest pass is iree-codegen-tile-and-distribute: 3 s in 2 runs."
    )
    header = pane.table.horizontalHeader()
    runs = QPoint(header.sectionViewportPosition(3) + header.sectionSize(3) // 2, header.height() // 2)
    for _ in ("fewest first", "most first"):
        user.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=runs)
    assert pane.passes[0].name == "cse"
    pane.table.choose(0)
    assert user.document.index == 110


def test_costs_are_measured_from_end_to_end_first_and_nested_compiles_last():
    steps = log_from_text(iree_log()).steps
    order = coarse_first(steps, range(len(steps)))
    assert sorted(order) == list(range(len(steps)))
    assert max(order[:3]) > 105
    assert order[-101:] == list(range(2, 103))


def test_a_reproducer_is_offered_and_runs_only_when_asked(user):
    block = '{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)" } } #-}'
    user.open(f"{function('f', 'addi')}\n{block}\n")
    assert "builtin.module(cse)" in user.banner("steps")
    assert len(user.document.steps) == 1
    user.panes.banners["steps"].buttons[0].click()
    user.wait()
    assert [step.name for step in user.document.steps] == ["input", "cse"]


def test_a_step_opens_at_the_function_that_its_pass_ran_on(user):
    first, second = (function(name, *["addi"] * 80) for name in "fg")
    user.open(dump("cse", module(first, second)) + dump("cse", function("g", *["muli"] * 80)), step=1)
    view = user.panes.ir.view
    user.wait(lambda: user.workspace.bench.selection.ops)
    assert 80 <= view.firstVisibleBlock().blockNumber() <= 84
