"""Runs passes, leaving a step for each. xDSL is imported only once a built-in pass needs it."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from irlens.core.records.steps import PassSpec, Step
from irlens.passes.external.catalog import catalog_of, expand_named_pipeline
from irlens.passes.external.step import run_tool_stage
from irlens.passes.families import named_pipeline

DEFAULT_TIMEOUT = 120.0


@dataclass(frozen=True, slots=True)
class Engine:
    """With a tool, a pass runs there unless only irlens has it or its name starts with `irlens.`."""

    tool: str | None = None
    timeout: float = DEFAULT_TIMEOUT  # seconds for each run of the tool
    keeps_steps: bool = False  # each step's module stays alive, for work that reads them all


@dataclass(slots=True)
class PipelineRun:
    """A `Timeline` held in memory."""

    steps: list[Step] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def text(self, index: int) -> str:
        return self.texts[index]


def runs_built_in(spec: PassSpec, engine: Engine) -> bool:
    if engine.tool is None:
        return True
    catalog = catalog_of(engine.tool, engine.timeout)
    if spec.name in catalog:
        return False
    from irlens.passes.registry import FORCE_BUILT_IN, is_built_in

    return spec.name.startswith(FORCE_BUILT_IN) or (bool(catalog.passes) and is_built_in(spec.name))


def expand_pipeline(specs: Iterable[PassSpec], engine: Engine) -> tuple[PassSpec, ...]:
    """Replaces each named pipeline by its passes, where they can be spelled out."""
    expanded: list[PassSpec] = []
    for spec in specs:
        if engine.tool and spec.name in catalog_of(engine.tool, engine.timeout):
            expanded += expand_named_pipeline(engine.tool, spec, engine.timeout)
        else:
            expanded += named_pipeline(spec) or [spec]
    return tuple(expanded)


def run_stage(text: str, spec: PassSpec, index: int, engine: Engine) -> list[tuple[Step, str]]:
    """The steps of one pass, with their texts; only the last has the `spec`. A failure is a failed step."""
    start = time.perf_counter()
    if engine.tool and not runs_built_in(spec, engine):
        *inner, (step, after) = run_tool_stage(text, spec, index, engine.tool, engine.timeout)
    else:
        from irlens.passes.built_in import run_built_in_pass

        start = time.perf_counter()  # importing xDSL is no part of the first pass
        inner, (step, after) = [], run_built_in_pass(text, spec, index, engine.keeps_steps)
    return [*inner, (replace(step, seconds=time.perf_counter() - start), after)]


def run_pipeline(
    text: str, specs: Iterable[PassSpec], engine: Engine | None = None, last_step: int | None = None
) -> PipelineRun:
    """Step 0 is the input. The run ends with the first step that fails, or at `last_step`."""
    run = PipelineRun()
    for step, after in islice(
        _steps(text, specs, engine or Engine()), None if last_step is None else last_step + 1
    ):
        run.steps.append(step)
        run.texts.append(after)
    return run


def _steps(text: str, specs: Iterable[PassSpec], engine: Engine) -> Iterator[tuple[Step, str]]:
    step = Step(0, "input")
    yield step, text
    for spec in expand_pipeline(specs, engine):
        made = run_stage(text, spec, step.index + 1, engine)
        yield from made
        step, text = made[-1]
        if step.failed:
            return
