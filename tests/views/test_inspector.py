from dataclasses import replace

import pytest
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel

from irlens.core.explain.inspection.inspect import inspect
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, ViewRequest
from irlens.core.records.inspection import Cell, GridFigure, Section, Tile, TileFigure
from irlens.core.records.source import InputError
from irlens.views.inspector.figures import GridView, TileView
from irlens.views.inspector.pane import InspectorPane
from irlens.views.theme import current

TEXT = """#space = 1
%m = my.make : memref<4x8xf32, strided<[8, 1]>, #space>
%r = "my.use"(%m) <{size = 2 : i32}> {note = "<b>bold</b>", flag} : (memref<4x8xf32>) -> i1 loc("a.py":3:4)
my.end %r
"""


@pytest.fixture
def inspection():
    return inspect(ViewRequest(TEXT), 1)


@pytest.fixture
def pane(qtbot):
    pane = InspectorPane()
    qtbot.addWidget(pane)
    pane.resize(320, 900)
    pane.show()
    return pane


def shown_text(pane):
    document = QTextDocument()
    document.setHtml("<br>".join(label.text() for label in pane.findChildren(QLabel) if not label.isHidden()))
    return document.toPlainText()


def test_an_op_is_decoded(inspection):
    rows = {section.title: section.rows for section in inspection.sections}
    (operand,) = rows["Operands"]
    assert (operand.text, operand.notes) == (
        "memref 4×8 f32 · 128 B",
        ("layout strided<[8, 1]>", "memory space 1"),
    )
    assert [link.site.line for link in (*operand.links, *rows["Results"][0].links)] == [2, 4]
    assert [(row.label, row.text) for row in rows["Attributes"]] == [
        ("size", "2 : i32"),
        ("note", '"<b>bold</b>"'),
        ("flag", ""),
    ]
    assert rows["Location"][0].text == "a.py:3"
    with pytest.raises(InputError):
        inspect(ViewRequest(TEXT), 3)


def test_text_from_the_file_stays_text(pane, inspection):
    pane.show_inspection(inspection)
    pane.show_findings([Finding("copy", Role.BAD, "`<i>x</i>` is copied")])
    assert "<b>bold</b>" in shown_text(pane)
    assert "<i>x</i> is copied" in shown_text(pane)
    pane.show_message("<u>gone</u>")
    assert shown_text(pane) == "<u>gone</u>"


def test_a_link_selects_its_op(pane, inspection, qtbot):
    pane.show_inspection(inspection)
    label = next(label for label in pane.findChildren(QLabel) if 'href="2"' in label.text())
    with qtbot.waitSignal(pane.op_selected) as signal:
        label.linkActivated.emit("2")
    assert signal.args == [2]


def test_figures_are_drawn(pane, inspection):
    figures = TileFigure(8, 8, Tile(4, 0, 4, 2)), GridFigure(4, 2, (Cell(3, 1),))
    pane.show_inspection(replace(inspection, sections=tuple(Section("", figure=each) for each in figures)))
    pane.grab()
    tile, grid = pane.findChild(TileView), pane.findChild(GridView)

    def colour(view, rect):
        return view.grab().toImage().pixelColor(rect.center().toPoint())

    assert colour(tile, tile.tile_rect(Tile(4, 0, 4, 2))) == current().role(Role.VIEW).stroke
    assert colour(tile, tile.tile_rect(Tile(0, 4, 2, 2))) == current().raised
    assert colour(grid, grid.cell_rect(3, 1)) != colour(grid, grid.cell_rect(0, 0))
