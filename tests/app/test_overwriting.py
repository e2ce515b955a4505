"""No command replaces an input by something of another kind."""

import gzip

import numpy as np
import pytest

IR = "func.func @main(%x: f32) -> f32 {\n  return %x : f32\n}\n"
LOG = f"// -----// IR Dump After CSE (cse) //----- //\n{IR}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch, irlens):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dumps").mkdir()
    texts = {
        "a.mlir": IR,
        "a.log": LOG,
        "dumps/0_cse.mlir": LOG,
        "a.md": f"See:\n```\n{IR}```\n",
        "a.svg": IR,
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "a.gz").write_bytes(gzip.compress(IR.encode()))
    (tmp_path / "link").symlink_to("a.log")
    np.save("x.npy", np.float32(1))
    assert irlens("export", "session", "a.mlir", "-o", "s.irlens").status == 0
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "run a.mlir --output a.mlir",
        "run a.mlir --input x.npy --output ./x.npy",
        "opt s.irlens -o s.irlens",
        "opt a.mlir -o s.irlens",
        "opt a.log -o a.log",
        "opt a.log -o link",
        "opt a.gz -o a.gz",
        "opt a.md -o a.md",
        "opt dumps -o dumps/0_cse.mlir",
        "export dataflow a.svg -o a.svg",
    ],
)
def test_an_input_stays(irlens, folder, command):
    target = folder / command.split()[-1]
    before, done = target.read_bytes(), irlens(*command.split())
    assert (done.status, target.read_bytes()) == (1, before)
    assert "choose another name" in done.err


@pytest.mark.parametrize(
    "command",
    ["opt a.mlir -o a.mlir", "export session s.irlens --notes new -o s.irlens", "opt a.log -o a.mlir"],
)
def test_a_file_of_the_same_kind_is_replaced(irlens, folder, command):
    assert irlens(*command.split()).status == 0
    assert irlens("run", command.split()[-1]).status == 0
