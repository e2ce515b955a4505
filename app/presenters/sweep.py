"""The Sweep pane: several values for an option of one pass, of which a click applies one."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from irlens.app.document.workbench import Workbench
from irlens.app.jobs import inquiries as jobs
from irlens.app.pipeline import Entry
from irlens.app.presenters.inquiry import Inquiry, why_stopped
from irlens.app.presenters.registry import PaneCommand, register_pane
from irlens.app.worker.stream import stream
from irlens.core.records.comparison import Trial
from irlens.core.records.pass_values import passes_into_l1
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec
from irlens.views.widgets.holder import Holder

if TYPE_CHECKING:
    from irlens.views.compare.sweep import SweepPane


@register_pane(
    "sweep",
    "results",
    rank=60,
    commands=[
        PaneCommand("sweep", "Sweep an option of a pass", "W", lambda p: p.widget.pane.values.setFocus())
    ],
)
class SweepPresenter(Inquiry):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Sweeping")
        self.widget: Holder[SweepPane] = Holder("irlens.views.compare.sweep:SweepPane", self._connect)
        self._swept = (-1, "")  # the place among the passes that are on, and the option
        self._offered: tuple[PassSpec, ...] | None = None
        self.refresh_when_shown(self.widget)
        self.document.steps_changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.widget.isVisible() and self._offered != self.document.pipeline.specs:
            self._offered = self.document.pipeline.specs
            self.widget.pane.set_passes(self._offered)
            self.bench.list_passes()

    def subject(self) -> Hashable:
        """All but the value that is being varied."""
        document, (position, option) = self.document, self._swept
        passes = list(document.pipeline.specs)
        for spec in passes[position : position + 1]:
            passes[position] = replace(
                spec, options=tuple(each for each in spec.options if each[0] != option)
            )
        given = document.identity(document.start) if document.steps else None
        return given, tuple(passes), document.options.engine, document.target

    def outdated(self) -> None:
        self.widget.pane.show_trials(())

    def _connect(self, pane: SweepPane) -> None:
        pane.sweep_requested.connect(self._sweep)
        self.bench.passes_listed.connect(pane.set_known_passes)
        pane.pass_chosen.connect(self._apply)
        pane.placing_requested.connect(self._place_in_l1)

    def _sweep(self, position: int, option: str, values: list[str]) -> None:
        document, pane, trials = self.document, self.widget.pane, list[Trial]()

        def arrived(more: list[Trial], is_last: bool) -> None:
            trials.extend(more)
            pane.show_trials(trials)

        def stopped(cause: Diagnostic) -> None:
            spec, why = document.pipeline.specs[position], why_stopped("The sweep", cause)
            for value in values[len(trials) :]:
                trials.append(Trial(value, position, spec.with_option(option, value), None, why))
            pane.show_trials(trials)

        def ask() -> None:
            given, engine = document.source(document.start), document.options.engine
            passes = document.pipeline.specs
            job = partial(jobs.sweep, given, passes, position, option, values, engine, document.target)
            stream(self.channel, job, arrived, stopped)

        self._swept = position, option
        pane.show_trials(())
        self.begin(ask)

    def _place_in_l1(self) -> None:
        pipeline = self.document.pipeline
        end, added = len(pipeline.entries), map(Entry, passes_into_l1(pipeline.specs))
        self.document.set_pipeline(pipeline.spliced(end, end, *added), None)

    def _apply(self, position: int, spec: PassSpec) -> None:
        document, pipeline = self.document, self.document.pipeline
        place = pipeline.positions[position]
        is_at_end = document.index == len(document.steps) - 1 or document.runner.is_running
        document.set_pipeline(
            pipeline.spliced(place, place + 1, Entry(spec)), None if is_at_end else document.index
        )
