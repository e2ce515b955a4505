"""Buffers leaves out its trial of the rewrite only where that has nothing to add."""

import pytest

from irlens.core.bufferization.analysis import analysis_state
from irlens.core.bufferization.rewrite.module import bufferize, is_foregone
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.bufferizable.options import WHOLE_PROGRAM, Options

T = "tensor<4xf32>"
PROGRAM = f"""func.func @f(%t: tensor<8xf32>) -> ({T}, {T}) {{
  %weights = arith.constant dense<2.0> : {T}
  %part = tensor.extract_slice %t[1] [4] [2] : tensor<8xf32> to {T}
  %sum = linalg.add ins(%part, %weights : {T}, {T}) outs(%weights : {T}) -> {T}
  // MORE
  return %sum, %part : {T}, {T}
}}"""
CONCAT = f"%both = tensor.concat dim(0) %sum, %part : ({T}, {T}) -> tensor<8xf32>"
IDENTITY = Options(
    bufferize_function_boundaries=True, function_boundary_type_conversion="identity-layout-map"
)


@pytest.mark.parametrize(
    ("more", "options", "has_own_copies"),
    [("", WHOLE_PROGRAM, False), (CONCAT, WHOLE_PROGRAM, True), ("", IDENTITY, True)],
)
def test_a_rewrite_is_foregone_unless_it_copies_by_itself(more, options, has_own_copies):
    program = load(PROGRAM.replace("// MORE", more))
    assert is_foregone(analysis_state(program, options), options) != has_own_copies
    assert any(cause.decision is None for cause in bufferize(program, options).values()) == has_own_copies
