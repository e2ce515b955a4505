import numpy as np
import pytest

from irlens.core.records.steps import PassSpec
from irlens.core.simulator.run import simulate
from irlens.passes.runner import run_pipeline
from support.buffer_programs import buffer_program
from support.pipelines import after, op_counts, outcome
from support.runner import BUFFERIZE, assert_same_as_mlir, run_with_mlir
from support.tensor_programs import random_program


@pytest.mark.parametrize("seed", range(8))
def test_frees_each_buffer_once_and_keeps_the_result(seed):
    text = buffer_program(seed, size=5)
    expected, leaks = outcome(text)
    freed = after(text, "buffer-deallocation")
    assert leaks and outcome(freed) == (expected, [])
    assert outcome(after(freed, "buffer-deallocation,canonicalize,cse")) == (expected, [])
    assert run_with_mlir(freed, "main", [])["result0"] == expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("between", ["", "drop-equivalent-buffer-results,canonicalize,"])
def test_after_bufferization(seed, between):
    text = random_program(seed)
    assert outcome(after(text, f"{BUFFERIZE},{between}buffer-deallocation")) == (outcome(text)[0], [])


@pytest.mark.parametrize(
    "type",
    [
        "memref<?x3xi64>",
        "memref<2x3xi64, strided<[?, ?], offset: ?>>",
        "memref<?x3xi64, strided<[?, 1], offset: 1>>",
        "memref<?x3xi64, strided<[4, 1], offset: ?>>",
    ],
)
def test_a_returned_argument_is_copied_whatever_its_layout(type):
    window = "[0, 1]" if "offset: 1" in type else "[0, 0]"
    part = f"memref<2x3xi64, strided<[4, 1], offset: {window[-2]}>>"
    make = (
        f"%p = memref.subview %m{window} [2, 3] [1, 1] : memref<2x4xi64> to {part}"
        if "strided" in type
        else f"%p = memref.reinterpret_cast %m to offset: [0], sizes: [2, 3], strides: [3, 1]"
        f" : memref<2x4xi64> to {(part := 'memref<2x3xi64>')}"
    )
    text = f"""func.func @main(%m: memref<2x4xi64>) -> {type} {{
      {make}
      %r = memref.cast %p : {part} to {type}
      return %r : {type}
    }}"""
    freed = after(text, "buffer-deallocation")
    assert op_counts(freed)["memref.copy"] == 1
    assert_same_as_mlir(freed, inputs=[np.arange(8).reshape(2, 4)], reference=text)


def test_a_public_callee_copies_only_for_outside_callers():
    text = """func.func @same(%m: memref<i64>) -> memref<i64> {
      return %m : memref<i64>
    }
    func.func @main() -> i64 {
      %seven = arith.constant 7 : i64
      %m = memref.alloc() : memref<i64>
      %r = call @same(%m) : (memref<i64>) -> memref<i64>
      memref.store %seven, %r[] : memref<i64>
      %x = memref.load %m[] : memref<i64>
      return %x : i64
    }"""
    freed = after(text, "buffer-deallocation")
    assert outcome(freed) == (7, [])
    assert simulate(freed, "same").trace.buffer_count == simulate(text, "same").trace.buffer_count + 1


VIEW_OF_BYTES = """func.func @main() -> i64 {{
  %seven = arith.constant 7 : i64
  %c0 = arith.constant 0 : index
  %shift = arith.constant {shift} : index
  %yes = arith.constant true
  %other = memref.alloc() : memref<i64>
  %r = scf.execute_region -> memref<i64> {{
    %bytes = memref.alloc() : memref<16xi8>
    %view = memref.view %bytes[%shift][] : memref<16xi8> to memref<i64>
    %chosen = arith.select %yes, %view, %other : memref<i64>
    scf.yield %chosen : memref<i64>
  }}
  memref.store %seven, %r[] : memref<i64>
  %x = memref.load %r[] : memref<i64>
  return %x : i64
}}"""


def test_a_view_with_an_address_of_its_own_keeps_its_buffer():
    text = VIEW_OF_BYTES.format(shift=8)
    run = run_pipeline(text, [PassSpec("buffer-deallocation")])
    step, freed = run.steps[1], run.text(1)
    result, leaks = outcome(freed)
    assert result == 7 and len(leaks) == len(step.diagnostics)
    assert any("%bytes is not freed" in each.message for each in step.diagnostics)


def test_a_view_at_the_start_is_followed():
    assert outcome(after(VIEW_OF_BYTES.format(shift=0), "buffer-deallocation")) == (7, [])


@pytest.mark.parametrize("seed", range(4, 8))
def test_create_deallocs_leaves_no_leak(seed):
    text = random_program(seed)
    assert outcome(after(text, BUFFERIZE.replace("}", " create-deallocs}"))) == (outcome(text)[0], [])
