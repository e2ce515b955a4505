import json

import pytest

from irlens.app.cli import main
from irlens.passes.reproducer import recorded_pipeline
from support.logs import REPORT, dump, function, iree_log


@pytest.fixture
def ask(tmp_path, capsys):
    def run(command, text, *words):
        (path := tmp_path / "given.mlir").write_text(text)
        status = main([command, str(path), "--json", *words])
        out, err = capsys.readouterr()
        return status, json.loads(out), err

    return run


def reproducer(pipeline):
    block = f'mlir_reproducer: {{\n pipeline: "{pipeline}",\n verify_each: true }}'
    return f"{function('f', 'addi')}\n{{-#\n external_resources: {{ {block} }}\n#-}}\n"


def test_a_reproducer_is_named_and_replayed_by_its_flag(ask):
    text = reproducer("builtin.module(func.func(cse), canonicalize)")
    _, data, said = ask("steps", text)
    assert (len(data["steps"]), data["reproducer"]) == (1, "builtin.module(func.func(cse), canonicalize)")
    assert "--run-reproducer" in said
    _, data, _ = ask("steps", text, "--run-reproducer", "-p", "dce")
    assert [each["pass"] for each in data["steps"]] == ["input", "cse", "canonicalize", "dce"]


def test_a_reproducer_is_unescaped_and_cannot_start_a_program(ask):
    assert recorded_pipeline(reproducer(r"p{a=\22x\22 b=\"y\"}")) == 'p{a="x" b="y"}'
    for text in (reproducer("mlir-opt{executable=touch}"), function("f")):
        status, data, _ = ask("steps", text, "--run-reproducer")
        assert status == 1
        assert "needs an mlir_reproducer block" in data["error"]


def test_phases_times_and_dispatches_are_listed(ask):
    log = iree_log() + REPORT
    assert ask("steps", log, "--phases")[1]["phases"][-1]["dispatches"] == [
        "main_dispatch_1",
        "main_dispatch_0",
    ]
    assert ask("steps", log, "--timing")[1]["passes"][0]["pass"] == "iree-codegen-tile-and-distribute"
    steps = ask("steps", log, "--dispatch", "main_dispatch_0_fill")[1]["steps"]
    assert [each["index"] for each in steps if "dispatch" in each] == [106, 108]
    assert "did you mean" in ask("steps", log, "--dispatch", "main_dispatch_7")[1]["error"]
    assert "--mlir-timing" in ask("steps", iree_log(), "--timing")[1]["error"]


def test_blame_names_only_the_copies_that_are_left(ask):
    def step(name, *pairs):
        copies = "".join(f"  memref.copy %{a}, %{b} : memref<4xf32> to memref<4xf32>\n" for a, b in pairs)
        return dump(
            name,
            f"module {{\n func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) {{\n{copies}  return\n }}\n}}",
        )

    log = step("start") + step("bufferize", "ab", "aa", "ba") + step("clean", "ab", "ba")
    assert sorted(ask("blame", log)[1]["lines"]) == [3, 5]
