from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QGuiApplication

from irlens.core.reading.changes.diff import diff_texts
from irlens.views.code.diff_listing import list_diff
from irlens.views.code.ir_pane import IrPane
from irlens.views.code.listing import LONG_LINE, Listing

PIECES = st.sampled_from(["\n", "a", "é", "😀", "\r", "\u2029", "\ue000", "\U000f0001", "x" * LONG_LINE])
LOOP = "func.func @f() {{\n{}  scf.for %i = %a to %b step %c {{\n    inner.op\n  }}\n  return\n}}"


@given(st.lists(PIECES).map("".join))
def test_eliding_loses_nothing(text):
    listing = Listing.of(text)
    assert listing.elisions.restore(listing.shown) == text
    assert listing.shown.count("\n") == text.count("\n")
    assert max(map(len, listing.shown.split("\n"))) <= LONG_LINE


def shown(qtbot, text, pane=None):
    if pane is None:
        qtbot.addWidget(pane := IrPane())
        pane.resize(500, 300)
        pane.show()
    pane.show_step(Listing.of(text))
    qtbot.waitUntil(lambda: not pane.is_loading)
    return pane


def test_copying_a_long_line_gives_all_of_it(qtbot):
    pane = shown(qtbot, text := "dense<" + "7" * 100_000 + ">\nnext")
    pane.view.selectAll()
    pane.view.copy()
    assert QGuiApplication.clipboard().text() == text
    QGuiApplication.clipboard().clear()


def test_only_lines_in_sight_are_coloured_and_the_next_step_keeps_the_scroll(qtbot):
    pane = shown(qtbot, "%0 = arith.constant 1 : i32\n" * 20_000)
    pane.view.scroll_to(9000)
    shown(qtbot, "%1 = arith.constant 2 : i64\n" * 20_000, pane)
    pane.view.grab()
    assert pane.view.row_of(9000) == 0
    coloured = [bool(pane.view.sheet.findBlockByNumber(n).layout().formats()) for n in (9001, 15_000)]
    assert coloured == [True, False]


def test_a_fold_lasts_through_steps_and_opens_for_a_search(qtbot):
    def lines():
        return [block.blockNumber() + 1 for block, _ in pane.view.lines_in_sight()]

    pane = shown(qtbot, LOOP.format(""))
    pane.view.toggle_fold(pane.view.sheet.findBlockByNumber(1))
    assert lines() == [1, 2, 4, 5, 6]
    shown(qtbot, LOOP.format("  new.op\n").replace("%i", "%arg0"), pane)
    assert lines() == [1, 2, 3, 5, 6, 7]
    pane.find_bar.begin()
    pane.find_bar.field.setText("INNER")
    assert (pane.find_bar.count.text(), pane.view.cursor_place()[0], len(lines())) == ("1 found", 4, 7)


def test_a_diff_shows_changes_with_their_context():
    lines = [f'  "test.op{n}"() : () -> ()' for n in range(20)]
    before = "\n".join(["func.func @f() {", *lines, "}"])
    after = before.replace(lines[10] + "\n", "")
    diff = list_diff(diff_texts(before, after), before, after)
    assert diff.signs == "⋯   −   ⋯"
    assert list(diff.numbers[1:-1]) == [9, 10, 11, 12, 12, 13, 14]
    assert diff.listing.shown.startswith("// 8 unchanged lines, then in @f\n")
    assert diff.line_showing(12) == 6


def test_a_short_step_follows_a_long_one_that_was_scrolled_both_ways(qtbot):
    pane = shown(qtbot, (" " * 40 + "%0 = arith.constant 1 : i32 " * 5 + "\n") * 300)
    pane.view.scroll_to(111)
    pane.view.skip_indentation(117)
    pane.view.grab()
    assert pane.view.horizontalScrollBar().value() > 0
    shown(qtbot, "short", pane)
    assert pane.view.row_of(1) == 0


def test_the_selection_stays_in_sight_when_the_view_shrinks(qtbot):
    pane = shown(qtbot, "some.op\n" * 100)
    pane.view.selected = 14, 14
    assert pane.view.row_of(14) == 13
    pane.resize(500, 150)
    qtbot.waitUntil(lambda: pane.view.height() <= 150)
    assert pane.view.row_of(14) is not None
