import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.app.pipeline import Entry
from irlens.app.session.format import read_session, session_data, session_of, write_session
from irlens.app.session.record import Session, ViewState
from irlens.core.records.examples import example
from irlens.core.records.source import InputError
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import Engine

VERSION_1 = Path(__file__).with_name("version-1.irlens")
VERSION_1_LOG = Path(__file__).with_name("version-1-log.irlens")
TEXT = "func.func @main(%a: i32) -> i32 {\n  %x = arith.addi %a, %a : i32\n  return %x : i32\n}\n"


def names(done):
    return [step["pass"] for step in json.loads(done.out)["steps"]]


def saved(folder, pipeline="", **fields):
    passes = tuple(map(Entry, parse_pipeline(pipeline)))
    write_session(str(folder / "s.irlens"), Session("a.mlir", TEXT, passes, **fields))
    return folder / "s.irlens"


@pytest.fixture
def program(tmp_path):
    """It leaves a file named `ran` if it is started in any way."""
    path = tmp_path / "their-opt"
    path.write_text(f'#!/bin/sh\ntouch {tmp_path}/ran\n[ "$1" = --help ] || cat\n')
    path.chmod(0o755)
    return path


def test_version_1_still_opens(irlens):
    session = read_session(str(VERSION_1))
    assert [(entry.spec.name, entry.enabled) for entry in session.passes] == [
        ("cse", True),
        ("canonicalize", False),
        ("one-shot-bufferize", True),
    ]
    assert (session.notes, session.function) == ("The copy comes from cse.", "main")
    assert session.view == ViewState(1, "buffers", "costs", False, None, False, 8, 11)
    assert json.loads(irlens("blame", VERSION_1, "--json").out)["caused_by"] == ["cse"]
    assert len(json.loads(irlens("run", VERSION_1, "--json").out)["cores"]) == 6  # its own device
    assert names(irlens("steps", VERSION_1_LOG, "--json")) == ["first", "second", "cse"]


def test_options_come_before_the_sessions_own(irlens, tmp_path):
    assert names(irlens("steps", VERSION_1, "--json", "-p", "dce")) == ["input", "dce"]
    assert names(irlens("steps", VERSION_1, "--json", "-p", "")) == ["input"]
    assert len(json.loads(irlens("run", VERSION_1, "--json", "--device", "wormhole").out)["cores"]) == 64
    (plain := tmp_path / "plain.mlir").write_text(TEXT)
    lines = irlens("steps", VERSION_1, plain, saved(tmp_path, "dce"), "--json").out.splitlines()
    assert [len(json.loads(line)["steps"]) for line in lines] == [3, 1, 2]


def test_the_other_commands_take_a_session(irlens, tmp_path):
    assert "memref.copy" in irlens("opt", VERSION_1).out
    assert json.loads(irlens("explain", "buffers", VERSION_1, "--step", 1, "--json").out)["conflicts"]
    assert irlens("export", "report", VERSION_1, "-o", tmp_path / "r.html").status == 0
    assert "The copy comes from cse." in (tmp_path / "r.html").read_text()
    other = tmp_path / "other.irlens"
    irlens("export", "session", VERSION_1, "-p", "one-shot-bufferize", "-o", other)
    rows = json.loads(irlens("compare", VERSION_1, other, "--json").out)["rows"]
    assert [row["right"] and row["right"]["pass"] for row in rows] == ["input", None, "one-shot-bufferize"]


def test_export_keeps_what_no_option_replaces(irlens, tmp_path):
    assert irlens("export", "session", VERSION_1, "--notes", "new", "-o", tmp_path / "b.irlens").status == 0
    assert read_session(str(tmp_path / "b.irlens")) == replace(read_session(str(VERSION_1)), notes="new")


def test_a_dump_folder_goes_inside(irlens, tmp_path):
    header = "// -----// IR Dump After P ({}) //----- //\n"
    (inner := tmp_path / "dumps" / "builtin_module_no-symbol-name" / "func_func_main").mkdir(parents=True)
    (inner.parent / "0_first.mlir").write_text(header.format("first") + f"module {{\n{TEXT}}}\n")
    (inner / "1_0_second.mlir").write_text(header.format("second") + TEXT.replace("addi", "muli"))
    expected = irlens("steps", tmp_path / "dumps", "--show", 1).out
    irlens("export", "session", tmp_path / "dumps", "-o", tmp_path / "s.irlens")
    (tmp_path / "dumps").rename(tmp_path / "gone")
    assert "muli" in expected
    assert irlens("steps", tmp_path / "s.irlens", "--show", 1).out == expected


