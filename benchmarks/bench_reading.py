"""`irlens explain dataflow` on 100,000 ops, against mlir-opt parsing and printing them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import IRLENS, Ratio, command_time

_LAYER = """\
  %e{n} = tensor.empty() : tensor<64x64xf32>
  %f{n} = linalg.fill ins(%zero : f32) outs(%e{n} : tensor<64x64xf32>) -> tensor<64x64xf32>
  %s{n} = tensor.extract_slice %w[{n}, 0] [64, 64] [1, 1] : tensor<256x64xf32> to tensor<64x64xf32>
  %a{n} = arith.addf %s{n}, %v{n} : tensor<64x64xf32>
  %v{next} = arith.mulf %a{n}, %f{n} : tensor<64x64xf32>
"""


def _module(functions: int = 1000, layers: int = 20) -> str:
    body = "".join(_LAYER.format(n=n, next=n + 1) for n in range(layers))
    return "".join(
        f"func.func @f{number}(%v0: tensor<64x64xf32>, %w: tensor<256x64xf32>, %zero: f32)"
        f" -> tensor<64x64xf32> {{\n{body}  return %v{layers} : tensor<64x64xf32>\n}}\n"
        for number in range(functions)
    )


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.mlir"
        path.write_text(_module())
        ours = command_time(*IRLENS, "explain", "dataflow", "--json", path)
        yield Ratio(
            "outline 100,000 ops / mlir-opt parse and print", ours, command_time("mlir-opt-22", path), 2
        )
