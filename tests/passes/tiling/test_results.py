"""Tiling and promotion never change a result."""

import os
import random

import numpy as np
import pytest

from irlens.core.records.examples import example
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate
from support.nests import layer, levels, tiling_pipeline
from support.pipelines import after, assert_same_results, depths
from support.programs import bufferized, linalg_program
from support.runner import assert_same_as_mlir, small_inputs
from support.tools import assert_valid_for_mlir

SEEDS = range(int(os.environ.get("IRLENS_SEEDS", "12")))
MATMUL = example("matmul-l1")


def two_rounds(seed, iterators):
    chance = random.Random(seed)
    spread = [chance.choice([2, 3, 4]) * (kind == "p") for kind in iterators]
    stepped = [chance.choice([0, 1, 2, 3]) for _ in iterators]
    return tiling_pipeline([("for", spread), ("for", stepped)])


@pytest.mark.parametrize("seed", SEEDS)
def test_any_structured_op_on_tensors(seed):
    program = linalg_program(seed)
    tiled = after(program.text, two_rounds(seed, program.iterators))
    assert min(depths(tiled, "{root}")) > 0
    assert_same_as_mlir(tiled, reference=program.text)
    assert_valid_for_mlir(tiled)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_structured_op_on_buffers_through_l1(seed):
    program = linalg_program(seed + 500)
    buffers = bufferized(program.text)
    promote = "promote-to-l1{double-buffer}" if seed % 2 else "promote-to-l1"
    staged = after(buffers, f"{two_rounds(seed, program.iterators)},{promote}")
    assert ", 1>" in staged
    assert_same_results(buffers, staged, small_inputs(program.text, "main"))
    assert_valid_for_mlir(staged)


@pytest.mark.parametrize("seed", SEEDS)
def test_fused_nests_with_dynamic_sizes_through_l1(seed):
    made = layer(seed + 3000, dynamic=seed % 2 == 0, padded=False)
    tiling = tiling_pipeline(levels(seed, made.iterators))
    buffers = bufferized(after(made.text, f"{tiling},fuse-producers,fuse-consumers"))
    staged = after(buffers, "promote-to-l1{double-buffer}" if seed % 3 else "promote-to-l1")
    assert_same_results(made.text, staged, made.inputs)
    assert_valid_for_mlir(staged)


@pytest.mark.parametrize(("option", "peak"), [("", 196_608), ("{double-buffer}", 327_680)])
def test_matmul_fills_each_core_alike(option, peak):
    a, b, c = np.random.default_rng(0).integers(-3, 4, (3, 1024, 1024)).astype(np.float32)
    run = simulate(after(MATMUL.text, MATMUL.pipeline + option), inputs=[a, b, c])
    np.testing.assert_array_equal(run.written_arguments[0].value, c + a @ b)
    assert list(TraceQueries(run.trace).peak_bytes.values()) == [peak] * 64
    assert not run.findings


def test_wide_tiles_stop_the_run(irlens, tmp_path):
    (path := tmp_path / "matmul.mlir").write_text(MATMUL.text)
    done = irlens("run", path, "-p", MATMUL.pipeline.replace("128", "512"))
    assert done.status == 1
    assert all(fact in done.err for fact in ("(0, 0)", "%a_l1", "1,048,576"))
