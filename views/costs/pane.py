"""The Costs pane: the curves, and beside them who is to blame for one."""

from collections.abc import Sequence

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QPushButton, QScrollArea, QTextBrowser, QWidget

from irlens.core.records.costs import COSTS, Blame, Costs
from irlens.core.records.source import Site
from irlens.core.records.steps import Step
from irlens.core.support.phrasing import uncapitalized
from irlens.views.compare.parts import StackedPane
from irlens.views.costs.chart import Chart
from irlens.views.costs.curves import Curves
from irlens.views.theme import current, switch
from irlens.views.widgets.layouts import column, row, split
from irlens.views.widgets.markup import coloured, link_markup, sentence_markup

_HINT = "Click a jump for the ops behind it. Blame finds its cause by rerunning without earlier passes."
_PREDICTED = "Dashes, ≈ and ( ) mark what bufferization is predicted to add."


class CostsPane(StackedPane):
    step_chosen = Signal(int)
    jump_chosen = Signal(int, str)  # after `step_chosen`, with the cost's name
    blame_requested = Signal(str)
    sites_chosen = Signal(int, object)  # a step, and a tuple of sites in its text

    def __init__(self) -> None:
        super().__init__("No costs yet", "Open a program or a log.")
        self.chart, self.blame_button, self.answer = Chart(), QPushButton(), QTextBrowser(openLinks=False)
        self._blame: Blame | None = None
        self._message = ""
        self._places: list[tuple[int, tuple[Site, ...]]] = []
        self.chart.step_chosen.connect(self.step_chosen)
        self.chart.jump_chosen.connect(self.jump_chosen)
        self.chart.cost_chosen.connect(self._name_button)
        self.blame_button.clicked.connect(lambda: self.blame_requested.emit(self.chart.cost))
        self.answer.anchorClicked.connect(self._follow)
        self.answer.setAccessibleName("Blame")
        switch().changed.connect(self._write_answer)

        scroller, side = QScrollArea(widgetResizable=True), QWidget()
        scroller.setWidget(self.chart)
        side.setLayout(column(self.blame_button, self.answer, margins=(10, 8, 8, 4), spacing=6))
        splitter = split(scroller, side, sizes=[900, 340], collapsible=True)
        splitter.setStretchFactor(0, 1)
        self.content.setLayout(row(splitter))

    def show_costs(self, steps: Sequence[Step], costs: Sequence[Costs | None]) -> None:
        if steps:
            self.chart.show_curves(Curves(steps, costs))
            self._write_answer()
            self.show_content()

    def set_step(self, step: int) -> None:
        self.chart.step = step
        self.chart.update()

    def show_blame(self, blame: Blame | None) -> None:
        self._blame, self._message = blame, ""
        self._write_answer()

    def show_busy(self, text: str) -> None:
        """In the place of the blame: progress, or why there is none."""
        self._blame, self._message = None, text
        self._write_answer()

    def _name_button(self, cost: str) -> None:
        self.blame_button.setText(f"Blame: {uncapitalized(COSTS[cost].title)}")

    def _write_answer(self) -> None:
        theme, blame, curves = current(), self._blame, self.chart.curves
        if blame is None:
            keys = [_PREDICTED] if curves and curves.has_predicted else []
            hints = [self._message] if self._message else [_HINT, *keys, curves.note() if curves else ""]
            parts = [coloured(each, theme.muted) for each in hints if each]
        else:
            causes = (*blame.causes, *blame.enablers)
            self._places = [
                (blame.step or 0, blame.sites),
                *((each.sites_step, each.sites) for each in causes),
            ]
            parts = [sentence_markup(each) for each in blame.sentences]
            for number, (_, sites) in enumerate(self._places):
                parts[number] += f" {link_markup(str(number), 'Show')}" * bool(sites)
        at = self.answer.verticalScrollBar().value()
        self.answer.setHtml("".join(f'<p style="margin:0 0 6px">{each}</p>' for each in parts))
        self.answer.verticalScrollBar().setValue(at)

    def _follow(self, link: QUrl) -> None:
        self.sites_chosen.emit(*self._places[int(link.toString())])
