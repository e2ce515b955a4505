import json
from collections import Counter

import pytest

from irlens.core.diagrams.layout import lay_out
from irlens.core.explain.inspection.inspect import inspect
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import Role
from irlens.core.records.examples import example
from irlens.core.records.explanation import ViewRequest
from irlens.core.tenstorrent.view.view import draw, explain
from support.diagrams import flaws
from support.tenstorrent import State, all_in_one, function, op_names, optimized, tensor_type
from support.tools import case, cases

EXAMPLE = example("layouts")


def found(text):
    return [(f.kind, f.marks[0].site.line) for f in explain(ViewRequest(text)).findings]


def test_tilizing_on_the_host_under_a_type_that_says_otherwise():
    host, rows = (tensor_type(State(memory, False, "bf16"), "2024") for memory in ("host", "dram"))
    device = "!tt.device<#device>"
    ops = [
        f'%d = "ttnn.get_device"() : () -> {device}',
        f'%t = "ttnn.to_layout"(%x, %d) <{{layout = #ttnn.layout<tile>}}> : ({host}, {device}) -> {rows}',
        '%y = "ttnn.to_device"(%t, %d) <{memory_config = #ttnn.memory_config<<interleaved>, <dram>>}>'
        f" : ({rows}, {device}) -> {rows}",
    ]
    text = "\n".join([f"func.func @f(%x: {host}) -> {rows} {{", *ops, f"return %y : {rows} }}"])
    assert {("host tilize", 3), ("untrue type", 3)} <= set(found(text))


def test_the_listing_before_pr840_tilizes_on_the_host_under_an_untrue_type():
    findings = found(case("tenstorrent/pr840-before.mlir").read_text())
    assert {("host tilize", 6), ("untrue type", 6), ("undefined alias", 3)} <= set(findings)


def test_the_listing_after_pr840_is_judged_by_attributes_not_types(irlens):
    answer = json.loads(irlens("explain", "layouts", case("tenstorrent/pr840-after.mlir"), "--json").out)
    assert [(c["ops"], c["lines"], c["verdict"], c["bytes_moved"]) for c in answer["chains"]] == [
        (["ttnn.to_device", "ttnn.to_layout"], [7, 8], "needed", 2 << 20),
        (["ttnn.from_device", "ttnn.to_layout"], [14, 16], "needed", 2 << 20),
    ]
    kinds = Counter(finding["kind"] for finding in answer["findings"])
    assert kinds == {"untrue type": 3, "shard too small": 1, "undefined alias": 1}


def test_the_example_has_every_verdict_and_folding_leaves_none_removable():
    def verdicts(text):
        return [chain["verdict"] for chain in explain(ViewRequest(text)).data["chains"]]

    assert verdicts(EXAMPLE.text) == ["needed", "spill", "removable", "lossy"]
    assert "round trip" in dict(found(EXAMPLE.text))
    assert verdicts(optimized(EXAMPLE.text, EXAMPLE.pipeline)) == ["needed", "spill", "needed", "lossy"]


def test_the_preview_is_what_decomposition_emits():
    def steps(text):
        chains = explain(ViewRequest(text)).data["chains"]
        return [[{**step, "line": 0, "preview": None} for step in chain["steps"]] for chain in chains]

    assert steps(EXAMPLE.text) == steps(optimized(EXAMPLE.text, "ttnn-decompose-layouts"))


@pytest.mark.parametrize(
    ("period", "name", "source", "target", "why"),
    [
        ("2024", "to_layout", "dram rm f32", "dram tile f32", "tilizes only bf16"),
        ("2024", "to_layout", "dram tile bf16", "dram rm bf16", "does not untilize"),
        ("2024", "typecast", "dram rm f32", "dram rm bf16", "casts only tiled"),
        ("current", "to_layout", "dram rm u8", "dram tile u8", "cannot tilize u8"),
        ("current", "from_device", "host rm f32", "host rm f32", "operand is on the host"),
        ("current", "exp", "host tile f32", "dram tile f32", "an operand is on the host"),
        ("current", "to_layout", "dram rm f32", "dram tile f32", None),
    ],
)
def test_broken_constraints(period, name, source, target, why):
    pair = [
        State(memory, layout == "tile", dtype) for memory, layout, dtype in map(str.split, (source, target))
    ]
    op = f'%y = "ttnn.{name}"(%x) : ({tensor_type(pair[0], period)}) -> {tensor_type(pair[1], period)}'
    findings = explain(ViewRequest(function("f", *pair, [op], "%y", period))).findings
    assert [why in finding.sentence for finding in findings if finding.role is Role.BAD] == [True] * bool(why)


def test_shards_off_the_grid_and_a_second_copy_of_a_conversion():
    host, blocks = State("host", False, "bf16"), State("block", True, "bf16")
    text = function("f", host, blocks, [all_in_one("%y", "%x", host, blocks)], "%y")
    assert ("constraint", 2) in found(text.replace("(0,0), (1,1)", "(7,0), (8,1)"))

    dram = blocks._replace(memory="dram")
    add = f'%y = "ttnn.add"(%a, %b) : ({tensor_type(dram)}, {tensor_type(dram)}) -> {tensor_type(dram)}'
    text = function(
        "f", host, dram, [all_in_one("%a", "%x", host, dram), all_in_one("%b", "%x", host, dram), add], "%y"
    )
    assert found(text) == [("removable", 3)]
    assert '"ttnn.add"(%a, %a)' in optimized(text, "ttnn-fold-layouts")


