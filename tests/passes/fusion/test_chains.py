"""Chains that pass through casts, that fork, or that MLIR shared out among threads."""

import pytest

from irlens.core.fusion.view import view
from irlens.core.records.explanation import ViewRequest
from support.nests import tiled_by_mlir
from support.pipelines import after, assert_same_results, depths
from support.runner import assert_same_as_mlir, small_inputs
from support.tools import assert_valid_for_mlir

T8, T4, T2, ANY = (f"tensor<{size}xf32>" for size in (8, 4, 2, "?"))


def nest(inside, whole=T8):
    """`inside` makes %new from %old, a tile of the producer's result."""
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 2, 4, 8))
    return f"""
    func.func @main(%a: {T8}, %b: {T8}) -> {T8} {{
      {constants}
      %made = linalg.negf {{producer}} ins(%a : {T8}) outs(%b : {T8}) -> {T8}
      %init = tensor.cast %made : {T8} to {whole}
      %all = scf.for %i = %c0 to %c8 step %c4 iter_args(%out = %init) -> {whole} {{
        %old = tensor.extract_slice %out[%i] [4] [1] : {whole} to {T4}
        {inside}
        %next = tensor.insert_slice %new into %out[%i] [4] [1] : {T4} into {whole}
        scf.yield %next : {whole}
      }}
      %sized = tensor.cast %all : {whole} to {T8}
      %r = linalg.mul {{consumer}} ins(%sized, %a : {T8}, {T8}) outs(%b : {T8}) -> {T8}
      return %r : {T8}
    }}"""


def doubling(source, tile=T4):
    return f"""
    %twice = scf.for %j = %c0 to %c4 step %c2 iter_args(%inner = {source}) -> {tile} {{
      %part = tensor.extract_slice %inner[%j] [2] [1] : {tile} to {T2}
      %sum = linalg.add ins(%part, %part : {T2}, {T2}) outs(%part : {T2}) -> {T2}
      %put = tensor.insert_slice %sum into %inner[%j] [2] [1] : {T2} into {tile}
      scf.yield %put : {tile}
    }}"""


def fused(text, pipeline):
    changed = after(text, pipeline)
    assert_same_results(text, changed, small_inputs(text, "main"))
    assert_valid_for_mlir(changed)
    return changed


def test_casts_at_each_level_are_passed():
    inside = f"%loose = tensor.cast %old : {T4} to {ANY} {doubling('%loose', ANY)}"
    text = nest(f"{inside}\n%new = tensor.cast %twice : {ANY} to {T4}", ANY)
    assert view.draw(ViewRequest(text)).nodes
    changed = fused(text, "fuse-producers,fuse-consumers")
    assert (depths(changed, "{producer}"), depths(changed, "{consumer}")) == ([2], [2])


FORKS = {
    "read again": f"""{doubling("%old")}
        %new = linalg.add ins(%twice, %old : {T4}, {T4}) outs(%twice : {T4}) -> {T4}""",
    "sliced again": f"""%again = tensor.extract_slice %out[%i] [4] [1] : {T8} to {T4} {doubling("%old")}
        %new = linalg.add ins(%twice, %again : {T4}, {T4}) outs(%twice : {T4}) -> {T4}""",
    "partly kept": f"""%half = tensor.extract_slice %old[0] [2] [1] : {T4} to {T2}
        %sum = linalg.add ins(%half, %half : {T2}, {T2}) outs(%half : {T2}) -> {T2}
        %new = tensor.insert_slice %sum into %old[0] [2] [1] : {T2} into {T4}""",
}


@pytest.mark.parametrize("name", FORKS)
def test_a_destination_stops_at_a_tile_that_has_another_user(name):
    text = nest(FORKS[name])
    found = view.explain(ViewRequest(text)).data["candidates"]
    (deeper,) = (each for each in found if (each["kind"], each["level"]) == ("producer", 2))
    assert deeper["verdict"] == "illegal"
    assert "needs the tile of the level above" in deeper["reason"]
    assert set(depths(fused(text, "fuse-producers"), "{producer}")) == {1}


@pytest.mark.parametrize(("threads", "depth"), [(3, 1), (2, 0)])
def test_equal_shares_of_a_dynamic_size_cover_it_if_all_are_taken(threads, depth):
    text = f"""
    func.func @main(%a: {ANY}) -> {ANY} {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %a, %c0 : {ANY}
      %made = linalg.negf {{producer}} ins(%a : {ANY}) outs(%a : {ANY}) -> {ANY}
      %r = scf.forall (%t) in ({threads}) shared_outs(%out = %made) -> {ANY} {{
        %at = affine.apply affine_map<(t)[n] -> (t * (n ceildiv 3))>(%t)[%n]
        %left = affine.min affine_map<(t)[n] -> (n - t * (n ceildiv 3), n ceildiv 3)>(%t)[%n]
        %size = affine.max affine_map<(s) -> (0, s)>(%left)
        %old = tensor.extract_slice %out[%at] [%size] [1] : {ANY} to {ANY}
        %new = linalg.add ins(%old, %old : {ANY}, {ANY}) outs(%old : {ANY}) -> {ANY}
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %new into %out[%at] [%size] [1] : {ANY} into {ANY}
        }}
      }}
      return %r : {ANY}
    }}"""
    assert depths(fused(text, "fuse-producers"), "{producer}") == [depth]


