import subprocess
import tempfile

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog

from irlens.core.records.examples import example
from support.tools import tool


def open_example(user, name, pipeline=None):
    user.open(example(name).text, pipeline or example(name).pipeline)


def run(user, command):
    user.window.actions_table.update()
    user.window.actions_table.named[command].trigger()
    user.wait()


def export(user, monkeypatch, subject, name):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(user.folder / name), ""))
    run(user, f"export-{subject}")
    assert not user.banner("error")
    return (user.folder / name).read_text()


def test_costs_blame_and_review(user, monkeypatch):
    open_example(user, "shared-fill")
    assert "+1 copy" in user.panes.steps.list.badge_of(2)
    user.press("[", "[", "9")
    pane = user.panes.tabs["costs"].pane
    pane.chart.choose(2, "copies")
    user.wait()
    assert user.selected_line.startswith("memref.copy")

    user.panes.steps.setFocus()
    user.press("b")
    assert (user.workspace.costs.blame.inserted_by, user.workspace.costs.blame.caused_by) == (
        "one-shot-bufferize",
        ["cse"],
    )
    user.press("[", "Shift+B")  # here the copy is only predicted
    assert "Caused by cse" in pane.answer.toPlainText()

    for command, words in (("blame", "`cse`"), ("diff", "```diff"), ("finding", "input.mlir@step1:")):
        run(user, "buffers")
        run(user, f"copy-{command}")
        assert words in QGuiApplication.clipboard().text()
    assert "Bytes copied" in export(user, monkeypatch, "costs", "costs.svg")
    assert "step 0: input" in export(user, monkeypatch, "graph-pair", "graphs.svg")
    assert "step 1: cse" in export(user, monkeypatch, "l1-pair", "devices.svg")
    user.panes.notes.setPlainText("see <this>")
    report = export(user, monkeypatch, "report", "report.html")
    assert "see &lt;this&gt;" in report and "memref.copy" in report and "irlens export report" in report

    user.workspace.pipeline.use("cse")
    user.wait()
    assert user.workspace.costs.blame is None


def test_check_marks_the_step_that_changes_the_result(user, monkeypatch):
    open_example(user, "broken-promise")
    user.panes.toolbar.check.click()
    user.wait()
    marks = user.panes.steps.list.verdicts
    assert [marks[step].status for step in range(4)] == ["reference", "same", "differs", "same"]
    assert user.panes.tabs["check"].pane.map.isVisible()
    user.qtbot.waitUntil(lambda: user.workspace.bench.selection.site == marks[2].op is not None)
    assert "elements differ" in export(user, monkeypatch, "check", "check.svg")
    user.workspace.pipeline.use("canonicalize")
    assert not user.panes.steps.list.verdicts


def test_compare_with_a_pipeline_and_with_a_log(user, fake_tool, monkeypatch):
    user.open(pipeline="drop,to-xor", tool=fake_tool)
    user.press("m")
    prompt = QApplication.activeModalWidget()
    for text in ("drop{", "drop,to-or"):
        prompt.field.setText(text)
        user.qtbot.keySequence(prompt.field, "Return")
        assert "never closed" in prompt.problem.text()
    user.wait()
    assert user.panes.presenters["compare"].comparison.first_divergence == 2
    user.panes.tabs["compare"].pane.table.choose(3)
    user.wait()
    assert user.panes.diff.heading.text().endswith("B 2 to-or → A 2 to-xor")
    assert "arith.ori" in user.text and "arith.xori" in user.text

    log = user.folder / "other.log"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(log), ""))
    run(user, "compare-file")
    assert "other.log: cannot read it" in user.panes.tabs["compare"].pane.placeholder.detail.text()
    header = "// -----// IR Dump After P ({}) //----- //\n"
    log.write_text("".join(header.format(name) + user.path.read_text() for name in ("start", "drop")))
    run(user, "compare-file")
    run(user, "divergence")
    assert user.document.index == 1 and "arith.subi" in user.text


