"""Verdicts and figures on small nests, and that the passes obey them."""

import numpy as np
import pytest

from irlens.core.diagrams.layout import lay_out
from irlens.core.fusion.view import view
from irlens.core.records.explanation import ViewRequest
from support.pipelines import after, assert_same_results, depths
from support.tools import assert_valid_for_mlir, case

MATRIX, ROWS = "tensor<8x6xf32>", "tensor<8xf32>"


def function(body, result=MATRIX):
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 3, 4, 8))
    header = f"func.func @main(%a: {MATRIX}, %b: {MATRIX}, %x: f32) -> {result}"
    return f"{header} {{\n{constants}{body}\nreturn %r : {result}\n}}"


def updating(bounds, offset, size=2):
    """A loop that negates rows of a filled tensor."""
    tile, where = f"tensor<{size}x6xf32>", f"[%o, 0] [{size}, 6] [1, 1]"
    return f"""
    %init = linalg.fill {{producer}} ins(%x : f32) outs(%b : {MATRIX}) -> {MATRIX}
    %r = scf.for %i = {bounds} iter_args(%all = %init) -> {MATRIX} {{
      %o = affine.apply affine_map<(i) -> ({offset})>(%i)
      %old = tensor.extract_slice %all{where} : {MATRIX} to {tile}
      %new = linalg.negf ins(%old : {tile}) outs(%old : {tile}) -> {tile}
      %next = tensor.insert_slice %new into %all{where} : {tile} into {MATRIX}
      scf.yield %next : {MATRIX}
    }}"""


def candidates(text, kind):
    return [each for each in view.explain(ViewRequest(text)).data["candidates"] if each["kind"] == kind]


def checked(text, pipeline):
    fused = after(text, pipeline)
    assert_same_results(text, fused)
    assert_valid_for_mlir(fused)
    return fused


@pytest.mark.parametrize(
    ("bounds", "offset", "verdict", "cause"),
    [
        ("%c0 to %c8 step %c2", "i", "legal", "cover the tensor once"),
        ("%c0 to %c4 step %c1", "6 - i * 2", "legal", "cover the tensor once"),
        ("%c0 to %c4 step %c1", "i", "illegal", "overlap"),
        ("%c2 to %c8 step %c2", "i", "illegal", "only part"),
        ("%c0 to %c8 step %c4", "i", "illegal", "only part"),
        ("%c0 to %c8 step %c1", "(i floordiv 2) * 2", "illegal", "overlap"),
        ("%c0 to %c4 step %c1", "0", "illegal", "revisits each tile"),
    ],
)
def test_a_destination_needs_each_element_visited_once(bounds, offset, verdict, cause):
    text = function(updating(bounds, offset))
    (candidate,) = candidates(text, "producer")
    assert (candidate["verdict"], cause in candidate["reason"]) == (verdict, True)
    assert depths(checked(text, "fuse-producers"), "{producer}") == [verdict == "legal"]


@pytest.mark.parametrize("producer", ["reduction", "pad"])
def test_slices_that_drop_dimensions_in_two_levels(producer):
    made = {
        "reduction": f"""linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (k, j)>,
            affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}}
            ins(%a : {MATRIX}) outs(%b : {MATRIX}) attrs = {{producer}} {{
            ^bb0(%v: f32, %o: f32):
              %s = arith.maximumf %v, %o : f32
              linalg.yield %s : f32
            }} -> {MATRIX}""",
        "pad": f"""tensor.pad %inner low[3, 1] high[3, 2] {{
            ^bb0(%i: index, %j: index):
              tensor.yield %x : f32
            }} {{producer}} : tensor<2x3xf32> to {MATRIX}""",
    }
    text = function(f"""
    %inner = tensor.extract_slice %a[0, 0] [2, 3] [1, 1] : {MATRIX} to tensor<2x3xf32>
    %p = {made[producer]}
    %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%all = %p) -> {MATRIX} {{
      %row = tensor.extract_slice %all[%i, 0] [1, 6] [1, 1] : {MATRIX} to tensor<6xf32>
      %done = scf.forall (%j) = (0) to (6) step (3) shared_outs(%part = %row) -> tensor<6xf32> {{
        %old = tensor.extract_slice %part[%j] [3] [1] : tensor<6xf32> to tensor<3xf32>
        %new = linalg.negf ins(%old : tensor<3xf32>) outs(%old : tensor<3xf32>) -> tensor<3xf32>
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %new into %part[%j] [3] [1] : tensor<3xf32> into tensor<6xf32>
        }}
      }}
      %next = tensor.insert_slice %done into %all[%i, 0] [1, 6] [1, 1] : tensor<6xf32> into {MATRIX}
      scf.yield %next : {MATRIX}
    }}""")
    assert depths(checked(text, "fuse-producers"), "{producer}") == [2]
    assert depths(checked(text, "fuse-producers{level=1}"), "{producer}") == [1]
    followed = text.replace(
        "return %r", f"%e = linalg.abs ins(%r : {MATRIX}) outs(%a : {MATRIX}) -> {MATRIX}\nreturn %e"
    )
    assert depths(checked(followed, "fuse-consumers"), "linalg.abs") == [1]


