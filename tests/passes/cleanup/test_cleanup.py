import pytest

from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.foldable_programs import foldable_program
from support.pipelines import after, op_counts, outcome
from support.runner import BUFFERIZE, run_with_mlir
from support.tensor_programs import random_program
from support.tools import TWO_FILLS, cases, conformance, mlir_opt

SUMS = """func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.subi %a, %zero : i32
  return %b : i32
}"""


@pytest.mark.parametrize(("name", "fills"), [("canonicalize", 2), ("dce", 2), ("cse", 1)])
def test_only_cse_merges_the_shared_fill(name, fills):
    assert op_counts(after(TWO_FILLS.read_text(), name))["linalg.fill"] == fills


@pytest.mark.parametrize("seed", range(4))
def test_folding_keeps_the_result(seed):
    text = foldable_program(seed, size=10)
    folded = after(text, "canonicalize{test-convergence}")
    assert op_counts(folded).total() < op_counts(text).total()
    assert outcome(folded)[0] == outcome(text)[0]
    with conformance():
        assert outcome(folded)[0] == run_with_mlir(text, "main", [])["result0"]
        assert run_with_mlir(folded, "main", [])["result0"] == outcome(text)[0]


@pytest.mark.parametrize("seed", range(4))
def test_tensors_and_their_buffers_keep_the_result(seed):
    text = random_program(seed)
    cleaned = after(text, "cse,canonicalize")
    buffers = after(cleaned, f"{BUFFERIZE},canonicalize,cse")
    assert outcome(text)[0] == outcome(cleaned)[0] == outcome(buffers)[0]
    with conformance():
        assert run_with_mlir(buffers, "main", [])["result0"] == outcome(text)[0]


@pytest.mark.parametrize("path", cases("bufferize/*matmul.mlir"))
def test_leaves_no_more_than_mlir_after_bufferization(path):
    buffers = mlir_opt(path.read_text(), f"--pass-pipeline=builtin.module({BUFFERIZE})")
    ours = mlir_opt(after(buffers, "canonicalize,cse"))
    assert op_counts(ours).total() <= op_counts(mlir_opt(buffers, "--canonicalize", "--cse")).total()


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("max-iterations=-1", set()),
        ("disable-patterns=arith.addi", {"arith.addi"}),
        ("enable-patterns=arith.addi", {"arith.subi"}),
        ("max-iterations=1 max-num-rewrites=1", {"arith.subi"}),
    ],
)
def test_options_limit_the_folding(options, left):
    assert op_counts(after(SUMS, f"canonicalize{{{options}}}")).keys() & {"arith.addi", "arith.subi"} == left


def test_reports_a_failure_to_converge():
    (spec,) = parse_pipeline("canonicalize{max-iterations=1 test-convergence}")
    step = run_pipeline(SUMS, [spec]).steps[1]
    assert step.failed and "did not converge" in step.diagnostics[0].message


def test_keeps_xdsls_patterns_for_its_own_dialects():
    text = """func.func @f(%a: !riscv.reg) -> !riscv.reg {
      %b = riscv.addi %a, 0 : (!riscv.reg) -> !riscv.reg
      return %b : !riscv.reg
    }"""
    assert "riscv.addi" not in after(text, "canonicalize")