@pytest.mark.parametrize(("size", "order"), [("?", [0, 2, 1]), ("?", [1, 2, 0]), ("7", [0, 2, 1])])
def test_fill_and_row_sum_meet_a_band_of_tiles_around_a_middle_reduction(size, order):
    matrix, rows = f"tensor<{size}x{size}xf32>", f"tensor<{size}xf32>"
    text = f"""
    func.func @main(%a: {matrix}, %b: {matrix}, %start: {rows}) -> {rows} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = arith.constant 1.0 : f32
      %m = tensor.dim %a, %c0 : {matrix}
      %n = tensor.dim %b, %c1 : {matrix}
      %empty = tensor.empty({"%m, %n" * (size == "?")}) : {matrix}
      %init = linalg.fill ins(%one : f32) outs(%empty : {matrix}) -> {matrix}
      %c = linalg.matmul {{root}} ins(%a, %b : {matrix}, {matrix}) outs(%init : {matrix}) -> {matrix}
      %r = linalg.reduce {{ arith.addf }} ins(%c : {matrix}) outs(%start : {rows}) dimensions = [1]
      return %r : {rows}
    }}"""
    changed = fused(tiled_by_mlir(text, [("for", [3, 5, 3])], order), "fuse-producers,fuse-consumers")
    assert depths(changed, "linalg.fill") == [1]
    assert depths(changed, "linalg.reduce") == [1 if order[0] == 0 else 0]
    assert_same_as_mlir(changed, reference=text)
    assert_same_as_mlir(changed)


def test_a_consumer_that_pairs_each_tile_with_the_others_stays_outside():
    square = "tensor<8x8xf32>"
    maps = ", ".join(f"affine_map<(i, j) -> ({index})>" for index in ("i", "j", "i, j"))
    text = f"""
    func.func @main(%a: {T8}, %b: {square}) -> {square} {{
      %made = linalg.negf ins(%a : {T8}) outs(%a : {T8}) -> {T8}
      %r = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
          ins(%made, %made : {T8}, {T8}) outs(%b : {square}) {{
      ^bb0(%x: f32, %y: f32, %old: f32):
        %difference = arith.subf %x, %y : f32
        linalg.yield %difference : f32
      }} -> {square}
      return %r : {square}
    }}"""
    assert depths(fused(text, "tile-linalg{sizes=3},fuse-consumers"), "linalg.generic") == [0]


@pytest.mark.parametrize(("sizes", "depth"), [((4, 2), 2), ((4, 3), 1), ((3, 1), 0)])
def test_ops_that_read_backwards_go_as_deep_as_the_tiles_are_even(sizes, depth):
    maps = ", ".join(f"affine_map<(i) -> ({index})>" for index in ("7 - i", "i", "i"))

    def mirrored(other):
        return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
            ins(%a, {other} : {T8}, {T8}) outs(%b : {T8}) {{
        ^bb0(%x: f32, %y: f32, %old: f32):
          %difference = arith.subf %x, %y : f32
          linalg.yield %difference : f32
        }} -> {T8}"""

    text = f"""
    func.func @main(%a: {T8}, %b: {T8}) -> {T8} {{
      %first = {mirrored("%b")}
      %second = linalg.negf ins(%first : {T8}) outs(%b : {T8}) -> {T8}
      %r = {mirrored("%second")}
      return %r : {T8}
    }}"""
    tiling = ",".join(f"tile-linalg{{op=negf sizes={size}}}" for size in sizes)
    assert depths(fused(text, f"{tiling},fuse-consumers,fuse-producers"), "linalg.generic") == [depth] * 2


@pytest.mark.parametrize(("sizes", "depth"), [((8, 4), 2), ((8, 3), 1), ((6, 2), 0)])
def test_ops_that_read_by_groups_go_as_deep_as_the_tiles_start_at_a_group(sizes, depth):
    whole, groups = "tensor<22xf32>", "tensor<6xf32>"
    maps = ", ".join(f"affine_map<(i) -> ({index})>" for index in ("i floordiv 4", "i mod 4", "i", "i"))

    def scaled(source):
        return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
            ins(%scales, %shifts, {source} : {groups}, {T4}, {whole}) outs(%a : {whole}) {{
        ^bb0(%scale: f32, %shift: f32, %x: f32, %old: f32):
          %product = arith.mulf %scale, %x : f32
          %sum = arith.addf %product, %shift : f32
          linalg.yield %sum : f32
        }} -> {whole}"""

    text = f"""
    func.func @main(%a: {whole}, %scales: {groups}, %shifts: {T4}) -> {whole} {{
      %first = {scaled("%a")}
      %second = linalg.negf ins(%first : {whole}) outs(%a : {whole}) -> {whole}
      %r = {scaled("%second")}
      return %r : {whole}
    }}"""
    tiling = ",".join(f"tile-linalg{{op=negf sizes={size}}}" for size in sizes)
    changed = fused(text, f"{tiling},fuse-consumers,fuse-producers")
    assert depths(changed, "linalg.generic") == [depth] * 2
    assert_same_as_mlir(changed, reference=text)
    assert_same_as_mlir(changed)
