"""Loading and printing, on generated programs and on the output of other versions of MLIR."""

import random
import re

import numpy as np
import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.simulator.run import simulate
from support.buffer_programs import buffer_program
from support.foldable_programs import foldable_program
from support.pipelines import after, outputs
from support.round_trip import assert_round_trip, generic_form, opaque_ops
from support.tools import iree_opt, mlir_opt

GAPS = [" "] * 12 + ["\n", "  \t", " // } %x = not.an_op\n"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("generate", [buffer_program, foldable_program])
def test_any_layout_of_a_program_prints_as_the_same_program(generate, seed):
    flags = [(), ("--mlir-print-op-generic",), ("--mlir-print-local-scope",)][seed % 3]
    choose = random.Random(seed).choice
    text = mlir_opt(generate(seed), *flags)
    assert_round_trip(re.sub(r'"[^"]*"|//.*|(?<=\S)( )', lambda x: choose(GAPS) if x[1] else x[0], text))


def test_an_empty_in_parallel_is_left_out():
    text = "scf.forall (%i) in (4) {\n}\n"
    assert print_program(load(text)) == text


def test_an_attribute_is_kept_whatever_its_name():
    t = "tensor<2xf32>"
    names = "{dimensions = 1 : i8, dynamic_sizes = 2 : i8, kind = 3 : i8, step = 4 : i8, types = 5 : i8}"
    text = f"""func.func @f(%x: {t}) {{
      call @f(%x) {names} : ({t}) -> ()
      %e = tensor.empty() {names} : {t}
      %0 = linalg.abs {names} ins(%x : {t}) outs(%e : {t}) -> {t}
      %1 = linalg.transpose ins(%x : {t}) outs(%e : {t}) permutation = [0] {names}
      return
    }}"""
    assert not opaque_ops(load(text))
    assert print_program(load(text)).count(names) == 4
    assert_round_trip(text)


def test_linalg_ops_that_mlir_22_no_longer_has():
    a, b = "tensor<2x3xf32>", "tensor<3x3xf32>"
    text = f"""func.func @main(%a: {a}) -> {b} {{
      %none = linalg.init_tensor [3, 3] : {b}
      %zero = arith.constant dense<0.0> : {b}
      %0 = linalg.matmul_transpose_a ins(%a, %a : {a}, {a}) outs(%zero : {b}) -> {b}
      %1 = linalg.elemwise_unary {{fun = #linalg.unary_fn<negf>}} ins(%0 : {b}) outs(%none : {b}) -> {b}
      %2 = linalg.matmul_transpose_b ins(%1, %0 : {b}, {b}) outs(%zero : {b}) -> {b}
      %3 = linalg.elemwise_binary ins(%2, %0 : {b}, {b}) outs(%none : {b}) -> {b}
      return %3 : {b}
    }}"""
    given = np.arange(6, dtype=np.float32).reshape(2, 3)
    square = given.T @ given
    (result,) = outputs(print_program(load(text)), [given]).values()
    np.testing.assert_array_equal(result, -square @ square.T + square)


def test_the_generic_form_of_mlir_16():
    old = """%n = "arith.constant"() {value = 4 : index} : () -> index
    "affine.for"(%n) ({
    ^bb0(%i: index):
      "affine.yield"() : () -> ()
    }) {lower_bound = affine_map<() -> (0)>, step = 2 : index, upper_bound = affine_map<()[s] -> (s)>}
      : (index) -> ()"""
    assert opaque_ops(load(old)) == []
    new = "%n = arith.constant 4 : index\naffine.for %i = 0 to %n step 2 {}"
    assert generic_form(print_program(load(old))) == generic_form(new)


def test_buffer_types_are_spelled_as_in_the_text():
    text = "func.func @main() {\n%0 = memref.alloc() : memref<4xf32, 1>\nreturn\n}"
    assert "'memref<4xf32, 1>'" in repr(simulate(text).trace.origins)


def test_iree_accepts_the_allocations_that_bufferization_adds():
    text = """util.global private @unused : i32
    func.func @f(%x: f32, %i: index) -> f32 {
      %0 = tensor.splat %x : tensor<4xf32>
      %1 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
      %2 = tensor.insert_slice %1 into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
      %3 = tensor.extract %2[%i] : tensor<4xf32>
      return %3 : f32
    }"""
    bufferized = after(text, "one-shot-bufferize,canonicalize")
    assert iree_opt(bufferized).count("alignment = 64") == 2


@pytest.mark.parametrize("name", ["inner", "t"])
def test_a_dispatch_may_tie_its_result_and_hide_a_name(name):
    inner = "!iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xi32>>"
    text = f"""util.func @f(%t: tensor<4xi32>) -> tensor<4xi32> {{
      %0 = flow.dispatch.workgroups(%t) : (tensor<4xi32>) -> %t =
          (%{name}: {inner}) {{
        %1 = "util.optimization_barrier"(%{name}) : ({inner}) -> {inner}
        flow.return
      }}
      util.return %0 : tensor<4xi32>
    }}"""
    assert iree_opt(print_program(load(text))) == iree_opt(text)
