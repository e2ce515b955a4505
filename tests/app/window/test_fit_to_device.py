"""Fitting a model from the window: one button, the reasons in the inspector, and pins."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from irlens.app.pipeline import Entry
from irlens.passes.pipeline import parse_pipeline
from support.networks import Network
from support.ttnn import Builder, tensor


def two_layers():
    net = Network()
    return net.text(net.tanh(net.dense(net.tanh(net.dense(net.input(64, 48), 96)), 32)))


def fitted(user):
    user.open(two_layers())
    user.qtbot.mouseClick(user.panes.toolbar.fit, Qt.MouseButton.LeftButton)
    user.wait(lambda: len(user.document.steps) > 1)


def follow(user, words):
    """Clicks the first link with those words in the inspector."""
    for label in user.panes.tabs["inspector"].findChildren(QLabel):
        found = re.search(rf'href="(action\d+)"[^>]*>(?:<[^>]*>)*{words}<', label.text())
        if found and not label.isHidden():
            label.linkActivated.emit(found[1])
            user.wait()
            return
    raise AssertionError(f"the inspector has no link '{words}'")


def inspect_matmul(user):
    lines = user.text.split("\n")
    line = next(number for number, each in enumerate(lines, 1) if "linalg.matmul" in each)
    selection = user.workspace.bench.selection
    user.wait(lambda: selection.ops)
    selection.select(list(selection.ops.lines).index(line))
    user.wait(lambda: user.panes.tabs["inspector"].inspection)
    return user.panes.tabs["inspector"].inspection.sections


def test_one_button_fits_and_a_runner_up_can_be_pinned_and_unpinned(user):
    fitted(user)
    assert user.document.pipeline.text == "fit-to-device"
    assert user.document.steps[-1].name == "buffer-deallocation"
    assert len(user.workspace.graphs.tab.graph.scene.layout.cards) == 2
    chosen, others = inspect_matmul(user)[:2]
    assert (chosen.title, len(others.rows)) == ("Tiles of matmul1", 4)

    follow(user, "Pin")
    sizes = others.rows[0].text.removeprefix("split ")
    assert user.document.pipeline.text == f"fit-to-device{{pin=matmul1:{sizes.replace(',', 'x')}}}"
    assert f"tile-linalg{{op=matmul1.out sizes={sizes} loop=forall}}" in map(
        str, user.document.pipeline.specs
    )
    assert inspect_matmul(user)[0].rows[0].label == "pinned"
    assert user.panes.steps.list.cursor_row.step.index == user.document.index

    follow(user, "Unpin")
    assert user.document.pipeline.text == "fit-to-device"


def test_a_pin_does_not_undo_steps_that_were_edited_by_hand(user):
    fitted(user)
    pipeline, remarks = user.document.pipeline, []
    at = next(n for n, entry in enumerate(pipeline.entries) if entry.spec.name == "tile-linalg")
    (spec,) = parse_pipeline("tile-linalg{op=matmul1.out sizes=16,16 loop=forall}")
    user.document.set_pipeline(pipeline.spliced(at, at + 1, Entry(spec)), None)
    user.wait()
    edited = user.document.pipeline.text
    user.workspace.bench.remarked.connect(remarks.append)
    inspect_matmul(user)
    follow(user, "Pin")
    assert user.document.pipeline.text == edited
    assert "edited by hand" in remarks[-1]


def test_the_button_places_a_tenstorrent_model_and_says_that_it_fits(user):
    in_dram, in_l1 = tensor((12288, 2048), buf="dram"), tensor((12288, 2048))
    program = Builder(in_dram)
    held = [program.op(name, ["%arg0"], in_l1) for name in ("exp", "relu")]
    user.open(program.text(program.op("add", held, in_dram)), simulate=True)
    device = user.workspace.device
    user.wait(lambda: device.run)
    assert device.run.fault and not device.pane.all_clear.text()
    user.qtbot.mouseClick(user.panes.toolbar.fit, Qt.MouseButton.LeftButton)
    user.wait(lambda: user.document.index == 1 and device.run)
    assert device.pane.isVisible() and device.pane.all_clear.text().startswith("✓ Fits in L1, at 5")
