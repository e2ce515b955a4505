import gzip
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.logs.log import is_log, log_from_text, open_input
from irlens.core.reading.scanner import scan
from irlens.core.reading.values import faults_of
from irlens.core.records.source import InputError
from support.tools import INPUTS, ROOT, assert_valid_for_mlir, case, cases, mlir_opt, tool

BODY = """(%a: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 * N)>(%a)
  %1 = affine.apply affine_map<(d0) -> (d0 * N)>(%a)
  %2 = arith.addi %0, %1 : index
  return %2 : index
}"""
PROGRAM = f"""func.func @f{BODY.replace("N", "2")}
module {{ func.func @f{BODY.replace("N", "3")} func.func @"g h"{BODY.replace("N", "4")} }}
module {{ func.func @f{BODY.replace("N", "3")} }}
func.func private @unused()
"""
NESTED = "func.func(cse,cse,lower-affine)"
PIPELINE = f"--pass-pipeline=builtin.module(sccp,{NESTED},builtin.module({NESTED},cse),symbol-dce)"
AFTER, SERIAL = "--mlir-print-ir-after-all", "--mlir-disable-threading"
# What mlir-opt 22 prints for PROGRAM with these flags.
RECORDED = {
    (AFTER, SERIAL): "nested.log",
    (AFTER, SERIAL, "--mlir-print-ir-module-scope"): "nested-module-scope.log",
    (AFTER, SERIAL, "--mlir-print-ir-after-change"): "nested-after-change.log",
}


@cache
def dumped(*flags):
    if flags in RECORDED:
        return (INPUTS / RECORDED[flags]).read_text()
    command = [tool("mlir-opt-22"), PIPELINE, *flags]
    return subprocess.run(command, input=PROGRAM, capture_output=True, text=True, check=True).stderr


def header(title):
    return f"// -----// IR Dump {title} //----- //\n"


def dumps_in(text):
    return re.split(r"// -----// IR Dump .*\n", text)[1:]


def texts(log):
    return [log.text(step.index) for step in log.steps]


def summary(log):
    return [(step.name, step.changed, step.path) for step in log.steps], texts(log)


@pytest.mark.parametrize(
    "flags", [(), ("--mlir-print-debuginfo",), ("--mlir-print-op-generic",), ("--mlir-print-ir-before-all",)]
)
def test_rebuilt_steps_equal_the_module_scope_dumps(flags):
    log = log_from_text(dumped(AFTER, SERIAL, *flags))
    scoped = dumped(AFTER, SERIAL, "--mlir-print-ir-module-scope", *flags)
    whole, dumps = log_from_text(scoped), dumps_in(scoped)
    assert [(s.name, s.changed, s.function) for s in log.steps] == [
        (s.name, s.changed, s.function) for s in whole.steps
    ]
    for step in log.steps:
        assert diff_texts(log.text(step.index), dumps[step.index]).rows == []
    assert_valid_for_mlir("// -----\n".join(texts(log)), "--split-input-file")


def test_interleaved_threads_end_in_the_same_program():
    log = log_from_text(dumped(AFTER))
    assert diff_texts(log.text(-1), mlir_opt(PROGRAM, PIPELINE)).rows == []


def test_only_changes():
    log = log_from_text(dumped(AFTER, SERIAL, "--mlir-print-ir-after-change"))
    assert all(step.changed for step in log.steps[1:])
    assert "whole module" in log.steps[0].uncertain


def test_a_dump_folder_equals_the_log(tmp_path):
    named = PROGRAM.replace("module {", "module @one {", 1).replace("module {", "module @two {")
    command = [tool("mlir-opt-22"), PIPELINE, AFTER, SERIAL]
    subprocess.run([*command, f"--mlir-print-ir-tree-dir={tmp_path}"], input=named.encode(), check=True)
    plain = log_from_text(subprocess.run(command, input=named, capture_output=True, text=True).stderr)
    folder = open_input(str(tmp_path))
    assert sorted(summary(folder)[0]) == sorted(summary(plain)[0])
    assert folder.text(-1) == plain.text(-1)
    assert not any(step.uncertain for step in folder.steps)


def test_a_dump_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    (folder := tmp_path / "builtin_module_no-symbol-name").mkdir()
    for number in range(12):
        module = f"module {{\n  func.func private @f{number}()\n}}\n\n\n"
        (folder / f"{number}_p{number}.mlir").write_text(header(f"After P (p{number})") + module)
    log = open_input(str(tmp_path))
    assert [step.name for step in log.steps] == [f"p{number}" for number in range(12)]
    assert "@f11" in log.text(-1)


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text[:900].encode()) + gzip.compress(text[900:].encode()),
    "stamps": lambda text: re.sub(r"(.*\n)", r"2031-02-03T04:05:06.78Z \1", text).encode(),
    "colours": lambda text: re.sub(r"(.*)\n", "\x1b[0m\\1\x1b[0m\n", text).encode(),
    "noise": lambda text: ("$ make\n" + text.replace(" {\n", " {\n[3/9] Building é\n", 5)).encode("latin-1"),
    "padded": lambda text: text.replace("\n", "  \n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_one(tmp_path, form):
    text = dumped(AFTER, SERIAL)
    (tmp_path / "a log").write_bytes(FORMS[form](text))
    log, clean = open_input(str(tmp_path / "a log")), log_from_text(text)
    assert summary(log) == summary(clean)


def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    text = dumped(AFTER, SERIAL)
    threading.Thread(target=pipe.write_text, args=(text,)).start()
    assert summary(open_input(str(pipe))) == summary(log_from_text(text))


def test_a_growing_log_is_followed(tmp_path):
    text, path = dumped(AFTER, SERIAL) + "x.mlir:3:4: warning: late\n", tmp_path / "log"
    path.write_text(text[:1500])
    log = open_input(str(path))
    assert not log.refresh()
    for start in range(1500, len(text), 97):
        with path.open("a") as file:
            file.write(text[start : start + 97])
        assert log.refresh()
        assert not scan(log.text(-1)).faults
    whole = log_from_text(text)
    assert (log.steps, texts(log)) == (whole.steps, texts(whole))
    path.write_text(header("After A (a)") + "module {\n}\n")
    assert log.refresh()
    assert [step.name for step in log.steps] == ["a"]


def test_a_cut_log_opens_up_to_the_cut():
    text = dumped(AFTER, SERIAL)
    log = log_from_text(text[:-40])
    assert texts(log) == texts(log_from_text(text))[:-1]
    assert "ends in the middle" in log.steps[-1].diagnostics[0].message


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("After CSE (cse)", ("cse", False, "")),
        ("After CSE", ("CSE", False, "")),
        ("After APass Failed (a-b) ('func.func' operation: @main)", ("a-b", True, "func.func @main")),
        ("After mlir::x::APass: a-b{t={l} p=x(y)}", ("a-b", False, "")),
        ("After APass Failed: a{ n=1} ('util.initializer' operation)", ("a", True, "util.initializer")),
        ("Before (anonymous namespace)::APass ()", ("(anonymous namespace)::APass", False, "")),
    ],
)
def test_headers(title, expected):
    (step,) = log_from_text(header(title) + "module {\n}\n").steps
    assert (step.name, step.failed, step.scope) == expected


