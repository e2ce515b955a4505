"""`irlens run --no-values` and `memory=auto` on a TTNN model of 5,000 ops, beside loading it."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from measure import Ratio, best_time

from irlens.app.cli import main
from irlens.core.ir.assembly.loader import load
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline

OPS, WIDTHS = 5000, 16


def _layout(width: int, memory: str) -> str:
    """For 256 rows of `width` tiles."""
    tile = "!ttcore.tile<32x32, bf16>"
    fields = {
        "dram": f"<1x1>, memref<8x{width}x{tile}, #dram>, <interleaved>",
        "l1": f"<8x8>, memref<1x{-(-width // 8)}x{tile}, #l1>, <interleaved>",
        "shards": f"<8x1>, memref<1x{width}x{tile}, #l1>, <height_sharded>, "
        "core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>",
    }
    return f"#{memory}_{width} = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), {fields[memory]}>"


def model(ops: int) -> str:
    """As tt-mlir prints one: layers of differing widths, each tensor freed after its last use."""

    def tensor(width: int, memory: str) -> str:
        return f"tensor<256x{32 * width}xbf16, #{memory}_{width}>"

    widths = range(1, WIDTHS + 1)
    layer = [("to_memory_config", "shards"), ("gelu", "shards"), ("multiply", "shards"), ("softmax", "l1")]
    layer += [("add", "dram"), ("slice_static", "dram")]
    lines, value, type_ = [], "%x", tensor(WIDTHS, "dram")
    for number in range(ops // 2):
        (name, memory), width = layer[number % 6], widths[-1 - (number + 1) // 6 % WIDTHS]
        arity, made = 2 if name in ("add", "multiply") else 1, tensor(width, memory)
        cut = f"begins = [0, 0], ends = [256, {32 * width}], step = [1, 1]"
        properties = {"softmax": " <{dimension = -1 : si32}>", "slice_static": f" <{{{cut}}}>"}.get(name, "")
        operands, types = ", ".join([value] * arity), ", ".join([type_] * arity)
        lines.append(f'  %{number} = "ttnn.{name}"({operands}){properties} : ({types}) -> {made}')
        lines.append(f'  "ttnn.deallocate"({value}) <{{force = false}}> : ({type_}) -> ()')
        value, type_ = f"%{number}", made
    head = ["#dram = #ttnn.buffer_type<dram>", "#l1 = #ttnn.buffer_type<l1>"]
    head += [_layout(width, memory) for width in widths for memory in ("dram", "l1", "shards")]
    head.append(f"func.func @main(%x: {tensor(WIDTHS, 'dram')}) -> {type_} {{")
    return "\n".join([*head, *lines, f"  return {value} : {type_}", "}\n"])


def measure() -> Iterator[Ratio]:
    text, serial = model(OPS), count()

    def fresh() -> str:
        return f"{text}// {next(serial)}\n"  # so that no cache of the text helps

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.mlir")

        def run() -> None:
            path.write_text(fresh())
            with contextlib.redirect_stdout(io.StringIO()):
                assert main(["run", "--no-values", str(path)]) == 0

        yield Ratio(
            f"run --no-values on {OPS:,} TTNN ops / loading them",
            best_time(run, 5),
            best_time(lambda: load(fresh()), 5),
            2,
        )
        yield Ratio(
            f"memory=auto on {OPS:,} TTNN ops / loading them",
            best_time(lambda: run_pipeline(fresh(), parse_pipeline("ttnn-optimizer{memory=auto}")), 3),
            best_time(lambda: load(fresh()), 3),
            6,
        )
