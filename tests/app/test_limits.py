"""Huge and endless inputs, in a process with a cap on its memory and its processor time."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from irlens.core.ir.assembly import dense
from irlens.core.ir.assembly.loader import load
from irlens.core.reading.changes.diff import diff_texts
from irlens.core.reading.changes.unified import unified
from irlens.core.simulator.run import simulate
from irlens.core.simulator.stop import Limits
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline

resource = pytest.importorskip("resource")

MEMORY, SECONDS = 3 << 30, 40
DEEP = 20_000
ENDLESS = """func.func @main() {
  %true = arith.constant true
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.yield
  }
  return
}"""


def doubling(sign, first, form):
    lines = (f"{sign}a{n + 1} = {form.format(f'{sign}a{n}')}\n" for n in range(60))
    return f"{sign}a0 = {first}\n" + "".join(lines)


def adding(type, constant, tail=""):
    return f"""func.func @main(%a: {type}) -> {type} {{
  %c = arith.constant {constant} : {type}
  %r = linalg.add ins(%a, %c : {type}, {type}) outs(%a : {type}) -> {type}
  return %r : {type}
}}
{tail}"""


REFUSED = {
    "regions": (
        "func.func @main(%c: i1) {\n" + "scf.if %c {\n" * DEEP + "}\n" * DEEP + "return\n}",
        "257:11: error: regions are nested more than 256 deep",
    ),
    "brackets": (f"\nfunc.func @main() attributes {{a = {'[' * DEEP}{']' * DEEP}}} {{ return }}", "2:"),
    "types": (f"\nfunc.func @main(%a: {'tuple<' * DEEP}i32{'>' * DEEP}) {{ return }}", "2:21: error: an at"),
    "attribute aliases": (
        doubling("#", "[1]", "[{0}, {0}]") + "func.func @main() attributes {a = #a60} { return }",
        "17:1: error: spelled out, #a16 holds more than 100,000 other aliases",
    ),
    "type aliases": (
        doubling("!", "i32", "tuple<{0}, {0}>") + "func.func @main(%a: !a60) { return }",
        "17:1: error: spelled out, !a16 holds more than 100,000 other aliases",
    ),
    "trips": (
        "func.func @main() {\naffine.for %i = 0 to 1000000000000 {\n}\nreturn\n}",
        "2:1: error: affine.for on core (0, 0) takes the run to 1,000,000,000,000 steps",
    ),
    "endless": (ENDLESS, "3:3: error: scf.while on core (0, 0) loops without end"),
    "tensor": (adding("tensor<1000000x1000000xf32>", "dense<1.0>"), "1:1: error: func.func on core (0, 0) n"),
}
COUNT = 6_250_000
LARGE = {
    "splat": lambda: adding("tensor<10000x10000xf32>", "dense<1.0>"),
    "hex": lambda: adding(f"tensor<{COUNT}xf32>", f'dense<"0x{"0000803F" * COUNT}">'),
    "decimal": lambda: adding(f"tensor<{COUNT}xf32>", f"dense<[{'1.2500, ' * (COUNT - 1)}2.0]>"),
    "resource": lambda: adding(
        f"tensor<{COUNT}xf32>",
        "dense_resource<w>",
        f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{"0000803F" * COUNT}" }} }} #-}}',
    ),
}


def capped(*words, cwd):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    return subprocess.run(
        [sys.executable, "-m", "irlens.app", *words],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # each thread reserves addresses
        preexec_fn=cap,
        timeout=15 * SECONDS,
        check=False,
    )


def test_past_a_limit_a_file_is_refused_with_its_line(tmp_path):
    for name, (text, _) in REFUSED.items():
        (tmp_path / name).write_text(text)
    done = capped("run", *REFUSED, "--json", cwd=tmp_path)
    errors = [json.loads(line)["error"] for line in done.stdout.splitlines()]
    expected = [f"{name}:{message}" for name, (_, message) in REFUSED.items()]
    assert [error[: len(start)] for error, start in zip(errors, expected, strict=True)] == expected


RUNS = {
    "values in angles": "a.b <" + "%a, " * 100_000 + ">",
    "values on many lines": "a.b ((((" + "%a,\n" * 100_000,
    "unknown values": "a.b " + "%a {x} " * 50_000,
    "escaped quotes": 'a.b "' + '\\"' * 200_000,
    "spaces in a type": "%0 = a.b : tensor<" + " " * 400_000 + "\n4xf32>",
    "spaces in an attribute": '"a.b"() {c = #d.e<' + " " * 400_000 + "f\n>} : () -> ()",
}


@pytest.mark.parametrize("command", ["explain dataflow", "opt"])
def test_a_long_run_of_one_token_is_read_once(tmp_path, command):
    (tmp_path / "all").write_text("\n// -----\n".join(RUNS.values()))
    done = capped(*command.split(), "all", "--json", cwd=tmp_path)
    assert len(done.stdout.splitlines()) == len(RUNS)
    assert "internal error" not in done.stderr


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.mlir").open("wb") as file:
        file.write(b"func.func private @f()\n" * 10_000)
        file.truncate(4 << 30)
    done = capped("opt", "huge.mlir", cwd=tmp_path)
    assert done.returncode == 1
    assert "larger than 1 GiB" in done.stderr


@pytest.mark.parametrize("kind", LARGE)
def test_a_large_constant_goes_through_a_pass_and_its_diff(tmp_path, kind):
    (tmp_path / "large.mlir").write_text(LARGE[kind]())
    done = capped("export", "diff", "large.mlir", "-p", "one-shot-bufferize", "-o", "d.svg", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "memref.global" in (tmp_path / "d.svg").read_text("utf-8")


def test_locations_may_share_as_much_as_they_like():
    text = doubling("#", 'loc("a":1:1)', "loc(fused[{0}, {0}])") + "func.func @main() { return loc(#a60) }"
    assert simulate(text).fault is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("cf.br ^again\n^again:\ncf.br ^again", "is still looping at the limit of 100 turns"),
        ('%0 = "ttir.abs"(%a) : (tensor<4xf32>) -> tensor<4xf32>', "a block ends without a terminator"),
    ],
)
def test_a_function_that_never_returns_is_stopped(body, cause):
    run = simulate(f"func.func @main(%a: tensor<4xf32>) {{\n{body}\n}}", limits=Limits(turns=100))
    assert cause in run.fault.message


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64", "i8", "ui8", "i32", "i64"])
def test_a_long_list_holds_the_same_bytes_as_a_short_one(monkeypatch, element):
    random = np.random.default_rng(0)
    numbers = random.normal(size=500) * 50 if "f" in element else random.integers(0, 128, 500)
    numbers[::2] *= 1 if element == "ui8" else -1
    text = f"%c = arith.constant dense<{numbers.reshape(2, -1).tolist()}> : tensor<2x250x{element}>"
    short = load(text).op_at(0).value
    monkeypatch.setattr(dense, "_LONG_LIST", 0)
    monkeypatch.setattr(dense, "_pack", None)
    assert load(text).op_at(0).value == short


WEIGHTS = np.arange(6000, dtype="<f4")
HEX = WEIGHTS.tobytes().hex()


@pytest.mark.parametrize(
    ("constant", "tail"),
    [
        (f'dense<"0x{HEX}">', ""),
        (f"dense<{WEIGHTS.tolist()}>", ""),
        ("dense_resource<w>", f'{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{HEX}" }} }} #-}}'),
    ],
    ids=["hex", "decimal", "resource"],
)
def test_a_long_constant_is_read_only_by_a_run(monkeypatch, constant, tail):
    text = adding("tensor<6000xf32>", constant, tail)
    with monkeypatch.context() as patch:
        patch.setattr(dense, "_elements", None)
        run = run_pipeline(text, parse_pipeline("cse,canonicalize,one-shot-bufferize"))
    assert [step.failed for step in run.steps] == [False] * 4
    assert constant in run.text(3) and tail in run.text(3)
    (result,) = simulate(run.text(3), None, None, [WEIGHTS]).results
    assert np.array_equal(result.value, 2 * WEIGHTS)


def test_long_constants_are_merged_only_if_equal_and_kept_in_unknown_ops():
    other = HEX[:-1] + "0"
    lines = (
        f'%c{n} = arith.constant dense<"0x{x}"> : tensor<6000xf32>' for n, x in enumerate((HEX, other, HEX))
    )
    text = "\n".join([*lines, f'x.use %c0, %c1, %c2 with dense<"0x{HEX}">'])
    after = run_pipeline(text, parse_pipeline("cse")).text(1)
    assert (after.count(HEX), after.count(other)) == (2, 1)
    assert "x.use %c0, %c1, %c0 " in after


@pytest.mark.parametrize(
    ("constant", "cause"),
    [
        (f'dense<"0x{HEX[:-8]}">', "this constant has 5999 elements"),
        (f'dense<"0x{HEX[:-2]}zz">', "holds something that is not an element of"),
    ],
    ids=["short", "digits"],
)
def test_a_damaged_long_constant_is_named(irlens, tmp_path, constant, cause):
    (tmp_path / "a.mlir").write_text(adding("tensor<6000xf32>", constant))
    done = irlens("run", str(tmp_path / "a.mlir"))
    assert done.status == 1
    assert "a.mlir:2:" in done.err and cause in done.err


def test_the_diff_marks_the_right_columns_after_a_long_constant():
    before = f'%c = x.constant dense<"0x{HEX}"> : tensor<6000xf32>'
    after = before.replace("f32", "i32")
    ((start, end),) = diff_texts(before, after).rows[0].after_spans
    assert after[start:end] == "6000xi32"


@pytest.mark.parametrize("form", ['dense<"0x{}">', "dense<[{}]>"])
def test_the_diff_sees_one_digit_of_a_long_constant(form):
    digits = "10" * 20_000 if "0x" in form else "1, " * 20_000 + "10"
    before = adding("tensor<?xi8>", form.format(digits))
    after = adding("tensor<?xi8>", form.format(digits[:-1] + "1"))
    assert not [line for line in unified(before, before.replace("%c", "%d")) if line.startswith("+ ")]
    assert [line[:20] for line in unified(before, after) if line.startswith("+ ")] == ["+  %c = arith.consta"]