def test_output_goes_to_the_pass_that_wrote_it():
    module, error = "module {\n}\n\n\n", 'a.mlir:2:3: error: no\n"x.op"() ({\n}) : () -> ()\n'
    after = log_from_text(header("After A (a)") + module + error + header("After B Failed (b)") + module)
    assert [[str(each) for each in step.diagnostics] for step in after.steps] == [
        [],
        ["a.mlir:2:3: error: no"],
    ]
    assert texts(after) == ["module {\n}\n"] * 2
    before = log_from_text(
        header("Before A (a)") + module + header("Before B (b)") + module + "LLVM ERROR: x\n"
    )
    assert [step.failed for step in before.steps] == [False, True]


def test_unnamed_ops_are_told_apart_by_content():
    first, second = ("util.initializer {\n  x.load @%s\n  x.dead\n}\n" % name for name in "ab")  # noqa: UP031
    module = "module {\n" + re.sub(r"(.*\n)", r"  \1", first + second) + "}\n\n\n"
    log = log_from_text(
        header("After A (a)") + module + header("After B (b)") + second.replace("  x.dead\n", "")
    )
    assert re.findall(r"@\w|dead", log.text(1)) == ["@a", "dead", "@b"]
    assert not log.steps[1].uncertain
    twins = log_from_text(header("After A (a)") + module.replace("@b", "@a") + header("After B (b)") + first)
    assert "2 ops could be" in twins.steps[1].uncertain


def test_a_test_that_checks_for_headers_is_not_a_log(tmp_path):
    (path := tmp_path / "t.mlir").write_text("// CHECK: " + header("After CSE (cse)") + "module {}\n")
    assert not is_log(path)
    with pytest.raises(InputError, match="no IR dump"):
        open_input(str(tmp_path))


@pytest.mark.parametrize("path", cases("logs/mlir*.log"))
def test_shared_logs(path, irlens):
    steps = json.loads(irlens("steps", path, "--json").out)["steps"]
    assert len(steps) == path.read_text().count("IR Dump")
    assert not any(faults_of(scan(text)) for text in texts(open_input(str(path))))


def test_the_failure_of_an_iree_log():
    (step,) = open_input(str(case("logs/iree-failure.log"))).steps
    assert (step.name, step.failed) == ("transform-interpreter", True)
    assert "__transform_main" in step.diagnostics[0].message


def test_a_fresh_iree_log_is_rebuilt(tmp_path):
    tool("iree-compile")
    logs = []
    for name, flags in (("fragments", []), ("whole", ["--mlir-print-ir-module-scope"])):
        maker = [sys.executable, ROOT / "benchmarks" / "make_logs.py", tmp_path / name, "2", SERIAL, *flags]
        subprocess.run(maker, check=True)
        logs.append(open_input(str(tmp_path / name)))
    names = re.compile(r"^ *(?:%[^=\n]*= )?(?:builtin\.)?([a-z][\w.]*)", re.MULTILINE)
    dumps = dumps_in((tmp_path / "whole").read_text())
    same = [names.findall(logs[0].text(at)) == names.findall(dump) for at, dump in enumerate(dumps)]
    assert sum(same) >= 0.99 * len(same)


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 300), st.text('{}"\n #%@^', max_size=4)), max_size=6)
)
def test_a_damaged_log_never_crashes(edits):
    text = dumped(AFTER, SERIAL).replace(": index\n", ': index loc("a {.mlir":1:2)\n')
    for place, removed, inserted in edits:
        at = int(place * len(text))
        text = text[:at] + inserted + text[at + removed :]
    with suppress(InputError):
        log = log_from_text(text)
        assert all(texts(log))
        assert [step.index for step in log.steps] == list(range(len(log.steps)))


def test_a_module_put_back_into_another_op_names_its_dialect():
    inner = "module {\n  func.func private @NAME()\n}\n"
    nested = "".join(f"    {line}\n" for line in f"builtin.{inner}".splitlines())
    whole = f"module {{\n  hal.executable @e {{\n{nested}  }}\n}}\n\n\n"
    renamed = inner.replace("()", "(i32)") + "\n"
    log = log_from_text(header("After A (a)") + whole + header("After B (b)") + renamed)
    assert texts(log)[1].strip() == whole.replace("()", "(i32)").strip()
