"""One pipeline with several values for an option of one of its passes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from irlens.core.costs.measure import measure_costs
from irlens.core.records.comparison import Trial
from irlens.core.records.steps import PassSpec
from irlens.passes.runner import Engine, run_pipeline

_NUMBERS = re.compile(r"\d{1,9}(?:,\d{1,9})*")
_FACTORS = (0.25, 0.5, 1, 2, 4)


def nearby_values(spec: PassSpec, option: str) -> list[str]:
    """Numbers from a quarter to four times the present ones, or both values of a flag; else none."""
    value = dict(spec.options).get(option, "")
    if value in (None, "true", "false"):
        return ["false", "true"]
    if value is None or not _NUMBERS.fullmatch(value):
        return []
    numbers = [int(each) for each in value.split(",")]
    scaled = (",".join(str(each and max(1, int(each * factor))) for each in numbers) for factor in _FACTORS)
    return list(dict.fromkeys(scaled))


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
    """A pipeline that fails gives a trial with an error."""
    spec = replace(
        passes[position], options=tuple((dict(passes[position].options) | {option: value}).items())
    )
    run = run_pipeline(text, [*passes[:position], spec, *passes[position + 1 :]], engine)
    if (last := run.steps[-1]).failed:
        errors = [each.message for each in last.diagnostics if each.severity == "error"]
        return Trial(value, position, spec, None, errors[0] if errors else f"'{last.name}' failed")
    return Trial(value, position, spec, measure_costs(run.texts[-1], function, device))
