"""One pipeline with several values for an option of one of its passes."""

from collections.abc import Sequence

from irlens.core.costs.measure import measure_costs
from irlens.core.records.comparison import Trial
from irlens.core.records.steps import PassSpec
from irlens.passes.runner import Engine, run_pipeline


def try_value(
    text: str,
    passes: Sequence[PassSpec],
    position: int,
    option: str,
    value: str,
    engine: Engine,
    function: str | None = None,
    device: str | None = None,
) -> Trial:
    """A pipeline that fails gives a trial with an error; so does a value that the pass declines."""
    spec = passes[position].with_option(option, value)
    run = run_pipeline(text, [*passes[:position], spec, *passes[position + 1 :]], engine, device=device)
    if (last := run.steps[-1]).failed:
        cause = last.error.message if last.error else f"'{last.name}' failed"
        return Trial(value, position, spec, None, cause)
    swept = next((step for step in run.steps if step.spec == spec), None)
    refusal = swept.diagnostics[0].message if swept and swept.diagnostics and not swept.changed else ""
    costs = measure_costs(run.text(run.last), function, device)
    return Trial(value, position, spec, costs, refusal and f"nothing changes: {refusal}")