def test_choosing_a_row_of_a_sweep_applies_it(user):
    open_example(user, "matmul-l1", f"cse,{example('matmul-l1').pipeline}")
    user.document.set_pipeline(user.document.pipeline.toggled(0), None)
    user.press("w")
    pane = user.panes.tabs["sweep"].pane
    pane.values.setText("256,256,0 1024,1024,0")
    pane.button.click()
    user.wait()
    assert [trial.costs.fits_l1 for trial in pane.trials] == [True, False]
    pane.table.choose(0)
    user.wait()
    assert user.document.pipeline.text.startswith("tile-linalg{sizes=256,256,0 ")
    assert "memref<256x256xf32" in user.text and len(pane.trials) == 2
    assert not user.document.pipeline.entries[0].enabled


def test_a_sweep_offers_the_fusion_level_that_the_pipeline_leaves_out(user):
    open_example(user, "convolution")
    user.press("w")
    pane = user.panes.tabs["sweep"].pane
    assert pane.option.currentText() == "1  tile-linalg: sizes"
    pane.option.setCurrentText("3  fuse-producers: level")
    pane.option.activated.emit(pane.option.currentIndex())
    pane.button.click()
    user.wait()
    outer, inner = (trial.costs.total("peak_l1_bytes") for trial in pane.trials[:2])
    assert outer > inner
    pane.table.choose(0)
    user.wait()
    assert "fuse-producers{level=1}" in user.document.pipeline.text
    assert pane.option.currentText() == "3  fuse-producers: level" and len(pane.trials) == 3


def test_a_jump_selects_every_op_behind_it(user, fake_tool):
    user.open()
    user.open(
        user.text.replace("%x = arith.addi", "%x = arith.ori").replace("%x", "%unused_too"), "drop", fake_tool
    )
    user.press("9")
    user.panes.tabs["costs"].pane.chart.choose(1, "ops")
    user.wait()
    view = user.panes.ir.view
    assert [line for line in range(1, 8) if view.line_background(line)] == [2, 3, 5]
    assert {card.site.line for card in user.workspace.graphs.tab.graph.scene.selected} == {2, 3, 5}
    assert "3 selected" in user.workspace.status.place.text()
    user.click_text("%y")
    assert [line for line in range(1, 8) if view.line_background(line)] == [4]


def test_the_copied_command_makes_its_step_in_any_folder(user, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    user.open(pipeline="irlens.cse,irlens.cse,canonicalize", tool=tool("mlir-opt-22"))
    user.document.set_pipeline(user.document.pipeline.toggled(1), None)  # the last step is kept, and moves up
    user.wait()
    assert user.document.steps[2].command.endswith(" step1.mlir")
    for index in (1, 2):
        user.document.go_to(index)
        run(user, "copy-command")
        pasted = ["/bin/sh", "-c", QGuiApplication.clipboard().text()]
        done = subprocess.run(pasted, cwd="/", env={"PATH": ""}, capture_output=True, text=True)
        assert done.stdout.strip() == user.text.strip(), done.stderr


def test_a_report_is_drawn_by_a_worker_in_the_windows_theme(user, monkeypatch):
    monkeypatch.setattr("irlens.app.report.page.report_html", None)  # in this process
    user.open()
    user.window.set_theme("dark")
    report = export(user, monkeypatch, "report", "report.html")
    assert "color-scheme: dark" in report and ">arith.muli<" in report


def test_each_question_can_be_cancelled(user, fake_tool):
    user.open(pipeline="drop{n=1}", tool=fake_tool)
    window, panes = user.window, user.panes
    user.press("w")
    panes.tabs["sweep"].pane.values.setText("hang")
    questions = [
        (panes.tabs["sweep"].pane.button.click, lambda: panes.tabs["sweep"].pane.trials[0].error),
        (
            lambda: panes.presenters["compare"].with_pipeline("hang"),
            panes.tabs["compare"].pane.placeholder.detail.text,
        ),
        (window.workspace.check.check, panes.tabs["check"].pane.placeholder.detail.text),
        (lambda: window.workspace.costs.blame_cost("ops"), panes.tabs["costs"].pane.answer.toPlainText),
        (
            lambda: window.workspace.review.write_report(str(user.folder / "r.html")),
            window.statusBar().currentMessage,
        ),
    ]
    for ask, answer in questions:
        ask()
        window.workspace.status.cancel.click()
        assert "was cancelled" in answer()
    user.wait()
    assert not (user.folder / "r.html").exists()
