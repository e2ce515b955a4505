"""Whole commands on ten times the input, in time and in memory."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import IRLENS, Ratio, command_time, peak_megabytes

_TYPE = "tensor<32x32xf32>"
_LAYER = """
  %zeros{n} = linalg.fill ins(%zero : f32) outs(%empty : {t}) -> {t}
  %product{n} = linalg.matmul ins(%v{n}, %w : {t}, {t}) outs(%zeros{n} : {t}) -> {t}
  %v{next} = linalg.tanh ins(%product{n} : {t}) outs(%empty : {t}) -> {t}"""
_LOWERING = (
    "tile-linalg{sizes=16,16,0 loop=forall},fuse-producers,fuse-consumers,"
    "one-shot-bufferize{bufferize-function-boundaries},promote-to-l1,buffer-deallocation"
)
_COMMANDS = {
    "explain buffers": ("explain", "buffers"),
    "explain fusion": ("explain", "fusion"),
    "lower and run": ("run", "-p", _LOWERING),
}


def _model(layers: int) -> str:
    body = "".join(_LAYER.format(n=n, next=n + 1, t=_TYPE) for n in range(layers))
    return (
        f"func.func @main(%v0: {_TYPE}, %w: {_TYPE}, %zero: f32) -> {_TYPE} {{\n"
        f"  %empty = tensor.empty() : {_TYPE}{body}\n  return %v{layers} : {_TYPE}\n}}\n"
    )


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder, "large.mlir"), Path(folder, "small.mlir")
        large.write_text(_model(400))
        small.write_text(_model(40))
        for name, words in _COMMANDS.items():
            pair = [(*IRLENS, *words, path) for path in (large, small)]
            yield Ratio(f"{name}, 400 layers / 40", *(command_time(*each) for each in pair), 10)
            yield Ratio(
                f"memory to {name}, 400 layers / 40", *(peak_megabytes(*each) for each in pair), 10, "MB"
            )
