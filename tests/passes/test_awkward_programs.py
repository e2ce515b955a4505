"""The quick part of the campaign in `support/campaign.py`, and what xDSL's passes used to get wrong."""

import pytest

from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.campaign import PIPELINES, differences, pair_of
from support.pipelines import texts_of
from support.tools import conformance


def prints(text):
    run = simulate(text, "main")
    assert run.fault is None, f"{run.fault.diagnostic}\n{text}"
    return [int(each.value) for each in run.printed]


def test_no_pipeline_changes_what_a_program_prints():
    pairs = [pair_of(seed) for seed in range(len(PIPELINES))]
    assert sum(pair.after != pair.before for pair in pairs) > len(pairs) / 2
    for pair in pairs:
        assert prints(pair.after) == prints(pair.before), pair.pipeline
    with conformance():
        assert not list(differences(pairs))


UNSIGNED = """%from = arith.constant 60 : i8
%to = arith.constant 180 : i8
%step = arith.constant 50 : i8
scf.for unsigned %i = %from to %to step %step : i8 {
  %j = arith.muli %i, %step : i8
  vector.print %j : i8
}"""
STRIDED = "scf.parallel (%i) = (%c1) to (%c9) step (%c2) { vector.print %i : index }"
GUARDED = """%is = arith.cmpi ne, %zero, %c0 : index
%r = scf.if %is -> index {
  %q = arith.remsi %c9, %zero : index
  scf.yield %q : index
} else {
  scf.yield %c2 : index
}
vector.print %r : index"""
EMPTY = (
    "scf.for %i = %c0 to %zero step %c1 {\n%q = arith.remui %c9, %zero : index\nvector.print %q : index\n}"
)
WATCHED = """%m = memref.alloca() : memref<2xindex>
memref.store %c1, %m[%c0] : memref<2xindex>
%alias = memref.cast %m : memref<2xindex> to memref<?xindex>
scf.for %i = %c0 to %c2 step %c1 {
  %old = memref.load %m[%c0] : memref<2xindex>
  %new = arith.addi %old, %c9 : index
  memref.store %new, %m[%c0] : memref<2xindex>
  %seen = memref.load %alias[%zero] : memref<?xindex>
  vector.print %seen : index
}"""
WIDE_SWITCH = """%far = arith.constant 4294967297 : index
scf.index_switch %far
case 1 {
  vector.print %c1 : index
  scf.yield
}
default {
  vector.print %c2 : index
}"""


@pytest.mark.parametrize(
    ("pipeline", "body", "is_declined"),
    [
        ("convert-scf-to-cf", UNSIGNED, False),
        ("convert-scf-to-cf", WIDE_SWITCH, False),
        ("scf-for-loop-unroll", UNSIGNED, True),
        ("scf-for-loop-range-folding", UNSIGNED.replace("unsigned", "").replace("180", "120"), True),
        ("scf-parallel-loop-tiling{parallel-loop-tile-sizes=3}", STRIDED, False),
        ("control-flow-hoist", GUARDED, True),
        ("licm", EMPTY, False),
        ("loop-hoist-memref", WATCHED, True),
    ],
    ids=lambda value: str(value)[:26],
)
def test_a_pass_is_right_or_says_why_it_declines(pipeline, body, is_declined):
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 9))
    text = f"func.func @main() {{\n{constants}%zero = arith.subi %c1, %c1 : index\n{body}\nreturn\n}}"
    run = run_pipeline(text, parse_pipeline(pipeline))
    assert prints(run.text(run.last)) == prints(text)
    assert [each.severity for each in run.steps[-1].diagnostics] == ["note"] * is_declined


@pytest.mark.parametrize("pipeline", ["licm", "control-flow-hoist"])
def test_what_is_safe_is_hoisted(pipeline):
    text = """func.func @f(%n: index, %is: i1) {
      %c2 = arith.constant 2 : index
      scf.for %i = %c2 to %n step %c2 {
        %r = scf.if %is -> index {
          %half = arith.divui %n, %c2 : index
          scf.yield %half : index
        } else {
          scf.yield %n : index
        }
        vector.print %r : index
      }
      return
    }"""
    after = texts_of(run_pipeline(text, parse_pipeline(pipeline)))[-1]
    assert after.index("arith.divui") < after.index("scf.for" if pipeline == "licm" else "scf.if")
