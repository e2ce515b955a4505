"""From a fusion card to a level that fits, and the report that says so."""

import json

import pytest

from irlens.core.records.pass_values import nearby_values
from irlens.core.records.steps import PassSpec

LARGE = """func.func @main(%a: tensor<2048x512xf32>, %b: tensor<2048x512xf32>) -> tensor<2048x512xf32> {
  %e = tensor.empty() : tensor<2048x512xf32>
  %exp = linalg.exp ins(%a : tensor<2048x512xf32>) outs(%e : tensor<2048x512xf32>) -> tensor<2048x512xf32>
  %sum = linalg.add ins(%exp, %a : tensor<2048x512xf32>, tensor<2048x512xf32>)
    outs(%b : tensor<2048x512xf32>) -> tensor<2048x512xf32>
  return %sum : tensor<2048x512xf32>
}
"""
TILING = "tile-linalg{op=add sizes=1024,0},tile-linalg{op=add sizes=64,0}"
INTO_L1 = "one-shot-bufferize{bufferize-function-boundaries},promote-to-l1,buffer-deallocation"


@pytest.fixture
def large(tmp_path):
    (path := tmp_path / "large.mlir").write_text(LARGE)
    return path


def verdicts(pane):
    return [(row[0].text, row[1].text[2:]) for row in pane.table.cells.rows]


def test_a_tile_larger_than_l1_is_marked(irlens, large):
    candidates = json.loads(irlens("explain", "fusion", large, "-p", TILING, "--json").out)["candidates"]
    assert [(each["tile_bytes"], each["exceeds_l1"]) for each in candidates] == [
        (2**21, True),
        (2**17, False),
    ]
    assert irlens("explain", "fusion", large, "-p", TILING).out.count("larger than the L1 of 1.3 MiB") == 1


def test_a_sweep_does_not_call_an_empty_l1_a_fit(irlens, large):
    done = irlens("sweep", large, "-p", f"{TILING},fuse-producers{{level=1}}", "--vary", "3.level")
    assert done.out.count("not used") == 3
    assert "fits, and" not in done.out
    assert done.out.rstrip().endswith(f"add {INTO_L1}")


def test_a_level_that_the_pass_declines_is_not_the_best(irlens, large):
    large.write_text("""func.func @main(%a: tensor<8x8xf32>, %x: f32) -> tensor<8x8xf32> {
      %e = tensor.empty() : tensor<8x8xf32>
      %f = linalg.fill ins(%x : f32) outs(%e : tensor<8x8xf32>) -> tensor<8x8xf32>
      %m = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>)
        outs(%f : tensor<8x8xf32>) -> tensor<8x8xf32>
      return %m : tensor<8x8xf32>
    }""")
    pipeline = "tile-linalg{sizes=4,0,0},tile-linalg{sizes=0,4,4},tile-linalg{sizes=2,0,0},fuse-producers"
    values = ("--value", "3", "--value", "1")
    swept = json.loads(irlens("sweep", large, "-p", pipeline, "--vary", "4.level", *values, "--json").out)
    assert "is not fused" in swept["trials"][0]["declined"]
    assert swept["best"] == "1"


def test_a_line_is_not_swept_and_levels_count_up():
    spec = PassSpec("fuse-producers", (("producer", "12"), ("level", "3")))
    assert (nearby_values(spec, "producer"), nearby_values(spec, "level")) == ([], ["1", "2", "3", "4"])


def test_one_click_adds_the_passes_that_give_a_sweep_its_peaks(user):
    user.open(LARGE, TILING)
    user.press("3", "F8", "Shift+A", "w")
    pane = user.panes.tabs["sweep"].pane
    pane.option.setCurrentIndex(pane.option.findText("3  fuse-producers: level"))
    pane.option.activated.emit(pane.option.currentIndex())
    pane.button.click()
    user.wait(lambda: len(pane.trials) == 3)
    assert verdicts(pane) == [("1", "not used"), ("2", "not used"), ("3", "not used")]
    pane.advice.buttons[0].click()
    user.wait(lambda: len(pane.trials) == 3 and not pane.advice.isVisible())
    assert user.document.pipeline.text.endswith(INTO_L1)
    assert verdicts(pane) == [("1", "too large"), ("2", "fits"), ("3", "fits")]


@pytest.mark.parametrize(
    ("ending", "summary"),
    [
        (f"fuse-producers{{level=1}},{INTO_L1}", "Step 6 does not fit in L1."),
        ("fuse-producers{producer=99}", "Step 3, <code>fuse-producers</code>, failed</b>: no producer"),
    ],
)
def test_a_report_starts_with_what_went_wrong(irlens, large, tmp_path, ending, summary):
    irlens("export", "report", large, "-p", f"{TILING},{ending}", "-o", tmp_path / "report.html")
    assert summary in (tmp_path / "report.html").read_text().split("<section")[1]
