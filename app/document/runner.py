"""Drives a pipeline from the window: a job at a time in the worker, and only those that a change affects."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from irlens.app.jobs.passes import with_op_changes
from irlens.app.pipeline import Pipeline
from irlens.app.worker.pool import Work, Workers
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import Step
from irlens.passes.runner import Job, PipelineRun, StageCache
from irlens.passes.stages import Made, Stage


class Runner(QObject):
    progressed = Signal()
    finished = Signal()

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self.pipeline, self.run = Pipeline(), PipelineRun("")
        self.positions: list[int] = []  # for each step that has been made, its entry in the pipeline
        self.running: int | None = None  # the entry at work
        self._channel = workers.channel(Work.PASSES, "Running passes")
        self._cache = StageCache()

    @property
    def is_running(self) -> bool:
        return self.running is not None

    def begin(self, pipeline: Pipeline, run: PipelineRun, has_text: bool = True) -> None:
        """A pipeline whose text has not arrived yet is only held."""
        self._channel.drop()
        self.pipeline = pipeline.unplanned
        self.run, self.positions = replace(run, coming=self.pipeline.specs), []
        if has_text:
            self._advance()
        else:
            self.running = self._next_position() if self.run.coming else None
            self.progressed.emit()

    def _advance(self) -> None:
        while (job := self.run.next_job()) and (stage := self._cache.get(self.run, job)):
            self._take(stage)
        self.running = self._next_position() if job else None
        if job:
            self._channel.label = f"Running {self.run.coming[0].name}"
            counted = partial(with_op_changes, job, self.run.text(self.run.last))
            self._channel.ask(counted, partial(self._ran, job), self._failed)
        self.progressed.emit()
        if not job:
            self.finished.emit()

    def _next_position(self) -> int:
        return self.pipeline.positions[-len(self.run.coming)]

    def _take(self, stage: Stage) -> None:
        position, self.run = self._next_position(), self.run.after(stage)
        self.positions += [position] * (len(self.run.made) - len(self.positions))
        if stage.expansions:
            self.pipeline = self.pipeline.expanded(position, stage.expansions, stage.tool_built is None)

    def _ran(self, job: Job, stage: Stage) -> None:
        self._cache.put(self.run, job, stage)
        self._take(stage)
        self._advance()

    def _failed(self, cause: Diagnostic) -> None:
        spec = self.run.coming[0]
        step = Step(0, spec.name, failed=True, spec=spec, diagnostics=(cause,))
        self._take(Stage((Made(step, self.run.text(self.run.last)),)))
        self._advance()
