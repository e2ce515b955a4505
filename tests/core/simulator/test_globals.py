"""The globals of ml_program."""

import numpy as np
import pytest

from irlens.core.simulator.run import simulate

T = "tensor<3xi32>"
COUNTER = f"""
ml_program.global private mutable @g(dense<[1, 2, 3]> : {T}) : {T}
ml_program.global private @ten(dense<10> : {T}) : {T}
func.func private @bump() -> {T} {{
  %old = ml_program.global_load @g : {T}
  %ten = ml_program.global_load_const @ten : {T}
  %new = linalg.add ins(%old, %ten : {T}, {T}) outs(%old : {T}) -> {T}
  ml_program.global_store @g = %new : {T}
  return %new : {T}
}}
func.func @main() -> ({T}, {T}, {T}) {{
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %first = ml_program.global_load @g : {T}
  %once = call @bump() : () -> {T}
  %changed = tensor.insert %zero into %once[%c0] : {T}
  %twice = call @bump() : () -> {T}
  return %first, %changed, %twice : {T}, {T}, {T}
}}"""


def loading(declaration):
    return f"""{declaration}
    func.func @main() -> {T} {{
      %g = ml_program.global_load @g : {T}
      return %g : {T}
    }}"""


def test_a_global_changes_only_by_stores():
    results = [each.value for each in simulate(COUNTER).results]
    np.testing.assert_array_equal(results, [[1, 2, 3], [0, 12, 13], [21, 22, 23]])


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        (f"ml_program.global mutable @g : {T}", "reads @g before anything is stored in it"),
        (f"ml_program.global @g(#ml_program.extern<{T}>) : {T}", "constant cannot be read"),
    ],
)
def test_a_global_without_elements_runs_only_without_values(declaration, cause):
    assert cause in str(simulate(loading(declaration)).fault)
    assert simulate(loading(declaration), values=False).fault is None


def test_a_symbol_of_another_kind_is_refused():
    fault = simulate(loading("memref.global @g : memref<3xi32> = dense<1>")).fault
    assert "@g is no ml_program.global" in str(fault)
