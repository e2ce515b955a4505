"""A whole pipeline on a whole model, against mlir-opt."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from make_logs import perceptron
from measure import IRLENS, Ratio, command_time, peak_megabytes, tool

PIPELINE = (
    "linalg-fuse-elementwise-ops,canonicalize,cse,"
    "one-shot-bufferize{bufferize-function-boundaries},canonicalize,cse"
)
_LAYER = """
  %empty{n} = tensor.empty() : !t
  %fill{n} = linalg.fill ins(%zero : f32) outs(%empty{n} : !t) -> !t
  %product{n} = linalg.matmul ins(%x{n}, %w{n} : !t, !t) outs(%fill{n} : !t) -> !t
  %x{next} = linalg.generic {{indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}}
      ins(%b{n} : tensor<128xf32>) outs(%product{n} : !t) {{
  ^bb0(%bias: f32, %out: f32):
    %sum = arith.addf %out, %bias : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  }} -> !t"""


def even_perceptron(layers: int) -> str:
    """All layers have one width, so `cse` merges their fills, and bufferization has to part them again."""
    weights = "".join(f", %w{n}: !t, %b{n}: tensor<128xf32>" for n in range(layers))
    return f"""!t = tensor<128x128xf32>
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>
func.func @main(%x0: !t{weights}) -> !t {{
  %zero = arith.constant 0.0 : f32{"".join(_LAYER.format(n=n, next=n + 1) for n in range(layers))}
  return %x{layers} : !t
}}
"""


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "perceptron.mlir")
        ours = (*IRLENS, "opt", path, "-p", PIPELINE)
        theirs = (tool("mlir-opt-22"), path, f"--pass-pipeline=builtin.module({PIPELINE})")
        for widths, model, target in (("one width", even_perceptron, 7), ("all widths", perceptron, None)):
            path.write_text(model(1000))
            name = f"six passes on 1,000 layers of {widths} / mlir-opt"
            yield Ratio(name, command_time(*ours), command_time(*theirs), target)
        yield Ratio(
            "memory of six passes on 1,000 layers of all widths / mlir-opt",
            peak_megabytes(*ours),
            peak_megabytes(*theirs),
            None,
            "MB",
        )
