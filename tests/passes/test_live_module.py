"""A module that stays alive from pass to pass behaves as if each step had been read from its text."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from irlens.core.ir import live
from irlens.core.ir.assembly.printer import print_program
from irlens.core.reading.files import split_modules
from irlens.core.records.examples import examples
from irlens.passes import built_in
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import Engine, run_pipeline
from support.buffer_programs import buffer_program
from support.foldable_programs import foldable_program
from support.tensor_programs import random_program

BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
TO_BUFFERS = f"linalg-fuse-elementwise-ops,canonicalize,cse,{BUFFERIZE},canonicalize,cse,buffer-deallocation"
ON_DEMAND = Engine(prints_steps=False)
# Where one step frees `#map`, a later one that needs a new alias takes that name.
ALIASED = """#map = affine_map<(i) -> (i + 7)>
#map1 = affine_map<(i) -> (i * 2)>
#map2 = affine_map<(i) -> (i + 1)>
func.func @f(%i: index) -> index {
  %dead = affine.apply #map(%i)
  %a = affine.apply #map1(%i)
  %twin = affine.apply #map1(%i)
  %b = affine.apply #map2(%a)
  %c = arith.muli %b, %twin : index
  return %c : index
}
"""
ON_ALIASES = ("dce,canonicalize", "dce,cse,canonicalize,lower-affine,cse")


def written_cases():
    for path in sorted(Path(__file__).parent.rglob("*.mlir")):
        text = path.read_text()
        for line in re.findall(r"// RUN: irlens opt %s -p (.*?) \|", text)[:1]:
            yield pytest.param(
                split_modules(text)[0], f"{shlex.split(line)[0]},canonicalize,cse", id=path.stem
            )


def ops_of(program):
    return {
        index: (op.name, [*map(program.value_name, op.results)]) for index, op in program.source.ops.items()
    }


@pytest.fixture(autouse=True)
def parsed(monkeypatch):
    """The texts that have been parsed."""
    texts, load = [], live.load
    monkeypatch.setattr(
        live, "load", lambda text, *rest, **more: texts.append(text) or load(text, *rest, **more)
    )
    live._alive.clear()
    return texts


CASES = [
    *written_cases(),
    *(pytest.param(each.text, each.pipeline, id=each.name) for each in examples()),
    *(pytest.param(random_program(seed), TO_BUFFERS, id=f"tensors-{seed}") for seed in range(6)),
    *(pytest.param(foldable_program(seed), "cse,canonicalize,dce", id=f"folds-{seed}") for seed in range(4)),
    *(pytest.param(buffer_program(n), "buffer-deallocation,canonicalize", id=f"frees-{n}") for n in range(4)),
]


@pytest.mark.parametrize(("text", "pipeline"), CASES)
def test_one_go_equals_step_by_step_through_text(text, pipeline):
    whole = run_pipeline(text, parse_pipeline(pipeline))
    for step in whole.steps[1:]:
        live._alive.clear()
        alone = run_pipeline(whole.text(step.index - 1), [step.spec])
        assert alone.text(1) == whole.text(step.index), step.name
        assert (alone.steps[1].changed, alone.steps[1].diagnostics) == (step.changed, step.diagnostics)
        if not step.failed:
            assert ops_of(live.shared(alone.text(1))) == ops_of(live.load(alone.text(1)))


@pytest.mark.parametrize(
    ("text", "pipeline"), [*CASES, *(pytest.param(ALIASED, each, id=each) for each in ON_ALIASES)]
)
def test_steps_are_the_same_whichever_are_printed(text, pipeline):
    printed = run_pipeline(text, parse_pipeline(pipeline))
    live._alive.clear()
    asked = run_pipeline(text, parse_pipeline(pipeline), ON_DEMAND)
    for step in reversed(printed.steps):
        assert replace(asked.steps[step.index], seconds=None) == replace(step, seconds=None)
        assert asked.text(step.index) == printed.text(step.index), step.name


def test_only_the_step_that_is_asked_for_is_printed(irlens, tmp_path, monkeypatch):
    prints, reprinted = [], built_in.reprinted
    monkeypatch.setattr(built_in, "reprinted", lambda program: prints.append(program) or reprinted(program))
    (path := tmp_path / "a.mlir").write_text("""func.func @f(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
      %dead = arith.negf %x : f32
      %a = arith.addf %x, %x : f32
      %b = arith.addf %x, %x : f32
      %c = arith.mulf %a, %b : f32
      %r = linalg.fill ins(%c : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }""")
    pipeline = f"dce,cse,canonicalize,{BUFFERIZE},cse"
    steps = json.loads(irlens("steps", path, "-p", pipeline, "--json").out)["steps"]
    assert ([step["changed"] for step in steps[1:]], prints) == ([True, True, False, True, False], [])
    assert "arith.mulf %a, %a" in irlens("opt", path, "-p", pipeline).out
    assert len(prints) == 1
    assert "linalg.fill" in irlens("explain", "dataflow", path, "-p", pipeline).out
    assert len(prints) == 2
    assert irlens("export", "ops", path, "-p", pipeline, "-o", tmp_path / "ops.csv").status == 0
    assert len(prints) == 3


def test_a_pipeline_parses_its_input_and_nothing_else(irlens, tmp_path, parsed):
    (path := tmp_path / "a.mlir").write_text(random_program(1))
    assert irlens("opt", path, "-p", TO_BUFFERS).status == 0
    assert len(parsed) == 1


def test_a_pass_leaves_alone_a_module_that_is_being_read():
    text = run_pipeline(random_program(2), parse_pipeline("cse")).text(1)
    reading = live.shared(text)
    assert run_pipeline(text, parse_pipeline(BUFFERIZE)).steps[1].changed
    assert print_program(reading) == text


def test_steps_that_are_kept_are_never_parsed(parsed):
    run = run_pipeline(random_program(3), parse_pipeline(TO_BUFFERS), replace(Engine(), keeps_steps=True))
    for step in run.steps[1:]:
        assert print_program(live.shared(run.text(step.index))) == run.text(step.index)
    assert parsed == [run.text(0)]


@pytest.mark.parametrize("engine", [Engine(), ON_DEMAND])
def test_a_message_names_the_line_in_the_step_before(engine):
    text = """func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
      // These three lines are gone by the time of the error.
      %dead = arith.constant 1 : index

      %r = "my.op"(%t) : (tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }"""
    run = run_pipeline(text, parse_pipeline(f"dce,{BUFFERIZE}"), engine)
    error = run.steps[2].error
    assert error.line == 2
    assert run.text(1).splitlines()[1][error.column - 1 :].startswith('"my.op"')
