"""The jobs that a pipeline is made of. xDSL is imported only once a built-in pass needs it."""

import os
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec, Step
from irlens.core.support.collector import collector_paused
from irlens.passes.external.catalog import catalog_of, expand_named_pipeline
from irlens.passes.external.process import locate
from irlens.passes.external.step import run_tool_stage, run_tool_whole
from irlens.passes.families import named_pipeline

if TYPE_CHECKING:
    from irlens.passes.built_in import Text

DEFAULT_TIMEOUT = 120.0
Passes = tuple[PassSpec, ...]


@dataclass(frozen=True, slots=True)
class Engine:
    """With a tool, a pass runs there unless only irlens has it or its name starts with `irlens.`."""

    tool: str | None = None
    timeout: float = DEFAULT_TIMEOUT  # seconds for each pass of the tool
    keeps_steps: bool = False  # each step's module stays alive, for work that reads them all
    prints_steps: bool = True  # if not, a step is printed when its text is asked for


@dataclass(frozen=True, slots=True)
class Made:
    """A step that a pass left."""

    step: Step
    result: "Text"
    built_in: bool = False
    op_change: int | None = None

    @property
    def text(self) -> str:
        return str(self.result)


@dataclass(frozen=True, slots=True)
class Stage:
    """What a job gives: the steps of the next pass, or what each of the next passes stands for."""

    made: tuple[Made, ...] = ()  # only the last has the `spec`; a failure is a failed step
    expansions: tuple[Passes, ...] = ()
    notes: tuple[Diagnostic, ...] = ()  # for the next step
    reads_device: bool = False
    tool_built: float | None = None  # steps made by an earlier build of the tool are of no use


def runs_built_in(spec: PassSpec, engine: Engine) -> bool:
    if engine.tool is None:
        return True
    catalog = catalog_of(engine.tool, engine.timeout)
    if spec.name in catalog:
        return False
    from irlens.passes.registry import FORCE_BUILT_IN, is_built_in

    return spec.name.startswith(FORCE_BUILT_IN) or (bool(catalog.passes) and is_built_in(spec.name))


def expand_pipelines(specs: Passes, engine: Engine) -> Stage:
    """Spells out each named pipeline, as far as that can be done."""
    tool, path = engine.tool, engine.tool and locate(engine.tool)
    expansions = (
        expand_named_pipeline(tool, spec, engine.timeout)
        if tool and spec.name in catalog_of(tool, engine.timeout)
        else named_pipeline(spec) or (spec,)
        for spec in specs
    )
    return Stage(expansions=tuple(expansions), tool_built=os.stat(path).st_mtime if path else 0.0)


def run_pass(text: "Text", spec: PassSpec, engine: Engine, device: str | None = None) -> Stage:
    start = time.perf_counter()
    if engine.tool and not runs_built_in(spec, engine):
        steps = run_tool_stage(str(text), spec, engine.tool, engine.timeout)
        stage = Stage(tuple(Made(*each) for each in steps))
    else:
        with collector_paused():
            from irlens.passes.built_in import run_built_in_pass

        start = time.perf_counter()  # importing xDSL is no part of the first pass
        step, outcome = run_built_in_pass(text, spec, device, engine.keeps_steps, engine.prints_steps)
        if outcome.passes:
            own = sum(expand_pipelines(outcome.passes, Engine()).expansions, ())
            spelled = tuple(
                x if runs_built_in(x, engine) else replace(x, name=f"irlens.{x.name}") for x in own
            )
            return Stage((), (spelled,), step.diagnostics, outcome.reads_device)
        stage = Stage((Made(step, outcome.text, built_in=True),), reads_device=outcome.reads_device)
    *inner, last = stage.made
    timed = replace(last, step=replace(last.step, seconds=time.perf_counter() - start))
    return replace(stage, made=(*inner, timed))


def run_whole(text: str, specs: Passes, engine: Engine, alone: Made, steps_back: int) -> Stage:
    """The last of a tool's passes once more, in one run with those before it, since they may share state."""
    assert engine.tool
    whole = run_tool_whole(text, specs, engine.tool, engine.timeout, (alone.step, alone.text), steps_back)
    return Stage((Made(*whole),))
