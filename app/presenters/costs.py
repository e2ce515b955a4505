"""The Costs pane: the curves, the ops behind a jump, and blame."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from irlens.app.document.workbench import Workbench
from irlens.app.jobs import inquiries as jobs
from irlens.app.presenters.inquiry import Inquiry, why_stopped
from irlens.app.presenters.registry import PaneCommand, register_pane
from irlens.app.worker.pool import Work
from irlens.core.records.costs import COSTS, Blame, Jump
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.source import Site
from irlens.core.support.phrasing import counted
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.costs.pane import CostsPane

_MOST_MARKED = 200


@register_pane(
    "costs",
    "results",
    rank=30,
    commands=[
        PaneCommand("costs", "Costs of each step", "9", lambda p: p.costs.resume()),
        PaneCommand("blame-cost", "Blame the cost", "Shift+B", lambda p: p.blame_cost()),
        PaneCommand(
            "blame-op",
            "Blame the selected op",
            "B",
            lambda p: p.blame_selection(),
            lambda p: p.selection.site,
        ),
    ],
    buttons={"blame-op": "Blame the selected op", "copy-blame": "Copy as Markdown"},
)
class CostsPresenter(Inquiry):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Looking for the cause")
        self.widget: Holder[CostsPane] = Holder("irlens.views.costs.pane:CostsPane", self._connect)
        self.costs = bench.costs
        self.blame: Blame | None = None
        self._to_mark: tuple[int, tuple[Site, ...], str] | None = None
        self._says_stopped = False
        self._jumps = bench.workers.channel(Work.COSTS, "Finding the ops")
        self.refresh_when_shown(self.widget)
        self.costs.changed.connect(self.refresh)
        self.document.index_changed.connect(self._show_step)
        self.document.steps_changed.connect(self._jumps.drop)
        self.selection.indexed.connect(self._mark)

    def refresh(self) -> None:
        if not self.widget.isVisible():
            return
        pane, stopped = self.widget.pane, self.costs.stopped
        if self.document.steps and len(self.costs.all) == len(self.document.steps):
            pane.show_costs(self.document.steps, self.costs.all)
            self._show_step()
        else:
            pane.show_empty("Waiting for the input…")
        if stopped and not self.blame:
            pane.show_busy(f"{why_stopped('Measuring', stopped)} Press 9 to go on.")
        elif self._says_stopped:
            pane.show_blame(self.blame)
        self._says_stopped = bool(stopped)

    def blame_cost(self, cost: str | None = None) -> None:
        """By default, the one that is chosen in the pane."""
        self.begin(partial(self._ask, cost or self.widget.pane.chart.cost))

    def blame_selection(self) -> None:
        if self.selection.op is not None and self.document.page:
            self.begin(partial(self._ask, self.selection.op, self.document.page.index))

    def outdated(self) -> None:
        self.blame = None
        self.widget.pane.show_blame(None)

    def _connect(self, pane: CostsPane) -> None:
        pane.step_chosen.connect(self.document.go_to)
        pane.jump_chosen.connect(self._find_ops)
        pane.blame_requested.connect(self.blame_cost)
        pane.sites_chosen.connect(lambda step, sites: self._show_ops(step, sites, "The blame is about"))

    def _show_step(self) -> None:
        if self.widget.isVisible():
            self.widget.pane.set_step(self.document.index)

    def _step_to_blame(self, cost: str | int) -> int:
        """The one on show; but a cost that is only predicted there is asked about where it has come true."""
        index, costs = self.document.index, self.costs.all
        now = costs[index]
        is_whole = self.document.made(len(costs) - 1) and not self.document.steps[-1].failed
        is_to_come = now and isinstance(cost, str) and now.is_predicted(cost) and not now.actual[cost]
        return len(costs) - 1 if is_to_come and is_whole else index

    def _ask(self, asked: str | int, last: int | None = None) -> None:
        document, pane = self.document, self.widget.pane
        last = self._step_to_blame(asked) if last is None else last
        known = [each for each in self.costs.all[: last + 1] if each]
        costs = known if len(known) > last and not document.made(last) else None
        job = partial(jobs.blame, document.timeline(last), asked, document.target, costs)
        self.blame = None
        pane.show_busy(f"Looking for the cause, up to step {last}…")
        self.channel.ask(job, self._blamed, lambda cause: pane.show_busy(why_stopped("Blame", cause)))

    def _blamed(self, blame: Blame) -> None:
        self.blame = blame
        self.widget.pane.show_blame(blame)

    def _find_ops(self, step: int, cost: str) -> None:
        def arrived(jump: Jump) -> None:
            title, name = COSTS[cost].title, document.steps[step].name
            if jump.added:
                self._show_ops(step, jump.added, f"{title}: the change in `{name}` comes from")
            elif jump.removed:
                self._show_ops(step - 1, jump.removed, f"{title}: the next pass, `{name}`, does away with")
            else:
                self.bench.remarked.emit(f"{title}: no single op stands behind this change")

        document = self.document
        sources = document.source(step - 1), document.source(step)
        job = partial(jobs.jump, *sources, cost, document.target, document.passes_after(step))
        self._jumps.ask(
            job, arrived, lambda cause: self.bench.remarked.emit(why_stopped("Finding the ops", cause))
        )

    def _show_ops(self, step: int, sites: tuple[Site, ...], lead: str) -> None:
        self._to_mark = step, sites, lead
        self.document.go_to(step)
        if self.selection.ops and not self.document.is_turning:
            self._mark()

    def _mark(self) -> None:
        """Selects them all, the costliest first, and lists them among the findings."""
        page = self.document.page
        if not (self._to_mark and page) or self.document.is_turning:
            return
        (step, sites, lead), self._to_mark = self._to_mark, None
        if page.index == step:
            sentence = f"{lead} {counted(len(sites), 'op')}."
            marks = tuple(map(Mark, sites[:_MOST_MARKED]))
            self.bench.findings.post("costs", [Finding("cost", Role.WARNING, sentence, marks)])
            self.selection.select(sites[0].op, [site.op for site in sites[1:]])
            self.bench.remarked.emit(sentence.replace("`", ""))
