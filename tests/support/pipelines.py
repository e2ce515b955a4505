"""Runs built-in pipelines in tests, and compares programs on the simulator."""

from collections import Counter
from functools import partial

import numpy as np

from irlens.core.reading.scanner import outline_of
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline


def texts_of(run):
    return [run.text(step.index) for step in run.steps]


def after(text, pipeline):
    """The text after a pipeline that has to succeed."""
    run = run_pipeline(text, parse_pipeline(pipeline))
    last = run.steps[-1]
    assert not last.failed, f"{last.spec}: {last.diagnostics}\n{run.text(run.last)}"
    return run.text(run.last)


def outputs(text, inputs=(), function=None):
    run = simulate(text, function, inputs=inputs)
    assert run.fault is None, f"{run.fault.diagnostic}\n{text}"
    return {output.key: output.value for output in (*run.results, *run.written_arguments)}


def assert_same_results(before, changed, inputs=(), function=None, tolerance=0):
    expected, found = outputs(before, inputs, function), outputs(changed, inputs, function)
    for key in (key for key in expected if key.startswith("result") or key in found):
        close = partial(np.testing.assert_allclose, rtol=tolerance, atol=tolerance)
        compare = close if tolerance else np.testing.assert_array_equal
        compare(found[key], expected[key], err_msg=f"{key} of\n{changed}")
    assert expected.keys() & found.keys()


def op_counts(text):
    return Counter(op.name for op in outline_of(text).ops)


def outcome(text):
    """What `@main() -> i64` returns, and the leaks. A use after free or a double free fails."""
    run = simulate(text, "main")
    assert run.fault is None, f"{run.fault.diagnostic}\n{text}"
    return int(run.results[0].value), [x.message for x in run.findings if x.message.startswith("leak")]


def depths(text, word):
    """How many loops are around each op whose own text holds the word, or that has it as its name."""
    outline = outline_of(text)
    return [
        sum(outer.name in ("scf.for", "scf.forall") for outer in op.ancestors())
        for op in outline.ops
        if op.name == word or word in outline.own_text(op)
    ]
