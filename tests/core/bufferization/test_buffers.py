"""The Buffers view on tensors."""

import json
import re

import pytest

from irlens.core.bufferization.view.view import draw, explain
from irlens.core.diagrams.layout import lay_out
from irlens.core.explain.inspection.inspect import inspect
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import Role
from irlens.core.records.examples import example
from irlens.core.records.explanation import ViewRequest
from irlens.passes.pipeline import parse_pipeline
from support.diagrams import flaws
from support.tensor_programs import random_program
from support.tools import case, cases
from support.upstream_decisions import run, upstream_out_of_place

CALLS = """\
func.func private @peek(tensor<8x8xf32> {bufferization.access = "read"}) -> f32
func.func @poke(%t: tensor<8x8xf32>, %f: f32, %i: index) -> tensor<8x8xf32> {
  %r = tensor.insert %f into %t[%i, %i] : tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
func.func @main(%a: tensor<8x8xf32>, %big: tensor<256xf32>, %f: f32) -> (tensor<256xf32>, tensor<256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %once = tensor.insert %f into %big[%c0] : tensor<256xf32>
  scf.for %i = %c0 to %c8 step %c1 {
    %b = func.call @poke(%a, %f, %i) : (tensor<8x8xf32>, f32, index) -> tensor<8x8xf32>
    %v = func.call @peek(%b) : (tensor<8x8xf32>) -> f32
  }
  return %once, %big : tensor<256xf32>, tensor<256xf32>
}
"""
LOOP = """\
func.func @f(%t: tensor<8xf32>, %f: f32, %n: index) -> (tensor<8xf32>, f32) {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%acc = %t) -> tensor<8xf32> {
    %next = tensor.insert %f into %acc[%i] : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  %x = tensor.extract SOURCE[%c1] : tensor<8xf32>
  return %r, %x : tensor<8xf32>, f32
}
"""


def request(text, pipeline="", function=None):
    return ViewRequest(text, function, parse_pipeline(pipeline) if pipeline else ())


def refused(data):
    return {(each["line"], each["operand"]) for each in data["operands"] if not each["in_place"]}


@pytest.mark.parametrize("path", cases("bufferize/*.mlir"))
def test_the_command_gives_mlirs_recorded_decisions(irlens, path):
    recorded = json.loads(path.with_suffix(".json").read_text())
    pipeline = f"one-shot-bufferize{{{recorded['options']}}}"
    done = irlens("explain", "buffers", path, "--json", "--step", "0", "-p", pipeline)
    assert refused(json.loads(done.out)) == {
        (each["line"], each["operand"]) for each in recorded["out_of_place"]
    }


def test_without_a_pipeline_it_decides_as_mlir_does_for_a_whole_program():
    assert refused(explain(request(CALLS)).data) == upstream_out_of_place(CALLS) == {(10, 1), (12, 0)}


def test_conflicts_are_ranked_by_bytes_times_runs_and_mark_three_lines():
    answer = explain(request(CALLS))
    keys = ("definition", "write", "read", "bytes", "runs")
    assert [tuple(map(each.get, keys)) for each in answer.data["conflicts"]] == [
        (6, 12, 12, 256, 8),
        (6, 10, 15, 1024, 1),
    ]
    looped, single = answer.findings[:2]
    assert looped.bytes == 2048
    assert "next iteration" in looped.sentence
    assert (
        single.sentence
        == "`tensor.insert` on line 10 would overwrite `%big`, which line 15 still reads. Copy: 1 KiB."
    )
    assert [(mark.label, mark.site.line) for mark in single.marks] == [
        ("write", 10),
        ("definition", 6),
        ("read", 15),
    ]


def test_each_conflict_is_a_triangle_ahead_of_the_functions():
    diagram = draw(request(CALLS))
    layout = lay_out(diagram)
    assert diagram.boxes[0].title == "1. Copy: 256 B × 8 runs = 2 KiB"
    assert next(card for card in layout.cards if card.id == diagram.boxes[0].id).rect[:2] == (0, 0)
    titles = {node.id: node.title for node in diagram.nodes if node.box == diagram.boxes[0].id}
    assert {
        (titles[edge.source], titles[edge.target]) for edge in diagram.edges if edge.source in titles
    } == {
        ("Definition", "Write"),
        ("Write", "Read"),
        ("Definition", "Read"),
    }


