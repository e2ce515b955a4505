import os
import subprocess
import sys

import numpy as np
import pytest
from xdsl.transforms import get_all_passes

from irlens.core.records.examples import example
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.registry import all_passes
from irlens.passes.runner import run_pipeline
from support.pipelines import after, assert_same_results

MATMUL = example("matmul-l1").text.replace("1024", "4")

PLUG_IN = """
from dataclasses import dataclass
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Dialect
from xdsl.irdl import IRDLOperation, irdl_op_definition, prop_def
from xdsl.passes import ModulePass
from xdsl.universe import Universe

@irdl_op_definition
class Greet(IRDLOperation):
    name = "hello.greet"
    who = prop_def(StringAttr)
    assembly_format = "$who attr-dict"

@dataclass(frozen=True)
class Rename(ModulePass):
    name = "hello-rename"
    new_name: str
    def apply(self, ctx, op):
        for each in op.walk():
            if isinstance(each, Greet):
                each.who = StringAttr(self.new_name)

UNIVERSE = Universe(
    all_dialects={"hello": lambda: Dialect("hello", [Greet])}, all_passes={"hello-rename": lambda: Rename}
)
"""


def test_every_xdsl_pass_is_offered_with_its_options():
    offered = {info.name: info for info in all_passes()}
    assert offered.keys() >= get_all_passes().keys()
    assert [name for name, info in offered.items() if info.origin == "irlens" and not info.summary] == []
    options = {option.name: option for option in offered["tile-linalg"].options}
    assert (options["sizes"].required, options["loop"].choices) == (True, ("for", "forall"))


@pytest.mark.parametrize(
    "pipeline",
    ["convert-linalg-to-loops", "linalg-generalize-named-ops,convert-linalg-to-loops,licm,convert-scf-to-cf"],
)
def test_xdsl_passes_work_on_what_the_loader_builds(pipeline):
    lowered = after(MATMUL, pipeline)
    assert "linalg.matmul" not in lowered.replace("// ", "")
    assert_same_results(MATMUL, lowered, list(np.arange(48, dtype=np.float32).reshape(3, 4, 4)))


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("cse,tile-linlag", "did you mean 'tile-linalg'?"),
        ("cse,tile-linalg{size=4}", "did you mean 'sizes'?"),
        ("cse,tile-linalg", "needs the option 'sizes'"),
        ("cse,tile-linalg{sizes=4,x}", "takes a whole number, not 'x'"),
        ("cse,tile-linalg{sizes=4 loop=foral}", "did you mean 'forall'?"),
    ],
)
def test_a_mistake_fails_its_step_and_keeps_the_earlier_ones(pipeline, message):
    run = run_pipeline(MATMUL, parse_pipeline(f"{pipeline},dce"))
    assert [step.failed for step in run.steps] == [False, False, True]
    assert message in run.steps[-1].diagnostics[0].message


def test_plug_ins_are_found_by_their_entry_point(tmp_path):
    (tmp_path / "hello.py").write_text(PLUG_IN)
    (info := tmp_path / "hello-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: hello\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[xdsl.universe]\nhello = hello:UNIVERSE\n")
    done = subprocess.run(
        [sys.executable, "-m", "irlens.app", "opt", "-", "-p", "hello-rename{new-name=you}"],
        input='hello.greet "world"\n',
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert 'hello.greet "you"' in done.stdout, done.stderr


LOOPS = """func.func @f(%m: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 1000000 : index
  scf.forall (%core) in (2) {
    scf.for %i = %c0 to %many step %c1 {
      memref.store %x, %m[%c0] : memref<8xf32>
    }
  }
  return
}"""


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (
            "scf-for-loop-unroll",
            "6:5: error: 'scf-for-loop-unroll' cannot take this scf.for: it would make 3,0",
        ),
        ("convert-func-to-x86-func", "1:1: error: 'convert-func-to-x86-func' failed: Cannot lower shaped"),
        ("convert-scf-to-cf", "6:5: note: `scf.for` is left alone: the `scf.forall` around it cannot hold"),
    ],
)
def test_an_xdsl_pass_fails_in_plain_words(name, message):
    (diagnostic,) = run_pipeline(LOOPS, parse_pipeline(name)).steps[-1].diagnostics
    assert str(diagnostic).startswith(message)


def test_a_slip_inside_an_xdsl_pass_names_the_op_and_not_the_exception(monkeypatch):
    from xdsl.transforms.lift_arith_to_linalg import LiftAddfPass

    monkeypatch.setattr(LiftAddfPass, "match_and_rewrite", lambda _, op, __: op.properties["none"])
    (diagnostic,) = run_pipeline(LOOPS, parse_pipeline("lift-arith-to-linalg")).steps[-1].diagnostics
    assert str(diagnostic) == "1:1: error: 'lift-arith-to-linalg' does not handle this func.func"
