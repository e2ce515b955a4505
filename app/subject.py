"""What a command works on: one module of one input, with its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from irlens.core.bufferization.view.history import since_bufferization
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step, Timeline
from irlens.passes.pipeline import format_pipeline
from irlens.passes.runner import Engine, PipelineRun, expand_pipeline, run_pipeline, runs_built_in


@dataclass(frozen=True)
class Choices:
    """The options that all commands share."""

    pipeline: tuple[PassSpec, ...] = ()
    engine: Engine = Engine()  # noqa: RUF009 (it is frozen)
    step: int | None = None
    function: str | None = None
    device: str | None = None


@dataclass(frozen=True)
class Branch:
    """A log up to one of its steps, continued by a pipeline's steps."""

    log: Timeline
    at: int
    run: Timeline

    @cached_property
    def steps(self) -> Sequence[Step]:
        added = [replace(step, index=self.at + step.index) for step in self.run.steps[1:]]
        return [*self.log.steps[: self.at + 1], *added]

    def text(self, index: int) -> str:
        return self.log.text(index) if index <= self.at else self.run.text(index - self.at)


@dataclass
class Subject:
    """Passes run when their steps are first asked for, and only up to the chosen step.

    On a log, the chosen step is the one that a pipeline branches off from.
    """

    file: str
    module: int  # counted from 0 among the file's `// -----` parts
    source: str | Timeline  # IR text, or a log
    choices: Choices

    @cached_property
    def passes(self) -> tuple[PassSpec, ...]:
        return expand_pipeline(self.choices.pipeline, self.choices.engine)

    @cached_property
    def start(self) -> int:
        """The step that the pipeline starts from."""
        return 0 if isinstance(self.source, str) else self._chosen_among(len(self.source.steps))

    @cached_property
    def timeline(self) -> Timeline:
        engine = self.choices.engine
        if isinstance(self.source, str):
            chosen = self.choices.step
            run = run_pipeline(
                self.source, self.passes, engine, chosen if chosen is not None and chosen >= 0 else None
            )
            if run.steps[-1].failed:
                return run
            count = self._chosen_among(len(run.steps)) + 1
            return PipelineRun(run.steps[:count], run.texts[:count])
        if not self.passes:
            return self.source
        return Branch(
            self.source, self.start, run_pipeline(self.source.text(self.start), self.passes, engine)
        )

    @property
    def index(self) -> int:
        """The step to show."""
        return len(self.timeline.steps) - 1 if self.passes else self.start

    @property
    def failure(self) -> Step | None:
        """The pass of the pipeline that failed, if one did. A failure recorded in a log is not one."""
        last = self.timeline.steps[self.index]
        return last if last.failed and self.index > self.start else None

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        """Those of the failure."""
        messages = self.diagnostics(self.failure) if self.failure else []
        return tuple(each for each in messages if each.severity == "error")

    @property
    def text(self) -> str:
        """The text of the step to show; an error if the pipeline did not get there."""
        if self.failure:
            cause = self.errors[0]
            raise InputError(cause.message, cause.line, cause.column, cause.file)
        return self.timeline.text(self.index)

    def at_step(self, index: int) -> "Subject":
        if isinstance(self.source, str):
            return replace(self, choices=replace(self.choices, step=index))
        if not self.passes or index <= self.start:
            return replace(self, choices=replace(self.choices, step=index, pipeline=()))
        done = tuple(step.spec for step in self.timeline.steps[self.start + 1 : index + 1] if step.spec)
        return replace(self, choices=replace(self.choices, pipeline=done))

    def request(self, settings: tuple[tuple[str, str], ...] = ()) -> ViewRequest:
        text, index, spec = self.text, self.index, self.timeline.steps[self.index].spec
        made_by = spec if index > self.start and spec and runs_built_in(spec, self.choices.engine) else None
        done = [step for step in self.timeline.steps[self.start + 1 : index + 1] if step.spec]
        past = [
            (self.timeline.text(step.index - 1), step.spec, runs_built_in(step.spec, self.choices.engine))
            for step in done
            if step.spec
        ]
        return ViewRequest(
            text,
            function=self.choices.function,
            next_passes=self.passes[len(done) :],
            previous_text=self.timeline.text(index - 1) if made_by else None,
            made_by=made_by,
            device=self.choices.device,
            settings=settings,
            history=since_bufferization(past),
        )

    def caption(self) -> str:
        step = self.timeline.steps[self.index]
        parts = [self.file, f"step {step.index}: {step.name}", format_pipeline(self.choices.pipeline)]
        return " · ".join(filter(None, parts))

    def text_name(self, index: int) -> str:
        """What messages call a step's text, whose lines are the file's only at step 0 of plain IR."""
        return self.file if index == 0 and isinstance(self.source, str) else f"{self.file}@step{index}"

    def diagnostics(self, step: Step) -> list[Diagnostic]:
        """A pipeline step's messages, which point into the text that its pass was given."""
        given = self.text_name(step.index - 1)
        return [each.in_file(given if each.line else self.file) for each in step.diagnostics]

    def _chosen_among(self, count: int) -> int:
        step = count - 1 if self.choices.step is None else self.choices.step
        if not -count <= step < count:
            raise InputError(f"there is no step {step}; the steps are 0 to {count - 1}", file=self.file)
        return step % count
