"""Runs built-in passes, and compares what `@main() -> i64` gives before and after."""

from collections import Counter

from irlens.core.reading.scanner import outline_of
from irlens.core.simulator.run import simulate
from irlens.passes.built_in import run_built_in_pass
from irlens.passes.pipeline import parse_pipeline


def after(text, pipeline):
    for spec in parse_pipeline(pipeline):
        step, changed = run_built_in_pass(text, spec, 1)
        assert not step.failed, f"{step.diagnostics}\n{text}"
        text = changed
    return text


def op_counts(text):
    return Counter(op.name for op in outline_of(text).ops)


def outcome(text):
    """The number, and the leaks. A use after free or a double free fails."""
    run = simulate(text, "main")
    assert run.fault is None, f"{run.fault.diagnostic}\n{text}"
    return int(run.results[0].value), [x.message for x in run.findings if x.message.startswith("leak")]
