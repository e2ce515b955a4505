import pytest

from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.pipelines import after, assert_same_results, op_counts
from support.programs import linalg_program
from support.tools import assert_valid_for_mlir, conformance, mlir_opt

AFFINE = """func.func @main(%m: memref<8x8xf32>, %x: f32) -> f32 {
  %n = arith.constant 5 : index
  %sum = affine.for %i = max affine_map<()[s] -> (s - 9, 1)>()[%n] to %n step 2 iter_args(%s = %x) -> f32 {
    %v = affine.load %m[(%i - 4) mod 8, symbol(%n) + (%i - 4) floordiv 2] : memref<8x8xf32>
    %w = affine.if affine_set<(i)[s] : (i - 2 >= 0, s - i - 2 == 0)>(%i)[%n] -> f32 {
      affine.yield %v : f32
    } else {
      %t = arith.subf %v, %s : f32
      affine.yield %t : f32
    }
    affine.if affine_set<() : ()>() {
      affine.store %w, %m[%i ceildiv 2, 0] : memref<8x8xf32>
    }
    affine.yield %w : f32
  }
  affine.parallel (%i, %j) = (0, 1) to (min(symbol(%n), 4), 8) step (1, 3) {
    %k = affine.max affine_map<(i) -> (i + 4, 2)>(%i)
    memref.store %sum, %m[%k, %j] : memref<8x8xf32>
  }
  affine.parallel () = () to () {
    %row = affine.vector_load %m[1, 0] : memref<8x8xf32>, vector<4xf32>
    affine.vector_store %row, %m[0, 2] : memref<8x8xf32>, vector<4xf32>
  }
  return %sum : f32
}"""


def test_lower_affine_computes_what_mlir_lowers_it_to():
    lowered = after(AFFINE, "lower-affine")
    assert not any(name.startswith("affine.") for name in op_counts(lowered))
    assert_same_results(AFFINE, lowered)
    with conformance():
        theirs = mlir_opt(AFFINE.replace("() = () to ()", "(%u) = (0) to (1)"), "--lower-affine")
        assert_same_results(theirs, mlir_opt(lowered))


@pytest.mark.parametrize("seed", range(4))
def test_tiles_lower_to_branches(seed):
    text = linalg_program(seed, "i32", 2).text
    bufferize = "one-shot-bufferize{bufferize-function-boundaries}"
    lowered = after(
        text,
        f"tile-linalg{{sizes=3,2}},{bufferize},convert-linalg-to-loops,lower-affine,licm,convert-scf-to-cf",
    )
    assert_same_results(text, lowered)
    assert_valid_for_mlir(lowered)


DYNAMIC_MATMUL = """func.func @f(%a: memref<?x4xf32>, %b: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<?x4xf32>, memref<4x4xf32>) outs(%a : memref<?x4xf32>)
  return
}"""


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("test-vectorize-matmul", "it needs static shapes"),
        ("transform-interpreter", "the module could not find a nested named sequence"),
        ("apply-eqsat-pdl-interp", "does not handle this IR"),
    ],
)
def test_an_xdsl_pass_that_cannot_run_says_why(name, cause):
    step = run_pipeline(DYNAMIC_MATMUL, parse_pipeline(name)).steps[-1]
    assert step.failed
    assert cause in step.diagnostics[0].message
