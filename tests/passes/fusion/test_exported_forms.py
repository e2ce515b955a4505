"""What exporters put in the way of tiling and fusion: kept dimensions, assertions, shared destinations."""

import pytest

from irlens.core.fusion.view import view
from irlens.core.records.explanation import ViewRequest
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.networks import Network
from support.pipelines import after, assert_same_results, depths, op_counts

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"


def messages(text, pipeline):
    return " ".join(
        each.message for each in run_pipeline(text, parse_pipeline(pipeline)).steps[-1].diagnostics
    )


def scattered(index, columns):
    return f"""func.func @main(%x: tensor<6x3x4xf32>, %y: tensor<6x{columns}xf32>)
        -> tensor<6x{columns}xf32> {{
      %r = linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>,
          affine_map<(i, j, k) -> (i, {index})>], iterator_types = ["parallel", "parallel", "parallel"]}}
          ins(%x : tensor<6x3x4xf32>) outs(%y : tensor<6x{columns}xf32>) {{
      ^bb0(%a: f32, %b: f32):
        %s = arith.addf %a, %b : f32
        linalg.yield %s : f32
      }} -> tensor<6x{columns}xf32>
      return %r : tensor<6x{columns}xf32>
    }}"""


@pytest.mark.parametrize(
    ("index", "columns", "sizes", "is_disjoint"),
    [
        ("j * 4 + k", 12, "4,0,0", True),
        ("j * 4 + k", 12, "0,2,0", True),
        ("j * 4 + k", 12, "0,1,2", True),
        ("j * 4 + k", 12, "0,0,2", False),
        ("j * 3 + k", 10, "0,1,0", False),
        ("j * 4 + k + 1", 13, "0,1,0", False),
    ],
)
def test_disjointness_is_decided_loop_by_loop(index, columns, sizes, is_disjoint):
    text, pipeline = scattered(index, columns), f"tile-linalg{{sizes={sizes} loop=forall}}"
    if is_disjoint:
        assert_same_results(text, after(text, f"{pipeline},{BUFFERIZE}"))
    else:
        assert "may write the same elements" in messages(text, pipeline)


def test_a_norm_fuses_from_either_end():
    net = Network()
    first = net.tanh(net.input(1, 12, 8))
    text = net.text(last := net.norm(first))
    for value, fusion in ((first, "fuse-consumers,fuse-producers"), (last, "fuse-producers")):
        fused = after(text, f"tile-linalg{{op={value.name} sizes=0,5,0 loop=forall}},{fusion}")
        assert set(depths(fused, "linalg.generic") + depths(fused, "linalg.fill")) == {1}
        assert_same_results(text, fused)


def normalized_convolution():
    net = Network()
    convolved = net.conv(net.input(1, 2, 5, 5), 8, 1)
    return net.text(last := net.batch_norm(convolved)), convolved, last


def test_an_assertion_on_weights_moves_above_the_loop():
    text, convolved, _ = normalized_convolution()
    fused = after(text, f"tile-linalg{{op={convolved.name} sizes=0,2 loop=forall}},fuse-consumers")
    assert (depths(fused, "cf.assert"), depths(fused, "linalg.generic")) == ([0], [0, 0, 1])
    assert_same_results(text, fused)


def test_a_refusal_names_the_op_in_the_way():
    text, convolved, _ = normalized_convolution()
    text = text.replace('cf.assert %ok, "zero"', "vector.print %ok : i1")
    pipeline = f"tile-linalg{{op={convolved.name} sizes=0,2 loop=forall}},fuse-consumers"
    assert "for the `vector.print` on line" in messages(text, pipeline)


def test_a_fused_assertion_still_sees_every_element():
    text, _, last = normalized_convolution()
    failing = text.replace("cmpf one, %a, %zero", "cmpf olt, %a, %zero")
    fused = after(failing, f"tile-linalg{{op={last.name} sizes=0,3,2,0 loop=forall}},fuse-producers")
    assert depths(fused, "cf.assert") == [1]
    assert simulate(fused).fault.kind == "assertion"
    partial = after(failing, f"tile-linalg{{op={last.name} sizes=0,4 loop=forall}}").replace(
        "to (8)", "to (4)"
    )
    assert "would miss the elements" in messages(partial, "fuse-producers")


@pytest.mark.parametrize("inner", ["", "tile-linalg{op=generic sizes=2,2},"])
def test_a_producer_that_shares_the_destination_needs_no_copy(inner):
    net = Network()
    x, w, total = net.input(8, 5), net.input(5, 12), net.input(8, 12)
    operands = f"ins({x.name}, {w.name} : {x.type}, {w.type}) outs({total.name} : TYPE)"
    product = net.op(total.shape, f"linalg.matmul {operands} -> TYPE")
    text = net.text(net.generic([product], [["d0", "d1"]] * 2, total, "%r = math.tanh %a : f32"))
    buffers = after(text, f"tile-linalg{{sizes=4,6}},{inner}fuse-producers,{BUFFERIZE}")
    assert op_counts(buffers).keys().isdisjoint({"memref.alloc", "memref.copy"})
    assert_same_results(text, buffers, tolerance=1e-5)


def test_the_default_level_has_to_fit_l1():
    net = Network()
    result = net.matmul(net.tanh(net.input(2048, 1024)), net.input(1024, 64))
    outer = after(net.text(result), "tile-linalg{op=matmul sizes=1024,0,0 loop=forall}")
    assert "takes 4 MiB, more than the L1" in messages(outer, "fuse-producers")
    assert depths(after(outer, "fuse-producers{level=1}"), "math.tanh") == [1]
    # Level 1 repeats no work, and level 2 does, but only the tiles of level 2 fit.
    inner = after(outer, "tile-linalg{op=matmul sizes=64,32,0}")
    assert depths(after(inner, "fuse-producers"), "math.tanh") == [3]
    offered = [each for each in view.explain(ViewRequest(inner)).data["candidates"] if each["default"]]
    assert not any(each["exceeds_l1"] for each in offered)


def test_tiling_targets_one_op_by_line_value_or_layer():
    net = Network()
    first = net.matmul(net.input(4, 4), net.input(4, 4))
    lines = net.text(second := net.matmul(net.tanh(first), net.input(4, 4))).splitlines()
    line = next(n for n, each in enumerate(lines, 1) if f"{second.name} =" in each)
    for n in range(3, len(lines) - 2):
        if lines[n].endswith("xf32>"):
            lines[n] += f' loc("{"head" if n >= line - 3 else "body"}/op{n}")'
    text = "\n".join(lines)
    for target in (f"op={line}", f"op={second.name}", "op=matmul layer=head"):
        assert depths(after(text, f"tile-linalg{{{target} sizes=2,0,0}}"), "linalg.matmul") == [0, 1]
    assert "no layer named 'tail'" in messages(text, "tile-linalg{layer=tail sizes=2}")
    assert "no structured op is on line 1" in messages(text, "tile-linalg{op=1 sizes=2}")
