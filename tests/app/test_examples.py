import numpy as np
import pytest

from irlens.core.explain.catalog import VIEWS
from irlens.core.records.examples import example, examples
from irlens.core.records.explanation import ViewRequest
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.pipelines import texts_of
from support.tools import assert_valid_for_mlir


def perceptron(x, w, bias):
    return np.maximum(x @ w + bias, 0)


def convolution(image, weights):
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(image * 0.5, [(0, 0), (1, 1), (1, 1), (0, 0)]), (3, 3), axis=(1, 2)
    )
    return np.maximum(np.einsum("nyxcij,ijcf->nyxf", windows, weights), 0)


def attention(queries, keys, values):
    scores = queries @ keys.T * 0.125
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True) @ values


def transformer(x, *weights):
    def normed(values):
        return values / np.sqrt((values**2).mean(axis=1, keepdims=True) + 1e-5)

    for wq, wk, wv, wo, up, bias, down in (weights[:7], weights[7:]):
        queries, keys, values = ((normed(x) @ w).reshape(-1, 12, 64).swapaxes(0, 1) for w in (wq, wk, wv))
        shares = np.exp(queries @ keys.swapaxes(1, 2) * 0.125)
        x = x + (shares / shares.sum(axis=2, keepdims=True) @ values).swapaxes(0, 1).reshape(x.shape) @ wo
        hidden = normed(x) @ up + bias
        x = x + hidden / (1 + np.exp(-hidden)) @ down
    return x


def test_the_transformer_fits_on_all_cores_and_equals_numpy():
    story, numbers = example("transformer"), np.random.default_rng(0)
    layer = [*[(768, 768)] * 4, (768, 3072), (3072,), (3072, 768)]
    inputs = [numbers.standard_normal(shape, np.float32) / 30 for shape in [(384, 768), *layer, *layer]]
    text = texts_of(run_pipeline(story.text, parse_pipeline(story.pipeline)))[-1]
    run = simulate(text, inputs=inputs)
    assert (run.fault, run.findings) == (None, ())
    np.testing.assert_allclose(run.results[0].value, transformer(*inputs), atol=1e-3)
    assert min(op.cores for op in run.ops) >= 60
    assert_valid_for_mlir(text)


@pytest.mark.parametrize("each", examples(), ids=lambda each: each.name)
def test_every_pass_succeeds_and_every_view_answers(each):
    run = run_pipeline(each.text, parse_pipeline(each.pipeline))
    assert [step.name for step in run.steps[1:] if step.failed] == []
    for text in (texts_of(run)[0], run.text(run.last)):
        for view in VIEWS.values():
            diagram = view.load().draw(ViewRequest(text))
            assert diagram.nodes or diagram.boxes or diagram.empty, view.name
    if each.view in VIEWS:
        step = -1 if each.step is None else each.step
        assert VIEWS[each.view].load().draw(ViewRequest(texts_of(run)[step])).nodes


@pytest.mark.parametrize(
    ("reference", "shapes"),
    [
        (perceptron, [(512, 768), (768, 1024), (1024,)]),
        (convolution, [(1, 64, 64, 16), (3, 3, 16, 32)]),
        (attention, [(512, 64)] * 3),
    ],
)
def test_whole_story_equals_numpy_with_no_full_size_intermediate(reference, shapes):
    story, numbers = example(reference.__name__), np.random.default_rng(0)
    inputs = [numbers.integers(-2, 3, shape).astype(np.float32) for shape in shapes]
    steps = run_pipeline(story.text, parse_pipeline(story.pipeline))
    assert all(step.changed for step in steps.steps[1:])
    text = steps.text(steps.last)
    run = simulate(text, inputs=inputs)
    assert (run.fault, run.findings) == (None, ())
    np.testing.assert_allclose(run.results[0].value, reference(*inputs), atol=1e-4)
    queries = TraceQueries(run.trace)
    assert len(queries.buffer_indices(None)) == len(inputs) + 1  # in DRAM: the arguments and the result
    assert all(queries.peak_bytes.values())
    assert_valid_for_mlir(text)
