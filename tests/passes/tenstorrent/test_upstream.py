"""tt-mlir's own tests, whose CHECK lines are the answers."""

import re
import subprocess
import sys

import pytest

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import is_opaque
from irlens.core.simulator.run import simulate
from irlens.passes.runline import run_line_pipelines
from support.tenstorrent import op_names, optimized, spelled_out
from support.tools import case, cases

LOWER = "ttir-layout,convert-ttir-to-ttnn,ttnn-decompose-layouts,ttnn-deallocate"


def test_softmax_lowers_to_the_listing_of_pr840():
    output = optimized(case("tenstorrent/2024/simple_softmax.mlir").read_text(), LOWER)
    assert op_names(output) == op_names(case("tenstorrent/pr840-after.mlir").read_text())


@pytest.mark.parametrize(
    "name",
    [
        "2024/dealloc",
        "2024/simple_eltwise_sharded",
        "2024/simple_matmul",
        "2024/simple_softmax",
        "2024/simple_typecast",
        "current/decomposing_layouts_from_host",
        "current/merge_typecast_into_to_layout",
        "current/simple_to_layout_op_canonicalizer",
        "current/to_tensor_spec",
        "current/to_tensor_spec_op_canonicalizer",
    ],
)
def test_run_line_passes_its_checks(name, tmp_path):
    text = case(f"tenstorrent/{name}.mlir").read_text()
    output = optimized(text, run_line_pipelines(text)[0])
    # tt-mlir renumbers aliases as it prints, where irlens keeps the names that it was given.
    checks = re.sub(r"(CHECK.*#ttnn_layout)\d+", r"\1{{[0-9]*}}", text)
    (tmp_path / "checks").write_text(checks)
    seen = spelled_out(output) if "print-local-scope" in text else output
    command = [sys.executable, "-m", "filecheck", str(tmp_path / "checks")]
    done = subprocess.run(command, input=seen, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr + output


@pytest.mark.parametrize(
    "path", [p for p in cases("tenstorrent/**/*.mlir") if "negative" not in (p.id or "")]
)
def test_cases_load_fully_and_each_pass_has_nothing_to_do_a_second_time(path):
    text = path.read_text()
    program = load(text)
    assert not any(map(is_opaque, program.module.walk()))
    assert print_program(load(print_program(program))) == print_program(program)
    for name in ("ttcore-register-device", *LOWER.split(","), "ttnn-fold-layouts"):
        text = optimized(text, name)
        assert optimized(text, name) == text, name


def test_an_axis_out_of_range_is_refused(irlens):
    done = irlens("opt", case("tenstorrent/2024/softmax_negative_1.mlir"), "-p", "ttir-layout")
    assert done.status == 1
    assert ":7:10: error: 'ttir.softmax' is over dimension 2" in done.err


@pytest.mark.parametrize("path", cases("tenstorrent/models/*.mlir"))
def test_whole_models_lower_and_fit_by_themselves(path):
    lowered = optimized(path.read_text(), "ttir-to-ttnn-backend-pipeline{memory=auto}")
    assert '"ttir.' not in lowered
    assert simulate(lowered, values=False).faults == ()
