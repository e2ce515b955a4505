import json

import numpy as np
import pytest

NEGATE = """func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = arith.negf %x : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}"""
X = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def expect(irlens, tmp_path):
    def run(*arrays, text=NEGATE, flags=()):
        (tmp_path / "m.mlir").write_text(text)
        arguments = []
        for n, array in enumerate((X, *arrays)):
            np.save(tmp_path / f"{n}.npy", array)
            arguments += ["--expect" if n else "--input", tmp_path / f"{n}.npy"]
        return irlens("run", tmp_path / "m.mlir", *arguments, *flags)

    return run


def off_by(error):
    wanted = -X.astype(np.float64)
    wanted[1, 2] += error
    return wanted


def test_the_largest_error_is_printed_with_its_place(expect):
    done = expect(off_by(1e-5))
    assert done.status == 0
    assert "as expected; the largest error is 1e-05 at [1, 2]" in done.out


@pytest.mark.parametrize(("error", "largest"), [(0.25, 0.25), (np.nan, "inf"), (np.inf, "inf")])
def test_a_difference_gives_status_1(expect, error, largest):
    done = expect(off_by(error), flags=["--json"])
    (found,) = json.loads(done.out)["expected"]
    assert (done.status, found["status"], found["index"], found["largest_error"]) == (
        1,
        "differs",
        [1, 2],
        largest,
    )


def test_the_tolerance_can_be_set(expect):
    assert expect(off_by(0.25), flags=["--tolerance", "0.1"]).status == 0
    assert expect(off_by(1e-5), flags=["--tolerance", "0"]).status == 1


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ([-X.T], "result0 is 2×3, but 3×2 is expected"),
        ([-X, -X], "has 1 result, but is given 2"),
        ([X.astype(str)], "cannot be compared with float32"),
    ],
)
def test_arrays_that_do_not_fit_are_named(expect, arrays, words):
    done = expect(*arrays)
    assert done.status == 1
    assert words in done.err


def test_a_result_on_stand_ins_is_not_comparable(expect):
    elided = NEGATE.replace("arith.negf %x", "arith.constant dense_resource<__elided__>")
    done = expect(-X, text=elided, flags=["--json"])
    answer = json.loads(done.out)
    assert (done.status, answer["expected"][0]["status"]) == (1, "not comparable")
    assert answer["stand_ins"] == ["__elided__ (2×3 f32)"]
