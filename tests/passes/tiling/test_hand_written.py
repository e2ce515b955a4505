"""Tiling and promotion of ops and loops that generated programs do not reach."""

import numpy as np
import pytest

from support.pipelines import after, assert_same_results, depths
from support.runner import assert_same_as_mlir
from support.tools import assert_valid_for_mlir

WHOLE, PART = "memref<8xf32>", "memref<2xf32, strided<[1], offset: ?>>"


def summing(read, size, written="i"):
    whole, result = f"tensor<{size}xf32>", "tensor<8xf32>"
    maps = ", ".join(f"affine_map<(i, k) -> ({index})>" for index in (read, "k, i", written))
    return f"""
    func.func @main(%a: {whole}, %w: tensor<4x8xf32>, %b: {result}) -> {result} {{
      %r = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "reduction"]}}
          ins(%a, %w : {whole}, tensor<4x8xf32>) outs(%b : {result}) {{
      ^bb0(%x: f32, %y: f32, %sum: f32):
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %product, %sum : f32
        linalg.yield %next : f32
      }} -> {result}
      return %r : {result}
    }}"""


@pytest.mark.parametrize(
    "text", [summing("7 - i", 8), summing("i - k + 3", 11), summing("20 - i * 2 - k", 23, "7 - i")]
)
def test_an_index_that_runs_backwards(text):
    tiled = after(text, "tile-linalg{sizes=4,0},tile-linalg{sizes=2,2}")
    assert depths(tiled, "linalg.generic") == [3]
    assert_same_as_mlir(tiled, reference=text)
    assert_valid_for_mlir(tiled)


def test_only_the_loop_that_runs_backwards_needs_even_tiles():
    text = summing("i - k + 3", 11)
    assert depths(after(text, "tile-linalg{sizes=0,3}"), "linalg.generic") == [0]
    tiled = after(text, "tile-linalg{sizes=3,0}")
    assert depths(tiled, "linalg.generic") == [1]
    assert_same_results(text, tiled)


def on_buffers(body):
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 2, 8))
    return f"func.func @main(%a: {WHOLE}, %b: {WHOLE}) {{\n{constants}{body}\nreturn\n}}"


def adding(source, target):
    return f"""
    %from = memref.subview %a[{source}] [2] [1] : {WHOLE} to {PART}
    %to = memref.subview %b[{target}] [2] [1] : {WHOLE} to {PART}
    linalg.add ins(%from, %to : {PART}, {PART}) outs(%to : {PART})"""


LOOPS = {
    "an if without else": f"""
        scf.for %i = %c0 to %c8 step %c2 {{ {adding("%c0", "%i")}
          %is_second = arith.cmpi eq, %i, %c2 : index
          scf.if %is_second {{ linalg.negf ins(%to : {PART}) outs(%from : {PART}) }}
        }}""",
    "a triangle": f"""
        scf.for %i = %c0 to %c8 step %c2 {{
          %next = arith.addi %i, %c2 : index
          scf.for %j = %next to %c8 step %c2 {{ {adding("%next", "%j")} }}
        }}""",
    "a 32-bit counter": f"""
        %first = arith.constant 0 : i32
        %end = arith.constant 8 : i32
        %step = arith.constant 2 : i32
        scf.for %n = %first to %end step %step : i32 {{
          %i = arith.index_cast %n : i32 to index {adding("%i", "%i")}
        }}""",
}


@pytest.mark.parametrize("name", LOOPS)
def test_hand_written_loops_through_l1(name):
    text = on_buffers(LOOPS[name])
    staged = after(text, "promote-to-l1{double-buffer}")
    assert ", 1>" in staged
    assert_same_results(text, staged, [np.arange(8, dtype=np.float32) + n for n in (1, 2)])
    assert_valid_for_mlir(staged)


@pytest.mark.parametrize("layout", ["#map_from_elsewhere", "affine_map<(i) -> (i * 2)>"])
def test_a_buffer_whose_strides_are_not_written_is_left_whole(layout):
    text = f"""
    func.func @main(%x: f32, %a: memref<8xf32, {layout}>) {{
      linalg.fill ins(%x : f32) outs(%a : memref<8xf32, {layout}>)
      return
    }}"""
    assert depths(after(text, "tile-linalg{sizes=2}"), "linalg.fill") == [0]
    assert depths(after(text.replace(layout, "strided<[2]>"), "tile-linalg{sizes=2}"), "linalg.fill") == [1]
