"""An op that is nearly the same as an earlier one is still checked."""

import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.records.source import InputError

HEAD = """#same = affine_map<(i) -> (i)>
#pair = affine_map<(i) -> (i, i)>
func.func @f(%a: tensor<4xf32>, %b: tensor<5xf32>, %n: i32) {
"""
RIGHT = (
    'linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%a : tensor<4xf32>) '
    "outs(%a : tensor<4xf32>) { ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> tensor<4xf32>"
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ins(%a : tensor<4xf32>)", "ins(%b : tensor<5xf32>)"),
        ("[#same,", "[#pair,"),
        ("-> tensor<4xf32>", "-> tensor<5xf32>"),
        ("%y: f32", "%y: i32"),
        ("yield %x : f32", "yield %n : i32"),
    ],
)
def test_one_difference_from_an_op_that_was_right_is_found(old, new):
    with pytest.raises(InputError) as raised:
        load(f"{HEAD}%0 = {RIGHT}\n%1 = {RIGHT.replace(old, new)}\nreturn\n}}")
    assert raised.value.diagnostic.line == 5
