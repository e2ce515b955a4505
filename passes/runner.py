"""The one driver of pipelines. The command line does each job at once, and the window in a worker."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile

from cachetools import LRUCache

from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec, Step, Timeline, is_bufferizer, is_patched
from irlens.passes.families import listed
from irlens.passes.stages import Engine, Made, Passes, Stage, expand_pipelines, run_pass, run_whole

__all__ = ["STEP_FILE", "Engine", "Job", "PipelineRun", "StageCache", "input_step", "run_pipeline"]

Job = partial[Stage]
STEP_FILE = re.compile(r"(?<= )step(-?\d+)\.mlir(?= |$)")  # how a step's command names its input
_CACHED_CHARACTERS = 200_000_000


@dataclass(frozen=True)
class PipelineRun:
    """A `Timeline`: the input, or a log up to step `start`, and then what the passes have made so far."""

    given: str  # the text of step `start`, which a log that no pass goes on from may leave out
    coming: Passes = ()
    engine: Engine = Engine()  # noqa: RUF009 (it is frozen)
    device: str | None = None
    log: Timeline | None = None
    start: int = 0
    made: tuple[Made, ...] = ()
    tool_built: float | None = None  # None until the named pipelines have been spelled out
    notes: tuple[Diagnostic, ...] = ()  # a planner's, which go on the next step
    alone: Made | None = None  # what the tool made of the next pass by itself, to be confirmed

    @cached_property
    def steps(self) -> Sequence[Step]:
        first = self.log.steps[: self.start + 1] if self.log else [Step(0, "input")]
        return [*first, *(each.step for each in self.made)]

    @property
    def last(self) -> int:
        return self.start + len(self.made)

    def text(self, index: int) -> str:
        if index > self.start:
            return self.made[index - self.start - 1].text
        return self.log.text(index) if self.log and not (index == self.start and self.given) else self.given

    def patch(self, index: int) -> tuple[str, str] | None:
        return self.log.patch(index) if is_patched(self.log) and index <= self.start else None

    def passes_after(self, index: int) -> Passes:
        done = (each.step.spec for each in self.made[index - self.start :] if each.step.spec)
        return (*done, *self.coming) if index >= self.start else ()

    def up_to(self, index: int) -> "PipelineRun":
        if index < self.start:
            return PipelineRun("", (), self.engine, self.device, self.log, index)
        made = self.made[: index - self.start]
        return replace(self, made=made, coming=self.passes_after(index), notes=(), alone=None)

    def request(self, index: int, text: str, function: str | None) -> ViewRequest:
        """What a view needs to know of that step."""
        request = ViewRequest(text, function, self.passes_after(index), device=self.device)
        done = self.made[: index - self.start] if self.start < index <= self.last else ()
        if not done:
            return replace(request, log_step=(self.log, index)) if self.log else request
        if (last := done[-1].step).failed:  # it is still to come, as far as the text goes
            return replace(request, next_passes=(_bare(last), *request.next_passes))
        request = replace(request, made_by=last.spec if done[-1].built_in else None)
        if not self.engine.prints_steps:  # the view reads this step alone
            return request
        starts = [at for at, each in enumerate(done) if is_bufferizer(each.step.name)]
        since = done[starts[-1] :] if starts else ()
        history = tuple((self.text(each.step.index - 1), _bare(each.step)) for each in since)
        request = replace(request, history=history, by_tool=bool(since) and not since[0].built_in)
        return replace(request, previous_text=self.text(index - 1)) if request.made_by else request

    def next_job(self) -> Job | None:
        """None once every pass has run, or one has failed."""
        if not self.coming or (self.made and self.made[-1].step.failed):
            return None
        if self.tool_built is None and (self.engine.tool or any(map(_is_named_pipeline, self.coming))):
            return partial(expand_pipelines, self.coming, self.engine)
        if self.alone:
            first = self.last - len(earlier := self._by_the_tool())
            specs = (*(each.step.spec for each in earlier if each.step.spec), self.coming[0])
            return partial(run_whole, self.text(first), specs, self.engine, self.alone, len(earlier))
        given = self.made[-1].result if self.made else self.text(self.start)
        return partial(run_pass, given, self.coming[0], self.engine, device=self.device)

    def after(self, stage: Stage) -> "PipelineRun":
        """With the result of `next_job`."""
        if not stage.made:
            coming = sum(stage.expansions, ()) + self.coming[len(stage.expansions) :]
            built = stage.tool_built or self.tool_built or 0.0
            return replace(self, coming=coming, tool_built=built, notes=self.notes + stage.notes)
        first, *others = stage.made
        is_tools = bool(first.step.command) and not (first.built_in or others or self.alone)
        if is_tools and (first.step.failed or len(self.coming) == 1) and self._by_the_tool():
            return replace(self, alone=first)
        first = replace(first, step=replace(first.step, diagnostics=self.notes + first.step.diagnostics))
        made = (self._numbered(each, at) for at, each in enumerate([first, *others], self.last + 1))
        return replace(self, made=(*self.made, *made), coming=self.coming[1:], notes=(), alone=None)

    def finished(self, last_step: int | None = None, cache: "StageCache | None" = None) -> "PipelineRun":
        """It ends with the first step that fails, or at `last_step`."""
        run = self
        while (job := run.next_job()) and (job.func is expand_pipelines or run.last != last_step):
            stage = (cache and cache.get(run, job)) or job()
            if cache:
                cache.put(run, job, stage)
            run = run.after(stage)
            if last_step is not None and run.last > last_step:  # a tool's named pipeline makes many at once
                return run.up_to(last_step)
        return run

    def _by_the_tool(self) -> list[Made]:
        """The steps since the last built-in pass."""
        return [*takewhile(lambda each: not each.built_in, reversed(self.made))][::-1]

    def _numbered(self, made: Made, index: int) -> Made:
        """A job counts from the step that its pass is given, so that its result holds at any place."""
        command = STEP_FILE.sub(lambda found: f"step{self.last + int(found[1])}.mlir", made.step.command)
        return replace(made, step=replace(made.step, index=index, command=command))


class StageCache:
    """The results of jobs, so that only what a change affects is run again."""

    def __init__(self) -> None:
        self._stages = LRUCache[Hashable, Stage](_CACHED_CHARACTERS, _size)

    def get(self, run: PipelineRun, job: Job) -> Stage | None:
        return next(filter(None, map(self._stages.get, self._keys(run, job))), None)

    def put(self, run: PipelineRun, job: Job, stage: Stage) -> None:
        if job.func is not expand_pipelines and not any(each.step.failed for each in stage.made):
            self._stages[[*self._keys(run, job)][stage.reads_device]] = stage

    @staticmethod
    def _keys(run: PipelineRun, job: Job) -> Iterator[Hashable]:
        """For any device, and for this one. A device's file may have been edited."""
        yield (key := (job.func, job.args, run.tool_built or 0.0))
        yield key, run.device, run.device and os.path.isfile(run.device) and os.path.getmtime(run.device)


def run_pipeline(
    text: str, specs: Iterable[PassSpec], engine: Engine | None = None, device: str | None = None
) -> PipelineRun:
    return PipelineRun(text, tuple(specs), engine or Engine(), device).finished()


def input_step(command: str) -> int:
    """The step whose text a step's command reads."""
    return int(STEP_FILE.findall(command)[-1])


def _bare(step: Step) -> PassSpec:
    spec = step.spec or PassSpec(step.name)
    return replace(spec, name=spec.name.removeprefix("irlens."))


def _is_named_pipeline(spec: PassSpec) -> bool:
    return spec.name in listed("PIPELINES")


def _size(stage: Stage) -> int:
    return min(1 + sum(len(each.text) for each in stage.made), _CACHED_CHARACTERS)
