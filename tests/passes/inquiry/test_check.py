import json

import ml_dtypes
import numpy as np
import pytest

from irlens.core.records.examples import example
from irlens.passes.inquiry.results import difference, tolerance_of
from support.tools import case, tool

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
LAYER = """!t = tensor<16x256xTYPE>
!w = tensor<256x8xTYPE>
!r = tensor<16x8xTYPE>
func.func @main(%x: !t, %w: !w, %bias: !r, %start: !r) -> (!r, !r) {
  %product = linalg.matmul ins(%x, %w : !t, !w) outs(%start : !r) -> !r
  %like = tensor.empty() : !r
  %sum = linalg.add ins(%product, %bias : !r, !r) outs(%like : !r) -> !r
  return %product, %sum : !r, !r
}
"""
F32 = LAYER.replace("TYPE", "f32")
# A compiler whose passes are edits of the text.
WRONG_OPT = """#!/bin/sh
case "$*" in *--help*) exit ;; esac
edits=
for pass in $(echo "$*" | tr '(),=' ' '); do
  case $pass in
    *flip-sign) edits="$edits | sed 's/linalg.add/linalg.sub/'" ;;
    *hide) edits="$edits | sed 's/return/my.op\\n  return/'" ;;
    *reveal) edits="$edits | grep -v my.op" ;;
    *overrun) edits="$edits | sed 's/to 16 /to 17 /'" ;;
    *forget) edits="$edits | grep -v affine.store" ;;
  esac
done
eval "cat $edits"
"""
FILL = """func.func @main(%m: memref<16xi32>, %v: i32) {
  affine.for %i = 0 to 16 {
    affine.store %v, %m[%i] : memref<16xi32>
  }
  return
}
"""
FUSE = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match attributes {producer} in %all : (!transform.any_op) -> !transform.any_op
    %loop = transform.structured.match attributes {level1} in %all : (!transform.any_op) -> !transform.any_op
    %fused, %new = transform.structured.fuse_into_containing_op %op into %loop
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
"""


@pytest.fixture
def check(irlens, tmp_path):
    def run(text, pipeline, *arguments):
        (tmp_path / "in.mlir").write_text(text)
        done = irlens("steps", tmp_path / "in.mlir", "-p", pipeline, "--check", "--json", *arguments)
        done.data = json.loads(done.out)
        done.checks = [step["check"] for step in done.data["steps"]]
        done.statuses = [each["status"] for each in done.checks]
        return done

    return run


@pytest.fixture
def wrong_opt(tmp_path):
    (tmp_path / "wrong-opt").write_text(WRONG_OPT)
    (tmp_path / "wrong-opt").chmod(0o755)
    return ["--tool", tmp_path / "wrong-opt"]


@pytest.mark.parametrize("element", ["f64", "f32", "f16", "bf16", "i32"])
def test_a_reordered_reduction_buffers_and_dropped_results_are_the_same(check, element):
    pipeline = f"tile-linalg{{op=matmul sizes=0,0,16}},{BUFFERIZE},canonicalize,"
    done = check(
        LAYER.replace("TYPE", element), pipeline + "drop-equivalent-buffer-results{modify-public-functions}"
    )
    assert (done.status, done.statuses) == (0, ["reference"] + ["same"] * 4)
    assert done.data["steps"][-1]["changed"]


def test_results_that_mlir_opt_turns_into_arguments_are_followed(check):
    identity = BUFFERIZE.replace("}", " function-boundary-type-conversion=identity-layout-map}")
    pipeline = f"{identity},buffer-results-to-out-params{{modify-public-functions}},convert-linalg-to-loops"
    done = check(F32, pipeline, "--tool", tool("mlir-opt-22"))
    assert done.statuses == ["reference"] + ["same"] * 3
    assert all(step["changed"] for step in done.data["steps"][1:])


@pytest.mark.parametrize("element", ["f32", "bf16", "i32"])
def test_a_wrong_pass_is_named(check, wrong_opt, element):
    done = check(LAYER.replace("TYPE", element), "harmless,flip-sign,harmless", *wrong_opt)
    assert (done.status, done.statuses) == (1, ["reference", "same", "differs", "same"])
    assert done.data["first_difference"] == {"step": 2, "pass": "flip-sign"}
    assert done.checks[2]["output"] == "result1"
    assert "flip-sign (step 2) changes the result" in done.err


def test_a_tolerance_can_be_given(check, wrong_opt):
    assert check(F32, "flip-sign", *wrong_opt, "--tolerance", 10).status == 0


def test_a_step_that_cannot_run_is_skipped_and_shares_the_suspicion(check, wrong_opt):
    assert check(F32, "hide,reveal", *wrong_opt).statuses == ["reference", "skipped", "same"]
    done = check(F32, "hide,flip-sign,reveal", *wrong_opt)
    assert done.statuses == ["reference", "skipped", "skipped", "differs"]
    assert "One of steps 1 to 3" in done.err


@pytest.mark.parametrize(("wrong", "words"), [("overrun", "16"), ("forget", "arg0[")])
def test_a_new_fault_and_a_lost_write_are_differences(check, wrong_opt, wrong, words):
    done = check(FILL, wrong, *wrong_opt)
    assert (done.status, done.statuses) == (1, ["reference", "differs"])
    assert words in done.checks[1]["reason"]


def test_every_function_is_checked(check, wrong_opt):
    done = check(F32.replace("@main", "@second") + FILL, "flip-sign", *wrong_opt)
    assert done.checks[1]["function"] == "second"


@pytest.mark.parametrize(
    ("name", "is_wrong"),
    [
        ("strided-slice", True),
        ("partial-cover", True),
        ("two-users-partial-cover", True),
        ("two-users", False),
    ],
)
def test_the_wrong_fusions_of_mlir_opt_22(check, name, is_wrong):
    text = case(f"fusion/{name}.mlir").read_text()
    text = text.replace("func.func", "module attributes {transform.with_named_sequence} {\nfunc.func", 1)
    done = check(text + FUSE.split("\n", 2)[2], "transform-interpreter", "--tool", tool("mlir-opt-22"))
    assert done.data["steps"][1]["changed"]
    assert (done.status, done.statuses[1]) == ((1, "differs") if is_wrong else (0, "same"))


def test_the_example_differs_exactly_in_its_patch(check):
    found = check(example("broken-promise").text, example("broken-promise").pipeline).checks[2]
    assert (found["index"], found["wrong"]) == ([16, 32], 24 * 40)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_one_wrong_element_is_found_and_placed(dtype):
    expected = np.random.default_rng(0).normal(size=(3, 100, 300)).astype(dtype)
    actual = expected.copy()
    expected[0, 0, 0], actual[2, 50, 299] = np.nan, actual[2, 50, 299] + 1
    found = difference("f", "result0", expected, actual, tolerance_of(dtype))
    assert (found.index, found.wrong) == ((2, 50, 299), 1)
    assert np.argwhere(found.errors).tolist() == [[250 // found.block[0], 299 // found.block[1]]]


def test_large_integers_and_infinities_are_exact():
    assert difference("f", "r", np.array(2**62), np.array(2**62 + 1), 0.1).wrong == 1
    assert difference("f", "r", np.array([np.inf, 1]), np.array([np.inf, 1]), 0.1) is None
    assert difference("f", "r", np.array([np.inf, 1]), np.array([1, np.nan]), 0.1).wrong == 2


def test_the_kernels_of_an_executable_are_left_out(check):
    kernel = """hal.executable private @e {
      hal.executable.variant public @v target(<"llvm-cpu", "embedded-elf-x86_64">) {
        builtin.module {
          func.func @kernel() {
            "my.op"() : () -> ()
            return
          }
        }
      }
    }
    """
    done = check(kernel + FILL, "lower-affine")
    assert done.statuses == ["reference", "same"]
    assert "@kernel" not in done.out
    assert "@kernel" in check(kernel + FILL, "lower-affine", "--function", "kernel").out


def test_a_changed_step_that_was_not_compared_gives_status_3(check, wrong_opt):
    done = check(F32, "harmless,hide,harmless", *wrong_opt)
    assert (done.status, done.data["not_compared"]) == (3, [2])
    assert "step 2 (hide)" in done.err.splitlines()[-1]


def test_a_function_that_cannot_run_leaves_the_step_open(check):
    other = 'func.func @other() -> i32 {\n%x = "my.op"() : () -> i32\nreturn %x : i32\n}\n'
    done = check(FILL + other, "lower-affine")
    assert (done.status, done.statuses) == (3, ["reference", "same"])


def test_inputs_come_from_files_and_have_to_fit(irlens, check, wrong_opt, tmp_path):
    np.save(tmp_path / "m.npy", np.full(16, 99, np.int32))
    assert "on your inputs" in check(FILL, "forget", *wrong_opt, "--input", tmp_path / "m.npy").err
    np.save(tmp_path / "m.npy", np.zeros(3, np.int32))
    done = irlens("steps", tmp_path / "in.mlir", "-p", "cse", "--check", "--input", tmp_path / "m.npy")
    assert done.status == 1 and "input 1 does not fit %m" in done.err
