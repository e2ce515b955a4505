"""Programs on which tiling or staging would change a result."""

import pytest

from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.pipelines import assert_same_results, op_counts

VIEW = "memref<4xi32, strided<[1], offset: ?>>"


def checked(text, pipeline):
    """The ops and the notes after a pipeline that has to keep the results."""
    run = run_pipeline(text, parse_pipeline(pipeline))
    assert not run.steps[-1].failed, run.steps[-1].diagnostics
    assert_same_results(text, run.text(run.last))
    return op_counts(run.text(run.last)), " ".join(each.message for each in run.steps[-1].diagnostics)


def through_two_calls(first, second):
    return f"""
    func.func private @inner(%from: {VIEW}, %to: {VIEW}) {{
      affine.for %i = 0 to 3 {{
        linalg.add ins(%from, %from : {VIEW}, {VIEW}) outs(%to : {VIEW})
      }}
      return
    }}
    func.func private @outer(%a: {VIEW}, %b: {VIEW}) {{
      func.call @inner(%a, %b) : ({VIEW}, {VIEW}) -> ()
      return
    }}
    func.func @main(%all: memref<8xi32>) {{
      %i = arith.constant {first} : index
      %j = arith.constant {second} : index
      %p = memref.subview %all[%i] [4] [1] : memref<8xi32> to {VIEW}
      %q = memref.subview %all[%j] [4] [1] : memref<8xi32> to {VIEW}
      func.call @outer(%p, %q) : ({VIEW}, {VIEW}) -> ()
      return
    }}"""


@pytest.mark.parametrize(
    ("pipeline", "made"), [("promote-to-l1", "memref.alloc"), ("tile-linalg{sizes=2}", "scf.for")]
)
def test_the_callers_show_whether_arguments_overlap(pipeline, made):
    type_ = f"({VIEW}, {VIEW}) -> ()"
    escape = f"func.func @g() -> ({type_}) {{\n%f = func.constant @inner : {type_}\nreturn %f : {type_}\n}}"
    for text in (through_two_calls(1, 1), through_two_calls(1, 2), through_two_calls(0, 4) + escape):
        ops, notes = checked(text, pipeline)
        assert made not in ops
        assert notes
    ops, notes = checked(through_two_calls(0, 4), pipeline)
    assert made in ops
    assert not notes


def test_a_step_says_what_it_expects_of_outside_callers():
    text = """func.func @main(%a: memref<4xi32>, %b: memref<4xi32>) {
      linalg.copy ins(%a : memref<4xi32>) outs(%b : memref<4xi32>)
      return
    }"""
    assert "`@main` buffers that do not overlap" in checked(text, "tile-linalg{sizes=2}")[1]


@pytest.mark.parametrize(
    ("body", "sizes", "is_tiled"),
    [
        ("%t = arith.muli %acc, %x : i32\n%s = arith.addi %t, %x : i32", "2,2", False),
        ("%t = arith.muli %acc, %x : i32\n%s = arith.addi %t, %x : i32", "0,2", False),
        ("%t = arith.muli %acc, %x : i32\n%s = arith.addi %t, %x : i32", "2,0", True),
        ("%t = arith.muli %acc, %x : i32\n%s = arith.addi %t, %x : i32", "1,2", True),
        ("%s = arith.subi %x, %acc : i32", "2,3", False),
        ("%s = arith.subi %acc, %x : i32", "2,3", True),
        ("%t = arith.muli %x, %x : i32\n%s = arith.maxui %t, %acc : i32", "2,2", True),
        ("%s = arith.addi %x, %x : i32", "2,2", True),
    ],
)
def test_only_a_reduction_that_commutes_is_reordered(body, sizes, is_tiled):
    text = f"""func.func @main(%in: tensor<3x5xi32>, %out: tensor<i32>) -> tensor<i32> {{
      %r = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
          iterator_types = ["reduction", "reduction"]}} ins(%in : tensor<3x5xi32>) outs(%out : tensor<i32>) {{
      ^bb0(%x: i32, %acc: i32):
        {body}
        linalg.yield %s : i32
      }} -> tensor<i32>
      return %r : tensor<i32>
    }}"""
    ops, notes = checked(text, f"tile-linalg{{sizes={sizes}}}")
    assert ("scf.for" in ops, "associative" in notes) == (is_tiled, not is_tiled)


@pytest.mark.parametrize("end", ["%zero", "%none"])
def test_a_view_in_an_empty_loop_is_never_copied(end):
    checked(
        f"""func.func @main(%a: memref<4xi32>, %at: index, %n: index) -> index {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %none = arith.subi %zero, %n : index
      scf.for %i = %zero to {end} step %one {{
        %v = memref.subview %a[%at] [4] [1] : memref<4xi32> to {VIEW}
        linalg.add ins(%v, %v : {VIEW}, {VIEW}) outs(%v : {VIEW})
      }}
      return %n : index
    }}""",
        "promote-to-l1",
    )
