"""Exported models in the window: the offer to import, the user's arrays, and weights that are put away."""

import json

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from irlens.app.presenters.values import ValuesPresenter
from support.tools import tool

WEIGHTS = np.random.default_rng(0).normal(size=(400, 400)).astype("<f4")
DIGITS = WEIGHTS.tobytes().hex().upper()
TYPE = "tensor<400x400xf32>"
MODEL = f"""func.func @main(%unused: i32, %x: {TYPE}) -> {TYPE} {{
  %w = arith.constant dense<"0x{DIGITS}"> : {TYPE}
  %r = arith.constant dense_resource<r> : {TYPE}
  %a = arith.addf %x, %w : {TYPE}
  %b = arith.addf %x, %w : {TYPE}
  %y = arith.mulf %b, %r : {TYPE}
  return %y : {TYPE}
}}
{{-# dialect_resources: {{ builtin: {{ r: "0x04000000{DIGITS}" }} }} #-}}
"""
X = np.ones_like(WEIGHTS)


@pytest.fixture
def choose(user, monkeypatch, tmp_path):
    def choose(row, name, array):
        np.save(tmp_path / name, array)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / name), ""))
        pane = values_pane(user)
        pane.table.setCurrentItem(pane.table.topLevelItem(row))
        pane.choose.click()
        user.wait()
        return pane

    return choose


def values_pane(user):
    user.panes.show_pane("values")
    user.wait()
    return user.panes[ValuesPresenter].widget.pane


def test_arrays_are_compared_and_kept_in_the_session(user, choose, irlens, tmp_path):
    user.open(MODEL, "cse")
    assert "does not fit %x" in choose(1, "small.npy", X[:2]).summary.text()
    assert "differs in 1 result" in (choose(1, "x.npy", X) and choose(2, "wrong.npy", X)).summary.text()
    pane = choose(2, "y.npy", (X + WEIGHTS) * WEIGHTS)
    assert "gives what is expected" in pane.summary.text()
    assert [pane.table.topLevelItem(row).text(2) for row in range(3)] == ["random", "x.npy", "y.npy"]

    session = tmp_path / "work.irlens"
    assert user.workspace.sessions.write(str(session))
    for name in ("x.npy", "y.npy"):
        (tmp_path / name).unlink()
    assert json.loads(session.read_text())["input"]["text"] == MODEL
    assert "result0 is as expected" in irlens("run", session).out
    pane.remove.click()
    assert user.workspace.sessions.has_unsaved_work
    assert user.workspace.sessions.write(str(tmp_path / "other.irlens"))
    user.workspace.files.open_path(str(session))
    user.wait()
    assert "gives what is expected" in values_pane(user).summary.text()


def test_weights_are_put_away_and_whatever_leaves_the_window_has_them(user, fake_tool, monkeypatch, tmp_path):
    user.open(MODEL, "irlens.cse,to-xor", tool=fake_tool)
    assert [len(user.document.source(step)) < 1000 for step in range(3)] == [True] * 3
    assert "irlens_weights" not in user.panes.ir.view.toPlainText()
    exported = tmp_path / "step.mlir"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(exported), ""))
    user.workspace.exporting.save_text()
    user.wait()
    assert exported.read_text().count(DIGITS) == 2

    user.click_row(0)
    user.click_text("%unused")
    user.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == MODEL
    user.press("F2", "Ctrl+End")
    user.type("// edited")
    user.press("Ctrl+S")
    assert user.path.read_text() == MODEL + "// edited"


def test_the_import_is_offered_for_an_exported_model(user):
    tool("iree-compile")
    user.open(
        "func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
        "  %y = stablehlo.tanh %x : tensor<4xf32>\n  return %y : tensor<4xf32>\n}\n"
    )
    assert "StableHLO as exported" in user.banner("steps")
    user.panes.banners["steps"].buttons[0].click()
    user.wait(lambda: "math.tanh" in user.text)
    assert (user.document.pipeline.text, user.banner("steps")) == ("import-to-linalg", "")
