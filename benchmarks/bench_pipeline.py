"""A whole pipeline on a whole model, against mlir-opt."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from make_logs import perceptron
from measure import IRLENS, Ratio, command_time, peak_megabytes

PIPELINE = (
    "linalg-fuse-elementwise-ops,canonicalize,cse,"
    "one-shot-bufferize{bufferize-function-boundaries},canonicalize,cse"
)


def measure() -> Iterator[Ratio]:
    if not (tool := shutil.which("mlir-opt-22")):
        return
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "perceptron.mlir")).write_text(perceptron(1000))
        ours = (*IRLENS, "opt", path, "-p", PIPELINE)
        theirs = (tool, path, f"--pass-pipeline=builtin.module({PIPELINE})")
        yield Ratio("six passes on 1,000 layers / mlir-opt", command_time(*ours), command_time(*theirs), 7)
        yield Ratio(
            "their peak memory / mlir-opt", peak_megabytes(*ours), peak_megabytes(*theirs), None, "MB"
        )
