"""Builds an xDSL module from any MLIR text. Ops that the engine cannot take become opaque."""

import sys

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.traits import IsTerminator, NoTerminator
from xdsl.utils.exceptions import DiagnosticException, ParseError

from irlens.core.ir.assembly.causes import XDSL_FAILURES, cause_of
from irlens.core.ir.assembly.parser import MAX_DEPTH, OpParser
from irlens.core.ir.assembly.screening import screen
from irlens.core.ir.assembly.syntax import SYNTAX, InvalidOp
from irlens.core.ir.context import new_context
from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.program import Program
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import bare_symbol, functions, is_function, symbol_of
from irlens.core.reading.tokens import ANY_SYMBOL
from irlens.core.reading.weights import Weights, weights_of
from irlens.core.records.source import InputError
from irlens.core.support.collector import collector_paused

__all__ = ["Program", "load"]

_FRAMES_FOR_EACH_LEVEL = 24
_LOWERED_EXECUTABLES = ("stream.executable", "hal.executable")


def load(text: str, function: str | None = None, *, kernels: bool = True) -> Program:
    """With `function`, the functions and globals that it does not need are left out.

    Without `kernels`, so are the functions in IREE's executables from Stream on, which cannot run, and
    which hold most of a late dump's ops.
    """
    weights = weights_of(text)
    outline = outline_of(weights.abridged)
    # Not restored: whoever walks, clones or prints the module goes as deep.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_FOR_EACH_LEVEL))
    screen(outline)
    skipped = left_out(text, function, kernels)
    reasons: dict[int, str] = {}
    with collector_paused():
        while True:
            program = _parse(outline, weights, skipped, reasons)
            if not (rejected := _rejected_ops(program)):
                return program
            reasons |= rejected


def left_out(text: str, function: str | None, kernels: bool) -> frozenset[int]:
    """The ops that `load` skips, by their indices."""
    outline = outline_of(weights_of(text).abridged)
    unneeded = _not_needed(outline, function) if function is not None and not outline.faults else ()
    return frozenset([*unneeded, *(() if kernels else _kernels(outline, function))])


def _parse(outline: Outline, weights: Weights, skipped: frozenset[int], reasons: dict[int, str]) -> Program:
    context = new_context()
    try:
        parser = OpParser(context, outline, weights, set(skipped), reasons)
        ops = parser.parse_top()
    except ParseError as error:
        raise InputError(cause_of(error), *outline.position(error.span.start)) from None
    except RecursionError:
        place = outline.position(parser.pos)
        raise InputError("an attribute or a type is nested too deeply", *place) from None
    module = ops[0] if len(ops) == 1 and isinstance(ops[0], ModuleOp) else ModuleOp(ops)
    return Program(module, context, outline, parser.source)


def _rejected_ops(program: Program) -> dict[int, str]:
    """Why each op that fails verification has to be opaque. One that is surely wrong is an error."""
    rejected = {}
    for index, op in program.source.ops.items():
        if is_opaque(op):
            continue
        try:
            op.verify_()
            _check_terminators(op)
        except InvalidOp as error:
            raise InputError.at(program.site(error.op) or program.site(op), str(error)) from None
        except (*XDSL_FAILURES, DiagnosticException) as error:
            rejected[index] = f"irlens does not support this use of it ({cause_of(error)})"
    return rejected


def _check_terminators(op: Operation) -> None:
    for region in op.regions:
        for block in () if op.has_trait(NoTerminator) else region.blocks:
            last = block.last_op
            if last is None or not (is_opaque(last) or last.has_trait(IsTerminator)):
                if SYNTAX.get(op.name) and (last is None or SYNTAX.get(last.name)):
                    raise InvalidOp(op, "has a block that does not end with a terminator")
                raise ValueError("a block has no terminator")


def _kernels(outline: Outline, but: str | None) -> set[int]:
    wanted = functions(outline, but) if but is not None else []
    return {
        op.index
        for op in functions(outline)
        if op not in wanted and any(each.name in _LOWERED_EXECUTABLES for each in op.ancestors())
    }


def _not_needed(outline: Outline, function: str) -> set[int]:
    wanted = functions(outline, function)
    optional: dict[str, list[Op]] = {}
    for op in outline.ops:
        if is_function(op) or op.name.endswith(".global"):
            if symbol := symbol_of(outline, op):
                optional.setdefault(symbol, []).append(op)
            else:
                wanted.append(op)  # an initializer
    kept: set[Op] = set()
    while wanted:
        op = wanted.pop()
        kept.update((op, *op.ancestors()))
        for reference in ANY_SYMBOL.findall(outline.text, op.start, op.end):
            wanted += optional.pop(bare_symbol(reference), ())
    return {op.index for ops in optional.values() for op in ops if op not in kept}
