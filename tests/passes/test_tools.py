import json
import shlex
import subprocess
import time

import psutil
import pytest

from irlens.core.records.examples import example
from irlens.passes.external.catalog import tool_passes
from irlens.passes.external.process import find_tools
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import Engine, run_pipeline
from support.tools import iree_opt, tool

TEXT = example("perceptron").text


def steps(pipeline, engine, text=TEXT):
    return run_pipeline(text, parse_pipeline(pipeline), engine)


def script(folder, body):
    path = folder / "my tool-opt"
    path.write_text(f'#!/bin/sh\n[ "$1" = --help ] && exit 0\n{body}\n')
    path.chmod(0o755)
    return Engine(str(path), timeout=1.0)


def test_reformatting_alone_is_no_change():
    run = steps("symbol-dce,linalg-fuse-elementwise-ops,affine-loop-tile", Engine(tool("mlir-opt-22")))
    assert [(step.changed, step.failed) for step in run.steps[1:]] == [
        (False, False),
        (True, False),
        (False, False),
    ]


def test_passes_of_both_engines_mix():
    run = steps("tile-linalg{sizes=64,64,0},func.func(cse),irlens.cse", Engine(tool("mlir-opt-22")))
    assert [shlex.split(step.command)[0].rpartition("/")[2] for step in run.steps[1:]] == [
        "irlens",
        "mlir-opt-22",
        "irlens",
    ]
    assert not run.steps[-1].failed


def test_the_command_reproduces_its_step(tmp_path):
    run = steps("cse,one-shot-bufferize{bufferize-function-boundaries}", Engine(tool("mlir-opt-22")))
    (tmp_path / "step1.mlir").write_text(run.text(1))
    done = subprocess.run(shlex.split(run.steps[2].command), cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == run.text(2)


def test_a_named_pipeline_becomes_its_passes():
    run = steps("one-shot-bufferize,buffer-deallocation-pipeline", Engine(tool("mlir-opt-22")))
    assert "ownership-based-buffer-deallocation" in [step.name for step in run.steps]
    assert not run.steps[-1].failed


def test_a_pipeline_that_cannot_be_spelled_out_is_followed_by_its_dumps():
    name = "iree-global-optimization-transformation-pipeline"
    text = iree_opt(TEXT, "--iree-common-input-transformation-pipeline")
    run = steps(f"{name},cse", Engine(tool("iree-opt")), text)
    assert [step.index for step in run.steps] == list(range(len(run.steps)))
    assert [step.name for step in run.steps[-2:]] == [name, "cse"]
    assert len(run.steps) > 20 and any(step.changed for step in run.steps[1:-2])
    assert run.text(len(run.steps) - 2) == iree_opt(text, f"--{name}")


def test_the_tool_offers_its_passes_and_options():
    assert "mlir-opt-22" in find_tools() or not tool("mlir-opt-22")
    info = next(each for each in tool_passes("mlir-opt-22") if each.name == "one-shot-bufferize")
    options = {option.name: option for option in info.options}
    assert options["copy-before-write"].kind == "flag"
    assert "identity-layout-map" in options["function-boundary-type-conversion"].choices


def test_a_name_that_is_no_pass_never_becomes_a_flag(tmp_path):
    step = steps(f"o{{x={tmp_path}/y}}", Engine(tool("mlir-opt-22"))).steps[-1]
    assert step.failed and "--pass-pipeline=" in step.command


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo 'it broke' >&2; exit 3", "exited with status 3: it broke"),
        ("kill -SEGV $$", "crashed"),
        ("true", "printed no IR"),
        ("echo '<stdin>:12:3: error: no good' >&2; exit 1", "12:3: error: no good"),
    ],
)
def test_a_failing_tool_is_a_failed_step(tmp_path, body, cause):
    run = steps("a,b", script(tmp_path, body))
    assert [step.failed for step in run.steps] == [False, True]
    assert cause in str(run.steps[1].diagnostics[0])
    assert run.text(1) == TEXT


def test_a_hanging_tool_is_ended_with_its_children(tmp_path):
    run = steps("a", script(tmp_path, f"sleep 600 & echo $! > '{tmp_path}/pid'; echo waiting >&2; wait"))
    assert "did not finish within 1 s" in run.steps[1].diagnostics[0].message
    assert run.steps[1].tool_output == "waiting\n"
    pid = int((tmp_path / "pid").read_text())
    for _ in range(100):
        if not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.05)
    pytest.fail("the tool's child is still running")


def test_a_missing_tool_keeps_the_earlier_steps(irlens, tmp_path):
    (path := tmp_path / "in.mlir").write_text(TEXT)
    done = irlens("steps", path, "-p", "cse", "--tool", "no-such-opt", "--json")
    assert (done.status, [step["failed"] for step in json.loads(done.out)["steps"]]) == (1, [False, True])
    assert "no-such-opt was not found" in done.err