def test_the_call_graph_says_what_happens_to_arguments_and_what_was_not_analysed():
    asked = request(CALLS, "one-shot-bufferize{bufferize-function-boundaries no-analysis-func-filter=main}")
    diagram = draw(asked)
    nodes = {node.title: node for node in diagram.nodes if node.box == "calls"}
    assert [line.text for line in nodes["@poke"].lines] == ["%t: read, written, returned as result 0"]
    assert (nodes["@main"].badge, nodes["@peek"].badge) == ("not analysed", "declaration")
    callees = {edge.target for edge in diagram.edges if edge.source == nodes["@main"].id}
    assert callees == {nodes["@poke"].id, nodes["@peek"].id}
    assert any(each.sentence.startswith("`@main` is not analysed: ") for each in explain(asked).findings)


def test_one_function_can_be_chosen_although_the_filter_names_another():
    pipeline = "one-shot-bufferize{bufferize-function-boundaries no-analysis-func-filter=main}"
    data = explain(request(CALLS, pipeline, "poke")).data
    assert [(each["line"], each["in_place"]) for each in data["operands"]] == [(3, True), (4, True)]


@pytest.mark.parametrize(
    ("source", "buffers"),
    [("%r", [{"%t", "%acc", "%next", "%r"}]), ("%t", [{"%t"}, {"%acc", "%next", "%r"}])],
)
def test_a_loop_works_in_the_buffer_of_its_init_unless_that_is_copied(source, buffers):
    data = explain(request(LOOP.replace("SOURCE", source))).data
    assert [set(each["values"]) for each in data["buffers"]] == buffers


def test_an_opaque_op_is_assumed_to_read_and_the_finding_says_so():
    text = LOOP.replace(
        "tensor.extract SOURCE[%c1] : tensor<8xf32>", '"my.look"(%t) : (tensor<8xf32>) -> f32'
    )
    answer = explain(request(text))
    assert "assumed to read and write" in answer.findings[0].sentence
    assert "Copy (assumed): 32 B" in answer.findings[0].sentence
    failure = explain(request(text, "one-shot-bufferize")).findings[0]
    assert (failure.kind, failure.marks[0].site.line) == ("would fail", 7)


@pytest.mark.parametrize("seed", range(6))
def test_it_foretells_the_copies_that_the_pass_makes(seed):
    text, pipeline = (
        random_program(seed),
        "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}",
    )
    foretold = [
        each
        for each in explain(request(text)).findings
        if re.search(r" Copy: [^`]*?\.($| [A-Z])", each.sentence)
    ]
    made = explain(request(run(text, pipeline))).findings
    assert len(foretold) == sum(each.kind == "copy" and "same elements" not in each.sentence for each in made)
    diagram = draw(request(text))
    assert not list(flaws(diagram, lay_out(diagram)))


@pytest.mark.parametrize("source", ["example", "case"])
def test_cse_causes_the_copy_of_a_shared_fill(source):
    text = example("shared-fill").text if source == "example" else case("shared-fill.mlir").read_text()
    assert not explain(request(text)).findings
    merged = run(text, "cse")
    (finding,) = explain(request(merged)).findings
    names = [outline_of(merged).ops[mark.site.op].name for mark in finding.marks]
    assert (finding.role, names) == (Role.BAD, ["linalg.matmul", "linalg.fill", "linalg.matmul"])


def test_the_inspector_links_a_copy_to_its_conflict():
    index = next(op.index for op in outline_of(CALLS).ops if op.line == 10)
    section = next(each for each in inspect(request(CALLS), index).sections if each.title == "Buffers")
    assert (section.rows[0].label, section.rows[0].text) == ("copy", "1 KiB")
    assert [link.site.line for link in section.rows[0].links] == [6, 10, 15]


def test_a_text_without_tensors_or_memrefs_says_so():
    text = "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}"
    assert "no tensors or memrefs" in draw(request(text)).empty
    assert explain(request(text)).data["operands"] == []
