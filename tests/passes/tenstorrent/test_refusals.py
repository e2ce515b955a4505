import pytest

from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline


def ttir(type, *more):
    exp = f'%0 = "ttir.exp"(%x) : ({type}) -> {type}'
    return "\n".join([f"func.func @f(%x: {type}) -> {type} {{", exp, *more, f"return %0 : {type}", "}"])


@pytest.mark.parametrize(
    ("text", "pipeline", "severity", "line", "words"),
    [
        (ttir("tensor<?x4xf32>"), "ttir-layout", "error", 1, "needs a static shape"),
        (ttir("tensor<4xf32>", "%1 = math.exp %0 : tensor<4xf32>"), "ttir-layout", "error", 3, "is not TTIR"),
        (ttir("tensor<4xi64>"), "ttir-layout", "note", 0, "has no i64"),
        (ttir("tensor<4xf32>"), "ttnn-deallocate", "note", 1, "run convert-ttir-to-ttnn first"),
        (ttir("tensor<4xf32>"), "ttir-layout{memory=l1},ttnn-decompose-layouts", "note", None, "still TTIR"),
        (
            ttir("tensor<4xf32>"),
            "ttcore-register-device{system-desc-path=a.ttsys}",
            "note",
            0,
            "does not read",
        ),
        ("func.func @f() { return }", "ttir-layout", "note", 0, "no function with TTIR ops"),
    ],
)
def test_a_pass_says_why_it_cannot(text, pipeline, severity, line, words):
    said = run_pipeline(text, parse_pipeline(pipeline)).steps[-1].diagnostics[0]
    assert said.severity == severity and words in said.message
    assert line in (None, said.line)
