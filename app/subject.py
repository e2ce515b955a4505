"""What a command works on: one module of one input, with its steps."""

from dataclasses import dataclass, replace
from functools import cached_property

from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec, Step, Timeline
from irlens.passes.pipeline import format_pipeline
from irlens.passes.runner import Engine, PipelineRun


@dataclass(frozen=True)
class Choices:
    """The options that all commands share."""

    pipeline: tuple[PassSpec, ...] = ()
    engine: Engine = Engine()  # noqa: RUF009 (it is frozen)
    step: int | None = None
    function: str | None = None
    device: str | None = None
    replays: bool = False  # a reproducer's own pipeline comes first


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
    def start(self) -> int:
        """The step that the pipeline starts from."""
        return 0 if isinstance(self.source, str) else self._chosen_among(len(self.source.steps))

    @cached_property
    def timeline(self) -> PipelineRun:
        source, chosen = self.source, self.choices.step
        run = PipelineRun("", self.choices.pipeline, self.choices.engine, self.choices.device)
        if isinstance(source, str):
            run = replace(run, given=source).finished(chosen if chosen is not None and chosen >= 0 else None)
            return run if run.steps[-1].failed else run.up_to(self._chosen_among(len(run.steps)))
        if not run.coming:
            return replace(run, log=source, start=len(source.steps) - 1)
        return replace(run, given=source.text(self.start), log=source, start=self.start).finished()

    @cached_property
    def index(self) -> int:
        """The step to show."""
        return self.timeline.last if self.choices.pipeline else self.start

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
            raise InputError.of(self.errors[0])
        return self.timeline.text(self.index)

    def at_step(self, index: int) -> "Subject":
        earlier = replace(self)
        earlier.timeline, earlier.index = self.timeline.up_to(index), index
        return earlier

    def request(self, settings: tuple[tuple[str, str], ...] = ()) -> ViewRequest:
        return replace(self.timeline.request(self.index, self.text, self.choices.function), settings=settings)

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
