import psutil
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from irlens.core.records.diagram import AddPass
from support.tools import tool


def runs(user):
    return [line.split("(")[1].rstrip(")") for line in (user.folder / "runs").read_text().split()]


def test_built_in_passes_leave_steps_and_the_selection_follows(user):
    user.open(pipeline="dce,dce,cse", step=0)
    assert [step.changed for step in user.document.steps] == [False, True, False, True]
    assert [user.panes.steps.list.badge_of(n) for n in (0, 1, 3)] == ["6 ops", "−1 op", "−1 op"]

    user.click_text("arith.muli")
    assert user.panes.tabs["inspector"].inspection.title == "arith.muli"
    assert [card.face.title for card in user.workspace.graphs.tab.graph.scene.selected] == ["arith.muli"]
    user.press("]", "]")
    assert user.document.index == 3
    assert user.selected_line == "%product = arith.muli %x, %x : i32"
    assert [card.face.title for card in user.workspace.graphs.tab.graph.scene.selected] == ["arith.muli"]
    user.press("{")
    assert user.document.index == 2

    user.press("Up")
    assert "%y = arith.addi" in user.selected_line
    user.press("Down")
    assert "arith.muli" in user.selected_line
    user.press("F12")
    assert "%x = arith.addi" in user.selected_line

    user.press("}", "d")
    changes = zip(user.panes.diff.diff.signs, user.text.split("\n"), strict=True)
    assert "%y = arith.addi %a, %b : i32" in [line.strip() for sign, line in changes if sign == "−"]


def test_a_removed_op_is_selected_again_on_the_way_back(user, fake_tool):
    user.open(pipeline="drop", tool=fake_tool, step=0)
    user.click_text("arith.subi")
    user.press("]")
    assert user.selected_line is None
    user.press("c")
    badges = {card.face.title: card.face.badge for card in user.workspace.graphs.tab.graph.scene.layout.cards}
    assert badges["arith.subi"] == "removed"
    user.press("[")
    assert "arith.subi" in user.selected_line
    assert [(event.step, event.kind) for event in user.panes.tabs["history"].events] == [
        (0, "appeared"),
        (1, "vanished"),
    ]


def test_only_the_steps_after_a_change_rerun(user, fake_tool):
    user.open(pipeline="drop,to-xor,to-or", tool=fake_tool)
    user.click_row(2)
    user.press("Space")
    assert user.rows[2] == ("off", "to-xor")
    assert user.panes.toolbar.pipeline.text() == "drop,to-or"
    user.press("Space")
    assert runs(user) == ["drop", "to-xor", "to-or", "to-or"]
    assert "arith.xori" in user.text

    user.press("Alt+Up")
    assert user.document.pipeline.text == "to-xor,drop,to-or"
    user.press("Del")
    assert user.document.pipeline.text == "drop,to-or"

    view = user.panes.steps.list.viewport()
    user.qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=user.row_centre(1))
    user.qtbot.mouseMove(view, user.row_centre(2))
    user.qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=user.row_centre(2))
    assert user.document.pipeline.text == "to-or,drop"

    user.wait()
    user.click_row(1)
    user.workspace.graphs.tab.graph.pass_requested.emit(AddPass("to-xor", "Add it"))
    user.wait()
    assert (user.document.pipeline.text, user.document.index) == ("to-or,to-xor,drop", 2)


def test_typing_a_pipeline_fires_no_keys_and_shows_errors_in_place(user, fake_tool):
    user.open(tool=fake_tool)
    user.press("Ctrl+L")
    user.type("drop,a{d=[1] f u")
    assert user.workspace.text_pane is user.panes.ir
    user.press("Return")
    assert "column 7" in user.banner("spelling")
    assert len(user.document.steps) == 1
    user.press("End")
    user.type("},refuse,drop")
    user.press("Ctrl+Return")
    assert not user.banner("spelling")
    assert [kind for kind, _ in user.rows] == ["step"] * 4 + ["waiting"]
    assert user.banner("steps") == "Step 3: refuse failed: not <b>this</b> one"
    assert "<stdin>:3:8: error: not <b>this</b> one" in user.panes.steps.details.toPlainText()
    assert list(user.panes.ir.view.marks) == [3]


def test_a_slow_pass_holds_nothing_up_and_cancel_ends_its_tool(user, fake_tool):
    user.open(pipeline="drop,hang", tool=fake_tool, wait=False)
    pid = user.folder / "pid"
    user.qtbot.waitUntil(lambda: pid.exists() and pid.read_text().endswith("\n"), timeout=30_000)
    process = psutil.Process(int(pid.read_text()))
    user.press("]", "d", wait=False)
    user.qtbot.waitUntil(
        lambda: user.panes.diff.diff is not None and "arith.subi" in user.text, timeout=30_000
    )
    assert user.rows[2] == ("running", "hang")

    user.press("Esc")
    assert user.banner("steps") == "Step 2: hang was cancelled"
    user.qtbot.waitUntil(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)

    user.workspace.pipeline.use("drop,kill-worker")
    user.wait()
    assert "the worker crashed" in user.banner("steps")
    user.workspace.pipeline.use("drop,to-xor")
    user.wait()
    assert [step.failed for step in user.document.steps] == [False] * 3


def test_the_picker_offers_a_tools_passes_with_their_options(user):
    user.open(tool=tool("mlir-opt-22"))
    user.press("a")
    picker = QApplication.activeModalWidget()
    picker.search.field.setText("canonicalize")
    picker.form.fields["max-iterations"].setText("3")
    picker.confirm.click()
    user.wait()
    assert user.document.pipeline.text == "canonicalize{max-iterations=3}"
    assert "arith.subi" not in user.text
    assert "--canonicalize=max-iterations=3" in user.document.steps[1].command


def test_the_device_pane_simulates_the_step_on_show(user):
    user.open(
        """func.func @main() {
          %buffer = memref.alloc() : memref<256xf32, 1>
          memref.dealloc %buffer : memref<256xf32, 1>
          memref.dealloc %buffer : memref<256xf32, 1>
          func.return
        }""",
        simulate=True,
    )
    assert user.workspace.device.run.fault.site.line == 4
    assert list(user.panes.ir.view.marks) == [4]
    user.press("F8")
    assert user.panes.ir.view.selected == (4, 4)


def test_a_named_pipeline_becomes_its_passes(user):
    relu = '"ttir.relu"(%x) : (!t) -> !t'
    text = f"!t = tensor<32x32xbf16>\nfunc.func @main(%x: !t) -> !t {{\n  %0 = {relu}\n  return %0 : !t\n}}\n"
    user.open(text, "ttir-to-ttnn-backend-pipeline")
    assert "convert-ttir-to-ttnn" in [step.name for step in user.document.steps]
    assert "ttnn.relu" in user.text and not user.banner("steps")
    assert user.panes.toolbar.pipeline.text() == "ttir-to-ttnn-backend-pipeline"
