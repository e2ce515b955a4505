import json

from irlens.core.explain.dataflow.view import draw
from irlens.core.records.explanation import ViewRequest

CARRIED = """func.func @f(%a: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%t = %a) -> tensor<8xf32> {
    %j = arith.addi %i, %c1 : index
    %s = tensor.extract_slice %t[%j] [8] [1] : tensor<8xf32> to tensor<8xf32>
    %g = linalg.generic {} ins(%s : tensor<8xf32>) outs(%t : tensor<8xf32>) {
    ^bb0(%x: f32, %o: f32):
      %m = arith.mulf %x, %x : f32
      %p = arith.addf %o, %m : f32
      linalg.yield %p : f32
    } -> tensor<8xf32>
    scf.yield %g : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}"""


def edges(text):
    """Each edge, with an argument named and an op given by its line."""
    diagram = draw(ViewRequest(text))
    ends = {e.id: e.title if e.title[0] in "%^" else e.site.line for e in (*diagram.nodes, *diagram.boxes)}
    return {(ends[edge.source], ends[edge.target]): edge for edge in diagram.edges}


def test_a_carried_value_flows_through_its_loop():
    found = edges(CARRIED)
    assert set(found) == {
        ("%a", "%t"),
        ("%n", 3),
        ("%t", 5),
        ("%t", 6),
        (5, 6),
        (6, 12),
        (12, "%t"),
        (12, 14),
    }
    assert found[5, 6].label == "8 f32"
    assert not found[12, "%t"].ranks


def test_bodies_constants_and_index_arithmetic_fold_into_their_users():
    nodes = {node.title: node for node in draw(ViewRequest(CARRIED)).nodes}
    assert not any(title.startswith("arith.") for title in nodes)
    assert nodes["mul, add"].lines[0].text == "out + (a * a)"
    assert 3 in nodes["tensor.extract_slice"].covers


def test_a_function_of_only_index_arithmetic_keeps_it():
    text = """func.func @f(%a: index) {
      %b = arith.muli %a, %a : index
      %c = arith.addi %b, %a : index
      return %c : index
    }"""
    assert set(edges(text)) == {("%a", 2), (2, 3), ("%a", 3), (3, 4)}


def test_buffers_flow_from_their_last_writer_and_never_between_branches():
    text = """func.func @f(%c: i1, %v: f32) {
      %m = memref.alloc() : memref<f32>
      linalg.fill ins(%v : f32) outs(%m : memref<f32>)
      scf.if %c {
        memref.store %v, %m[] : memref<f32>
      } else {
        %x = memref.load %m[] : memref<f32>
      }
      %y = memref.load %m[] : memref<f32>
      return
    }"""
    assert {pair for pair in edges(text) if isinstance(pair[0], int)} == {
        (2, 3),
        (3, 5),
        (3, 7),
        (3, 9),
        (5, 9),
    }


def test_blocks_show_control_flow():
    found = edges("func.func @f(%c: i1) {\ncf.br ^a\n^a:\ncf.cond_br %c, ^a, ^b\n^b:\nreturn\n}")
    assert (found[4, "^a"].label, found[4, "^a"].ranks, found[4, "^b"].label) == ("true", False, "false")


def test_a_fragment_shows_what_it_does_not_define():
    assert set(edges('%b = my.op %a : !my.t\n"other.op"(%b) : (!my.t) -> ()')) == {("%a", 1), (1, 2)}


def test_explain_lists_every_op(irlens, tmp_path):
    (tmp_path / "in.mlir").write_text(CARRIED)
    ops = json.loads(irlens("explain", "dataflow", tmp_path / "in.mlir", "--json").out)["ops"]
    assert [op["line"] for op in ops] == [1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 14]
    assert ops[-1]["name"] == "func.return"
