import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.core.explain.dataflow.view import draw
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.reading.files import split_modules
from irlens.core.reading.scanner import scan
from irlens.core.reading.types import shaped_type, short_type
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import faults_of, values_of
from irlens.core.records.explanation import ViewRequest
from support.real_parser import GENERIC_WITH_LOCATIONS, located_ops, written_ops
from support.tools import cases, mlir_opt

ODD = split_modules(Path(__file__).with_name("odd_formatting.mlir").read_text())
TILED = """
func.func @tiled(%a: tensor<10x8xf32>, %m: memref<10xi32>) -> tensor<10x8xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %a, %c0 : tensor<10x8xf32>
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%t = %a) -> (tensor<10x8xf32>) {
    %size = affine.min affine_map<(d0) -> (4, 10 - d0)>(%i)
    %s = tensor.extract_slice %t[%i, 0] [%size, 8] [1, 1] : tensor<10x8xf32> to tensor<?x8xf32>
    %e = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
        iterator_types = ["parallel", "parallel"]}
        outs(%s : tensor<?x8xf32>) {
    ^bb0(%x: f32):
      %y = math.exp %x : f32
      linalg.yield %y : f32
    } -> tensor<?x8xf32>
    %v = memref.load %m[%i] : memref<10xi32>
    %same = arith.cmpi eq, %v, %v : i32
    scf.if %same { memref.store %v, %m[%c0] : memref<10xi32> }
    %u = tensor.insert_slice %e into %t[%i, 0] [%size, 8] [1, 1] : tensor<?x8xf32> into tensor<10x8xf32>
    scf.yield %u : tensor<10x8xf32>
  }
  return %r : tensor<10x8xf32>
}
"""


def assert_agrees_with_mlir(text):
    outline = scan(text)
    expected = written_ops(text, mlir_opt(text, *GENERIC_WITH_LOCATIONS))
    assert [(op.name, op.line) for op in outline.ops] == expected
    assert faults_of(outline) == []


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_odd_formatting(text):
    assert_agrees_with_mlir(text)


@pytest.mark.parametrize("path", cases("bufferize/scf-[a-m]*.mlir"))
def test_upstream_cases(path):
    assert_agrees_with_mlir(path.read_text())


@given(st.integers(0, 10_000), st.booleans())
def test_line_breaks_and_comments_between_tokens(seed, generic):
    choose = random.Random(seed)
    gaps = [" "] * 8 + ["\n", "\n\n  ", ' // %x = not.an_op { "\n', "\t"]
    text = mlir_opt(TILED, "--mlir-print-op-generic") if generic else TILED
    assert_agrees_with_mlir(re.sub(r"(?<=\S) ", lambda _: choose.choice(gaps), text))


def test_result_types_match_the_generic_form():
    outline = scan(TILED)
    printed = {
        (name, line): last for name, line, _, last in located_ops(mlir_opt(TILED, *GENERIC_WITH_LOCATIONS))
    }
    results = [value for group in values_of(outline).results for value in group]
    assert len(results) == 11
    for value in results:
        assert f"-> {type_of(outline, value)} loc(" in printed[value.op.name, value.op.line]


@settings(max_examples=300)
@given(st.integers(0, 1_000_000))
def test_damaged_text_is_still_outlined_and_drawn(seed):
    choose = random.Random(seed)
    text = choose.choice([*ODD, TILED, TILED, TILED])
    for _ in range(choose.randint(1, 6)):
        at = choose.randrange(len(text) + 1)
        junk = choose.choice([*'{}()[]<>"%^#!@=,:\n', "", "{-#", "%a:3 = ", "loc(", "^b:"])
        text = text[:at] + junk + text[at + choose.choice([0, 0, 1, 9, 60]) :]
    outline = scan(text)
    assert all(op.line == text.count("\n", 0, op.name_start) + 1 for op in outline.ops)
    diagram = draw(ViewRequest(text))
    ids = [each.id for each in (*diagram.nodes, *diagram.boxes)]
    assert len(ids) == len(set(ids))
    assert {node.box for node in diagram.nodes} <= {None, *ids}


def test_a_value_of_a_later_block_is_a_use_and_not_a_loop_argument():
    outline = scan("func.func @f() {\n cf.br ^b\n^a:\n x.loop %n {\n x.use %n\n }\n^b:\n %n = x.make\n}")
    (made,) = values_of(outline).results[-1]
    assert [use.op.name for use in made.uses] == ["x.loop", "x.use"]


def test_a_wrapped_op_is_listed_and_printed_back():
    text = """spirv.module Logical GLSL450 { spirv.func @f() -> i32 "None" {
      %one = spirv.Constant 1 : i32
      %two = spirv.SpecConstantOperation wraps "spirv.IAdd"(%one, %one) : (i32, i32) -> i32
      spirv.ReturnValue %two : i32
    } }"""
    outer, inner, last = scan(text).ops[3:]
    assert (inner.name, inner.line, inner.parent, last.index) == ("spirv.IAdd", 3, outer, 5)
    assert draw(ViewRequest(text)).nodes
    assert mlir_opt(print_program(load(text))) == mlir_opt(text)


def test_the_short_forms_of_stablehlo():
    text = """func.func @f(%a: tensor<4xf32>, %z: tensor<f32>) {
      %sum = stablehlo.reduce(%a init: %z) applies stablehlo.add across dimensions = [0]
          : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
      %last = stablehlo.while(%it = %sum) : tensor<f32>
       cond {
        %c = stablehlo.compare LT, %it, %z : (tensor<f32>, tensor<f32>) -> tensor<i1>
        stablehlo.return %c : tensor<i1>
      } do {
        stablehlo.return %it : tensor<f32>
      }
      return
    }"""
    outline = scan(text)
    assert [op.name for op in outline.ops[1:3]] == ["stablehlo.reduce", "stablehlo.while"]
    assert type_of(outline, values_of(outline).results[1][0]) == "tensor<f32>"
    assert faults_of(outline) == []
    assert print_program(load(text)).split() == text.split()


def test_faults_name_their_line():
    assert [(f.line, f.message) for f in faults_of(scan("x.a\nx.b %gone"))] == [
        (2, "use of undefined value %gone")
    ]
    assert scan("x.a {\n x.b(\n %c = x.c\n").faults[0].line == 2


@pytest.mark.parametrize(
    ("text", "label", "layout", "space"),
    [
        ("tensor<4x?xf32, #enc>", "4×? f32", "#enc", None),
        ("memref<8xi8, 1>", "memref 8 i8 in space 1", None, "1"),
        ("memref<8xi8, strided<[2]>>", "memref 8 i8", "strided<[2]>", None),
        (
            "memref<f16, #map, #gpu.address_space<private>>",
            "memref f16 in private",
            "#map",
            "#gpu.address_space<private>",
        ),
    ],
)
def test_shaped_types(text, label, layout, space):
    assert (short_type(text), shaped_type(text).layout, shaped_type(text).memory_space) == (
        label,
        layout,
        space,
    )


def test_iree_imports_have_operands_and_stream_types():
    outline = scan("""util.func @f(%view: !hal.buffer_view, %n: index) {
      %r = stream.tensor.import %view : !hal.buffer_view -> tensor<8xf32> in !stream.resource<external>{%n}
      %done = stream.resource.dealloca %r : !stream.resource<external>{%n} => !stream.timepoint
    }""")
    values = values_of(outline)
    assert [use.value.name for use in values.operands[1]] == ["%view", "%n"]
    types = [type_of(outline, value) for group in values.results for value in group]
    assert types == ["!stream.resource<external>", "!stream.timepoint"]
