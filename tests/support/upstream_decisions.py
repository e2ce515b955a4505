"""Our bufferization decisions and counts beside mlir-opt's."""

import re

from irlens.core.bufferization.analysis import analysis_state
from irlens.core.ir.assembly.loader import load
from irlens.core.records.source import InputError
from irlens.core.simulator.run import simulate
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.registry import create_pass
from irlens.passes.runner import run_pipeline
from support.runner import run_with_mlir
from support.tools import mlir_opt

WHOLE = "bufferize-function-boundaries allow-return-allocs-from-loops"


def run(text, pipeline):
    """The text after our passes, or an `InputError`."""
    made = run_pipeline(text, parse_pipeline(pipeline))
    if error := made.steps[-1].error:
        raise InputError(error.message, error.line)
    return made.text(made.last)


def ours(text, options=WHOLE):
    return run(text, f"one-shot-bufferize{{{options}}}")


def analysis_of(text, options=WHOLE):
    return analysis_state(
        load(text), create_pass(parse_pipeline(f"one-shot-bufferize{{{options}}}")[0])
    ).analysis


def out_of_place(text, options=WHOLE):
    """(line, operand) pairs."""
    decisions = analysis_of(text, options).decisions
    return {(each.use.site.line, each.use.operand) for each in decisions if not each.in_place}


def upstream_out_of_place(text, options=WHOLE):
    flags = "--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"
    printed = mlir_opt(text, f"--one-shot-bufferize={options} test-analysis-only", *flags)
    found = re.findall(r'__inplace_operands_attr__ = \[(.*?)\].* loc\("<stdin>":(\d+):\d+\)$', printed, re.M)
    return {
        (int(line), index)
        for words, line in found
        for index, word in enumerate(words.split(", "))
        if "false" in word
    }


def counts(text):
    """Allocations and copies."""
    return len(re.findall(r"memref\.alloca?\(", text)), text.count("memref.copy")


def checksum_on_runner(buffers):
    """What `@main` of a program on buffers returns when LLVM compiles it."""
    return int(run_with_mlir(buffers, "main", [])["result0"])


def checksum_on_simulator(text):
    done = simulate(text, "main")
    assert done.fault is None, f"{done.fault.diagnostic}\n{text}"
    return int(done.results[0].value)
