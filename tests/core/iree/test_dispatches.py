"""The Dispatches view, and what the Fusion and Loops views take from it."""

import re
from itertools import pairwise

import pytest

from irlens.core.explain.catalog import VIEWS
from irlens.core.explain.inspection.inspect import inspect
from irlens.core.iree.dispatches.tile_sizes import tile_sizes_of
from irlens.core.reading.layers.hierarchy import drawn_in_layers, layers_of
from irlens.core.reading.logs.log import log_from_text
from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from support import dispatch_programs as programs
from support.dispatch_programs import STAGES, main, negation, product, region


def data(text, view="dispatches", function=None):
    return VIEWS[view].load().explain(ViewRequest(text, function)).data


def picture(text, view="dispatches"):
    return VIEWS[view].load().draw(ViewRequest(text))


@pytest.mark.parametrize("text", [*STAGES.values(), programs.commands((128, 0))], ids=[*STAGES, "commands"])
def test_each_stage_has_the_same_dispatches_and_edge(text):
    found = data(text)
    assert [
        (each["ops"], each["bytes_in"], each["bytes_out"], each["iterations"]) for each in found["dispatches"]
    ] == [
        (["linalg.generic"], 128, 128, 32),
        (["linalg.fill", "linalg.matmul"], 192, 32, 64),
    ]
    assert found["dispatches"][1]["tile_sizes"] == {"distribution": (2, 2, 0), "cache_parallel": (4, 2, 0)}
    assert found["dispatches"][1]["stack_bytes"] is None  # not before bufferization
    (edge,) = found["edges"]
    assert (edge["bytes"], edge["verdict"], edge["cause"]) == (128, "not worth it", "reread")
    assert "2 times" in edge["reason"]
    assert [each.label for each in picture(text).edges] == ["128 B, reread"]


def test_a_dispatch_has_the_name_and_line_of_its_exported_function():
    lines = programs.EXECUTABLES.splitlines()
    found = data(programs.EXECUTABLES, function="main")["dispatches"]
    assert [each["name"] for each in found] == ["main_dispatch_0_neg", "main_dispatch_1_matmul"]
    assert all(f"func.func @{each['name']}(" in lines[each["line"] - 1] for each in found)
    assert len(data(programs.EXECUTABLES, function="main_dispatch_0_neg")["dispatches"]) == 1


def test_a_read_of_reused_memory_leads_to_its_last_writer():
    found = data(programs.commands((512, 0), (0, 128), (512, 256), (128, 0)))
    lines = [*found["dispatches"][0]["launches"], *found["dispatches"][1]["launches"]]
    pairs = [
        (lines.index(each["producer_line"]), lines.index(each["consumer_line"])) for each in found["edges"]
    ]
    assert pairs == [(0, 1), (1, 3), (3, 4)]


def test_repeated_launches_are_drawn_once():
    drawn = picture(programs.commands(*[(0, 128), (128, 0)] * 3))
    assert [node.title for node in drawn.nodes] == ["dispatch_0 neg", "dispatch_1 matmul"]
    assert [box.badge for box in drawn.boxes if box.badge] == ["×6"]
    assert len(drawn.nodes[0].covers) == 6 and len(drawn.edges) == 1


def test_a_serialized_dispatch_is_still_listed_and_nothing_is_claimed_of_it():
    lookup = "hal.executable.lookup.function target(%e : !hal.executable) function(@linked::@elf::@{}) : i64"
    body = "".join(f"%{name} = {lookup.format(name)}\n" for name in "ab")
    text = f"util.func @f(%e: !hal.executable) {{\n{body}util.return\n}}"
    found = data(text)["dispatches"]
    assert [(each["name"], each["bytes_in"], each["stack_bytes"]) for each in found] == [
        ("a", None, None),
        ("b", None, None),
    ]
    assert "not known" in picture(text).note
    assert "not known" in picture(text, "fusion").empty


FIRST = region("%t", "4x8", negation("%a"), "%n")
ROWS = "%s = tensor.collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>\n"
TALL = "%u = tensor.expand_shape %s [[0, 1]] output_shape [8, 4] : tensor<32xf32> into tensor<8x4xf32>\n"
SOFTMAX = (
    "%n = linalg.softmax dimension(1) ins(%t : tensor<4x8xf32>) outs(%a : tensor<4x8xf32>) -> tensor<4x8xf32>"
)


