"""Wrong files and mistyped words end in one message that names the cause."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

GOOD = """func.func @main(%a: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %x = arith.addf %a, %a : tensor<2x3xf32>
  %y = arith.addf %a, %a : tensor<2x3xf32> loc("é.py":1:1)
  return %x : tensor<2x3xf32>
}
"""
COMMANDS = [
    "opt FILE",
    "steps FILE",
    "steps FILE --show 0",
    "steps FILE --costs --check",
    "explain loops FILE",
    "explain buffers FILE",
    "run FILE",
    "blame FILE --cost ops",
    "compare FILE --against cse",
    "export dataflow FILE -o out.svg",
    "export report FILE -o out.html",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("IRLENS_TRACEBACK", raising=False)
    (tmp_path / "good.mlir").write_text(GOOD, encoding="utf-8")
    return tmp_path


def process(*words, **options):
    command = [sys.executable, "-m", "irlens.app", *words]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(command, timeout=120, check=False, **options)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "bad.mlir: error: it is empty"),
        (b"// RUN: mlir-opt %s\n", "bad.mlir: error: it holds only comments"),
        (b"\x7fELF\2\1\1" + bytes(range(256)), "bad.mlir: error: this is a binary file"),
        (GOOD.encode()[:100], "bad.mlir:1:57: error: the text ends before this region"),
    ],
    ids=["empty", "comments", "binary", "cut off"],
)
def test_every_command_names_what_is_wrong_with_a_file(irlens, folder, command, content, message):
    (folder / "bad.mlir").write_bytes(content)
    done = irlens(*command.replace("FILE", "bad.mlir").split())
    assert done.status == 1
    assert message in done.err


@pytest.mark.parametrize("command", [*COMMANDS, "explain dataflow FILE --json"])
def test_every_command_names_an_undefined_value(irlens, folder, command):
    (folder / "bad.mlir").write_text(GOOD.replace("%a, %a", "%a, %gone", 1), encoding="utf-8")
    done = irlens(*command.replace("FILE", "bad.mlir").split())
    needs_whole_ir = command.startswith(("opt", "run", "compare", "explain buffers"))
    assert done.status == needs_whole_ir
    assert (
        f"bad.mlir:2:23: {'error' if needs_whole_ir else 'warning'}: use of undefined value %gone" in done.err
    )


@pytest.mark.parametrize(
    ("word", "cause"),
    [("%a, %a", "undefined value %aaa"), ("f32", "does not belong"), ("addf", "no definition")],
)
def test_a_message_about_a_huge_token_stays_short(irlens, folder, word, cause):
    (folder / "bad.mlir").write_text(GOOD.replace(word, word + "a" * 100_000, 1), encoding="utf-8")
    done = irlens("run", "bad.mlir")
    assert done.status == 1
    assert cause in done.err
    assert len(done.err) < 300


@pytest.mark.parametrize("command", ["opt", "steps", "explain dataflow"])
def test_other_languages_do_not_pass_for_mlir(irlens, folder, command):
    (folder / "model.py").write_text("import torch\nx = torch.ones(3)\n")
    done = irlens(*command.split(), "model.py")
    assert done.status == 1
    assert done.err.startswith("model.py:1:1: error: expected an operation, found 'import'")


@pytest.mark.parametrize(
    ("command", "status", "hint"),
    [
        ("explain bufers good.mlir", 2, "did you mean 'buffers'?"),
        ("blame good.mlir --cost copis", 2, "did you mean 'copies'?"),
        ("opt good.mlir --pipline cse", 2, "did you mean '--pipeline'?"),
        ("opt good.mlir --cse", 2, "if it is a pass, write -p cse"),
        ("opt good.mlir good.mlir", 2, "'good.mlir' is one argument too many"),
        ("opt good.mlir --function mian", 1, "did you mean 'main'?"),
        ("steps good.mlir --function mian", 1, "did you mean 'main'?"),
        ("explain fusion good.mlir --device wormhol", 1, "did you mean 'wormhole'?"),
    ],
)
def test_a_mistyped_word_is_answered_with_the_nearest(irlens, command, status, hint):
    done = irlens(*command.split())
    assert done.status == status
    assert hint in done.err


@pytest.mark.parametrize(
    "words",
    [
        ["-p", "loop-invariant-code-motion", "-p", "cse"],
        ["--pass-pipeline=builtin.module(loop-invariant-code-motion,cse)"],
        ["-p", "“loop\u2011invariant\u2010code\u2212motion,\u200bcse”"],
    ],
)
def test_pipelines_as_typed(irlens, words):
    steps = json.loads(irlens("steps", "good.mlir", "--json", "--step", "1", *words).out)["steps"]
    assert steps[1]["pass"] == "loop-invariant-code-motion"


def test_a_second_pipeline_goes_on_from_the_first(irlens):
    steps = json.loads(irlens("steps", "good.mlir", "--json", "-p", "dce", "-p", "cse").out)["steps"]
    assert [step["pass"] for step in steps] == ["input", "dce", "cse"]


def test_a_log_from_a_web_page_loses_no_dump(irlens, folder):
    log = "".join(f"// -----// IR Dump After X ({name}) //----- //\n{GOOD}\n" for name in ("cse", "sccp"))
    (folder / "a.log").write_text(log.replace(" ", "\xa0"), encoding="utf-8")
    steps = json.loads(irlens("steps", "a.log", "--json").out)["steps"]
    assert [step["pass"] for step in steps] == ["cse", "sccp"]


def test_a_wrong_platform_is_named_by_its_file(irlens, folder):
    from irlens.core.records.examples import example

    (folder / "m.mlir").write_text(example("executable-caches").text, encoding="utf-8")
    (folder / "rig.toml").write_text('version = "1"\n[[device]]\n')
    done = irlens("explain", "devices", "m.mlir", "--platform", "rig.toml")
    assert done.err.startswith("rig.toml:2:1: error: a device needs an id")


def test_no_command_runs_a_program_that_the_file_names(irlens, folder):
    program = folder / "program"
    program.write_text(f"#!/bin/sh\necho > '{folder}/ran'\n")
    program.chmod(0o755)
    spec = f"mlir-opt{{executable={program}}}"
    (folder / "m.mlir").write_text(
        f"// RUN: {program} %s | xdsl-opt -p '{spec}'\n// Pipeline: {spec}\n{GOOD}"
    )
    statuses = [irlens(*command.replace("FILE", "m.mlir").split()).status for command in COMMANDS]
    assert statuses == [0] * len(COMMANDS)
    assert not (folder / "ran").exists()


def test_an_archive_is_told_from_an_array(irlens):
    np.savez("a.npz", np.ones((2, 3), np.float32))
    assert "it is an archive" in irlens("run", "good.mlir", "--input", "a.npz").err


@pytest.mark.parametrize("traceback", ["", "1"])
def test_a_bug_costs_only_the_input_that_meets_it(irlens, folder, monkeypatch, traceback):
    from irlens.app.commands import run

    def simulate(text, *others, real=run.simulate, **options):
        return {}["surprise"] if "@other" in text else real(text, *others, **options)

    (folder / "other.mlir").write_text(GOOD.replace("main", "other"), encoding="utf-8")
    monkeypatch.setattr(run, "simulate", simulate)
    monkeypatch.setenv("IRLENS_TRACEBACK", traceback)
    done = irlens("run", "other.mlir", "good.mlir", "--json")
    failed, worked = map(json.loads, done.out.splitlines())
    assert done.status == 1
    assert failed["error"].startswith("other.mlir: error: internal error (KeyError at test_bad_input.py:")
    assert worked["results"][0]["shape"] == [2, 3]
    assert ("Traceback" in done.err) == bool(traceback)


def test_output_is_utf8_in_any_locale():
    plain = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    os.rename("good.mlir", "modèle 1.mlir")
    assert "result0: 2×3 f32" in process("run", "modèle 1.mlir", env=plain).stdout.decode()
    assert process("opt", "modèle 2.mlir", env=plain).stderr.decode().startswith("modèle 2.mlir: error:")


def test_a_terminal_without_the_signs_gets_the_nearest():
    from irlens.app import streams  # noqa: F401 (it registers the handler)

    assert "2×3 → é…".encode("ascii", "irlens-nearest") == rb"2x3 -> \xe9..."


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output_is_an_error():
    with open("/dev/full", "wb") as full:
        done = process("steps", "good.mlir", stdout=full)
    assert done.returncode == 1
    assert done.stderr == b"error: cannot write the output: No space left on device\n"


def test_a_write_that_fails_half_way_keeps_the_old_file(folder):
    resource = pytest.importorskip("resource")
    done = process(
        *("opt", "good.mlir", "-o", "good.mlir"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr) == (1, b"good.mlir: error: cannot write it: File too large\n")
    assert [path.read_text("utf-8") for path in folder.iterdir()] == [GOOD]


@pytest.mark.parametrize("view", ["dataflow", "loops", "buffers", "diff"])
def test_names_with_markup_stay_text_in_pictures(irlens, folder, view):
    from xml.etree import ElementTree

    body = "%x = linalg.add ins(%a, %a : T, T) outs(%a : T) -> T\n return %a, %x : T, T"
    text = f'func.func @"<b>&amp;\'"(%a: T) -> (T, T) {{\n {body}\n}}'.replace("T", "tensor<4xf32>")
    (folder / "<i>&.mlir").write_text(text)
    passes = ["-p", "one-shot-bufferize{bufferize-function-boundaries}"] if view == "diff" else []
    assert irlens("export", view, "<i>&.mlir", "-o", "out.svg", *passes).status == 0
    shown = "".join(ElementTree.parse("out.svg").getroot().itertext())
    assert "<b>&amp;'" in shown
    assert "<i>&.mlir" in shown


def test_a_log_with_an_error_and_no_dump_is_not_taken_for_ir(irlens, tmp_path):
    (log := tmp_path / "compile.log").write_text(
        "m.mlir:1:9: error: expected type\nfunc.func @f(%a:)\n        ^\n"
    )
    done = irlens("steps", log)
    assert done.status == 1
    assert "stopped before any dump: m.mlir:1:9: error: expected type" in done.err
