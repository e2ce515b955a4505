"""Dump logs of any size, made by compiling a perceptron with iree-compile."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import tool


def perceptron(layers: int) -> str:
    """Each layer has its own width, so that each becomes its own executable."""
    widths = [64 + 16 * layer for layer in range(layers + 1)]
    arguments, body = [f"%x0: tensor<32x{widths[0]}xf32>"], []
    for n in range(layers):
        given, weights = f"tensor<32x{widths[n]}xf32>", f"tensor<{widths[n]}x{widths[n + 1]}xf32>"
        made = f"tensor<32x{widths[n + 1]}xf32>"
        arguments.append(f"%w{n}: {weights}")
        body.append(f"""
  %empty{n} = tensor.empty() : {made}
  %fill{n} = linalg.fill ins(%zero : f32) outs(%empty{n} : {made}) -> {made}
  %product{n} = linalg.matmul ins(%x{n}, %w{n} : {given}, {weights}) outs(%fill{n} : {made}) -> {made}
  %x{n + 1} = linalg.generic {{indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}}
      ins(%product{n} : {made}) outs(%empty{n} : {made}) {{
  ^bb0(%in: f32, %out: f32):
    %relu = arith.maximumf %in, %zero : f32
    linalg.yield %relu : f32
  }} -> {made}""")
    result = f"tensor<32x{widths[-1]}xf32>"
    return f"""#same = affine_map<(i, j) -> (i, j)>
func.func @main({", ".join(arguments)}) -> {result} {{
  %zero = arith.constant 0.0 : f32{"".join(body)}
  return %x{layers} : {result}
}}
"""


def make_log(path: Path, layers: int, *flags: str) -> Path:
    """Writes the log, unless it is there already."""
    if not path.exists():
        target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
        command = [tool("iree-compile"), "-", "-o", "/dev/null", *target, "--iree-llvmcpu-target-cpu=generic"]
        partial = path.with_suffix(".partial")
        with partial.open("wb") as log:
            source = perceptron(layers).encode()
            subprocess.run(
                [*command, "--mlir-print-ir-after-all", *flags], input=source, stderr=log, check=True
            )
        partial.rename(path)
    return path


def kept_log(name: str, layers: int) -> Path:
    """A log that later runs use again, from the folder that `IRLENS_BENCH_LOGS` names or a temporary one."""
    folder = Path(os.environ.get("IRLENS_BENCH_LOGS", Path(tempfile.gettempdir()) / "irlens-bench-logs"))
    folder.mkdir(exist_ok=True)
    return make_log(folder / name, layers)


if __name__ == "__main__":
    make_log(Path(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
