"""Jobs that run and list passes."""

import os
from dataclasses import dataclass

from irlens.app.jobs.ops import op_count
from irlens.core.records.steps import PassInfo, PassSpec, Step
from irlens.passes.external.catalog import tool_passes
from irlens.passes.external.process import locate
from irlens.passes.runner import Engine, expand_pipeline, run_stage, runs_built_in


@dataclass(frozen=True, slots=True)
class Made:
    """A step that a pass left."""

    step: Step
    text: str
    built_in: bool = False
    op_change: int | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    specs: tuple[PassSpec, ...]
    tool_built: float  # steps made by an earlier build of the tool are of no use


def plan(specs: tuple[PassSpec, ...], engine: Engine) -> Plan:
    path = locate(engine.tool) if engine.tool else None
    return Plan(expand_pipeline(specs, engine), os.stat(path).st_mtime if path else 0.0)


def run(text: str, spec: PassSpec, index: int, engine: Engine) -> tuple[Made, ...]:
    built_in, made, ops_before = runs_built_in(spec, engine), [], op_count(text)
    for step, after in run_stage(text, spec, index, engine):
        ops = op_count(after) if step.changed else ops_before
        made.append(Made(step, after, built_in, ops - ops_before))
        ops_before = ops
    return tuple(made)


def available_passes(tool: str | None) -> list[PassInfo]:
    """The tool's own first; then the built-in ones that it does not hide."""
    from irlens.passes.registry import all_passes

    own = tool_passes(tool) if tool else []
    taken = {info.name for info in own}
    return [*own, *(info for info in all_passes() if info.name not in taken)]
