"""`fit-to-device`: how long it takes, how long its result runs, and how near it comes to a sweep's best."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, product
from math import prod
from pathlib import Path

from measure import MissingInputError, Ratio, best_time

from irlens.core.ir.assembly.loader import load
from irlens.core.simulator.device import load_device
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline

_MATMULS = [  # rows, columns, depth
    (256, 256, 256),
    (32, 1536, 384),
    (1, 1000, 512),
    (197, 768, 3072),
    (4096, 64, 512),
    (2048, 2048, 2048),
    (8192, 4096, 1024),
]
_CONVOLUTIONS = [  # images, channels in, channels out, the result's height, window, stride
    (1, 3, 64, 112, 7, 2),
    (1, 64, 64, 56, 3, 1),
    (1, 512, 512, 7, 3, 1),
    (1, 256, 512, 14, 1, 2),
    (2, 128, 128, 16, 3, 1),
]
_DEVICE = load_device()
_Shapes = Sequence[Sequence[int]]
_copies = count()


def _after(text: str, pipeline: str) -> str:
    run = run_pipeline(text, parse_pipeline(pipeline))
    assert not run.steps[-1].failed, run.steps[-1].diagnostics
    return run.text(len(run.steps) - 1)


def _least_ns(text: str) -> float | None:
    """As the simulator measures it; None if it does not fit."""
    run = simulate(text, values=False)
    return None if run.fault else sum(op.least_ns or 0 for op in run.ops)


def _kernel(name: str, shapes: _Shapes) -> str:
    a, b, c = (f"memref<{'x'.join(map(str, shape))}xf32>" for shape in shapes)
    op = f"linalg.{name} ins(%a, %b : {a}, {b}) outs(%c : {c})"
    return f"func.func @main(%a: {a}, %b: {b}, %c: {c}) {{\n  {op}\n  return\n}}"


def _sizes(extent: int) -> list[int]:
    return sorted(
        {-(-extent // parts) for parts in range(1, 129) if extent % parts == 0 or parts.bit_count() == 1}
    )


def _best_of_sweep(text: str, parallel: Sequence[int], depth: int) -> float:
    """Every split into a quarter to twice as many tiles as cores, each with the longest sums that fit."""
    times = []
    for split in product(*map(_sizes, parallel)):
        tiles = prod(-(-extent // size) for extent, size in zip(parallel, split, strict=True))
        if (
            not _DEVICE.core_count // 4 < tiles <= 2 * _DEVICE.core_count
            or prod(split) * 4 > _DEVICE.l1.capacity
        ):
            continue
        spread = _after(text, f"tile-linalg{{op=2 sizes={','.join(map(str, split))} loop=forall}}")
        name = "matmul" if len(parallel) == 2 else "conv_2d_nchw_fchw"
        for step in (depth >> halvings for halvings in range(depth.bit_length())):
            inner = f"tile-linalg{{op={name} sizes={'0,' * len(parallel)}{step}}},promote-to-l1"
            if time := _least_ns(_after(spread, inner)):
                times.append(time)
                break
    return min(times)


def _against_sweeps() -> Iterator[Ratio]:
    kernels = [
        (f"matmul {m}×{n}×{k}", _kernel("matmul", [(m, k), (k, n), (m, n)]), (m, n), k)
        for m, n, k in _MATMULS
    ]
    for images, given, made, size, window, stride in _CONVOLUTIONS:
        side, result = (size - 1) * stride + window, (images, made, size, size)
        name = f"conv_2d_nchw_fchw {{strides = dense<{stride}> : vector<2xi64>}}"
        text = _kernel(name, [(images, given, side, side), (made, given, window, window), result])
        kernels.append((f"convolution {images}×{given}×{side}² to {made}×{size}²", text, result, given))
    for title, text, parallel, depth in kernels:
        ours, best = _least_ns(_after(text, "fit-to-device")), _best_of_sweep(text, parallel, depth)
        assert ours is not None
        yield Ratio(f"least time of {title} / the best of a sweep", ours / 1000, best / 1000, 1.05, "µs")


def _resnet() -> Iterator[Ratio]:
    if not (cases := os.environ.get("IRLENS_CASES")):
        raise MissingInputError("IRLENS_CASES names no folder of conformance cases, which has ResNet-18")
    model = _after(Path(cases, "models/resnet18-full.linalg.mlir").read_text(), "import-to-linalg")

    def unseen() -> str:
        return f"{model}// {next(_copies)}\n"

    fitting = best_time(lambda: _after(unseen(), "fit-to-device"), repeats=1)  # later ones reuse its choices
    yield Ratio("fitting ResNet-18 / loading it", fitting, best_time(lambda: load(unseen())), at_most=30)
    fitted = _after(model, "fit-to-device")
    runs = (best_time(partial(simulate, text), repeats=2) for text in (fitted, model))
    yield Ratio("running ResNet-18 fitted / unfitted", next(runs), next(runs), at_most=4)


def measure() -> Iterator[Ratio]:
    yield from _against_sweeps()
    yield from _resnet()
