import json
import subprocess
import sys

import numpy as np
import pytest

from support.programs import matmul_through_l1

DOUBLE = """func.func private @helper() { return }
func.func @double(%x: tensor<?x2xbf16>, %n: i32) -> (tensor<?x2xbf16>, i32) {
  %y = arith.addf %x, %x : tensor<?x2xbf16>
  %m = arith.muli %n, %n : i32
  return %y, %m : tensor<?x2xbf16>, i32
}"""


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        np.save(path, content) if name.endswith(".npy") else path.write_text(content)
        return path

    return write


def test_inputs_give_results_in_json_and_in_a_file(irlens, file, tmp_path):
    x, out = np.arange(6, dtype=np.float32).reshape(3, 2), tmp_path / "out.npz"
    inputs = "--input", file("x.npy", x), "--input", file("n.npy", np.array(7))
    done = irlens("run", file("a.mlir", DOUBLE), *inputs, "--output", out, "--json")
    assert json.loads(done.out)["results"] == [
        {"key": "result0", "shape": [3, 2], "dtype": "bf16"},
        {"key": "result1", "shape": [], "dtype": "i32", "value": 49},
    ]
    np.testing.assert_array_equal(np.load(out)["result0"], 2 * x)


def test_written_arguments_are_saved_and_memory_is_reported(irlens, file, tmp_path):
    path, out = file("a.mlir", matmul_through_l1(64, 32)), tmp_path / "out.npz"
    data = json.loads(irlens("run", path, "--output", out, "--json", "--device", "blackhole").out)
    assert list(np.load(out)) == ["arg2"]
    assert (data["peak_l1_bytes"], len(data["cores"])) == (3 * 4096, 130)
    assert data["buffers"][3] | {"line": 6, "space": "l1", "address": 111_104} == data["buffers"][3]
    assert "L1 peak: 12,288 bytes on each of 4 cores" in irlens("run", path, "--no-values").out


def test_a_fault_exits_1_with_its_line(irlens, file):
    path = file("a.mlir", matmul_through_l1(1024, 512))
    done = irlens("run", path, "--json", "--no-values")
    assert done.status == 1
    assert done.err.startswith(f"{path}:7:10: error: memref.alloc on core (0, 0) runs out of L1: %b")
    assert json.loads(done.out)["fault"]["numbers"]["needed"] == 1_048_576


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros((3, 3), np.float32), "its shape is 3×3"),
        (np.zeros((3, 2), np.int16), "its dtype is int16"),
        (np.array([[None, None]]), "not a .npy file of numbers"),
    ],
)
def test_a_wrong_array_is_refused(irlens, file, array, words):
    done = irlens("run", file("a.mlir", DOUBLE), "--input", file("x.npy", array))
    assert (done.status, done.out) == (1, "")
    assert words in done.err


def test_a_module_without_a_function_is_refused(irlens, file):
    done = irlens("run", file("a.mlir", "module {}"))
    assert done.status == 1
    assert "no function" in done.err


@pytest.mark.parametrize(("element", "is_loaded"), [("f32", False), ("bf16", True)])
def test_only_a_narrow_float_loads_ml_dtypes(tmp_path, element, is_loaded):
    path, tensor = tmp_path / "a.mlir", f"tensor<4x{element}>"
    path.write_text(f"func.func @main(%a: {tensor}) -> {tensor} {{ return %a : {tensor} }}")
    script = (
        f"import sys, irlens.app.cli as c; print(c.main(['run', {str(path)!r}]), 'ml_dtypes' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith(f"0 {is_loaded}\n")