@pytest.mark.parametrize(
    ("between", "body", "shape", "verdict", "cause"),
    [
        ("", negation("%t"), "4x8", "legal", "no obstacle"),
        ("", negation("%t", "4x8", "8x4", "affine_map<(i, j) -> (j, i)>"), "8x4", "legal", "transpose"),
        (
            ROWS,
            negation("%s", "32", "32x5", "affine_map<(i, j) -> (i)>"),
            "32x5",
            "not worth it",
            "broadcast",
        ),
        (ROWS + TALL, negation("%u", "8x4", "8x4"), "8x4", "legal", "reshape"),
        (region("%o", "4x8", negation("%t"), "%n"), negation("%t"), "4x8", "not worth it", "other users"),
        ("", SOFTMAX, "4x8", "legal", "whole rows"),
    ],
    ids=lambda value: value if len(value) < 14 else "",
)
def test_why_two_are_apart(between, body, shape, verdict, cause):
    text = main(f"{FIRST}\n{between}\n{region('%r', shape, body, '%n')}", shape)
    edge = data(text)["edges"][-1]
    assert (edge["verdict"], edge["cause"], edge["bytes"]) == (verdict, cause, 128)
    in_fusion = [each for each in data(text, "fusion")["candidates"] if each["kind"] == "dispatch"][-1]
    assert (in_fusion["verdict"], in_fusion["reason"], in_fusion["bytes"]) == (verdict, edge["reason"], 128)


@pytest.mark.parametrize("stage", STAGES)
def test_ops_in_one_dispatch_are_fused(stage):
    rows = data(STAGES[stage], "fusion")["candidates"]
    assert [(each["producer"], each["consumer"], each["verdict"]) for each in rows] == [
        ("linalg.fill", "linalg.matmul", "fused"),
        ("linalg.generic", "linalg.matmul", "not worth it"),
    ]
    assert "fused" in [edge.label for edge in picture(STAGES[stage], "fusion").edges]


def test_what_irlens_merely_cannot_merge_is_not_illegal():
    (row,) = data(main(product("%a", "%b").replace("%p", "%r")), "fusion")["candidates"]
    assert row["verdict"] == "unsupported"


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("lowering_config = #alias", {"distribution": (8, 0), "vector_common_parallel": (1, 4)}),
        (
            "lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<A>, "
            "promote_operands = [0, 1], subgroup_basis = [[1, 2], [0, 1]], "
            "thread = [1, 2], workgroup = [4, 8]}>",
            {"workgroup": (4, 8), "thread": (1, 2)},
        ),
        (
            "lowering_config = #iree_codegen.lowering_config<"
            "tile_sizes = [{sizes = [4, 8], interchange = [1, 0]}, [1, 2]]>",
            {"level 0": (4, 8), "level 1": (1, 2)},
        ),
        (
            "compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[2, 2]]>, "
            "translation_info = <CPUDefault>>",
            {"level 0": (2, 2)},
        ),
        ("lowering_config = #iree_gpu.derived_thread_config", {}),
    ],
    ids=["alias", "gpu", "numbered", "compilation info", "derived"],
)
def test_tile_sizes_in_each_spelling(attribute, expected):
    text = "#alias = #iree_cpu.lowering_config<distribution = [8, 0], vector_common_parallel = [1, [4]]>\n"
    outline = outline_of(text + main(negation("%a", attributes=f"attrs = {{{attribute}}}")))
    generic = next(op for op in outline.ops if op.name == "linalg.generic")
    assert list(tile_sizes_of(outline, generic).items()) == list(expected.items())


def test_loops_and_the_inspector_show_tile_sizes():
    text = programs.EXECUTABLES
    assert data(text, "loops")["loops"][-1]["tile_sizes"]["distribution"] == (2, 2, 0)
    assert "tiles: distribution 2×2×0" in [
        line.text for node in picture(text, "loops").nodes for line in node.lines
    ]
    launch = [op for op in outline_of(text).ops if op.name == "flow.dispatch"][-1]
    dispatch, neighbours, *_ = inspect(ViewRequest(text), launch.index).sections
    assert "distribution 2×2×0" in [row.text for row in dispatch.rows]
    assert [(row.label, row.text) for row in neighbours.rows] == [("from", "128 B; fusing is not worth it")]


@pytest.mark.parametrize("text", [*STAGES.values(), programs.commands((128, 0))], ids=[*STAGES, "commands"])
def test_text_with_any_one_line_missing_is_still_drawn(text):
    lines = text.splitlines()
    for at in range(len(lines)):
        damaged = "\n".join(lines[:at] + lines[at + 1 :])
        assert len(data(damaged)["dispatches"]) <= 3 and picture(damaged).title == "Dispatches"


def test_without_dispatches_it_says_where_they_come_from():
    text = main(re.sub("%n", "%r", negation("%a")), "4x8")
    assert data(text)["dispatches"] == [] and "form-dispatch-regions" in picture(text).empty


