import gzip

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox

from irlens.core.records.examples import examples
from irlens.views.start_page import Card

Answer = QMessageBox.StandardButton
ONE = "func.func @one() {\n  func.return\n}\n"


def test_saving_changes_only_what_was_edited(user, fake_tool):
    constant = "%c = arith.constant dense<[" + "1, " * 30_000 + "1]> : tensor<30001xi32>"
    original = f'\ufeff// é \ue000\r\n{constant}\r\n"a.b"() {{s = "x\u00a0y\u2029z"}} : () -> ()\r\n'.encode()
    user.open(original, pipeline="same", tool=fake_tool)
    user.press("F2")
    assert user.panes.ir.view.sheet.characterCount() < 2000
    user.press("Ctrl+End")
    user.type("// d ] 1")
    assert user.window.windowTitle() == "input.mlir • – irlens"
    user.press("Esc", "}")
    assert user.text.endswith("// d ] 1")
    user.press("Ctrl+S")
    assert user.path.read_bytes() == original + b"// d ] 1"
    assert not user.document.input.is_modified


def test_a_changed_file_reloads_but_never_over_edits(user):
    user.open()
    user.path.write_text(ONE)
    user.wait(lambda: user.text == ONE)

    user.press("F2")
    user.type("// mine ")
    user.path.write_text("// theirs\n" + ONE)
    user.wait(lambda: user.banner("file"))
    assert user.text.startswith("// mine ")

    user.answers = [Answer.Cancel, Answer.Cancel, Answer.Cancel]
    user.press("Ctrl+S", "F5")
    assert not user.window.close()
    assert len(user.questions) == 3
    assert user.path.read_text().startswith("// theirs")

    user.panes.banners["file"].buttons[1].click()
    user.wait(lambda: user.text.startswith("// theirs"))
    assert not user.document.input.is_modified


def test_a_failed_save_keeps_the_edits_and_gzip_is_not_overwritten(user, monkeypatch):
    packed = gzip.compress(ONE.encode())
    user.open(packed)
    user.press("F2")
    user.type("// mine ")
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(user.folder / "absent" / "a.mlir"), "")
    )
    user.press("Ctrl+S")
    assert "cannot write it" in user.banner("error")
    assert user.document.input.is_modified
    assert user.path.read_bytes() == packed


def test_modules_and_run_lines(user, fake_tool):
    second = "func.func @two() {\n  %unused = arith.constant 1 : i32\n  func.return\n}\n"
    user.open(f"// RUN: mlir-opt %s -drop | FileCheck %s\n{ONE}// -----\n{second}", tool=fake_tool)
    module = user.panes.toolbar.module
    assert [module.itemText(n) for n in range(module.count())] == ["1: @one", "2: @two"]
    user.click_text("arith.constant")
    assert module.currentIndex() == 1
    assert user.panes.ir.view.selected == (7, 7)
    user.panes.banners["steps"].buttons[0].click()
    user.wait()
    assert user.text.strip() == "func.func @two() {\n  func.return\n}"


@pytest.mark.parametrize(
    ("text", "line"), [("func.func @f() {\n  func.return %nowhere : i32\n}", 2), ("func.func @f() {\n", 1)]
)
def test_broken_ir_shows_with_its_fault(user, text, line):
    user.open(text)
    assert user.text == text
    assert list(user.panes.ir.view.marks) == [line]


def test_a_binary_file_is_named_as_one(user):
    user.open(b"\x7fELF\0\0\1\2\0x")
    assert "binary file" in user.banner("file")


def test_start_page_paste_and_drop(user):
    user.workspace.files.show_start_page()
    cards = user.window.start_page.findChildren(Card)
    assert [card.accessibleName() for card in cards] == [each.title for each in examples()]
    user.qtbot.mouseClick(cards[0], Qt.MouseButton.LeftButton)
    assert user.document.pipeline.text == examples()[0].pipeline

    QGuiApplication.clipboard().setText(ONE)
    user.press("Ctrl+V")
    assert (user.text, user.document.pipeline.text) == (ONE, "")

    user.path.write_text(ONE.replace("one", "dropped"))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(user.path)])
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, left, plain))
    user.wait()
    assert "@dropped" in user.text
    assert user.window.settings.recent == [str(user.path)]
