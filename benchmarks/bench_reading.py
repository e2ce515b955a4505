"""Reading 100,000 ops, and a constant of 50 MB, against mlir-opt parsing and printing them."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import IRLENS, Ratio, command_time, tool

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


def _weighted(literal: str, count: int) -> str:
    type = f"tensor<{count}xf32>"
    return (
        f"func.func @main(%a: {type}) -> {type} {{\n  %c = arith.constant dense<{literal}> : {type}\n"
        f"  %r = linalg.add ins(%a, %c : {type}, {type}) outs(%a : {type}) -> {type}\n"
        f"  return %r : {type}\n}}\n"
    )


def _large_constant(path: Path) -> Iterator[Ratio]:
    """What the constant adds to the time of each program, which leaves start-up out."""
    count = 6_250_000
    ours = (*IRLENS, "opt", "-p", "cse,canonicalize,one-shot-bufferize", path)
    theirs = (tool("mlir-opt-22"), "--cse", "--canonicalize", "--one-shot-bufferize", path)
    times = []
    for literal in ("1.5", f'"0x{random.Random(0).randbytes(4 * count).hex()}"'):
        path.write_text(_weighted(literal, count))
        times.append((command_time(*ours), command_time(*theirs)))
    (our_base, their_base), (our_time, their_time) = times
    yield Ratio(
        "what 50 MB of weights add to three passes / to mlir-opt",
        our_time - our_base,
        their_time - their_base,
        3,
    )


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.mlir"
        path.write_text(_module())
        ours = command_time(*IRLENS, "explain", "dataflow", "--json", path)
        yield Ratio(
            "explain dataflow on 100,000 ops / mlir-opt", ours, command_time(tool("mlir-opt-22"), path), 2
        )
        yield from _large_constant(path)
