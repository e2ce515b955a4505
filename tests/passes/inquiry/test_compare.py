import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.core.records.examples import example
from irlens.core.records.steps import Step
from irlens.passes.inquiry.compare import align_steps
from support.tools import INPUTS, TWO_FILLS, tool

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
NAMES = st.lists(st.sampled_from("abc"), max_size=8)


def saved(tmp_path, name):
    (tmp_path / "in.mlir").write_text(example(name).text)
    return tmp_path / "in.mlir"


@given(NAMES, NAMES)
def test_each_step_has_one_row_in_order(left, right):
    sides = [[Step(index, name) for index, name in enumerate(["input", *names])] for names in (left, right)]
    pairs = align_steps(*sides)
    assert [pair.left for pair in pairs if pair.left is not None] == list(range(len(left) + 1))
    assert [pair.right for pair in pairs if pair.right is not None] == list(range(len(right) + 1))
    assert all(
        sides[0][pair.left].name == sides[1][pair.right].name for pair in pairs if pair.left and pair.right
    )
    assert pairs[-1].reached == (len(left), len(right))


def test_a_pass_that_changes_nothing_is_no_divergence(irlens, tmp_path):
    arguments = [
        "compare",
        saved(tmp_path, "shared-fill"),
        "-p",
        f"canonicalize,cse,{BUFFERIZE}",
        "--against",
        BUFFERIZE,
    ]
    found = json.loads(irlens(*arguments, "--json").out)
    assert [row["same"] for row in found["rows"]] == [True, True, False, False]
    assert found["first_divergence"] == 2
    assert [found["rows"][-1][side]["costs"]["copies"] for side in ("left", "right")] == [1, 0]
    assert "first differs after cse (step 2 of A only)" in irlens(*arguments).out
    assert "+  %more_zeros = linalg.fill" in irlens(*arguments, "--diff").out


def test_another_printer_is_no_divergence(irlens):
    done = irlens("compare", TWO_FILLS, "-p", "cse", "--against-tool", tool("mlir-opt-22"))
    assert "the same at every step" in done.out


def test_two_logs(irlens, tmp_path):
    log = INPUTS / "nested.log"
    assert json.loads(irlens("compare", log, log, "--json").out)["first_divergence"] is None
    head, _, tail = log.read_text().rpartition("arith.addi")
    (tmp_path / "other.log").write_text(f"{head}arith.subi{tail}")
    found = json.loads(irlens("compare", log, tmp_path / "other.log", "--json").out)
    assert found["first_divergence"] == len(found["rows"]) - 1


def test_a_sweep_finds_the_largest_tile_that_fits(irlens, tmp_path):
    path = saved(tmp_path, "matmul-l1")
    values = [word for size in (128, 256, 512, "x") for word in ("--value", f"{size},{size},0")]
    done = irlens("sweep", path, "-p", example("matmul-l1").pipeline, "--vary", "1.sizes", *values, "--json")
    found = json.loads(done.out)
    for size, trial in zip((128, 256, 512), found["trials"], strict=False):
        assert trial["costs"]["peak_l1_bytes"] == 4 * (size * size + 2 * size * 128)
        assert trial["costs"]["copied_bytes"] == 4 * 1024**2 * (2 + 2 * 1024 // size)
        assert (irlens("run", path, "-p", trial["pipeline"], "--no-values").status == 0) == trial["fits_l1"]
    assert "whole number" in found["trials"][3]["error"]
    assert (done.status, found["best"]) == (0, "256,256,0")


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("tile-linalg.sizes", "1.sizes or 2.sizes"),
        ("sizes", "as in"),
        ("tile.sizes", "no pass"),
        ("1.loop", "--value"),
    ],
)
def test_an_unclear_sweep_is_wrong_usage(irlens, tmp_path, vary, words):
    done = irlens("sweep", saved(tmp_path, "matmul-l1"), "-p", example("matmul-l1").pipeline, "--vary", vary)
    assert done.status == 2
    assert words in done.err