PRODUCT = f"""
    %p = linalg.negf {{producer}} ins(%a : {MATRIX}) outs(%a : {MATRIX}) -> {MATRIX}
    %e = tensor.empty() : tensor<8x8xf32>
    %init = linalg.fill ins(%x : f32) outs(%e : tensor<8x8xf32>) -> tensor<8x8xf32>
    %m = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
        affine_map<(i, j, k) -> (i, j)>] ins(%p, %b : {MATRIX}, {MATRIX}) outs(%init : tensor<8x8xf32>)
        -> tensor<8x8xf32>
    %row = tensor.extract_slice %b[0, 0] [8, 1] [1, 1] : {MATRIX} to {ROWS}
    %r = linalg.reduce {{ arith.maximumf }} ins(%m : tensor<8x8xf32>) outs(%row : {ROWS}) dimensions = [1]"""


def test_default_levels_avoid_repeated_work_and_unfinished_tiles():
    tilings = ("4,0,0 loop=forall", "2,4,0", "0,0,6")
    text = after(function(PRODUCT, ROWS), ",".join(f"tile-linalg{{sizes={sizes}}}" for sizes in tilings))
    negation = [each for each in candidates(text, "producer") if each["producer"] == "linalg.negf"]
    assert [(each["verdict"], each["recompute"], each["tile_bytes"]) for each in negation[:2]] == [
        ("legal", 1, 96),
        ("not worth it", 2, 48),
    ]
    assert negation[0]["saved_bytes"] == 96
    assert [each["verdict"] for each in candidates(text, "consumer")] == ["legal", "illegal"]
    fused = checked(text, "fuse-producers,fuse-consumers")
    assert [depths(fused, word) for word in ("{producer}", "linalg.fill", "linalg.reduce")] == [[1], [3], [1]]


def test_a_fill_stops_above_a_reduction_loop_of_the_same_level():
    text = after(function(PRODUCT, ROWS), "tile-linalg{sizes=4,0,3}")
    fill = [each["verdict"] for each in candidates(text, "producer") if each["producer"] == "linalg.fill"]
    assert fill == ["legal", "illegal"]
    fused = after(text, "fuse-producers,fuse-consumers")
    assert [depths(fused, word) for word in ("linalg.fill", "linalg.contract", "linalg.reduce")] == [
        [1],
        [2],
        [1],
    ]
    assert_same_results(text, fused)


def test_a_halo_says_how_much_is_computed_again():
    rows = candidates(case("fusion/conv-halo.mlir").read_text(), "producer")
    np.testing.assert_allclose([each["recompute"] for each in rows], [2 * 60 / 100, 4 * 36 / 100])


def test_untiled_edges_each_have_a_verdict():
    rows = candidates(function(PRODUCT, ROWS), "elementwise")
    assert {each["producer"]: each["verdict"] for each in rows} == {
        "linalg.negf": "not worth it",
        "linalg.fill": "unsupported",
        "linalg.contract": "unsupported",
    }
    assert depths(after(function(PRODUCT, ROWS), "linalg-fuse-elementwise-ops"), "linalg.negf") == [0]


def test_diamonds_do_not_multiply():
    steps = [
        f"%l{n} = linalg.negf ins(%v{n} : {MATRIX}) outs(%b : {MATRIX}) -> {MATRIX}\n"
        f"%v{n + 1} = linalg.max ins(%l{n}, %v{n} : {MATRIX}, {MATRIX}) outs(%b : {MATRIX}) -> {MATRIX}"
        for n in range(12)
    ]
    last = f"%r = linalg.abs ins(%v12 : {MATRIX}) outs(%b : {MATRIX}) -> {MATRIX}"
    text = function("\n".join([*steps, last]).replace("%v0", "%a"))
    fused = checked(text, "tile-linalg{op=abs sizes=4},tile-linalg{op=abs sizes=0,3},fuse-producers")
    assert depths(fused, "linalg.max") == [2] * 12
    assert checked(text, "linalg-fuse-elementwise-ops").count("outs(") == 1


def test_the_picture_offers_each_legal_level():
    text = after(function(PRODUCT, ROWS), "tile-linalg{sizes=4,0,3}")
    diagram = view.draw(ViewRequest(text))
    offered = {each["pipeline"] for each in view.explain(ViewRequest(text)).data["candidates"]} - {None}
    assert {node.action.spelling for node in diagram.nodes if node.action} == offered
    assert [box.title for box in diagram.boxes if box.title.startswith("scf")] == ["scf.for", "scf.for"]
    assert lay_out(diagram)