def test_dispatches_of_initializers_are_named_apart_and_come_last():
    pair = region("%t", "4x8", negation("%a"), "%n") + "\n" + region("%r", "4x8", negation("%t"), "%n")
    hoisted = (
        f"util.initializer {{\n%a = arith.constant dense<1.0> : tensor<4x8xf32>\n{pair}\nutil.return\n}}\n"
    )
    explained = VIEWS["dispatches"].load().explain(ViewRequest(main(pair, "4x8", hoisted * 2)))
    assert [each["cause"] for each in explained.data["edges"]] == ["start-up", "start-up", "no obstacle"]
    assert [each.sentence.partition(" are")[0] for each in explained.findings] == [
        f"`{stem}region_0` → `{stem}region_1`" for stem in ("", "_initializer_0_", "_initializer_1_")
    ]


def test_a_square_transpose_is_not_called_a_copy():
    body = negation("%s", "4x4", "4x4", "affine_map<(i, j) -> (j, i)>")
    body = body.replace("%v = arith.negf %in : f32", "").replace("yield %v", "yield %in")
    text = main("%s = tensor.empty() : tensor<4x4xf32>\n" + region("%r", "4x4", body, "%n"), "4x4")
    assert picture(text).nodes[0].lines[0].text == "transpose"


def test_a_kernel_with_many_ops_is_not_drawn_in_layers():
    chain = (negation(f"%n{n}").replace("%n =", f"%n{n + 1} =").replace("%e", f"%e{n}") for n in range(60))
    parameters, body = "%n0: tensor<4x8xf32>", "\n".join(chain)
    alone = f"func.func @f({parameters}) {{\n{body}\nreturn\n}}"
    assert drawn_in_layers(layers_of(outline_of(alone)))
    assert not drawn_in_layers(layers_of(outline_of(programs.executable(0, "neg", parameters, body))))


@pytest.mark.parametrize(("order", "end"), [("ugt", "relu"), ("ult", "compare, select")])
def test_a_long_elementwise_body_is_spelled_out(order, end):
    chain = f"""%zero = arith.constant 0.0 : f32
      %s = arith.subf %in, %out : f32
      %m = arith.mulf %s, %s : f32
      %p = arith.addf %m, %in : f32
      %c = arith.cmpf {order}, %p, %zero : f32
      %v = arith.select %c, %p, %zero : f32"""
    body = negation("%a").replace("%v = arith.negf %in : f32", chain)
    assert (
        picture(main(region("%r", "4x8", body, "%n"), "4x8")).nodes[0].lines[0].text
        == f"sub, mul, add, {end}"
    )


def test_equal_executables_that_iree_has_not_merged_are_drawn_once():
    parameters = f"%i: {programs.bound('readonly', '4x8')}, %o: {programs.bound('writeonly', '4x8')}"
    body = "\n".join([programs.load("%l", "%i", "4x8"), negation("%l"), programs.store("%n", "%o", "4x8")])
    kernels = "".join(programs.executable(n, "neg", parameters, body) for n in range(4))
    launches = "\n".join(
        f"{made} = flow.dispatch @main_dispatch_{n}::@main_dispatch_{n}_neg({given}) : "
        "(tensor<4x8xf32>) -> tensor<4x8xf32>"
        for n, (given, made) in enumerate(pairwise(["%a", "%t", "%u", "%v", "%r"]))
    )
    drawn = picture(text := main(launches, "4x8", kernels))
    (card,) = drawn.nodes
    assert "×4" in [box.badge for box in drawn.boxes]
    assert {op.index for op in outline_of(text).ops if op.name == "func.func"} <= set(card.covers)


def test_what_a_lowered_kernel_may_have_written_is_not_known():
    text = programs.commands((128, 0)).replace("func.func @main_dispatch_0", "llvm.func @main_dispatch_0")
    assert data(text)["edges"] == []
    assert [each.label for each in picture(text).edges] == ["then"]


def test_a_log_remembers_the_size_of_a_dispatch_that_is_lowered():
    lowered = programs.EXECUTABLES.replace("func.func", "llvm.func").replace("linalg.", "llvm.")
    log = log_from_text(
        programs.log_of(
            ("iree-flow-outline-dispatch-regions", programs.EXECUTABLES), ("iree-stream-x", lowered)
        )
    )
    for log_step, sizes in ((None, [None, None]), ((log, 1), [32, 64])):
        found = VIEWS["dispatches"].load().explain(ViewRequest(log.text(1), log_step=log_step)).data
        assert [each["iterations"] for each in found["dispatches"]] == sizes
