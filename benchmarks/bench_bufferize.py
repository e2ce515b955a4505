"""The bufferization analysis against xDSL's parser, and against itself on ten times the ops."""

from collections.abc import Iterator
from functools import partial

from measure import Ratio, best_time
from xdsl.context import Context
from xdsl.dialects import builtin, func, tensor
from xdsl.parser import Parser

from irlens.core.bufferization.analysis import analysis_state
from irlens.core.ir.assembly.loader import load
from irlens.core.ir.bufferizable.options import WHOLE_PROGRAM

OPS = 2000
LONG, SHORT = "tensor<8xf32>", "tensor<4xf32>"


def _function(lines: list[str], result: str) -> str:
    body = "\n  ".join([*lines, f"func.return {result} : {LONG}"])
    return f"func.func @f(%t0: {LONG}, %x: f32, %i: index) -> {LONG} {{\n  {body}\n}}\n"


def in_place_chain(ops: int) -> str:
    """Every op works on one buffer: a slice is taken out, changed and put back, over and over."""
    lines = []
    for n in range(ops // 4):
        lines += [
            f"%s{n} = tensor.extract_slice %t{n}[{n % 5}] [4] [1] : {LONG} to {SHORT}",
            f"%u{n} = tensor.insert %x into %s{n}[%i] : {SHORT}",
            f"%w{n} = tensor.insert_slice %u{n} into %t{n}[{n % 5}] [4] [1] : {SHORT} into {LONG}",
            f"%t{n + 1} = tensor.insert %x into %w{n}[%i] : {LONG}",
        ]
    return _function(lines, f"%t{ops // 4}")


def shared_tensor(ops: int) -> str:
    """Every write is to one tensor that is read again, so each is a conflict."""
    lines = []
    for n in range(ops // 2):
        lines += [
            f"%u{n} = tensor.insert %x into %t0[%i] : {LONG}",
            f"%e{n} = tensor.extract %u{n}[%i] : {LONG}",
        ]
    return _function(lines, "%t0")


def _parse(text: str) -> None:
    context = Context()
    for dialect in (builtin.Builtin, func.Func, tensor.Tensor):
        context.load_dialect(dialect)
    Parser(context, text).parse_module()


def _analysis_time(text: str) -> float:
    program = load(text)
    return best_time(lambda: analysis_state(program, WHOLE_PROGRAM))


def measure() -> Iterator[Ratio]:
    for name, make in (("an in-place chain", in_place_chain), ("one shared tensor", shared_tensor)):
        text = make(OPS)
        small, parse = _analysis_time(text), best_time(partial(_parse, text))
        yield Ratio(f"bufferization analysis of {name}, 2,000 ops / a parse by xDSL", small, parse, 2)
        yield Ratio(
            f"bufferization analysis of {name}, 20,000 ops / 2,000", _analysis_time(make(10 * OPS)), small, 15
        )
