import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.core.costs.jumps import ops_behind
from irlens.core.costs.measure import measure_costs
from irlens.core.costs.series import timeline_costs
from irlens.core.costs.tally import shares_of
from irlens.core.costs.wording import change_summary
from irlens.core.reading.logs.log import open_input
from irlens.core.reading.scanner import outline_of
from irlens.core.records.examples import example
from irlens.core.simulator.queries import TraceQueries
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from support.pipelines import after
from support.tools import case, cases, mlir_opt

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
MATMUL = """func.func @main(%a: !m, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
}"""
COPY = """!m = memref<8x4xf32>
func.func @main(%a: !m, %b: !m, %n: index, %flag: i1) {
  OPEN
  memref.copy %a, %b : !m to !m
  CLOSE
  return
}"""


def copy_in(opening):
    return COPY.replace("OPEN", opening).replace("CLOSE", "}" * opening.count("{"))


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("", 128),
        ("affine.for %i = 0 to 10 step 3 {", 4 * 128),
        ("scf.forall (%i, %j) in (2, 3) { affine.for %k = 0 to 5 {", 30 * 128),
        ("affine.for %i = 0 to 4 { affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {", 6 * 128),
        ("affine.for %i = 0 to %n {", None),
        ("scf.if %flag {", None),
        ("scf.forall (%i, %j) = (1, 0) to (8, 2) step (3, 1) {", 6 * 128),
        (
            "%c = arith.constant 3 : index\n%d = arith.constant 10 : index\nscf.for %i = %c to %d step %c {",
            384,
        ),
    ],
)
def test_bytes_copied_follow_trip_counts_or_are_unknown(opening, expected):
    for text in (copy_in(opening), mlir_opt(copy_in(opening), "--mlir-print-op-generic")):
        costs = measure_costs(text)
        assert (costs.actual["copies"], costs.actual["copied_bytes"]) == (1, expected)
        assert ("copied_bytes" in costs.unknown) == (expected is None)


@settings(max_examples=8)
@given(st.integers(9, 30), st.lists(st.integers(2, 9), min_size=3, max_size=3))
def test_bytes_and_l1_are_those_of_a_run_even_with_remainder_tiles(size, tile):
    text = f"!m = memref<{size}x{size}xf32>\n{MATMUL}"
    tiling = f"tile-linalg{{sizes={tile[0]},{tile[1]} loop=forall}},tile-linalg{{sizes=0,0,{tile[2]}}}"
    staged = after(text, f"{tiling},promote-to-l1")
    costs, queries = measure_costs(staged), TraceQueries(simulate(staged).trace)
    assert costs.actual["copied_bytes"] == sum(queries.bytes_moved().values()) > 0
    assert costs.actual["peak_l1_bytes"] == queries.l1_peak.bytes > 0


def test_a_peak_beyond_l1_is_still_measured():
    costs = measure_costs("func.func @f() {\n  %a = memref.alloc() : memref<1024x1024xf32, 1>\n  return\n}")
    assert (costs.actual["peak_l1_bytes"], costs.fits_l1) == (4 << 20, False)


def test_scalar_loops_need_not_be_run_to_know_the_peak():
    text = """func.func @f(%v: f32) {
      %a = memref.alloc() : memref<1024xf32, 1>
      affine.for %i = 0 to 1000000000 {
        affine.for %j = 0 to 1024 {
          affine.store %v, %a[%j] : memref<1024xf32, 1>
        }
      }
      return
    }"""
    assert measure_costs(text).actual["peak_l1_bytes"] == 4096


def test_what_is_predicted_is_what_mlir_opt_adds():
    merged = mlir_opt(case("shared-fill.mlir").read_text(), "--cse")
    costs, real = (
        measure_costs(merged),
        mlir_opt(merged, "--one-shot-bufferize=bufferize-function-boundaries"),
    )
    assert costs.actual["copies"] == costs.actual["allocations"] == 0
    assert costs.predicted["copies"] == real.count("memref.copy") == 1
    assert costs.predicted["allocations"] == real.count("memref.alloc")
    assert costs.format("copied_bytes") == "≈64 KiB"
    assert not measure_costs(real).predicted


def test_prediction_takes_the_options_of_the_coming_pass():
    text = example("shared-fill").text
    wasteful = parse_pipeline("one-shot-bufferize{bufferize-function-boundaries copy-before-write}")
    assert (
        measure_costs(text).predicted["copies"]
        == 0
        < measure_costs(text, next_passes=wasteful).predicted["copies"]
    )


def test_a_generic_is_a_copy_only_if_it_moves_nothing_about():
    text = """func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
      linalg.generic {indexing_maps = [affine_map<(i, j) -> (FROM)>, affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]} ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      }
      return
    }"""
    assert measure_costs(text.replace("FROM", "i, j")).actual["copied_bytes"] == 64
    assert measure_costs(text.replace("FROM", "j, i")).actual["copies"] == 0


def test_a_missing_function_is_unknown():
    assert set(measure_costs(MATMUL, "other").actual.values()) == {None}


@pytest.mark.parametrize("path", cases("logs/*.log"))
def test_counting_by_function_agrees_with_reading_each_step_whole(path):
    log = open_input(str(path))
    series = list(timeline_costs(log))
    for index in (step.index for step in log.steps if step.changed or not step.index):
        for name in ("ops", "allocations", "copies"):
            assert series[index].actual[name] == len(shares_of(log.text(index), name))


def test_indentation_that_lies_does_not_change_the_counts():
    text = copy_in("affine.for %i = 0 to 3 {")
    flat = "\n".join(line.strip() for line in text.split("\n"))
    assert measure_costs(flat) == measure_costs(text)


def test_another_compiler_s_l1_is_null_and_says_why(irlens):
    last = json.loads(irlens("steps", case("logs/iree-after-change.log"), "--costs", "--json").out)["steps"][
        -1
    ]
    assert last["costs"]["peak_l1_bytes"] is None
    assert "dialect" in last["unknown"]["peak_l1_bytes"]
    assert last["costs"]["ops"] > 0


@pytest.mark.parametrize(("op", "is_known"), [("mine.op", False), ("tensor.cast", True)])
def test_no_copies_are_claimed_where_nothing_is_predicted(irlens, tmp_path, op, is_known):
    (path := tmp_path / "in.mlir").write_text(f"""!t = tensor<4xf32>
func.func @main(%x: !t) -> !t {{
  %y = "{op}"(%x) : (!t) -> !t
  return %y : !t
}}""")
    assert (
        "What bufferization would add is not known" not in irlens("steps", path, "--costs").out
    ) == is_known


def test_the_ops_behind_a_jump():
    text = example("shared-fill").text
    merged = after(text, "cse")
    buffers = after(merged, BUFFERIZE)

    def names(sites, text):
        return [outline_of(text).ops[site.op].name for site in sites]

    assert names(ops_behind(merged, buffers, "copies").added, buffers) == ["memref.copy"]
    assert names(ops_behind(text, merged, "copies").added, merged) == ["linalg.matmul"]
    assert names(ops_behind(text, merged, "ops").removed, text) == ["tensor.empty", "linalg.fill"]
    summary = change_summary(measure_costs(text), measure_costs(merged))
    assert summary == "−2 ops · predicted +1 copy, +128 KiB copied"
