"""Fusion never changes a result, and puts ops where it says."""

import os
from itertools import permutations

import pytest

from irlens.core.fusion.view import view
from irlens.core.records.explanation import ViewRequest
from support.nests import layer, levels, tiled_by_mlir, tiling_pipeline
from support.pipelines import after, assert_same_results, depths
from support.programs import linalg_program
from support.runner import assert_same_as_mlir, small_inputs
from support.tools import assert_valid_for_mlir, cases, mlir_opt

SEEDS = range(int(os.environ.get("IRLENS_SEEDS", "12")))
PRODUCER_DEPTHS = {
    "conv-halo": [2],
    "elementwise-for3": [3],
    "illegal-fill-under-reduction": [1],
    "matmul-fill-for2": [2],
    "matmul-fill-forall3": [3],
    "nondividing": [2],
    "partial-cover": [0],
    "strided-slice": [1],
    "two-users-partial-cover": [0, 2],
    "two-users": [0, 2],
}


def candidates(text):
    return view.explain(ViewRequest(text)).data["candidates"]


@pytest.mark.parametrize("path", cases("fusion/*.mlir"))
def test_hand_tiled_nests(path):
    text = path.read_text()
    fused = after(text, "fuse-producers")
    assert depths(fused, "{producer}") == PRODUCER_DEPTHS[path.stem]
    assert_same_as_mlir(fused, "f", reference=text)
    assert_same_as_mlir(fused, "f")


@pytest.mark.parametrize("seed", sorted({*SEEDS, 38, 44}))  # these two bound their loops by a pad's size
def test_nests_tiled_by_mlir(seed):
    made = layer(seed, dynamic=seed % 3 == 2)
    text = tiled_by_mlir(made.text, levels(seed, made.iterators))
    text = mlir_opt(text, "--canonicalize") if seed % 4 == 3 else text
    fused = after(text, "fuse-producers")
    assert min(depths(fused, "tensor.pad") or depths(fused, "{input}")) > 0, fused
    # mlir-opt bounds dynamic loops by an input's size, which need not be that of the destination.
    assert min(depths(fused, "{init}")) > 0 or "?" in made.text, fused
    both = after(fused, "fuse-consumers")
    assert_same_results(made.text, both, made.inputs)
    assert_same_as_mlir(both, inputs=made.inputs)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_the_reduction_loop_at_any_depth(seed, order):
    made = layer(seed, dynamic=seed % 3 == 2)
    extra = list(range(3, len(made.iterators)))
    rounds = [("for", [4, 3, 2] + [0] * len(extra)), *levels(seed, made.iterators)[1:2]]
    text = tiled_by_mlir(made.text, rounds, [*order, *extra])
    fused = after(text, "fuse-producers")
    assert min(depths(fused, "tensor.pad") or depths(fused, "{input}")) > 0, fused
    # Every loop outside the reduction takes the fill in; inside it, the fill would reset the sum.
    assert depths(fused, "{init}") == [order.index(2)] or "?" in made.text, fused
    both = after(fused, "fuse-consumers")
    assert_same_as_mlir(both, inputs=made.inputs, reference=made.text)
    assert_same_as_mlir(both, inputs=made.inputs)
    assert_same_results(made.text, after(text, "fuse-consumers,fuse-producers"), made.inputs)


@pytest.mark.parametrize("seed", SEEDS)
def test_nests_tiled_by_irlens_with_consumers_first(seed):
    made = layer(seed + 1000, dynamic=seed % 2 == 1)
    fused = after(
        made.text, f"dce,{tiling_pipeline(levels(seed, made.iterators))},fuse-consumers,fuse-producers"
    )
    assert min(depths(fused, "{bias}")) > 0, fused
    assert_same_results(made.text, fused, made.inputs)
    assert_valid_for_mlir(fused)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_every_candidate_that_is_offered_fuses_there(seed):
    made = layer(seed + 2000, dynamic=seed % 3 == 2)
    text = after(made.text, tiling_pipeline(levels(seed, made.iterators)))
    offered = [each for each in candidates(text) if each["pipeline"]]
    assert offered
    texts = {after(text, each["pipeline"]) for each in offered}
    assert text not in texts
    assert len(texts) == len({each["pipeline"] for each in offered})
    for fused in texts:
        assert_same_results(made.text, fused, made.inputs)


@pytest.mark.parametrize("seed", SEEDS)
def test_chains_of_any_structured_ops(seed):
    program = linalg_program(seed, length=4)
    inputs = small_inputs(program.text, "main")
    merged = after(program.text, "linalg-fuse-elementwise-ops")
    assert_same_results(program.text, merged, inputs)
    sizes = ",".join("2" if kind == "p" else "0" for kind in program.iterators)
    fused = after(merged, f"tile-linalg{{sizes={sizes}}},fuse-producers,fuse-consumers")
    assert_same_results(program.text, fused, inputs)
    assert_valid_for_mlir(fused)
