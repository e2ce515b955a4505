"""Passes that stand for others, and a tool's passes that share state."""

import json
import os
import pkgutil
from dataclasses import dataclass

import pytest

from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes import families
from irlens.passes.base import Planner
from irlens.passes.pipeline import format_pipeline, parse_pipeline
from irlens.passes.runner import Engine, PipelineRun, StageCache, run_pipeline
from support.pipelines import texts_of
from support.tools import mlir_opt, tool

SUMS = """func.func @main(%a: i32) -> i32 {
  %unused = arith.subi %a, %a : i32
  %x = arith.addi %a, %a : i32
  %y = arith.addi %a, %a : i32
  %z = arith.muli %x, %y : i32
  return %z : i32
}
"""


@dataclass(frozen=True, kw_only=True)
class Tidy(Planner):
    """Removes dead code, looks again, and merges ops on one device only."""

    def expand(self, program, notes):
        if notes.device == "none":
            raise InputError("there is no such device")
        for op in program.module.walk():
            if op.name == "arith.subi":
                notes.decline(op, "this goes first")
                return parse_pipeline("dce,tidy")
        return parse_pipeline("cse") if notes.device == "blackhole" else []


@pytest.fixture
def tidy(monkeypatch):
    monkeypatch.setitem(families.listed("PASSES"), "tidy", "")
    monkeypatch.setattr(
        "pkgutil.resolve_name", lambda name, real=pkgutil.resolve_name: real(name) if name else Tidy
    )


def names(run):
    return [step.name for step in run.steps[1:]]


def test_a_planner_becomes_ordinary_steps_that_follow_the_device(tidy):
    run = run_pipeline(SUMS, parse_pipeline("tidy,canonicalize"), device="blackhole")
    assert names(run) == ["dce", "cse", "canonicalize"]
    assert [(note.line, note.message) for note in run.steps[1].diagnostics] == [(2, "this goes first")]
    assert texts_of(run) == texts_of(run_pipeline(SUMS, run.passes_after(0)))


def test_a_planner_with_nothing_to_do_or_that_fails_leaves_a_step(tidy):
    idle, failed = (run_pipeline(SUMS, [PassSpec("tidy")], device=each) for each in (None, "none"))
    assert (names(idle), idle.steps[-1].changed) == (["dce", "tidy"], False)
    assert failed.steps[1].error.message == "there is no such device"


def test_only_what_asked_for_the_device_is_run_again_for_another(tidy):
    cache, specs = StageCache(), parse_pipeline("dce,tidy")
    PipelineRun(SUMS, specs).finished(cache=cache)
    run = PipelineRun(SUMS, specs, device="blackhole")
    run = run.after(cache.get(run, run.next_job()))
    assert cache.get(run, run.next_job()) is None


def test_the_command_line_gives_the_device_to_passes(tidy, irlens, tmp_path):
    (path := tmp_path / "a.mlir").write_text(SUMS)
    steps = json.loads(irlens("steps", path, "-p", "tidy", "--device", "blackhole", "--json").out)["steps"]
    assert [step["pass"] for step in steps] == ["input", "dce", "cse"]


@pytest.mark.parametrize(
    ("typed", "anchors"),
    [
        ("any(func.func(cse))", [("func.func",)]),
        ("--pass-pipeline='any(cse,any(dce))'", [(), ("any",)]),
        ("builtin.module(any(cse))", [("any",)]),
        ("any(cse),dce", [("any",), ()]),
        ("builtin.module(builtin.module(cse),dce)", [("builtin.module",), ()]),
    ],
)
def test_an_outermost_any_is_the_top_module(typed, anchors):
    specs = parse_pipeline(typed)
    assert [spec.anchors for spec in specs] == anchors
    assert parse_pipeline(format_pipeline(specs)) == specs


@pytest.fixture
def stateful(tmp_path):
    """A tool in which `use` needs `load` in the same run, and `peek` acts on it only if it is there."""
    (path := tmp_path / "state-opt").write_text("""#!/bin/sh
case "$1" in
  --help) ;;
  *load*use*|*load*peek*) sed s/addi/xori/ ;;
  *use*) echo "error: nothing is loaded" >&2; seq 500 >&2; exit 1 ;;
  *) cat ;;
esac
""")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("pipeline", ["load,use", "load,other,use,other", "load,peek", "load,peek,other"])
def test_a_tools_passes_end_as_they_do_in_one_run(stateful, pipeline):
    run = run_pipeline(SUMS, parse_pipeline(pipeline), Engine(stateful))
    assert names(run) == pipeline.split(",")
    assert run.text(run.last) == SUMS.replace("addi", "xori")
    (changing,) = (step for step in run.steps if step.changed)
    assert "builtin.module(load," in changing.command and changing.command.endswith(" step0.mlir")


def test_a_long_error_is_cut_until_it_is_asked_for(stateful, irlens, tmp_path):
    (path := tmp_path / "a.mlir").write_text(SUMS)
    short, whole = (
        irlens("opt", path, "--tool", stateful, "-p", "use", *more) for more in ([], ["--full-errors"])
    )
    assert "nothing is loaded" in short.err and "--full-errors" in short.err and "\n500\n" not in short.err
    assert "\n500\n" in whole.err


def test_a_preloaded_library_reaches_mlir_opts_interpreter(tmp_path):
    (library := tmp_path / "library.mlir").write_text("""module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%top: !transform.any_op {transform.readonly}) {
        transform.apply_cse to %top : !transform.any_op
        transform.yield
      }
    }""")
    pipeline = f"transform-preload-library{{transform-library-paths={library}}},transform-interpreter"
    run = run_pipeline(SUMS, parse_pipeline(pipeline), Engine(tool("mlir-opt-22")))
    assert run.text(2) == mlir_opt(SUMS, f"--pass-pipeline=builtin.module({pipeline})")
    assert run.text(2).count("addi") == 1


def test_a_plan_is_made_anew_once_the_devices_file_is_edited(tidy, tmp_path):
    (device := tmp_path / "board.toml").touch()
    cache, run = StageCache(), PipelineRun(SUMS, (PassSpec("tidy"),), device=str(device))
    run.finished(cache=cache)
    assert cache.get(run, run.next_job())
    os.utime(device, (0, 1))
    assert cache.get(run, run.next_job()) is None
