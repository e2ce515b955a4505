"""Runs passes, leaving a step for each. xDSL is imported only once a built-in pass needs it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from irlens.core.records.steps import PassSpec, Step
from irlens.passes.external.catalog import catalog_of, expand_named_pipeline
from irlens.passes.external.step import run_tool_pass

DEFAULT_TIMEOUT = 120.0


@dataclass(frozen=True, slots=True)
class Engine:
    """With a tool, a pass runs there unless only irlens has it or its name starts with `irlens.`."""

    tool: str | None = None
    timeout: float = DEFAULT_TIMEOUT  # seconds for each run of the tool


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
    """Replaces each of the tool's named pipelines by its passes."""
    if engine.tool is None:
        return tuple(specs)
    return tuple(each for spec in specs for each in expand_named_pipeline(engine.tool, spec, engine.timeout))


def run_pass(text: str, spec: PassSpec, index: int, engine: Engine) -> tuple[Step, str]:
    """The step and its text. A failure is a failed step that keeps the text it was given."""
    start = time.perf_counter()
    if engine.tool and not runs_built_in(spec, engine):
        step, after = run_tool_pass(text, spec, index, engine.tool, engine.timeout)
    else:
        from irlens.passes.built_in import run_built_in_pass

        step, after = run_built_in_pass(text, spec, index)
    return replace(step, seconds=time.perf_counter() - start), after


def run_pipeline(text: str, specs: Iterable[PassSpec], engine: Engine | None = None) -> PipelineRun:
    """Step 0 is the input. The run ends with the first step that fails."""
    engine = engine or Engine()
    run = PipelineRun([Step(0, "input")], [text])
    for index, spec in enumerate(expand_pipeline(specs, engine), start=1):
        step, text = run_pass(text, spec, index, engine)
        run.steps.append(step)
        run.texts.append(text)
        if step.failed:
            break
    return run
