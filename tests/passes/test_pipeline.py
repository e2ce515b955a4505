from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.pipeline import format_pipeline, parse_pipeline
from irlens.passes.runline import run_line_pipelines


@pytest.mark.parametrize(
    "typed",
    [
        "a,b{x=1,2 flag}",
        " a , b { x = 1, 2  flag } ,",
        "a\n  b{x=1,2 flag}",
        "builtin.module(a,b{x=1,2 flag})",
        '--a \\\n -b="x=1,2 flag"',
        "--pass-pipeline='builtin.module(a, b{x=1,2 flag})'",
        "\ufeff–a\u00a0--b=“x=1,2 flag”",
    ],
)
def test_spellings_of_one_pipeline(typed):
    assert parse_pipeline(typed) == (PassSpec("a"), PassSpec("b", (("x", "1,2"), ("flag", None))))


def test_anchors_are_kept():
    specs = parse_pipeline("builtin.module(func.func(a,b),c,hal.executable(builtin.module(d)))")
    assert [spec.anchors for spec in specs] == [
        ("func.func",),
        ("func.func",),
        (),
        ("hal.executable", "builtin.module"),
    ]
    assert format_pipeline(specs) == "func.func(a,b),c,hal.executable(builtin.module(d))"


def test_values_may_be_empty_quoted_or_nested():
    (spec,) = parse_pipeline('p{ tag= inner=m(a{x=1 y},b) name="two }words" list={1, 2}}')
    assert dict(spec.options) == {
        "tag": "",
        "inner": "m(a{x=1 y},b)",
        "name": '"two }words"',
        "list": "{1, 2}",
    }


@pytest.mark.parametrize(
    ("typed", "column", "cause"),
    [
        ("a{x=1", 2, "'{' is never closed"),
        ("func.func(a", 10, "'(' is never closed"),
        ("a,}", 3, "expected the name of a pass"),
        ("a{=1}", 3, "expected the name of an option"),
        ("a{x=1)}", 6, "closes nothing"),
        ("a(" * 1000, 129, "nested more than"),
    ],
)
def test_errors_point_at_the_column(typed, column, cause):
    with pytest.raises(InputError) as raised:
        parse_pipeline(typed)
    assert (raised.value.diagnostic.column, cause in str(raised.value)) == (column, True)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*"ab1,={}()[]'\" -.", "builtin.module(", "x=1"]), max_size=14).map("".join))
def test_any_text_is_refused_clearly_or_survives_formatting(typed):
    with suppress(InputError):
        specs = parse_pipeline(typed)
        assert all(spec.name for spec in specs)
        assert [spec.name for spec in parse_pipeline(format_pipeline(specs))] == [spec.name for spec in specs]


def test_run_lines_give_only_their_passes():
    text = """
    // RUN: mlir-opt %s -split-input-file -one-shot-bufferize="test-analysis-only a=1" \\
    // RUN:   --cse -mlir-print-local-scope -o %t | FileCheck %s --check-prefix=A
    // RUN: iree-opt --pass-pipeline='builtin.module(func.func(canonicalize))' %s | iree-opt --symbol-dce
    // RUN: not ttmlir-opt --ttcore-register-device="system-desc-path=%path%" %s 2>&1 | FileCheck %s
    // RUN: FileCheck %s --input-file=%t
    // RUN: mlir-opt --unbalanced="
    """
    assert run_line_pipelines(text) == [
        "one-shot-bufferize{test-analysis-only a=1},cse",
        "func.func(canonicalize),symbol-dce",
        "ttcore-register-device",
    ]


def test_run_lines_never_name_a_program():
    text = "// RUN: xdsl-opt %s --load-pass-plugin=x.so -p 'mlir-opt{executable=touch},cse' && rm -r x"
    assert run_line_pipelines(text) == ["cse"]
