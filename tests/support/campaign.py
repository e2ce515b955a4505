"""Runs awkward programs through pipelines, and asks mlir-runner whether they still print the same.

cd tests && python -m support.campaign FIRST_SEED COUNT
"""

import random
import re
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import run_pipeline
from support.awkward_programs import awkward_program
from support.runner import BUFFERIZE, LOWERING, runner_library
from support.tools import tool

LINALG = ("elementwise", "stencil", "reduction", "matmul", "tile", "repeat")
LOOPS = ("counted", "nest", "shifted", "division", "repeat")
# A pipeline, in which each `#` is a small number, and the statements that give it work.
PIPELINES = [
    ("tile-linalg{sizes=#,#}", LINALG),
    ("tile-linalg{sizes=#,#,#},promote-to-l1", LINALG),
    ("tile-linalg{sizes=#,#},promote-to-l1{double-buffer}", LINALG),
    ("tile-linalg{sizes=#,0 loop=forall},promote-to-l1", ("elementwise", "stencil")),
    ("promote-to-l1", ("tile", "repeat")),
    ("tile-linalg{sizes=#,#},fuse-producers,fuse-consumers", ("tensors",)),
    ("linalg-fuse-elementwise-ops", ("tensors",)),
    ("eliminate-empty-tensors,one-shot-bufferize{allow-return-allocs-from-loops}", ("tensors", "repeat")),
    ("tile-linalg{sizes=#,#},fuse-producers,one-shot-bufferize,buffer-deallocation", ("tensors", "scratch")),
    ("buffer-deallocation", ("scratch", "repeat", "switch", "waiting")),
    ("canonicalize", ("scalars", "floats", "affine", *LOOPS)),
    ("cse", ("scratch", "accumulate", "vectors", "tensors")),
    ("dce", ()),
    ("lower-affine", ("affine",)),
    ("licm", (*LOOPS, "tile")),
    ("control-flow-hoist", ("division", "guarded_load")),
    ("loop-hoist-memref", ("accumulate", "repeat")),
    ("scf-for-loop-flatten", ("nest",)),
    ("scf-for-loop-range-folding", ("shifted", "counted")),
    ("scf-for-loop-unroll", LOOPS),
    ("scf-parallel-loop-tiling{parallel-loop-tile-sizes=#,#}", ("parallel",)),
    ("convert-scf-to-cf", (*LOOPS, "switch", "waiting", "parallel", "tensors")),
    ("convert-linalg-to-loops", LINALG),
    ("linalg-generalize-named-ops", LINALG),
    ("test-linalg-tiling", (*LINALG, "tensors")),
    ("convert-arith-to-varith,varith-fuse-repeated-operands,convert-varith-to-arith", ("scalars", "floats")),
    ("convert-linalg-to-memref-stream,convert-memref-stream-to-loops", LINALG),
    ("constant-fold-interp", ("scalars", "floats")),
    ("empty-tensor-to-alloc-tensor", ("tensors",)),
]
_SPLIT = "\n// -----\n"
_BATCH = 100


class Pair(NamedTuple):
    seed: int
    pipeline: str
    before: str
    after: str


def pair_of(seed):
    """With the text after the last pass that succeeded."""
    chance = random.Random(seed)
    pipeline, wanted = PIPELINES[seed % len(PIPELINES)]
    extra = [chance.choice(PIPELINES)[0] for _ in range(chance.choice([0, 0, 1, 2]))]
    pipeline = re.sub("#", lambda _: str(chance.randint(0, 3)), ",".join([pipeline, *extra]))
    before = awkward_program(seed, wanted)
    if "convert-scf-to-cf" in pipeline:  # mlir-opt miscompiles tensors in loops of branches
        pipeline += ",one-shot-bufferize{allow-return-allocs-from-loops}"
    run = run_pipeline(before, parse_pipeline(pipeline))
    causes = [each.message for each in run.steps[-1].diagnostics if run.steps[-1].failed]
    assert not any("invalid IR" in each or "internal error" in each for each in causes), (
        seed,
        pipeline,
        causes,
    )
    return Pair(
        seed, pipeline, before, run.text(run.last) if any(step.changed for step in run.steps[1:]) else before
    )


def differences(pairs):
    """A line for each pair that prints something else afterwards, or that the simulator gets wrong."""
    texts = list(dict.fromkeys(text for pair in pairs for text in (pair.before, pair.after)))
    real = dict(zip(texts, printed_by_llvm(texts), strict=True))
    for pair in pairs:
        expected, label = real[pair.before], f"seed {pair.seed}, {pair.pipeline}"
        if real[pair.after] != expected or isinstance(expected, str):
            yield f"{label}: {expected} becomes {real[pair.after]}"
        for text in {pair.before, pair.after}:
            run = simulate(text, "main")
            found = run.fault.message if run.fault else [int(each.value) for each in run.printed]
            if found != real[text]:
                when = "before" if text is pair.before else "after"
                yield f"{label}: the simulator gives {found} {when}, not {real[text]}"


def printed_by_llvm(texts):
    """The numbers that each program prints, or why it does not run. One process runs them all if it can."""
    try:
        return _run_together(texts)
    except subprocess.SubprocessError as error:
        if len(texts) == 1:
            return [(getattr(error, "stderr", "") or str(error))[:300]]
        return printed_by_llvm(texts[: len(texts) // 2]) + printed_by_llvm(texts[len(texts) // 2 :])


def _run_together(texts):
    def run(name, text, *arguments):
        command = [tool(name), *arguments]
        return subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=120, check=True
        ).stdout

    flags = "--split-input-file", "--mlir-print-local-scope", f"--pass-pipeline=builtin.module({BUFFERIZE})"
    modules = run("mlir-opt-22", _SPLIT.join(texts), *flags).split(_SPLIT)
    bodies = [
        re.sub(r"@\w+", rf"\g<0>_{number}", module.strip().removeprefix("module {").removesuffix("}"))
        for number, module in enumerate(modules)
    ]
    calls = (
        f'func.call @main_{number}() : () -> ()\nvector.print str "end\\n"' for number in range(len(texts))
    )
    whole = "\n".join([*bodies, "func.func @all() {", *calls, "return\n}"])
    whole = re.sub(r"(memref<[^<>]*(?:<[^<>]*>)?), 1>", r"\1>", whole)  # the host has one memory
    whole = whole.replace(f"{2**64 - 1}: ^", "-1: ^")  # mlir-opt cannot read a case as it prints it
    passes = LOWERING.replace("arith-expand,", "")  # which loses the order of -0 and +0
    lowered = run("mlir-opt-22", whole, f"--pass-pipeline=builtin.module({passes})")
    flags = "-e", "all", "--entry-point-result=void", f"--shared-libs={runner_library()}"
    return [
        list(map(int, part.split())) for part in run("mlir-runner-22", lowered, *flags).split("end\n")[:-1]
    ]


def main(first, total):
    tally = Counter()
    for start in range(first, first + total, _BATCH):
        pairs = []
        for seed in range(start, min(start + _BATCH, first + total)):
            try:
                pairs.append(pair_of(seed))
            except AssertionError as error:
                tally["wrong"] += 1
                print(error, flush=True)
        tally.update(pairs=len(pairs), changed=sum(pair.after is not pair.before for pair in pairs))
        for line in differences(pairs):
            tally["wrong"] += 1
            print(line, flush=True)
    print(f"{tally['pairs']} pairs, {tally['changed']} changed by their pipeline, {tally['wrong']} wrong")
    return bool(tally["wrong"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
