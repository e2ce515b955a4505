"""Against mlir-opt's decisions, and against the numbers of the program as it was."""

import json
import random
import re

import pytest

from irlens.core.records.source import InputError
from support.programs import linalg_program, tiled
from support.runner import assert_same_as_mlir
from support.tensor_programs import random_program
from support.tools import TWO_FILLS, assert_valid_for_mlir, case, cases, mlir_opt, run_tool
from support.upstream_decisions import (
    WHOLE,
    checksum_on_runner,
    checksum_on_simulator,
    counts,
    ours,
    out_of_place,
    run,
    upstream_out_of_place,
)

# Where a result in place would be wrong or could not be lowered; docs/bufferization.md says why.
NEEDS_MORE = ("index_cast", "in_order_multiple_parallel_writes", "out_of_order_parallel_write_multiple_reads")
OPTIONS = (
    "",
    "copy-before-write",
    "no-analysis-func-filter=main",
    "function-boundary-type-conversion=identity-layout-map",
    "function-boundary-type-conversion=fully-dynamic-layout-map",
    "use-linalg-copy use-alloca",
    "init-tensor-elimination",
    "create-deallocs",
    "analysis-heuristic=top-down",
    "analysis-heuristic=bottom-up-from-terminators",
)


@pytest.mark.parametrize("path", cases("bufferize/*.mlir"))
def test_recorded_decisions(path):
    text, recorded = path.read_text(), json.loads(path.with_suffix(".json").read_text())
    expected = {(each["line"], each["operand"]) for each in recorded["out_of_place"]}
    assert out_of_place(text, recorded["options"]) == expected
    buffers = ours(text, recorded["options"])
    assert_valid_for_mlir(buffers)
    allocations, copies = counts(buffers)
    assert allocations == recorded["allocations"] + path.stem.endswith(NEEDS_MORE)
    assert copies <= recorded["copies"] + path.stem.endswith(NEEDS_MORE)


def test_a_shared_fill_is_copied_only_after_cse():
    text = TWO_FILLS.read_text()
    assert counts(ours(text))[1] == 0
    assert counts(ours(run(text, "cse")))[1] == 1


def test_only_the_listed_function_copies(tmp_path):
    """The file's own CHECK lines, but for the order of two constants; docs/bufferization.md says why."""
    text = case("no-analysis-func-filter.mlir").read_text()
    options = "bufferize-function-boundaries=1 no-analysis-func-filter=contains_to_memref_op"
    buffers = run(ours(text, f"{options} buffer-alignment=0"), "drop-equivalent-buffer-results")
    checks = tmp_path / "checks"
    checks.write_text(re.sub(r"CHECK-NEXT(?=:.*arith.constant)", "CHECK-DAG", text))
    run_tool("filecheck", buffers, str(checks))
    assert list(map(counts, buffers.split("func.func")[1:])) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("order", ["bottom-up", "top-down", "fuzzer analysis-fuzzer-seed=7"])
@pytest.mark.parametrize("seed", range(8))
def test_generated_decisions(seed, order):
    text, options = random_program(seed, without=("branch",)), f"{WHOLE} analysis-heuristic={order}"
    assert out_of_place(text, options) == upstream_out_of_place(text, options)


@pytest.mark.parametrize("seed", [*range(30), 253])
def test_generated_programs_keep_their_result(seed):
    text = random_program(seed)
    expected = checksum_on_simulator(text)
    chosen = ours(text, f"{WHOLE} {OPTIONS[seed % len(OPTIONS)]}")
    shuffled = ours(text, f"{WHOLE} analysis-fuzzer-seed={random.Random(seed).randint(1, 9999)}")
    assert checksum_on_simulator(chosen) == checksum_on_simulator(shuffled) == expected
    if seed < len(OPTIONS):
        assert checksum_on_runner(chosen) == expected


@pytest.mark.parametrize("seed", range(4))
def test_tiled_programs_keep_their_result(seed):
    text = tiled(linalg_program(seed), seed)
    assert out_of_place(text) == upstream_out_of_place(text)
    assert_same_as_mlir(run(text, f"one-shot-bufferize{{{WHOLE}}}"), reference=text)


WITHOUT_BUFFER_FORM = {
    "tensor.bitcast": "%a : tensor<8xf32> to tensor<8xi32>",
    "tensor.gather": "%a[%i] gather_dims([0]) : (tensor<8xf32>, tensor<8x1xindex>) -> tensor<8xf32>",
    "tensor.scatter": "%a into %a[%i] scatter_dims([0]) unique"
    " : (tensor<8xf32>, tensor<8xf32>, tensor<8x1xindex>) -> tensor<8xf32>",
}


@pytest.mark.parametrize("name", WITHOUT_BUFFER_FORM)
def test_ops_that_mlir_opt_leaves_on_tensors(name):
    text = f"""func.func @f(%a: tensor<8xf32>, %i: tensor<8x1xindex>) {{
      %r = {name} {WITHOUT_BUFFER_FORM[name]}
      return
    }}"""
    assert out_of_place(text) == upstream_out_of_place(text)
    assert name in mlir_opt(ours(text, f"{WHOLE} allow-unknown-ops"))
    with pytest.raises(InputError, match="add allow-unknown-ops"):
        ours(text)


def test_random_numbers_fill_a_buffer():
    text = """func.func @f(%t: T, %x: f64, %seed: i32) -> (T, T) {
      %r = linalg.fill_rng_2d ins(%x, %x, %seed : f64, f64, i32) outs(%t : T) -> T
      return %r, %t : T, T
    }""".replace("T", "tensor<4x4xf32>")
    assert out_of_place(text) == upstream_out_of_place(text) == {(2, 3)}
    assert counts(mlir_opt(ours(text))) == (1, 0)
