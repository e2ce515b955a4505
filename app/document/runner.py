"""Runs a pipeline in the worker, a pass at a time, and reruns only what a change affects."""

from collections import OrderedDict
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from irlens.app.document.pipeline import Pipeline
from irlens.app.document.step_command import with_input
from irlens.app.jobs import passes as jobs
from irlens.app.jobs.passes import Made, Plan
from irlens.app.worker.pool import Work, Workers
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec, Step
from irlens.passes.runner import Engine

_CACHED_CHARACTERS = 200_000_000
_Key = tuple[str, PassSpec, Engine, float]


class Runner(QObject):
    progressed = Signal()
    finished = Signal()

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self.pipeline = Pipeline()
        self.made: list[Made] = []
        self.positions: list[int] = []  # for each of `made`, its entry in the pipeline
        self.running: int | None = None  # the entry at work
        self._channel = workers.channel(Work.PASSES, "Running passes")
        self._cache: OrderedDict[_Key, tuple[Made, ...]] = OrderedDict()
        self._cached_characters = 0
        self.given = ""  # the text that the first pass gets
        self._start, self._engine, self._tool_built = 0, Engine(), 0.0

    @property
    def is_running(self) -> bool:
        return self.running is not None

    def wait(self, pipeline: Pipeline) -> None:
        """Holds a pipeline whose text has not arrived yet."""
        self._channel.drop()
        self.pipeline, self.made, self.positions = pipeline, [], []
        self.running = self._next_position()
        self.progressed.emit()

    def run(self, text: str, start: int, pipeline: Pipeline, engine: Engine) -> None:
        """`text` is that of step `start`."""
        self._channel.drop()
        self.pipeline, self.given, self._start, self._engine = pipeline, text, start, engine
        self.made, self.positions = [], []
        if engine.tool and pipeline.specs:
            self.running = self._next_position()
            self._channel.ask(partial(jobs.plan, pipeline.specs, engine), self._planned, self._failed)
            self.progressed.emit()
        else:
            self._planned(Plan(pipeline.specs, 0.0))

    def _planned(self, plan: Plan) -> None:
        self._tool_built = plan.tool_built
        if plan.specs != self.pipeline.specs:
            self.pipeline = self.pipeline.expanded(plan.specs)
        self._advance()

    def _advance(self) -> None:
        while (position := self._next_position()) is not None:
            text = self.made[-1].text if self.made else self.given
            spec, index = self.pipeline.entries[position].spec, self._start + len(self.made) + 1
            key = (text, spec, self._engine, self._tool_built)
            if key not in self._cache:
                job = partial(jobs.run, text, spec, index, self._engine)
                self._channel.label = f"Running {spec.name}"
                self._channel.ask(job, partial(self._ran, key, position), self._failed)
                break
            self._cache.move_to_end(key)
            self._append(position, self._cache[key])
        self.running = position
        self.progressed.emit()
        if position is None:
            self.finished.emit()

    def _next_position(self) -> int | None:
        if self.made and self.made[-1].step.failed:
            return None
        entries, first = self.pipeline.entries, self.positions[-1] + 1 if self.positions else 0
        return next((position for position in range(first, len(entries)) if entries[position].enabled), None)

    def _ran(self, key: _Key, position: int, stage: tuple[Made, ...]) -> None:
        if not stage[-1].step.failed:
            self._cache[key] = stage
            self._cached_characters += _size(stage)
            while self._cached_characters > _CACHED_CHARACTERS:
                self._cached_characters -= _size(self._cache.popitem(last=False)[1])
        self._append(position, stage)
        self._advance()

    def _failed(self, cause: Diagnostic) -> None:
        assert self.running is not None
        spec = self.pipeline.entries[self.running].spec
        step = Step(0, spec.name, failed=True, spec=spec, diagnostics=(cause,))
        self._append(self.running, (Made(step, self.made[-1].text if self.made else self.given),))
        self._advance()

    def _append(self, position: int, stage: tuple[Made, ...]) -> None:
        """A cached stage may have been made at another place in the pipeline."""
        given = f"step{self._start + len(self.made)}.mlir"
        for made in stage:
            index, command = self._start + len(self.made) + 1, with_input(made.step.command, given)
            self.made.append(replace(made, step=replace(made.step, index=index, command=command)))
            self.positions.append(position)


def _size(stage: tuple[Made, ...]) -> int:
    return sum(len(made.text) for made in stage)
