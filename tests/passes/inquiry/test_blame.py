import json
import subprocess

import pytest

from irlens.core.records.examples import example
from irlens.passes.inquiry.insertion import lasting_rises
from support.tools import TWO_FILLS, tool

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
# The first copy is needed as written; the second only once the fills are merged.
TWO_COPIES = """!t = tensor<8x8xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> (!t, !t, !t, !t) {
  %zero = arith.constant 0.0 : f32
  %p = linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t) -> !t
  %q = linalg.matmul ins(%b, %b : !t, !t) outs(%c : !t) -> !t
  %e1 = tensor.empty() : !t
  %f1 = linalg.fill ins(%zero : f32) outs(%e1 : !t) -> !t
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%f1 : !t) -> !t
  %e2 = tensor.empty() : !t
  %f2 = linalg.fill ins(%zero : f32) outs(%e2 : !t) -> !t
  %s = linalg.matmul ins(%b, %a : !t, !t) outs(%f2 : !t) -> !t
  return %p, %q, %r, %s : !t, !t, !t, !t
}
"""


@pytest.fixture(params=["built-in", "mlir-opt-22"])
def engine(request):
    return [] if request.param == "built-in" else ["--tool", tool(request.param)]


@pytest.fixture
def ask(irlens, tmp_path):
    def run(source, *arguments):
        if isinstance(source, str):
            (tmp_path / "in.mlir").write_text(source)
            source = tmp_path / "in.mlir"
        done = irlens("blame", source, "--json", *arguments)
        assert done.status == 0, done.err
        return json.loads(done.out)

    return run


@pytest.mark.parametrize("cost", ["copies", "copied_bytes"])
def test_merged_fills_cause_the_copy(ask, engine, cost):
    found = ask(TWO_FILLS, "-p", f"canonicalize,cse,{BUFFERIZE},canonicalize", "--cost", cost, *engine)
    assert (found["inserted_by"], found["caused_by"], found["enabled_by"]) == (
        "one-shot-bufferize",
        ["cse"],
        [],
    )
    (cause,) = found["causes"]
    assert (cause["lines"], cause["lines_step"], cause["cost_without"]) == ([8, 17], 0, 0)
    assert "merged the two `linalg.fill` ops on lines 8 and 17" in cause["sentence"]


def test_two_passes_that_each_suffice(ask, engine):
    found = ask(TWO_FILLS, "-p", f"cse,canonicalize,cse,{BUFFERIZE}", *engine)
    assert found["caused_by"] == ["cse"]
    assert [cause["steps"] for cause in found["causes"]] == [[1, 3]]


def test_two_different_passes_that_each_suffice(ask):
    arguments = ["-p", f"irlens.cse,canonicalize,cse,{BUFFERIZE}", "--tool", tool("mlir-opt-22")]
    assert ask(TWO_FILLS, *arguments)["caused_by"] == ["irlens.cse", "cse"]


@pytest.mark.parametrize(
    "tiling", ["tile-linalg{sizes=512,512,0}", "tile-linalg{sizes=256,0,0},tile-linalg{sizes=0,256,0}"]
)
@pytest.mark.parametrize("cost", ["allocations", "peak_l1_bytes"])
def test_tiling_only_enables_promotion(ask, tiling, cost):
    found = ask(example("matmul-l1").text, "-p", f"{tiling},promote-to-l1", "--cost", cost)
    assert (found["inserted_by"], found["caused_by"], found["enabled_by"]) == (
        "promote-to-l1",
        [],
        ["tile-linalg"],
    )
    assert "nothing to work on" in found["sentences"][1]


def test_each_selected_copy_has_its_own_cause(ask, irlens, tmp_path, engine):
    arguments = ["-p", f"cse,{BUFFERIZE},canonicalize", *engine]
    assert ask(TWO_COPIES, *arguments)["value"] == 2
    lines = irlens("opt", tmp_path / "in.mlir", *arguments).out.split("\n")
    answers = [
        ask(TWO_COPIES, *arguments, "--line", n) for n, line in enumerate(lines, 1) if "memref.copy" in line
    ]
    assert [(each["inserted_by"], each["caused_by"]) for each in answers] == [
        ("one-shot-bufferize", []),
        ("one-shot-bufferize", ["cse"]),
    ]
    wrong = irlens("blame", tmp_path / "in.mlir", *arguments, "--line", 1)
    assert wrong.status == 1
    assert "the nearest lines that do are" in wrong.err


def test_without_bufferization_the_copy_is_only_predicted(ask):
    found = ask(example("shared-fill").text, "-p", "cse")
    assert (found["inserted_by"], found["caused_by"], found["value"]) == (None, [], 0)
    assert "predicted to add 1 copy" in found["sentences"][0]


@pytest.mark.parametrize("when", ["after", "before"])
def test_a_log_gives_the_inserter_and_asks_for_a_rerun(ask, tmp_path, when):
    flags = ["--cse", "--one-shot-bufferize=bufferize-function-boundaries", "--canonicalize"]
    command = [tool("mlir-opt-22"), TWO_FILLS, *flags, f"--mlir-print-ir-{when}-all"]
    (tmp_path / "run.log").write_bytes(subprocess.run(command, capture_output=True, check=True).stderr)
    found = ask(tmp_path / "run.log")
    assert (found["inserted_by"], found["caused_by"], found["reruns"]) == ("one-shot-bufferize", [], 0)
    assert "needs a rerun" in found["sentences"][-1]


def test_a_rise_that_is_taken_back_is_nobody_s_fault():
    assert lasting_rises([0, 9, 1, 3, None, 4]) == [0, 1, 0, 2, 0, 1]


@pytest.mark.parametrize("wrong", [["-p", "nonsense"], ["--function", "nonsense"], ["--device", "nonsense"]])
def test_bad_input_is_an_error(irlens, tmp_path, wrong):
    (tmp_path / "in.mlir").write_text(TWO_COPIES)
    done = irlens("blame", tmp_path / "in.mlir", "-p", "cse", *wrong, "--json")
    assert done.status == 1
    assert "nonsense" in json.loads(done.out)["error"]
