"""A model with 90 MB of weights: opening it in the window until its graph shows, and running it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from measure import IRLENS, QT_PLATFORM, Ratio, command_time, peak_megabytes, tool

_LAYERS, _WIDTH, _ROWS = 86, 512, 32
_UNTIL_GRAPH = """
import os, sys
from irlens.app.cli import main
from irlens.views.graph.canvas import Canvas
def paint(self, event):
    if self.scene() and self.scene().items():
        print(flush=True)
    draw(self, event)
draw, Canvas.paintEvent = Canvas.paintEvent, paint
main(sys.argv[1:])
"""


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a worker may still write
        model = Path(folder, "model.mlir")
        _write_model(model)
        size = model.stat().st_size / 1e6
        reference = command_time(tool("mlir-opt-22"), model, "-o", os.devnull)
        yield Ratio("run of 90 MB of weights / mlir-opt", command_time(*IRLENS, "run", model), reference, 5)
        yield Ratio(
            "memory to run 90 MB of weights / the file", peak_megabytes(*IRLENS, "run", model), size, 4, "MB"
        )
        seconds, memory = map(min, zip(*(_open(model, folder) for _ in range(3)), strict=True))
        yield Ratio("opening 90 MB of weights until the graph shows / mlir-opt", seconds, reference, 5)
        yield Ratio(
            "memory of the window and its workers on 90 MB of weights / the file", memory, size, 4, "MB"
        )


def _write_model(path: Path) -> None:
    """As PyTorch's exporter leaves weights: in resources at the end."""
    rows, square = f"tensor<{_ROWS}x{_WIDTH}xf32>", f"tensor<{_WIDTH}x{_WIDTH}xf32>"
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(
            f"func.func @main(%x0: {rows}) -> {rows} {{\n  %zero = arith.constant dense<0.0> : {rows}\n"
        )
        for n in range(_LAYERS):
            file.write(
                f"  %w{n} = arith.constant dense_resource<w{n}> : {square}\n"
                f"  %p{n} = linalg.matmul ins(%x{n}, %w{n} : {rows}, {square})"
                f" outs(%zero : {rows}) -> {rows}\n"
                f"  %x{n + 1} = math.tanh %p{n} : {rows}\n"
            )
        file.write(f"  return %x{_LAYERS} : {rows}\n}}\n{{-#\n  dialect_resources: {{\n    builtin: {{\n")
        for n in range(_LAYERS):
            weights = random.normal(0, _WIDTH**-0.5, (_WIDTH, _WIDTH)).astype("<f4")
            file.write(
                f'      w{n}: "0x04000000{weights.tobytes().hex().upper()}"{"," * (n + 1 < _LAYERS)}\n'
            )
        file.write("    }\n  }\n#-}\n")


def _open(model: Path, settings: str) -> tuple[float, float]:
    """Memory is the most that all its processes take together, with shared pages counted once."""
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "TMPDIR"), tempfile.mkdtemp(dir=settings))
    command = [sys.executable, "-c", _UNTIL_GRAPH, model]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=os.environ | QT_PLATFORM | folders, stdout=subprocess.PIPE) as window:
        os.set_blocking(window.stdout.fileno(), False)
        while not window.stdout.read():
            if window.poll() is not None:
                raise RuntimeError("the window closed before it showed a graph")
            with suppress(psutil.Error):
                peak = max(peak, sum(x.memory_full_info().pss for x in (window, *window.children(True))))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        for each in (*window.children(True), window):
            each.kill()
    return seconds, peak / 1e6
