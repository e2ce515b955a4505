"""Races between the iterations of a parallel loop, against a count of the elements that each touches."""

from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.core.records.device import Core
from irlens.core.simulator.run import simulate

NEXT = "%j = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)"


def fault_of(body, loop="scf.forall (%i) in (4)", rest="", values=True):
    """The body starts on line 5."""
    text = f"""func.func @main(%a: memref<8xf32>, %b: memref<8xf32>, %one: f32) {{
      %c0 = arith.constant 0 : index
      %same = memref.cast %a : memref<8xf32> to memref<?xf32>
      {loop} {{
      {body}
      }}
      return
    }}
    {rest}"""
    return simulate(text, values=values).fault


@pytest.mark.parametrize("values", [True, False])
def test_a_race_names_both_ops_both_cores_and_the_element(values):
    body = f"{NEXT}\n%x = memref.load %same[%j] : memref<?xf32>\nmemref.store %x, %a[%i] : memref<8xf32>"
    fault = fault_of(body, values=values)
    assert (fault.kind, fault.op, fault.site.line) == ("race", "memref.load", 6)
    assert (fault.cores, dict(fault.numbers)) == ((Core(0, 0), Core(1, 0)), {"element": 1, "other_line": 7})
    assert "reads element 1 of %a (line 1), which is written by memref.store on line 7" in fault.message


PUT = "func.func private @put(%m: memref<8xf32>, %x: f32) { affine.store %x, %m[3] : memref<8xf32>\nreturn }"
SPLAT = "%v = vector.broadcast %one : f32 to vector<2xf32>"


@pytest.mark.parametrize(
    ("body", "loop"),
    [
        ("memref.store %one, %a[%c0] : memref<8xf32>", "affine.parallel (%i) = (0) to (2)"),
        ("func.call @put(%a, %one) : (memref<8xf32>, f32) -> ()", "scf.forall (%i) in (2)"),
        ("memref.copy %b, %a : memref<8xf32> to memref<8xf32>", "scf.forall (%i) in (2)"),
        (f"{SPLAT}\nvector.store %v, %a[%i] : memref<8xf32>, vector<2xf32>", "scf.forall (%i) in (2)"),
        ("memref.store %one, %a[%i] : memref<8xf32>", "scf.forall (%i, %k) in (2, 2)"),
        ("scf.forall (%k) in (2) { memref.store %one, %a[%i] : memref<8xf32> }", "scf.forall (%i) in (4)"),
        ("scf.forall (%k) in (2) { memref.store %one, %a[%k] : memref<8xf32> }", "scf.forall (%i) in (4)"),
    ],
)
def test_each_way_to_write_can_race(body, loop):
    assert fault_of(body, loop, PUT).kind == "race"


@pytest.mark.parametrize(
    "body",
    [
        f"{NEXT}\n%x = memref.load %b[%j] : memref<8xf32>\nmemref.store %x, %a[%i] : memref<8xf32>",
        "%x = memref.load %a[%i] : memref<8xf32>\nmemref.store %x, %same[%i] : memref<?xf32>",
        "%x = memref.atomic_rmw addf %one, %a[%c0] : (f32, memref<8xf32>) -> f32",
        "%t = memref.alloca() : memref<f32>\nmemref.store %one, %t[] : memref<f32>",
    ],
)
def test_what_is_private_read_or_atomic_does_not_race(body):
    assert fault_of(body) is None


@pytest.mark.parametrize(("value", "kind"), [("%own", "race"), ("%one", None)])
def test_overlapping_slices_of_a_shared_tensor_have_to_agree(value, kind):
    fault = simulate(f"""func.func @main(%t: tensor<4xindex>, %one: index) -> tensor<4xindex> {{
      %r = scf.forall (%own) in (3) shared_outs(%o = %t) -> tensor<4xindex> {{
        %s = tensor.splat {value} : tensor<2xindex>
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %s into %o[%own] [2] [1] : tensor<2xindex> into tensor<4xindex>
        }}
      }}
      return %r : tensor<4xindex>
    }}""").fault
    assert (fault and fault.kind) == kind


AXIS = st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(1, 3), st.integers(1, 2))
TILE = st.tuples(AXIS, AXIS)  # for each axis: the first offset, its step for an iteration, a size, a stride


def subview(name, tile):
    lines = [
        f"%{name}{axis} = affine.apply affine_map<(d0) -> ({first} + d0 * {step})>(%i)"
        for axis, (first, step, _, _) in enumerate(tile)
    ]
    (_, _, rows, down), (_, _, columns, across) = tile
    type_ = f"memref<{rows}x{columns}xf32, strided<[{16 * down}, {across}], offset: ?>>"
    place = f"[%{name}0, %{name}1] [{rows}, {columns}] [{down}, {across}]"
    return "\n".join([*lines, f"%{name} = memref.subview %a{place} : memref<16x16xf32> to {type_}"]), type_


def elements(tile, i):
    return set(product(*(range(first + i * step, 99, stride)[:size] for first, step, size, stride in tile)))


@settings(max_examples=80)
@given(TILE, TILE)
def test_tiles_race_exactly_where_they_share_an_element(read, written):
    (source, source_type), (target, target_type) = subview("r", read), subview("w", written)
    shape = f"memref<{read[0][2]}x{read[1][2]}xf32>"
    fault = simulate(f"""func.func @main(%a: memref<16x16xf32>, %x: f32) {{
      scf.forall (%i) in (3) {{
        {source}
        {target}
        %own = memref.alloca() : {shape}
        memref.copy %r, %own : {source_type} to {shape}
        linalg.fill ins(%x : f32) outs(%w : {target_type})
      }}
      return
    }}""").fault
    shared = {
        row * 16 + column
        for pair in combinations(range(3), 2)
        for i, j in (pair, pair[::-1])
        for row, column in elements(written, i) & (elements(written, j) | elements(read, j))
    }
    assert (fault and fault.kind) == ("race" if shared else None)
    assert not shared or dict(fault.numbers)["element"] in shared
