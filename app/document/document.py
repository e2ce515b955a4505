"""The input, the pipeline, the steps that they give, and which of those is on show."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from irlens.app.document.input_file import InputFile
from irlens.app.document.runner import Runner
from irlens.app.jobs.opening import IrFile, LogFile, LogStep, Module, TextSource, read_step
from irlens.app.pipeline import Entry, Pipeline
from irlens.app.worker.pool import Work, Workers
from irlens.core.reading.logs.failure import root_failure
from irlens.core.records.arrays import Arrays
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec, Step
from irlens.passes.runner import Engine, PipelineRun, input_step
from irlens.passes.stages import Made
from irlens.views.code.listing import Listing


@dataclass(frozen=True, slots=True)
class Options:
    """What the user has chosen, besides the pipeline and the step."""

    engine: Engine = Engine()  # noqa: RUF009 (it is frozen)
    module: int = 0
    function: str | None = None
    device: str | None = None
    arrays: Arrays = Arrays()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True, slots=True)
class Page:
    """A step whose text has arrived."""

    index: int
    text: str
    listing: Listing


class Document(QObject):
    opened = Signal()  # another input: nothing that was on show applies any more
    steps_changed = Signal()
    index_changed = Signal()
    page_changed = Signal()
    options_changed = Signal()
    failed = Signal(Diagnostic)

    def __init__(self, workers: Workers, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.input = InputFile(workers, self)
        self.runner = Runner(workers, self)
        self.options = Options()
        self.steps: Sequence[Step] = ()
        self.index = 0
        self.start = 0  # the step that the pipeline starts from
        self.page: Page | None = None
        self._wanted: int | None = None  # a step that may still be to come; None for the last
        self._first_start: int | None = None
        self._direction = 1
        self._earlier: list[tuple[Pipeline, int, int]] = []  # each with its start and the step on show
        self._asked: tuple[int, TextSource] | None = None
        self._pages = workers.channel(Work.TEXT, keep=24)
        self._branching = workers.channel(Work.TEXT)
        self.input.changed.connect(self._input_changed)
        self.runner.progressed.connect(self._collect_steps)

    def reset(
        self, pipeline: Pipeline, options: Options, step: int | None = None, start: int | None = None
    ) -> None:
        """Call it on opening another input. A log branches at `start`, or else at `step`."""
        for channel in (self._pages, self._branching):
            channel.drop()
            channel.forget()
        self.options, self._wanted, self._first_start = options, step, start
        self.steps, self.index, self.start, self.page, self._asked = (), 0, 0, None, None
        self._earlier = []
        self.runner.begin(pipeline, PipelineRun(""), has_text=False)
        self.opened.emit()
        self.options_changed.emit()

    @property
    def pipeline(self) -> Pipeline:
        return self.runner.pipeline

    @property
    def is_turning(self) -> bool:
        """Whether the page on show is about to be replaced."""
        return self._pages.is_busy

    @property
    def awaits_step(self) -> bool:
        """Whether the step that is wanted is still being made."""
        is_to_come = self._wanted is None or not 0 <= self._wanted < len(self.steps)
        return is_to_come and self.runner.is_running

    @property
    def log(self) -> LogFile | None:
        return self.input.content if isinstance(self.input.content, LogFile) else None

    @property
    def modules(self) -> tuple[Module, ...]:
        return self.input.content.modules if isinstance(self.input.content, IrFile) else ()

    @property
    def module(self) -> Module | None:
        return self.modules[min(self.options.module, len(self.modules) - 1)] if self.modules else None

    @property
    def likely_next(self) -> int | None:
        """The next step that changes something, in the direction in which the user is going."""
        ahead = range(
            self.index + self._direction, len(self.steps) if self._direction > 0 else 0, self._direction
        )
        return next((index for index in ahead if self.steps[index].changed), None)

    def made(self, index: int) -> Made | None:
        """None for the input and for the steps of a log."""
        offset = index - self.start - 1
        return self.runner.run.made[offset] if 0 <= offset < len(self.runner.run.made) else None

    def source(self, index: int) -> TextSource:
        if made := self.made(index):
            return made.text
        return LogStep(self.log.log, index) if self.log else self.module.text if self.module else ""

    @property
    def target(self) -> tuple[str | None, str | None]:
        return self.options.function, self.options.device

    @property
    def signature(self) -> Hashable:
        """It differs once any step does, or what the steps are measured for. A log may grow."""
        made = tuple((each.step.spec, each.text) for each in self.runner.run.made)
        return self.identity(0), self.start if made else None, made, self.target, self.options.arrays.inputs

    def identity(self, index: int) -> Hashable:
        """It is the same for as long as the step's text is, also while a log grows."""
        return (self.log.edition, index) if self.log and not self.made(index) else self.source(index)

    def timeline(self, last: int | None = None) -> PipelineRun:
        """The steps up to `last`, or all of them, in a form that can be sent to a worker."""
        run = self.runner.run
        return run if last is None or not self.steps else run.up_to(last)

    def passes_after(self, index: int) -> tuple[PassSpec, ...]:
        return self.runner.run.passes_after(index)

    def steps_before(self, position: int) -> int:
        """How many the passes before that place have made. A tool's named pipeline makes many."""
        return sum(each < position for each in self.runner.positions)

    def given_to(self, index: int) -> str:
        """The text that a step's command reads."""
        return self.runner.run.text(input_step(self.steps[index].command))

    def position_after(self, index: int) -> int:
        """Where in the pipeline a pass goes that is to follow that step."""
        return self.runner.positions[index - self.start - 1] + 1 if self.made(index) else 0

    def request(self) -> ViewRequest | None:
        return self.request_at(self.page.index, self.page.text) if self.page else None

    def request_at(self, index: int, text: str) -> ViewRequest:
        return self.runner.run.request(index, text, self.options.function)

    def placed(self, cause: Diagnostic) -> Diagnostic:
        """A message about the text on show, named as the command line would name it."""
        return cause.in_file(self.text_name) if cause.line else cause

    @property
    def text_name(self) -> str:
        return self.input.name + ("" if self.index == 0 and not self.log else f"@step{self.index}")

    def caption(self) -> str:
        step = f"step {self.index}: {self.steps[self.index].name}" if self.steps else ""
        return " · ".join(filter(None, [self.input.name, step, self.pipeline.text]))

    def go_to(self, index: int) -> None:
        if 0 <= index < len(self.steps):
            self._wanted, self._direction = index, -1 if index < self.index else 1
            self._settle()

    def choose(self, options: Options) -> None:
        before, self.options = self.options, options
        if options.engine != before.engine:
            self._run(self.pipeline.retyped(self.pipeline.text))
        elif options.module != before.module:
            self.options = replace(options, function=None)
            self._run(self.pipeline)
        elif options.device != before.device:
            self._run(self.pipeline)
        self.options_changed.emit()

    def choose_module_at(self, line: int) -> None:
        number = sum(module.first_line <= line for module in self.modules[1:])
        self.choose(replace(self.options, module=number))

    def set_pipeline(self, pipeline: Pipeline, show: int | None, branch_here: bool = False) -> None:
        """On a log, a new pipeline branches off from the step on show."""
        if pipeline.entries != self.pipeline.entries:
            self._earlier.append((self.pipeline, self.start, self.index))
        if self.log and (not self.pipeline.entries or branch_here):
            self.start = self.index
        self._wanted = show if pipeline.entries else self.start
        self._run(pipeline)

    def insert(self, specs: Sequence[PassSpec]) -> None:
        """Adds passes after the step on show, and shows their result."""
        position, is_earlier = self.position_after(self.index), self.index < self.start
        follows_passes = self.pipeline.entries and not is_earlier
        before = self.start + self.steps_before(position) if follows_passes else self.index
        pipeline = self.pipeline.spliced(position, position, *map(Entry, specs))
        is_last = not is_earlier and position == len(self.pipeline.entries)  # a pass may stand for many
        self.set_pipeline(pipeline, None if is_last else before + len(specs), is_earlier)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def undo(self) -> None:
        """Back to the pipeline before the last change, and to the step that was on show then."""
        pipeline, self.start, self._wanted = self._earlier.pop()
        self._run(pipeline)

    def _input_changed(self) -> None:
        if self.log:
            last = len(self.log.steps) - 1
            is_branching = not self.steps and self.pipeline.entries
            if is_branching and self._first_start is not None:
                self.start = self._first_start
            elif is_branching:  # as on the command line, the step is where to branch
                self.start, self._wanted = self._within(self._wanted, last + 1), None
            elif not self.steps and self._wanted is None:
                failed = root_failure(self.log.steps)
                self._wanted = failed.index if failed else 0
            elif self._wanted == len(self.steps) - 1 and not self.pipeline.entries:
                self._wanted = None  # whoever watches the end of a growing log stays at its end
            self.start = min(self.start, last)
        else:
            self.start = 0
        self._run(self.pipeline)

    def _run(self, pipeline: Pipeline) -> None:
        self._branching.drop()
        run = PipelineRun(
            self.module.text if self.module else "", (), self.options.engine, self.options.device
        )
        if self.log:
            run = replace(
                run, log=self.log.log, start=self.start if pipeline.entries else len(self.log.steps) - 1
            )
        self.runner.begin(pipeline, run, has_text=bool(self.module))
        if self.log and pipeline.specs:
            self._branching.ask(
                partial(read_step, self.source(self.start)),
                lambda read: self.runner.begin(pipeline, replace(run, given=read[0])),
                self.failed.emit,
            )

    def _collect_steps(self) -> None:
        given: Sequence[Step] = [Step(0, "input")] if self.module else ()
        if self.log:
            given = self.log.steps[: self.start + 1] if self.pipeline.entries else self.log.steps
        self.steps = [*given, *(made.step for made in self.runner.run.made)]
        self.index = min(self.index, max(len(self.steps) - 1, 0))
        self.steps_changed.emit()
        self._settle()

    def _settle(self) -> None:
        """Moves to the wanted step, unless that is still to come and there is something to look at."""
        if not self.steps:
            return
        if not self.awaits_step:
            self.index = self._within(self._wanted, len(self.steps))
        elif self.page:
            return
        self.index_changed.emit()
        if (asked := (self.index, self.source(self.index))) != self._asked:
            self._asked = asked
            self._pages.ask(partial(read_step, asked[1]), partial(self._arrived, self.index), self._unread)

    @staticmethod
    def _within(step: int | None, count: int) -> int:
        return count - 1 if step is None else max(0, count + step) if step < 0 else min(step, count - 1)

    def _arrived(self, index: int, read: tuple[str, Listing]) -> None:
        if not (self.page and (self.page.index, self.page.text) == (index, read[0])):
            self.page = Page(index, *read)
            self.page_changed.emit()
            if self.likely_next is not None:
                self._pages.prepare(partial(read_step, self.source(self.likely_next)))

    def _unread(self, cause: Diagnostic) -> None:
        self._asked = None
        self.failed.emit(cause)
