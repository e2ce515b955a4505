"""The diff pane: the step on show against the one before, or against any step that the user has pinned."""

from functools import partial

from PySide6.QtCore import Signal

from irlens.app.document.workbench import Workbench
from irlens.app.jobs.opening import TextSource
from irlens.app.jobs.views import diff_listing
from irlens.app.presenters.base import Presenter
from irlens.app.worker.pool import Work
from irlens.core.records.source import Diagnostic, line_of
from irlens.views.code.diff_listing import DiffListing
from irlens.views.code.diff_pane import DiffPane


class DiffPresenter(Presenter):
    pin_changed = Signal()
    wanted = Signal()  # the pane should come into sight

    def __init__(self, bench: Workbench, pane: DiffPane) -> None:
        super().__init__(bench)
        self.pane = pane
        self.pinned: int | None = None
        self._versus: tuple[int, str, TextSource] | None = None  # a step, and another run's to set against it
        self._asked: tuple[str, tuple[TextSource, TextSource] | None] | None = None
        self._is_fresh = False  # a new diff goes to the selection, once that has followed its op
        self._channel = bench.workers.channel(Work.TEXT, keep=24)
        self.refresh_when_shown(pane)
        self.document.opened.connect(self._reset)
        self.document.page_changed.connect(self.refresh)
        self.document.steps_changed.connect(self.refresh)
        self.selection.changed.connect(lambda: self._show_selection(reveal=False))
        self.selection.chosen.connect(lambda: self._show_selection(reveal=True))
        bench.versus_chosen.connect(self.show_versus)
        pane.shown.connect(self._shown)
        pane.picked.connect(self.selection.select_at)
        pane.unpinned.connect(lambda: self.pin(None))

    @property
    def is_busy(self) -> bool:
        return self._channel.is_busy or self.pane.is_loading

    @property
    def earlier(self) -> int | None:
        """The step that the one on show is compared with."""
        page, count = self.document.page, len(self.document.steps)
        if page is None or page.index >= count:
            return None
        if self.pinned is not None and self.pinned < count:
            return self.pinned
        return page.index - 1 if page.index else None

    @property
    def sources(self) -> tuple[TextSource, TextSource] | None:
        if versus := self._current_versus:
            return versus[2], self.document.source(versus[0])
        if self.earlier is None or self.document.page is None:
            return None
        return self.document.source(self.earlier), self.document.source(self.document.page.index)

    @property
    def title(self) -> str:
        if versus := self._current_versus:
            return f"{versus[1]} → A {versus[0]} {self.document.steps[versus[0]].name}"
        if self.earlier is None or self.document.page is None:
            return ""
        steps, index = self.document.steps, self.document.page.index
        if self.earlier == index - 1:
            return steps[index].name
        return f"{self.earlier} {steps[self.earlier].name} → {index} {steps[index].name}"

    @property
    def _current_versus(self) -> tuple[int, str, TextSource] | None:
        page, versus = self.document.page, self._versus
        return versus if page and versus and page.index == versus[0] < len(self.document.steps) else None

    def show_versus(self, versus: tuple[int, str, TextSource] | None) -> None:
        """It holds while that step is on show."""
        self._versus = versus
        if versus:
            self.wanted.emit()
        self.refresh()

    def pin(self, step: int | None) -> None:
        self.pinned, self._versus = step, None
        self.pin_changed.emit()
        self.refresh()

    def refresh(self) -> None:
        self.pane.unpin.setVisible(self.pinned is not None or bool(self._current_versus))
        if not self.pane.isVisible():
            self._channel.drop()
            self._asked = None
        elif (self.title, self.sources) != self._asked:
            self._asked = self.title, self.sources
            if self.sources:
                self._channel.ask(
                    partial(diff_listing, *self.sources), partial(self._show, self.title), self._failed
                )
            else:
                self._channel.drop()
                self.pane.heading.setText("")
                self.pane.show_message(
                    "Nothing to compare", "This is the first step. Press ] for the next, or add a pass."
                )

    def _reset(self) -> None:
        self._channel.forget()
        self.pin(None)

    def _show(self, title: str, diff: DiffListing) -> None:
        if (coming := self.document.likely_next) and self.pinned is None:
            self._channel.prepare(partial(diff_listing, *map(self.document.source, (coming - 1, coming))))
        self.pane.heading.setText(" · ".join(filter(None, [diff.summary, title])))
        if diff.signs:
            self.pane.show_diff(diff)
        elif self.pinned is not None and self.document.index == self.pinned:
            self.pane.show_message("Comparing with this step", "Choose another step to see how it differs.")
        elif self.pinned is None and self.document.steps[self.document.index].failed:
            self.pane.show_message("No change", "The pass failed, and left the IR as it was given.")
        else:
            self.pane.show_message(
                "No change", "The two steps differ at most in layout and in the names of values."
            )

    def _failed(self, cause: Diagnostic) -> None:
        self._asked = None
        self.pane.show_message("The steps cannot be compared", cause.message, error=True)

    def _shown(self) -> None:
        self._is_fresh = True
        self._show_selection(reveal=False)

    def _show_selection(self, reveal: bool) -> None:
        site = self.selection.site
        reveal &= not self.pane.view.hasFocus()
        if self._is_fresh and self.selection.is_settled:
            self._is_fresh, reveal = False, True
        self.pane.select(line_of(site), reveal, self.selection.other_lines)
