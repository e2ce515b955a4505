import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.core.reading.changes import alignment
from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.changes.unified import unified
from irlens.core.records.diff import Run
from support.tools import mlir_opt

BASE = """#map = affine_map<(d0) -> (d0 + 1)>
func.func @f(%a: index, %b: index) -> index {
  %0 = arith.addi %a, %b : index
  %1 = arith.muli %0, %a : index
  %2 = affine.apply #map(%1)
  return %2 : index
}
"""


def marked(before, after):
    """Each row's kind, and the text of its spans on both sides."""
    old, new = before.split("\n"), after.split("\n")
    return [
        (
            row.kind,
            [old[row.before - 1][a:b] for a, b in row.before_spans],
            [new[row.after - 1][a:b] for a, b in row.after_spans],
        )
        for row in diff_texts(before, after).rows
    ]


@pytest.mark.parametrize(
    "after",
    [
        re.sub(r"%(\w+)", r"%x\1", BASE),
        BASE.replace("#map", "#map7"),
        BASE.replace("d0", "row"),
        BASE.partition("\n")[2].replace("#map", "affine_map<(i)->(i+1)>"),
        BASE.partition("\n")[2].replace("#map", "affine_map<(d0) -> (d0 + 1)>"),
        BASE.replace(": index\n", ': index loc(fused["a(.py":1:2, callsite("b" at "c")])\n'),
        BASE.replace("\n  ", "  // why\n\n\t"),
        BASE.replace("%0, %a", "%0,\n      %a\n").replace("return", "func.return"),
    ],
)
def test_what_does_not_count(after):
    assert marked(BASE, after) == []


def test_a_dimension_is_known_by_its_place_and_not_its_name():
    written = '"a.b"() {map = affine_map<(row, column)[n] -> (column floordiv n, row)>} : () -> ()'
    printed = '"a.b"() {map = affine_map<(d0, d1)[s0] -> (d1 floordiv s0, d0)>} : () -> ()'
    assert marked(written, printed) == []
    assert marked(written, printed.replace("s0, d0", "s0, d1")) == [("changed", ["row"], ["d1"])]


def test_a_changed_op_does_not_mark_its_users():
    assert marked(BASE, BASE.replace("addi", "subi")) == [("changed", ["arith.addi"], ["arith.subi"])]


def test_a_rewired_operand_is_caught_under_renumbering():
    after = re.sub(r"%(\w+)", r"%x\1", BASE.replace("%0, %a", "%0, %b"))
    assert marked(BASE, after) == [("changed", ["%a"], ["%xb"])]
    assert diff_texts(BASE, after).rows[0].rewired


def test_the_same_name_may_be_another_value():
    after = BASE.replace("(%a: index, %b: index)", "(%b: index, %a: index)")
    assert [row.after for row in diff_texts(BASE, after).rows] == [3, 4]


def test_a_changed_alias_shows_where_it_is_used():
    assert marked(BASE, BASE.replace("d0 + 1", "d0 + 2")) == [("changed", ["#map"], ["#map"])]


def test_strings_count_letter_for_letter():
    for one, other in [("%d", "%s"), ("a b", "ab"), ("// a", "// b"), ("loc(a)", "loc(b)"), ("1.0", "1.00")]:
        assert marked(f'x.print "{one}"', f'x.print "{other}"')


def test_swapped_branch_targets():
    text = "func.func @f(%c: i1) {\n  cf.cond_br %c, ^a, ^b\n^a:\n  x.one\n^b:\n  x.two\n}"
    assert marked(text, text.replace("^a", "^bb1")) == []
    assert marked(text, text.replace("^a, ^b", "^b, ^a")) == [("changed", ["^a", "^b"], ["^b", "^a"])]


def test_one_of_many_look_alikes_is_removed():
    lines = [f"  %{n} = arith.addi %a{n}, %a{n} : i32\n  x.use %{n}" for n in range(9)]
    head = f"func.func @f({', '.join(f'%a{n}: i32' for n in range(9))}) {{"
    rows = diff_texts("\n".join([head, *lines]), "\n".join([head, *lines[:4], *lines[5:]])).rows
    assert [(row.before, row.after) for row in rows] == [(10, 0), (11, 0)]


def test_a_hand_formatted_input_equals_its_printed_form():
    written = """module {
    func.func @f(%x: tensor<4xf32>,
                 %y: tensor<4xf32>) -> tensor<4xf32> {
      %half = arith.constant 0.5 : f32  // a comment
      %r = linalg.generic {
          indexing_maps = [affine_map<(d0) -> (d0)>,
                           affine_map<(d0) -> (d0)>],
          iterator_types = ["parallel"]
        } ins(%x : tensor<4xf32>)
          outs(%y : tensor<4xf32>) {
        ^body(%p: f32, %q: f32):
          %m = arith.mulf %p, %half : f32
          linalg.yield %m : f32
      } -> tensor<4xf32>
      func.return %r : tensor<4xf32>
    }
    }"""
    assert marked(written, mlir_opt(written)) == []


def test_unified():
    assert unified(BASE, BASE.replace("muli", "subi"), context=1) == [
        "@@ -3,3 +3,3 @@",
        "   %0 = arith.addi %a, %b : index",
        "-  %1 = arith.muli %0, %a : index",
        "+  %1 = arith.subi %0, %a : index",
        "   %2 = affine.apply #map(%1)",
    ]


@given(st.integers(0, 10_000))
def test_exactly_the_edited_line_is_found(seed):
    choose = random.Random(seed)
    ops = [(choose.choice(["addi", "muli"]), n - 1, choose.randrange(n)) for n in range(1, 60)]
    edited, at = list(ops), choose.randrange(2, len(ops))
    name, left, right = ops[at]
    edited[at] = choose.choice([("subi", left, right), (name, left, (right + 1) % (at + 1))])

    def text(ops, v):
        body = [f"%{v}{n} = arith.{op} %{v}{a}, %{v}{b} : i32" for n, (op, a, b) in enumerate(ops, 1)]
        return "\n".join([f"func.func @f(%{v}0: i32) {{", *body, "}"])

    assert [(row.before, row.after) for row in diff_texts(text(ops, "a"), text(edited, "b")).rows] == [
        (at + 2, at + 2)
    ]


PIECES = st.lists(st.sampled_from([*BASE.splitlines(True), *'%^"{}()\n#', "loc(", "#map = #map\n"])).map(
    "".join
)


@given(PIECES, PIECES)
def test_parts_go_down_both_texts(before, after):
    for side, text in (("before", before), ("after", after)):
        lines = [
            getattr(part, side) + n
            for part in diff_texts(before, after).parts
            for n in range(part.length if isinstance(part, Run) else bool(getattr(part, side)))
        ]
        assert lines == sorted(set(lines))
        assert all(1 <= line <= text.count("\n") + 1 for line in lines)


@pytest.mark.parametrize("kinds", [1, 2, 500])
def test_long_sequences_are_aligned_in_pieces(monkeypatch, kinds):
    monkeypatch.setattr(alignment, "_MAX_CELLS", 40_000)
    before = random.Random(kinds).choices(range(kinds), k=5000)
    after = [-1, *before[:2000], *before[2010:], -1]
    pairs = alignment.align(before, after)
    assert all(before[i] == after[j] for i, j in pairs)
    assert len(pairs) >= 4950
