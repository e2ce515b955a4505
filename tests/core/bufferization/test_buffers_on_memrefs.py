"""The Buffers view once there are buffers, and the gain from `use-linalg-copy`."""

import json
import re

import pytest

from irlens.core.bufferization.view.view import draw, explain
from irlens.core.diagrams.layout import lay_out
from irlens.core.records.examples import example
from irlens.core.records.explanation import ViewRequest
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate
from irlens.views.device.moment import Moment
from support.diagrams import flaws
from support.tensor_programs import random_program
from support.tools import mlir_opt
from support.upstream_decisions import run

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
STAGED = """\
func.func @f(%in: memref<100xf32>, %c: i1) -> memref<100xf32> {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c100 = arith.constant 100 : index
  %out = memref.alloc() : memref<100xf32>
  %tile = memref.alloc() : memref<32xf32>
  %lost = memref.alloc() : memref<4xf32>
  scf.for %i = %c0 to %c100 step %c32 {
    %n = affine.min affine_map<(i) -> (32, 100 - i)>(%i)
    %from = memref.subview %in[%i] [%n] [1] : memref<100xf32> to memref<?xf32, strided<[1], offset: ?>>
    %to = memref.subview %tile[0] [%n] [1] : memref<32xf32> to memref<?xf32, strided<[1]>>
    memref.copy %from, %to : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1]>>
  }
  memref.dealloc %tile : memref<32xf32>
  %either = scf.if %c -> memref<100xf32> {
    memref.copy %in, %out : memref<100xf32> to memref<100xf32>
    scf.yield %out : memref<100xf32>
  } else {
    scf.yield %in : memref<100xf32>
  }
  return %either : memref<100xf32>
}
"""


def explained(irlens, tmp_path, name, pipeline, command=("explain", "buffers")):
    path = tmp_path / "input.mlir"
    path.write_text(example(name).text)
    done = irlens(*command, path, "--json", "-p", pipeline)
    assert done.status == 0, done.err
    return json.loads(done.out)


def test_lifetimes_follow_views_loops_and_branches():
    answer = explain(ViewRequest(STAGED))
    keys = ("kind", "views", "last_use", "freed", "returned")
    assert {each["value"]: tuple(map(each.get, keys)) for each in answer.data["memrefs"]} == {
        "%in": ("argument", ["%from", "%either"], 21, [], True),
        "%out": ("heap", ["%either"], 21, [], True),
        "%tile": ("heap", ["%to"], 13, [14], False),
        "%lost": ("heap", [], 7, [], False),
    }
    assert [each.sentence for each in answer.findings] == [
        "`memref.copy` copies `%from` to `%to`. Copy: up to 128 B × 4 runs = up to 512 B.",
        "`memref.copy` copies `%in` to `%out`. Copy: 400 B, at most once.",
        "`%lost` (16 B) is neither freed nor returned.",
    ]
    diagram = draw(ViewRequest(STAGED))
    chart = next(node for node in diagram.nodes if node.title == "Lifetimes")
    assert [line.text.split()[0] for line in chart.lines[:3]] == ["%out", "%tile", "%lost"]
    assert not list(flaws(diagram, lay_out(diagram)))


def test_copied_bytes_are_those_that_the_simulator_moves():
    text = run(example("matmul-l1").text, example("matmul-l1").pipeline)
    copies = explain(ViewRequest(text)).data["copies"]
    moved = TraceQueries(simulate(text, values=False).trace).bytes_moved()
    assert sum(each["total_bytes"] for each in copies) == sum(moved.values()) > 0


@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",)])
def test_it_reads_what_mlir_opt_makes(flags):
    passes = "--cse", "--one-shot-bufferize=bufferize-function-boundaries", "--buffer-deallocation-pipeline"
    data = explain(ViewRequest(mlir_opt(example("shared-fill").text, *passes, *flags))).data
    assert [(each["bytes"], each["made_by"]) for each in data["copies"]] == [(64 * 512 * 4, None)]
    heap = [(each["returned"], bool(each["freed"])) for each in data["memrefs"] if each["kind"] == "heap"]
    assert heap == [(True, False), (False, True)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "freeing", ["--ownership-based-buffer-deallocation", "--buffer-deallocation-pipeline"]
)
def test_it_finds_the_free_of_each_allocation_that_mlir_opt_frees(seed, freeing):
    options = "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    text = mlir_opt(random_program(seed, without=("branch", "call")), options, freeing)
    data = explain(ViewRequest(text)).data
    heap = [each for each in data["memrefs"] if each["kind"] == "heap"]
    made = re.findall(r"(?:memref\.alloc\(|bufferization\.clone ).*", text)
    assert len(heap) == len(made) > 0
    assert all(each["freed"] or each["returned"] for each in heap)


def test_unknown_ops_on_buffers_beside_tensors():
    text = """func.func @f(%t: tensor<4xf32>) {
      %bound = hal.interface.binding.subspan binding(0) : memref<4xf32>
      %own = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
      memref.copy %own, %bound : memref<4xf32> to memref<4xf32>
      "my.send"(%bound) : (memref<4xf32>) -> ()
      return
    }"""
    diagram = draw(ViewRequest(text))
    titles = {node.id: node.title for node in diagram.nodes}
    assert {(titles[edge.source], titles[edge.target]) for edge in diagram.edges} == {
        ("argument", "bufferization.to_buffer"),
        ("bufferization.to_buffer", "memref.copy"),
        ("memref.copy", "hal.interface.binding.subspan"),
    }
    assert any(
        "may be read and written by my.send" in line.text for node in diagram.nodes for line in node.lines
    )


@pytest.mark.parametrize("later", ["", ",canonicalize,cse", ",tile-linalg{sizes=32,32,0},promote-to-l1"])
def test_a_copy_leads_back_to_its_conflict(irlens, tmp_path, later):
    (conflict,) = explained(irlens, tmp_path, "shared-fill", "cse")["conflicts"]
    copies = explained(irlens, tmp_path, "shared-fill", f"cse,{BUFFERIZE}{later}")["copies"]
    (traced,) = (each for each in copies if each["conflict"])
    assert traced["conflict"].items() <= conflict.items()
    assert (traced["made_by"], traced["total_bytes"]) == ("one-shot-bufferize", conflict["total_bytes"])
    assert {each["made_by"] for each in copies if each is not traced} == (
        {"promote-to-l1"} if "l1" in later else set()
    )


def test_a_tiled_linalg_copy_spreads_the_bytes_over_the_cores(irlens, tmp_path):
    shown, whole = example("parallel-copy"), 1024 * 1024 * 4
    single = explained(irlens, tmp_path, shown.name, BUFFERIZE, ("run",))
    spread = explained(irlens, tmp_path, shown.name, shown.pipeline, ("run",))
    assert (single["most_bytes_moved"], spread["most_bytes_moved"]) == (whole, whole // 64)
    assert sum(core["bytes_moved"] for core in spread["cores"]) == whole
    assert "64 KiB by each of 64 cores" in irlens("run", tmp_path / "input.mlir", "-p", shown.pipeline).out
    moment = Moment.most_telling(simulate(run(shown.text, shown.pipeline), values=False))
    assert set(moment.copied.values()) == {whole // 64}
    (copy,) = explained(irlens, tmp_path, shown.name, shown.pipeline)["copies"]
    assert (copy["runs"], copy["conflict"]["value"]) == (64, "%state")
