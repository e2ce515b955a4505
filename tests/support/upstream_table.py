"""Prints the table of docs/bufferization.md: `PYTHONPATH=tests python -m support.upstream_table [COUNT]`."""

import json
import sys
from collections import Counter

from irlens.core.simulator.run import simulate
from support.programs import linalg_program, tiled
from support.tensor_programs import random_program
from support.tools import CASES, mlir_opt
from support.upstream_decisions import (
    WHOLE,
    analysis_of,
    checksum_on_simulator,
    counts,
    ours,
    out_of_place,
    upstream_out_of_place,
)

COLUMNS = (
    "Programs",
    "Same decisions",
    "Different, and mlir-opt's result is wrong",
    "Operands",
    "Same",
    "Allocations",
    "mlir-opt's",
    "Copies",
    "mlir-opt's",
)


def compare(text, options, is_runnable):
    try:
        theirs = upstream_out_of_place(text, options)
        buffers = mlir_opt(text, f"--one-shot-bufferize={options}")
    except AssertionError:
        return Counter(refused=1)
    differing, operands = out_of_place(text, options) ^ theirs, len(analysis_of(text, options).decisions)
    is_wrong = False
    if differing and is_runnable:
        run = simulate(buffers, "main")
        is_wrong = bool(run.fault) or int(run.results[0].value) != checksum_on_simulator(text)
    made = [each for pair in zip(counts(ours(text, options)), counts(buffers), strict=True) for each in pair]
    return Counter(dict(enumerate([1, not differing, is_wrong, operands, operands - len(differing), *made])))


def inputs(size):
    shared = sorted(CASES.glob("bufferize/*.mlir"))
    options = (json.loads(path.with_suffix(".json").read_text())["options"] for path in shared)
    yield (
        "LLVM's tests",
        [(path.read_text(), each, False) for path, each in zip(shared, options, strict=True)],
    )
    yield "Linalg, tiled by mlir-opt", [(tiled(linalg_program(n), n), WHOLE, False) for n in range(size // 4)]
    for title, without in (("Generated", ("branch",)), ("Generated, with `cf` branches", ())):
        yield title, [(random_program(n, without=without), WHOLE, True) for n in range(size)]


def main(size):
    print(f"| Inputs | {' | '.join(COLUMNS)} | mlir-opt fails |\n|---|{'--:|' * (len(COLUMNS) + 1)}")
    for title, programs in inputs(size):
        total = sum((compare(*each) for each in programs), Counter())
        cells = (f"{total[key]:,}" for key in (*range(len(COLUMNS)), "refused"))
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
