"""A whole model's first picture costs little more than reading it, and opening a box stalls nothing."""

import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from measure import IRLENS, STALL, Ratio, best_time, command_time, empty_window_time

from irlens.app.qt import start_qt
from irlens.core.diagrams.layout import lay_out
from irlens.core.explain.pictures import diagram_of
from irlens.core.reading.scanner import scan
from irlens.core.reading.values import values_of
from irlens.core.records.explanation import ViewRequest

_T = "tensor<64x64xf32>"
_MAP = "affine_map<(d0, d1) -> (d0, d1)>"
_OPS_PER_LAYER = 7
_copies = count()


def _chain(layers: int) -> str:
    """`x + relu(x · w)` again and again. All products start from one tensor of zeros, so each is copied."""
    lines = [
        "%zero = arith.constant 0.0 : f32",
        f"%empty = tensor.empty() : {_T}",
        f"%zeros = linalg.fill ins(%zero : f32) outs(%empty : {_T}) -> {_T}",
    ]
    for n in range(layers):
        lines += [
            f"%w{n} = arith.constant dense_resource<__elided__> : {_T}",
            f"%e{n} = tensor.empty() : {_T}",
            f"%m{n} = linalg.matmul ins(%x{n}, %w{n} : {_T}, {_T}) outs(%zeros : {_T}) -> {_T}",
            f'%r{n} = linalg.generic {{indexing_maps = [{_MAP}, {_MAP}], iterator_types = ["parallel", '
            f'"parallel"]}} ins(%m{n} : {_T}) outs(%e{n} : {_T}) {{',
            "^bb0(%in: f32, %out: f32):",
            "  %max = arith.maximumf %in, %zero : f32",
            "  linalg.yield %max : f32",
            f"}} -> {_T}",
            f"%x{n + 1} = linalg.add ins(%x{n}, %r{n} : {_T}, {_T}) outs(%r{n} : {_T}) -> {_T}",
        ]
    return "\n".join([f"func.func @main(%x0: {_T}) -> {_T} {{", *lines, f"return %x{layers} : {_T}", "}"])


def _first_picture(text: str) -> float:
    """From the text, with its outline. A new comment keeps each run from finding the last one's work."""
    return best_time(lambda: lay_out(diagram_of("dataflow", ViewRequest(f"{text} // {next(_copies)}"))))


def _longest_stall(path: Path) -> float:
    """Of the event loop, while a box is opened."""
    application = start_qt(offscreen=True)
    from irlens.app.window.main_window import MainWindow
    from irlens.app.window.snapshot import wait_until_filled

    window = MainWindow()
    workspace = window.workspace
    window.resize(1920, 1080)
    workspace.files.open_path(str(path))
    window.show()
    wait_until_filled(workspace)
    graph = workspace.graphs.tab.graph
    assert graph.scene
    graph.toggle_box(next(card for card in graph.scene.layout.cards if card.kind == "collapsed"))
    longest = 0.0
    while workspace.is_busy:
        start = time.thread_time()
        application.processEvents()
        longest = max(longest, time.thread_time() - start)
        time.sleep(0.002)
    window.close()
    return longest


def measure() -> Iterator[Ratio]:
    large, small = (_chain(ops // _OPS_PER_LAYER) for ops in (50_000, 5000))
    picture = _first_picture(large)
    yield Ratio(
        "first picture of 50,000 ops / their outline", picture, best_time(lambda: values_of(scan(large))), 2
    )
    yield Ratio("first picture of 50,000 ops / 5,000", picture, _first_picture(small), 12)
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder) / "model.mlir", Path(folder) / "picture.png"
        path.write_text(_chain(125))
        buffers, dataflow = (
            command_time(*IRLENS, "export", view, path, "-o", output) for view in ("buffers", "dataflow")
        )
        yield Ratio("export buffers of 125 layers / export dataflow", buffers, dataflow, 2)
        path.write_text(large)
        stall = _longest_stall(path)
    yield Ratio(
        "longest stall on opening a box of 50,000 ops / an empty window", stall, empty_window_time(), STALL
    )
