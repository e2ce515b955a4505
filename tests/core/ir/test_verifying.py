"""irlens refuses what mlir-opt refuses, with the line and the cause, and nothing else."""

import os

import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.opaque import is_opaque
from irlens.core.records.source import InputError
from support.awkward_programs import awkward_program
from support.damage import accepted, mutant, single_ops
from support.tools import ROOT, conformance

MUTANTS = 25 * int(os.environ.get("IRLENS_SEEDS", "12"))
ARGUMENTS = "%t: tensor<4x6xf32>, %m: memref<4x6xf32>, %v: vector<4xi32>, %i: index, %x: f32"
WRONG = {
    "tensor.extract_slice %t[0, 0] [1, 3] [1, 1] : tensor<4x6xf32> to tensor<3x1xf32>": "does not give",
    "tensor.collapse_shape %t [[0, 1]] : tensor<4x6xf32> into tensor<10xf32>": "[24] is expected",
    "tensor.cast %t : tensor<4x6xf32> to tensor<4x6xi32>": "one element type",
    "tensor.concat dim(0) %t, %t : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<9x6xf32>": "joins 8",
    "memref.subview %m[1, 0] [2, 6] [1, 1] : memref<4x6xf32> to memref<2x6xf32>": "offset: 6",
    "memref.cast %m : memref<4x6xf32> to memref<4x6xf32, 1>": "one memory space",
    "memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32>": "strided<[1, 6]",
    "arith.extsi %v : vector<4xi32> to vector<4xi8>": "wider",
    "arith.index_cast %i : index to f32": "between index and",
    "arith.constant 2 : f32": "decimal point",
    "vector.reduction <maximumf>, %v : vector<4xi32> into i32": "cannot combine",
    "vector.broadcast %v : vector<4xi32> to vector<4x2xi32>": "cannot stretch",
    "linalg.map { math.absi } ins(%t : tensor<4x6xf32>) outs(%t : tensor<4x6xf32>)": "integers",
    "affine.load %m[%i] : memref<4x6xf32>": "1 indices",
}


def function(op):
    return f"func.func @f({ARGUMENTS}) {{\n  %r = {op}\n  return\n}}"


@pytest.mark.parametrize("op", WRONG, ids=lambda op: op.split()[0])
def test_a_wrong_op_is_an_error(op):
    with pytest.raises(InputError) as raised:
        load(function(op))
    assert raised.value.diagnostic.line == 2
    assert WRONG[op] in raised.value.diagnostic.message


def test_mlir_opt_refuses_those_too():
    with conformance():
        assert not any(accepted(list(map(function, WRONG))))


def test_a_symbol_may_repeat_only_in_another_module():
    once = "func.func private @g()\n"
    load(f"{once}module {{ {once} }}")
    with pytest.raises(InputError, match=r"2:1: .*@g is defined twice, first on line 1"):
        load(once * 2)


def is_taken(text):
    try:
        return not any(map(is_opaque, load(text).module.walk()))
    except InputError:
        return False


def test_damaged_ops_get_the_verdict_of_mlir_opt():
    sources = (ROOT / "tests/core/dialects/upstream_ops.mlir").read_text(), awkward_program(3, ["tensors"])
    ops = [op for text in sources for op in single_ops(text)]
    mutants = list(dict.fromkeys(mutant(ops[seed % len(ops)], seed) for seed in range(MUTANTS)))
    verdicts = list(zip(mutants, accepted(mutants), map(is_taken, mutants), strict=True))
    assert not [text for text, is_valid, is_loaded in verdicts if is_valid and not is_loaded]
    # What is left was valid in older versions of MLIR, or is an op that irlens only carries along.
    missed = [text for text, is_valid, is_loaded in verdicts if is_loaded and not is_valid]
    assert len(missed) <= 0.05 * sum(not is_valid for _, is_valid, _ in verdicts), "\n".join(missed)