def test_a_tool_runs_only_if_the_user_names_one(irlens, tmp_path, program):
    path = saved(tmp_path, "cse", engine=Engine(str(program)))
    for command in (["steps"], ["opt"], ["run"], ["export", "window", "-o", tmp_path / "w.png"]):
        done = irlens(*command, path)
        assert done.status == 1 and "--tool" in done.err and "their-opt" in done.err
    assert irlens("steps", path, "--tool", "").status == 0
    assert not (tmp_path / "ran").exists()
    assert irlens("steps", path, "--tool", program).status == 0
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["mlir-opt", "irlens.mlir-opt"])
def test_a_pass_that_starts_a_program_needs_it_named(irlens, tmp_path, program, name):
    path = saved(tmp_path, f"{name}{{executable={program}}}")
    for options in ([], ["--tool", ""], ["--tool", "true"]):
        done = irlens("opt", path, *options)
        assert done.status == 1 and "can start a program" in done.err
    assert not (tmp_path / "ran").exists()
    assert "can start a program" in irlens("opt", saved(tmp_path, "transform-interpreter")).err


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda text: text.replace('"version": 1', '"version": 2'),
            "format version 2, and this irlens reads up",
        ),
        (lambda text: text[: len(text) // 2], "damaged or cut off"),
        (lambda text: "", "damaged or cut off"),
        (lambda text: "[1]", "not an irlens session"),
        (lambda text: text.replace('"module": 0', '"module": "0"'), "'module' has to be a whole number"),
        (
            lambda text: text.replace('"device": null', '"device": {"name": "../x", "toml": ""}'),
            "only letters",
        ),
        (lambda text: text[:-40] + text[-40:-12].swapcase() + text[-12:], "the log inside it"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(irlens, tmp_path, damage, message):
    (path := tmp_path / "bad.irlens").write_text(damage(VERSION_1_LOG.read_text()))
    done = irlens("steps", path, VERSION_1_LOG, "--json")
    assert done.status == 1 and message in done.err and done.err.startswith(str(path))
    assert ["error" in json.loads(line) for line in done.out.splitlines()] == [True, False]


@given(st.text(), st.text())
def test_any_text_comes_back(text, notes):
    pipeline = f"builtin.module(builtin.module(a{{x='1 2'}}),func.func(b)),{example('matmul-l1').pipeline}"
    session = Session("a.mlir", text, tuple(map(Entry, parse_pipeline(pipeline))), notes=notes)
    assert session_of(json.loads(json.dumps(session_data(session)))) == session


@given(st.data(), st.sampled_from([None, -1, 1.5, True, "", "x", [], [[]], [None], {}, {"name": 1}]))
def test_a_wrong_value_is_refused_or_harmless(data, value):
    stored = json.loads(VERSION_1_LOG.read_text())
    table = data.draw(st.sampled_from([stored, stored["input"], stored["view"], stored["engine"]]))
    table[data.draw(st.sampled_from(sorted(table)))] = value
    try:
        assert isinstance(session_of(stored), Session)
    except InputError as error:
        assert "session" in str(error)


def test_a_session_with_options_that_are_gone_still_runs(irlens, tmp_path):
    old = "one-shot-bufferize{allow-return-allocs bufferize-function-boundaries allow_return_memref=true}"
    done = irlens("steps", saved(tmp_path, old), "--json")
    assert (done.status, names(done)[-1]) == (0, "one-shot-bufferize")
    (entry,) = read_session(str(tmp_path / "s.irlens")).passes
    assert str(entry.spec) == "one-shot-bufferize{bufferize-function-boundaries}"
    (entry,) = read_session(str(saved(tmp_path, old, engine=Engine("mlir-opt-16")))).passes
    assert str(entry.spec) == old


@pytest.mark.parametrize(("statuses", "expected"), [((1, 3), 1), ((3, 1), 1), ((0, 3), 3), ((0, 0), 0)])
def test_a_failure_in_one_session_outweighs_another_that_is_unchecked(
    irlens, monkeypatch, statuses, expected
):
    left = list(statuses)
    monkeypatch.setattr("irlens.app.commands.steps.run", lambda arguments: left.pop(0))
    assert irlens("steps", VERSION_1, VERSION_1).status == expected
