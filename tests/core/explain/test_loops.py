import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.core.explain.inspection.inspect import inspect
from irlens.core.explain.loops.view import draw, explain
from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Tile
from support.tools import mlir_opt


def tiled(rows=100, tile=32):
    """A matmul whose rows are tiled by `forall`, and whose reduction by `for`."""
    a, c = f"tensor<{rows}x256xf32>", f"tensor<{rows}x8xf32>"
    return f"""func.func @f(%a: {a}, %b: tensor<256x8xf32>, %c: {c}) -> {c} {{
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %r = scf.forall (%i) = (0) to ({rows}) step ({tile}) shared_outs(%o = %c) -> ({c}) {{
    %n = affine.min affine_map<(d0) -> ({rows} - d0, {tile})>(%i)
    %band = tensor.extract_slice %a[%i, 0] [%n, 256] [1, 1] : {a} to tensor<?x256xf32>
    %out = tensor.extract_slice %o[%i, 0] [%n, 8] [1, 1] : {c} to tensor<?x8xf32>
    %sum = scf.for %k = %c0 to %c256 step %c64 iter_args(%t = %out) -> (tensor<?x8xf32>) {{
      %x = tensor.extract_slice %band[0, %k] [%n, 64] [1, 1] : tensor<?x256xf32> to tensor<?x64xf32>
      %y = tensor.extract_slice %b[%k, 0] [64, 8] [1, 1] : tensor<256x8xf32> to tensor<64x8xf32>
      %m = linalg.matmul ins(%x, %y : tensor<?x64xf32>, tensor<64x8xf32>)
          outs(%t : tensor<?x8xf32>) -> tensor<?x8xf32>
      scf.yield %m : tensor<?x8xf32>
    }}
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %sum into %o[%i, 0] [%n, 8] [1, 1] : tensor<?x8xf32> into {c}
    }}
  }}
  return %r : {c}
}}"""


def loops(text, key="trips"):
    return [(loop["name"], loop["depth"], loop[key]) for loop in explain(ViewRequest(text)).data["loops"]]


def sections(text, line):
    op = next(op for op in outline_of(text).ops if op.line == line)
    return {section.title: section for section in inspect(ViewRequest(text), op.index).sections}


@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",)])
def test_trips_in_either_form(flags):
    assert loops(mlir_opt(tiled(96), *flags)) == [
        ("scf.forall", 0, [3]),
        ("scf.for", 1, [4]),
        ("linalg.matmul", 2, [32, 8, 64]),
    ]


def test_a_remainder_tile_is_up_to_its_size():
    assert loops(tiled())[-1][2] == [None, 8, 64]
    (matmul,) = (node for node in draw(ViewRequest(tiled())).nodes if node.title == "linalg.matmul")
    assert (matmul.badge, matmul.lines[0].text) == ("16 times", "in  %x: up to 32×64 f32 · 8 KiB")


def test_affine_triangular_and_unknown_bounds():
    text = """func.func @f(%n: index, %c: i1) {
      affine.for %i = 0 to %n step 8 {
        affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<(d0)[s0] -> (d0 + 8, s0)>(%i)[%n] {
        }
      }
      affine.for %i = 0 to 10 {
        affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
          %v = arith.addi %i, %j : index
        }
      }
      affine.parallel (%i, %j) = (0, 2) to (8, 9) step (2, 3) {
      }
      scf.while : () -> () { scf.condition(%c) } do { scf.yield }
      return
    }"""
    assert [trips for _, _, trips in loops(text)] == [[None], [None], [10], [None], [4, 3], [None]]
    assert [most for _, _, most in loops(text, "max_trips")][:4] == [[None], [8], [10], [9]]
    assert sections(text, 8)["Enclosing loops"].rows[-1].text == "It runs 45 times in each call."


def test_text_that_does_not_load_still_has_its_nest():
    text = "scf.for %i = %a to %b step %c {\n scf.for %j = %a to %b step %c {\n"
    assert loops(text) == [("scf.for", 0, [None]), ("scf.for", 1, [None])]
    assert "does not load" in draw(ViewRequest(text)).note


@given(st.integers(1, 70), st.integers(1, 40))
def test_the_tiles_of_all_iterations_cover_the_tensor_once(rows, tile):
    figure = sections(tiled(rows, tile), 10)["Tile"].figure
    covered = np.zeros((rows, 256), int)
    for each in figure.others:
        covered[each.row : each.row + each.rows, each.column : each.column + each.columns] += 1
    assert (covered == 1).all()
    assert sum(each.rows * each.columns for each in figure.others) == rows * 256


def test_a_tile_is_placed_through_its_chain_of_slices():
    figure = sections(tiled(), 10)["Tile"].figure
    assert (figure.tile, figure.enclosing) == (Tile(32, 64, 32, 64), (Tile(32, 0, 32, 256),))
    assert figure.caption.startswith("%a[32:64, 64:128] when %i = 32, %k = 64.")


def test_a_tile_is_named_after_the_value_that_is_cut():
    text = """func.func @f(%x: f32) {
      %e = tensor.empty() : tensor<8xf32>
      %full = linalg.fill ins(%x : f32) outs(%e : tensor<8xf32>) -> tensor<8xf32>
      %tile = tensor.extract_slice %full[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
      return
    }"""
    (figure,) = [each.figure for each in inspect(ViewRequest(text), 3).sections if each.figure]
    assert figure.caption == "%full[2:6]"