def test_a_fragment_with_undefined_values_and_layouts_opens():
    text = '%1 = "ttnn.from_device"(%0) : (tensor<8x8xf32, #ttnn_layout3>) -> tensor<8x8xf32, #ttnn_layout4>'
    answer = explain(ViewRequest(text))
    assert [chain["verdict"] for chain in answer.data["chains"]] == ["needed"]
    assert [finding.kind for finding in answer.findings] == ["undefined alias"]


def test_the_picture_puts_nodes_in_their_lanes_and_stresses_what_changed():
    diagram = draw(ViewRequest(EXAMPLE.text))
    upload = diagram.nodes[:3]
    assert [(node.title, node.lane) for node in upload] == [
        ("%x", "host"),
        ("to_device", "L1"),
        ("to_layout", "L1"),
    ]
    stressed = [[line.text for line in node.lines if line.stressed] for node in upload]
    assert stressed == [[], ["L1 block-sharded 4×8"], ["tile", "bf16"]]
    assert [(edge.label, edge.style) for edge in diagram.edges[:2]] == [
        ("512 KiB", "dashed"),
        ("256 KiB", "dashed"),
    ]


@pytest.mark.parametrize("path", cases("tenstorrent/**/*.mlir"))
def test_each_case_has_a_picture_or_says_why_not(path):
    diagram = draw(ViewRequest(path.read_text()))
    layout = lay_out(diagram)
    assert not layout.cards or not flaws(diagram, layout)
    assert layout.width > 0 or "ttir-layout" in layout.empty


def test_the_inspector_draws_shards_on_the_grid_and_names_the_rule():
    text = optimized(EXAMPLE.text, "ttnn-decompose-layouts")
    op = next(op for op in outline_of(text).ops if op.name == "ttnn.to_layout")
    sections = {section.title: section for section in inspect(ViewRequest(text), op.index).sections}
    layout = sections["Layout of %sharded"]
    assert {(cell.x, cell.y) for cell in layout.figure.cells} == {(x, y) for x in range(8) for y in range(4)}
    rows = {row.label: row.text for section in (layout, sections["Chain"]) for row in section.rows}
    assert (rows["Shard"], rows["Each core"], rows["Rule"]) == (
        "64×64 elements",
        "8,192 bytes",
        "current/upload",
    )


def test_many_alike_chains_are_drawn_once_and_select_together():
    host, dram = State("host", False, "bf16"), State("dram", True, "bf16")
    text = "".join(
        function(f"f{n}", host, dram, [all_in_one("%y", "%x", host, dram)], "%y") for n in range(30)
    )
    diagram = draw(ViewRequest(text))
    assert [box.lines[-1].text for box in diagram.boxes] == ["30 alike, 960 KiB in all"]
    assert len(diagram.nodes[-1].covers) == 29


def test_november_2024_has_new_names_with_the_old_rules_and_untrue_types():
    text = """
    #host = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>,
        memref<64x64xf32, #ttnn.buffer_type<system_memory>>>
    #tiles = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>,
        memref<2x2x!tt.tile<32x32, f32>, #ttnn.buffer_type<dram>>, interleaved>
    func.func @f(%x: tensor<64x64xf32, #host>) -> tensor<64x64xf32, #tiles> {
      %0 = "ttnn.to_layout"(%x) <{dtype = #tt.supportedDataTypes<f32>, layout = #ttnn.layout<tile>,
          memory_config = #ttnn.memory_config<<interleaved>, <dram>, <<2x2>>>}>
          : (tensor<64x64xf32, #host>) -> tensor<64x64xf32, #tiles>
      return %0 : tensor<64x64xf32, #tiles>
    }"""
    output = optimized(text, "ttnn-decompose-layouts,ttnn-deallocate")
    assert op_names(output) == ["get_device", "to_layout", "to_device", "deallocate"]
    assert "!tt.device<#device>" in output and "<<interleaved>, <dram>, <<2x2>>>" in output
    assert found(output) == []


@pytest.mark.parametrize(("core", "is_flagged"), [("tt", False), ("ttcore", True)])
def test_a_type_that_flattens_before_it_pads_is_right_for_its_time(core, is_flagged):
    shard = f"memref<2x1x!{core}.tile<32x32, f32>, #ttnn.buffer_type<dram>>"
    encoding = f"#ttnn.ttnn_layout<(d0, d1, d2) -> (d0 * 12 + d1, d2), <1x1>, {shard}, <interleaved>>"
    text = f"func.func @f(%x: tensor<4x12x32xf32, {encoding}>) {{\n  return\n}}"
    assert found(text) == [("shard too small", 1)] * is_flagged
