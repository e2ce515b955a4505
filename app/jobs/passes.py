"""Jobs that run and list passes."""

from dataclasses import replace

from irlens.app.jobs.ops import op_count
from irlens.core.reading.weights import put_away
from irlens.core.records.steps import PassInfo
from irlens.passes.external.catalog import tool_passes
from irlens.passes.runner import Job
from irlens.passes.stages import Stage


def with_op_changes(job: Job, before: str) -> Stage:
    stage, made = job(), []
    for each in stage.made:
        each = replace(each, result=put_away(each.text))  # a tool prints the weights in full
        made.append(
            replace(each, op_change=op_count(each.text) - op_count(before) if each.step.changed else 0)
        )
        before = each.text
    return replace(stage, made=tuple(made))


def available_passes(tool: str | None) -> list[PassInfo]:
    """The tool's own first; then the built-in ones that it does not hide."""
    from irlens.passes.registry import all_passes

    own = tool_passes(tool) if tool else []
    taken = {info.name for info in own}
    return [*own, *(info for info in all_passes() if info.name not in taken)]
