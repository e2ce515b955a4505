"""Fusion has to grow with the number of nests, and no faster."""

from collections.abc import Iterator

from measure import Ratio, best_time

from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline

_TYPE = "tensor<96x96xf32>"
_LAYER = f"""
  %in{{n}} = linalg.abs ins(%v{{n}} : {_TYPE}) outs(%empty : {_TYPE}) -> {_TYPE}
  %init{{n}} = linalg.fill ins(%x : f32) outs(%empty : {_TYPE}) -> {_TYPE}
  %product{{n}} = linalg.matmul ins(%in{{n}}, %w : {_TYPE}, {_TYPE}) outs(%init{{n}} : {_TYPE}) -> {_TYPE}
  %v{{next}} = linalg.negf ins(%product{{n}} : {_TYPE}) outs(%empty : {_TYPE}) -> {_TYPE}"""


def _fusing(nests: int) -> float:
    layers = "".join(_LAYER.format(n=n, next=n + 1) for n in range(nests))
    header = f"func.func @main(%v0: {_TYPE}, %w: {_TYPE}, %x: f32) -> {_TYPE}"
    text = f"{header} {{\n  %empty = tensor.empty() : {_TYPE}{layers}\n  return %v{nests} : {_TYPE}\n}}"
    tiling = parse_pipeline("tile-linalg{sizes=40,32,0 loop=forall},tile-linalg{sizes=16,0,20}")
    run = run_pipeline(text, tiling)
    tiled = run.text(run.last)
    fusion = parse_pipeline("fuse-consumers,fuse-producers")
    assert all(step.changed for step in run_pipeline(tiled, fusion).steps[1:])
    return best_time(lambda: run_pipeline(tiled, fusion), repeats=2)


def measure() -> Iterator[Ratio]:
    yield Ratio("fusing 300 nests / 30", _fusing(300), _fusing(30), at_most=15)
