"""Prints the table of docs/bufferization.md: `PYTHONPATH=tests python -m support.upstream_table [COUNT]`."""

import json
import random
import re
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
VARIANTS = 12


def variants(text):
    """The program, and the same tensor ops with other conditions and other numbers to write."""
    yield text
    for seed in range(VARIANTS):
        yield _varied(text, random.Random(seed))


def _varied(text, chance):
    def number():
        return f"arith.constant {chance.randrange(999)} : i64"

    edits = {
        r"arith.trunci .* to i1|arith.cmpi ult, (?!%v\d+, %c2).*": lambda _: (  # loops compare with %c2
            f"arith.constant {chance.choice(['true', 'false'])}"
        ),
        r"index_switch %\w+": lambda _: f"index_switch %c{chance.randrange(2)}",
        r"(%v\d+) = tensor.insert %\w+": lambda m: f"{m[1]}x = {number()} {m[1]} = tensor.insert {m[1]}x",
        r"%b = arith.addi %a, %a": lambda _: f"%f = {number()} %b = arith.muli %a, %f",
    }
    for pattern, edit in edits.items():
        text = re.sub(pattern, edit, text)
    return text


def goes_wrong(text, options):
    """Whether mlir-opt's bufferization changes the checksum."""
    try:
        run = simulate(mlir_opt(text, f"--one-shot-bufferize={options}"), "main")
    except AssertionError:
        return False
    return bool(run.fault) or int(run.results[0].value) != checksum_on_simulator(text)


def compare(text, options, is_runnable):
    try:
        theirs = upstream_out_of_place(text, options)
        buffers = mlir_opt(text, f"--one-shot-bufferize={options}")
    except AssertionError:
        return Counter(refused=1)
    differing, operands = out_of_place(text, options) ^ theirs, len(analysis_of(text, options).decisions)
    is_wrong = bool(differing) and is_runnable and any(goes_wrong(each, options) for each in variants(text))
    made = [each for pair in zip(counts(ours(text, options)), counts(buffers), strict=True) for each in pair]
    return Counter(dict(enumerate([1, not differing, is_wrong, operands, operands - len(differing), *made])))


def inputs(size):
    shared = sorted(CASES.glob("bufferize/*.mlir")) if CASES else []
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
