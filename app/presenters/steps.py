"""The step list: its rows, and moving from step to step."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Signal

from irlens.app.document.workbench import Workbench
from irlens.app.presenters.base import Presenter
from irlens.core.costs.wording import change_summary
from irlens.core.reading.logs.phases import dispatch_named, dispatch_of, dispatch_steps, phases_of
from irlens.core.records.comparison import Verdict
from irlens.core.records.steps import Step
from irlens.core.support.phrasing import counted
from irlens.views.steps.pane import StepsPane
from irlens.views.steps.rows import HOLDERS, Kind, Outlook, Row, log_rows, step_row

_SEARCH_FROM = 20  # steps


class StepsPresenter(Presenter):
    options_requested = Signal()

    def __init__(self, bench: Workbench, pane: StepsPane) -> None:
        super().__init__(bench)
        self.pane, self.outlook = pane, Outlook()
        self._shown = -1
        self._has_lost_row = False  # a rerun took the step on show away, and the cursor with it
        self.dispatch = ""
        self.has_failure = False
        self.document.opened.connect(self._reset)
        self.document.steps_changed.connect(self._narrow)
        self.document.options_changed.connect(self.refresh)
        self.document.index_changed.connect(self._show_step)
        bench.costs.changed.connect(pane.list.viewport().update)
        bench.checked.connect(self._mark)
        bench.dispatch_chosen.connect(self.choose_dispatch)
        pane.all_steps.clicked.connect(lambda: self.choose_dispatch(""))
        pane.list.badge_of = self._badge
        pane.search.textChanged.connect(self.refresh)
        pane.search.returnPressed.connect(self._go_to_match)
        pane.list.step_chosen.connect(self.document.go_to)
        pane.list.end_chosen.connect(self._show_end)
        pane.list.row_opened.connect(self._open)
        pane.details.line_chosen.connect(
            lambda line, column: self.selection.select_in_step(self.document.index - 1, line, column)
        )

    def refresh(self) -> None:
        self.outlook.sought = self.pane.search.text().lower().strip()
        self.outlook.function = self.document.options.function
        self.has_failure = any(step.failed for step in self.document.steps)
        self.pane.offer_search(len(self.document.steps) >= _SEARCH_FROM)
        self.pane.list.set_rows([*self._given_rows(), *self._pipeline_rows()])

    def choose_dispatch(self, name: str) -> None:
        """Leaves the steps that touch it, with its own in sight. A name that no step has leaves all."""
        dispatch, view = dispatch_named(name), self.pane.list
        steps = self.document.log.steps if self.document.log else ()
        own = [step for step in steps if dispatch and dispatch in (dispatch_of(step), step.function)]
        self.dispatch = dispatch_of(own[0]) if own else ""
        self._narrow()
        changing = {step.index for step in own if step.changed}
        for kind in ("phase", "dispatch"):
            shut = (row for row in view.rows if row.kind == kind and not row.is_open)
            self.outlook.toggled |= {row.key for row in shut if any(map(row.holds, changing))}
            self.refresh()
        view.show_step(self.document.index)
        if groups := [at for at, row in enumerate(view.rows) if own and row.kind == "dispatch"]:
            view.scroll_to_row(max(groups, key=lambda at: view.rows[at].changing))

    def _narrow(self) -> None:
        steps = self.document.steps
        touching = {step.index for step in dispatch_steps(steps, self.dispatch)} if self.dispatch else None
        self.outlook.only = touching
        self.pane.show_dispatch(self.dispatch)
        self._has_lost_row |= self._shown >= len(steps)
        self.refresh()

    def step(self, direction: int, only_changing: bool) -> None:
        def is_stop(step: Step) -> bool:
            is_eventful = step.changed or step.failed or step.index == 0
            is_skipped = any(row.holds(step.index) for row in shut)
            return self.outlook.admits(step) and (is_eventful or not only_changing) and not is_skipped

        nested = {phase.steps for phase in phases_of(self.document.steps) if phase.is_nested}
        phases = (row for row in self.pane.list.rows if row.kind == "phase" and not row.is_open)
        shut = [row for row in phases if any(row.last in each for each in nested)]  # folded away

        if not self._go_to_next(direction, is_stop):
            which = "earlier" if direction < 0 else "later"
            self.bench.remarked.emit(
                f"No {which} pass changes anything" if only_changing else f"No {which} step"
            )

    def go_to_failure(self) -> None:
        if not self._go_to_next(1, lambda step: step.failed):
            self.document.go_to(next(step.index for step in self.document.steps if step.failed))

    def toggle_folding(self) -> None:
        self.outlook.folds_unchanged = not self.outlook.folds_unchanged
        self.outlook.toggled.clear()
        self.refresh()
        self.pane.list.show_step(self.document.index)

    def _go_to_next(self, direction: int, is_stop: Callable[[Step], bool]) -> bool:
        steps, first = self.document.steps, self.document.index + direction
        for index in range(first, len(steps) if direction > 0 else -1, direction):
            if is_stop(steps[index]):
                self.document.go_to(index)
                return True
        return False

    def _go_to_match(self) -> None:
        if not self._go_to_next(1, self.outlook.admits):
            self.document.go_to(next((s.index for s in self.document.steps if self.outlook.admits(s)), -1))
        self.pane.list.setFocus()

    def _given_rows(self) -> Iterator[Row]:
        given = self.document.steps[: len(self.document.steps) - len(self.document.runner.run.made)]
        return log_rows(given, self.outlook) if self.document.log else map(step_row, given)

    def _pipeline_rows(self) -> Iterator[Row]:
        runner = self.document.runner
        stages: dict[int, list[Step]] = {}
        for position, made in zip(runner.positions, runner.run.made, strict=True):
            stages.setdefault(position, []).append(made.step)
        for position, entry in enumerate(runner.pipeline.entries):
            stage = stages.get(position, [])
            last = stage[-1] if stage else None
            yield from log_rows(stage[:-1], self.outlook)
            if last and self.outlook.admits(last):
                yield step_row(last, position)
            elif not last and self.outlook.sought in entry.spec.name:
                idle: Kind = "waiting" if entry.enabled else "off"
                kind: Kind = "running" if position == runner.running else idle
                yield Row(kind, entry.spec.name, position=position, spec=entry.spec)

    def _badge(self, index: int) -> str:
        """A pass's change of ops is known at once; the rest comes when it has been measured."""
        costs, made = self.bench.costs.all, self.document.made(index)
        now = costs[index] if index < len(costs) else None
        if now and index == 0:
            return "" if (ops := now.actual["ops"]) is None else counted(ops, "op")
        if now and (before := costs[index - 1]):
            return change_summary(before, now)
        change = made.op_change if made else None
        return ("+" if change > 0 else "−") + counted(abs(change), "op") if change else ""

    def _mark(self, verdicts: list[Verdict]) -> None:
        self.pane.list.verdicts = {each.step: each for each in verdicts}
        self.pane.list.viewport().update()

    def _show_step(self) -> None:
        document = self.document
        self.pane.details.show_step(document.steps[document.index], document.made(document.index) is not None)
        if document.index != self._shown or self._has_lost_row:
            is_first, self._shown, self._has_lost_row = self._shown < 0, document.index, False
            if is_first and document.index == 0:  # all phases are in sight at the start
                self.pane.list.show_step(0)
            else:
                self._reveal()

    def _show_end(self, index: int) -> None:
        self._shown = index
        self.document.go_to(index)
        self.pane.list.show_step(index)

    def _reveal(self) -> None:
        """A step that was asked for by itself comes out of its fold, and that out of its group and phase."""
        view = self.pane.list
        view.show_step(self.document.index)
        while view.shown_row >= 0 and (holder := view.rows[view.shown_row]).kind != "step":
            self._open(holder)
            view.show_step(self.document.index)

    def _open(self, row: Row) -> None:
        if row.kind in HOLDERS:
            self.outlook.toggled ^= {row.key}
            self.refresh()
        elif row.position is not None:
            self.options_requested.emit()

    def _reset(self) -> None:
        self.outlook.toggled.clear()
        self._shown, self.dispatch = -1, ""
        self.pane.search.clear()
        self.pane.details.show_step(None, False)
