"""What changed between two steps, with renumbering ignored."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QTextBlock
from PySide6.QtWidgets import QWidget

from irlens.core.records.diagram import Role
from irlens.views.code.code_view import NO_LINES, CodeView, Span
from irlens.views.code.diff_lines import ADDED, GAP, REMOVED
from irlens.views.code.diff_listing import DiffListing
from irlens.views.code.find_bar import FindBar
from irlens.views.code.gutter import GutterMark
from irlens.views.code.sheet import Sheet, SheetLoader
from irlens.views.controls import icon_button
from irlens.views.placeholder import Pages
from irlens.views.theme import current
from irlens.views.widgets.layouts import column, row
from irlens.views.widgets.text import ElidedLabel

_REWIRED = GutterMark(Role.COMPUTE, "It reads the same, but an operand now comes from another op.")


class _DiffView(CodeView):
    folds_allowed = False
    diff: DiffListing | None = None
    digits = 2

    def sign(self, line: int) -> str:
        return self.diff.signs[line - 1 : line] if self.diff else ""

    def label_length(self) -> int:
        return self.digits

    def line_label(self, line: int) -> str:
        return str(self.diff.numbers[line - 1]) if self.diff and self.sign(line) not in (GAP, "") else ""

    def line_sign(self, block: QTextBlock) -> str:
        return self.sign(block.blockNumber() + 1)

    def line_background(self, line: int) -> QColor | None:
        theme = current()
        tints = {ADDED: theme.added, REMOVED: theme.removed, GAP: theme.window}
        return tints.get(self.sign(line)) or super().line_background(line)

    def line_spans(self, line: int) -> Iterable[tuple[Span, QColor]]:
        colour = current().added_word if self.sign(line) == ADDED else current().removed_word
        return [(span, colour) for span in self.diff.spans.get(line, ())] if self.diff else ()


class DiffPane(QWidget):
    picked = Signal(int, int)  # in the later text
    gap_opened = Signal(int)
    unpinned = Signal()
    shown = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.view = _DiffView()
        self.view.setAccessibleName("Diff")
        self.find_bar = FindBar(self.view)
        self.heading = ElidedLabel()
        self.unpin = icon_button(
            "close", "Compare with the previous step again", lambda: self.unpinned.emit()
        )
        self._pages, self._loader = Pages(self.view), SheetLoader(self)
        previous = icon_button("up", "Previous change", lambda: self.jump(-1))
        following = icon_button("down", "Next change", lambda: self.jump(1))
        bar = row(self.heading, self.unpin, previous, following, margins=(10, 1, 4, 1), grow=self.heading)
        self.setLayout(column(bar, self._pages, self.find_bar, grow=self._pages))
        self.setFocusProxy(self.view)
        self.view.picked.connect(self._picked)

    @property
    def is_loading(self) -> bool:
        return self._loader.is_busy

    @property
    def diff(self) -> DiffListing | None:
        return self.view.diff

    def show_message(self, title: str, detail: str = "", error: bool = False) -> None:
        self._loader.abandon()
        self.view.diff = None
        self._pages.show_message(title, detail, error)
        self.shown.emit()

    def show_diff(self, diff: DiffListing) -> None:
        self._loader.load(diff.listing, lambda sheet: self._show(diff, sheet))

    def select(self, later_line: int | None, reveal: bool, others: Collection[int] = ()) -> None:
        self.view.also_selected = self.diff.lines_showing(others) if self.diff and others else ()
        line = self.diff.line_showing(later_line) if self.diff and later_line else None
        self.view.selected = self.view.extent = (line, line) if line else NO_LINES
        if line and reveal:
            self.view.reveal(line)
        self.view.redraw()

    def jump(self, direction: int) -> None:
        """To the first line of the next or previous run of changes."""
        signs, changes = self.diff.signs if self.diff else "", (ADDED, REMOVED)
        starts = [
            n + 1 for n, sign in enumerate(signs) if sign in changes and signs[n - 1 : n] not in changes
        ]
        here = self.view.cursor_place()[0]
        if ahead := [line for line in starts[::direction] if (line - here) * direction > 0]:
            self.view.scroll_to(ahead[0], 3)
            self.view.place_cursor(ahead[0], 1)

    def _show(self, diff: DiffListing, sheet: Sheet) -> None:
        before, self.view.diff = self.view.sheet, diff
        self.view.digits = len(str(max(diff.numbers, default=10)))
        self._pages.show_content()
        self.view.start_afresh()
        self.view.marks = {line: [_REWIRED] for line in diff.rewired}
        self.view.show_sheet(sheet)
        before.deleteLater()
        self.find_bar.recount()
        self.shown.emit()

    def _picked(self, line: int, column: int) -> None:
        if self.diff and self.view.sign(line) == GAP:
            self.gap_opened.emit(self.diff.numbers[line - 1])
        elif self.diff and self.view.sign(line) != REMOVED:
            self.picked.emit(self.diff.numbers[line - 1], column)
