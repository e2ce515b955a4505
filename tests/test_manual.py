"""The manual's commands run, its links lead somewhere, and the output that it shows is what they print."""

import re
import shlex
from argparse import ArgumentParser
from itertools import pairwise

import numpy as np
import pytest

from irlens.app.cli import COMMANDS
from irlens.app.window import command as window
from irlens.core.records.examples import example
from support.dispatch_programs import EXECUTABLES
from support.logs import REPORT, iree_log
from support.pipelines import after
from support.tools import ROOT, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^ *(?:irlens .*|\$ irlens .*\n(?:[^$\n].*\n)*)", re.MULTILINE)


def blocks(page, *languages):
    return [text for language, text in _BLOCK.findall(page.read_text()) if language in languages]


def commands(page):
    return _COMMAND.findall("\n".join(blocks(page, "", "sh", "console")).replace("\\\n", " "))


SHOWN = [
    pytest.param(page.stem, command.strip(), id=f"{page.stem}-{number}")
    for page in PAGES
    for number, command in enumerate(commands(page))
]
TTIR = """func.func @main(%x: tensor<256x256xbf16>) -> tensor<256x256xbf16> {
  %y = "ttir.relu"(%x) : (tensor<256x256xbf16>) -> tensor<256x256xbf16> loc("relu_3")
  return %y : tensor<256x256xbf16>
}"""
LINALG = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.abs ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}"""
REPRODUCER = '\n{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)" } } #-}\n'


def stand_in(name, page, path, irlens):
    """Makes a file of the kind that a page's reader would have under that name."""
    caches = example("executable-caches")
    texts = {
        "model.mlir": lambda: (
            TTIR if page in ("tenstorrent", "making-it-fit") else example("perceptron").text
        ),
        "resnet18.mlir": lambda: LINALG,
        "ttir.mlir": lambda: TTIR,
        "model_ttnn.mlir": lambda: example("sharded-perceptron").text,
        "matmul.mlir": lambda: example("matmul-l1").text,
        "before.mlir": lambda: caches.text,
        "after.mlir": lambda: after(caches.text, caches.pipeline),
        "laptop.toml": lambda: blocks(ROOT / "docs/iree-devices.md", "toml")[0],
        "compile.log": lambda: iree_log() + REPORT,
        "configured.mlir": lambda: EXECUTABLES,
        "dispatch.mlir": lambda: LINALG,
        "crash.mlir": lambda: LINALG + REPRODUCER,
    }
    shapes = {"x.npy": (512, 768), "w.npy": (768, 1024), "image.npy": 4, "logits.npy": 4}
    if name in texts:
        path.write_text(texts[name]())
    elif name in shapes:
        np.save(path, np.ones(shapes[name], np.float32))
    elif name == "net.onnx":
        onnx = pytest.importorskip("onnx")
        x, y = (onnx.helper.make_tensor_value_info(each, onnx.TensorProto.FLOAT, [4]) for each in "xy")
        graph = onnx.helper.make_graph([onnx.helper.make_node("Relu", ["x"], ["y"])], "net", [x], [y])
        onnx.save(onnx.helper.make_model(graph), path)
    elif name.endswith(".irlens"):
        source = ROOT / "resources/examples/30-shared-fill.mlir"
        irlens("export", "session", source, "-p", example("shared-fill").pipeline, "-o", path)


@pytest.mark.parametrize(("page", "shown"), SHOWN)
def test_command(irlens, tmp_path, monkeypatch, page, shown):
    command, *output = shown.removeprefix("$ ").splitlines()
    words = shlex.split(command, comments=True)[1:]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    if words[0] not in COMMANDS:
        window.add_arguments(parser := ArgumentParser())
        chosen = parser.parse_args(words)
        assert chosen.input or example(chosen.example)
        return
    for flag, word in pairwise(words):
        if flag == "--tool":
            tool(word)
        elif flag not in ("-o", "--output"):
            stand_in(word, page, tmp_path / word, irlens)
    done = irlens(*words)
    assert done.status == ("error:" in shown or "# exits 1" in shown), done.err
    for line in output:
        assert line.strip() == "…" or line.strip() in done.out + done.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles]
