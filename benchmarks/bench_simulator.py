"""The simulator beside xDSL's interpreter, and beside one NumPy call."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import IRLENS, Ratio, best_time, command_time
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, linalg, memref, scf
from xdsl.interpreter import Interpreter
from xdsl.interpreters import register_implementations
from xdsl.interpreters.shaped_array import ShapedArray
from xdsl.interpreters.utils.ptr import TypedPtr
from xdsl.parser import Parser

from irlens.core.ir.assembly.loader import load
from irlens.core.simulator.run import simulate_program
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import Engine, run_pipeline

THROUGH_L1 = "tile-linalg{sizes=256,256,0 loop=forall},tile-linalg{sizes=0,0,256},promote-to-l1"
ONE_CALL = """
import numpy as np
a, b, c = (np.random.default_rng(n).random((2048, 2048), np.float32) for n in range(3))
c += a @ b
"""


def matmul(size: int, *, as_loops: bool = False) -> str:
    matrix = f"memref<{size}x{size}xf32>"
    loops = f"""
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %n = arith.constant {size} : index
  scf.for %i = %0 to %n step %1 {{ scf.for %j = %0 to %n step %1 {{ scf.for %k = %0 to %n step %1 {{
    %x = memref.load %a[%i, %k] : {matrix}
    %y = memref.load %b[%k, %j] : {matrix}
    %z = memref.load %c[%i, %j] : {matrix}
    %product = arith.mulf %x, %y : f32
    %sum = arith.addf %z, %product : f32
    memref.store %sum, %c[%i, %j] : {matrix}
  }} }} }}"""
    body = loops if as_loops else f"linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {matrix})"
    return f"func.func @main(%a: {matrix}, %b: {matrix}, %c: {matrix}) {{\n{body}\nfunc.return\n}}"


def matrices(size: int) -> list[np.ndarray]:
    return [np.random.default_rng(seed).random((size, size), np.float32) for seed in range(3)]


def simulation_time(text: str, size: int) -> float:
    """Loading is left out on both sides; preparing the ops is not."""
    program, (a, b, c) = load(text), matrices(size)
    run = simulate_program(program, "main", inputs=[a, b, c])
    assert run.fault is None, run.fault
    np.testing.assert_allclose(run.written_arguments[0].value, c + a @ b, rtol=1e-4)
    return best_time(lambda: simulate_program(program, "main", inputs=[a, b, c]))


def interpreter_time(text: str, size: int) -> float:
    context = Context()
    for dialect in (builtin.Builtin, func.Func, arith.Arith, memref.MemRef, scf.Scf, linalg.Linalg):
        context.load_dialect(dialect)
    interpreter = Interpreter(Parser(context, text).parse_module())
    register_implementations(interpreter, context)
    arguments = [
        ShapedArray(TypedPtr.new_float32(each.ravel().tolist()), [size, size]) for each in matrices(size)
    ]
    return best_time(lambda: interpreter.call_op("main", tuple(arguments)), repeats=1)


def measure() -> Iterator[Ratio]:
    whole, loops = matmul(64), matmul(64, as_loops=True)
    references = interpreter_time(whole, 64), interpreter_time(loops, 64)
    yield Ratio("64³ matmul / xDSL's interpreter", simulation_time(whole, 64), references[0], 1 / 1000)
    yield Ratio(
        "64³ matmul as scalar loops / xDSL's interpreter", simulation_time(loops, 64), references[1], 1 / 50
    )

    timeline = run_pipeline(matmul(2048), parse_pipeline(THROUGH_L1), Engine())
    assert not any(step.failed for step in timeline.steps)
    a, b, _ = matrices(2048)
    ours = simulation_time(timeline.text(len(timeline.steps) - 1), 2048)
    yield Ratio("2048³ matmul through L1 / one NumPy call", ours, best_time(lambda: a @ b), 3)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matmul.mlir")
        path.write_text(matmul(2048))
        ours = command_time(*IRLENS, "run", str(path), "-p", THROUGH_L1)
    yield Ratio(
        "irlens run of the 2048³ matmul / a process with one NumPy call",
        ours,
        command_time(sys.executable, "-c", ONE_CALL),
        8,
    )
