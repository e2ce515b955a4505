"""Ops that treat each element alike. One kernel serves scalars, tensors, vectors and linalg bodies."""

from array import array
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from xdsl.ir import Operation

from irlens.core.simulator.code import EXECUTION, Code
from irlens.core.simulator.elements import Array, Element, Scalar, as_scalar, element_of, is_scalar
from irlens.core.simulator.stop import UNKNOWN
from irlens.core.support.op_table import OpTable

Kernel = Callable[..., Any]
KernelMaker = Callable[[Operation], Kernel]
Inline = str | Callable[[Operation], str | None] | None

# A kernel takes arrays that broadcast against each other, and returns its results in their own types.
KERNELS = OpTable[KernelMaker]("execute")


def elementwise(
    *names: str, inline: Inline = None, exact: bool = False
) -> Callable[[KernelMaker], KernelMaker]:
    """Registers a maker of kernels.

    `inline` is a Python expression of `{0}`, `{1}`… that is faster on scalars. Its value is wrapped or
    rounded to the result's type, unless it is `exact`.
    """

    def register(make: KernelMaker) -> KernelMaker:
        def emit(code: Code, op: Operation) -> None:
            if not all(is_scalar(value.type) for value in (*op.operands, *op.results)):
                _emit_on_arrays(code, op, make(op))
                return
            with nullcontext() if code.machine.values else _unless_unknown(code, op):
                expression = inline(op) if callable(inline) else inline
                if expression is None or not _emit_inline(code, op, expression, exact):
                    _emit_on_scalars(code, op, make(op))

        KERNELS.register(*names)(make)
        EXECUTION.register(*names)(emit)
        return make

    return register


def types_of(op: Operation) -> tuple[Element, Element]:
    """The element types of the first operand and of the first result."""
    return element_of(op.operands[0].type), element_of(op.results[0].type)


def float_kernel(op: Operation, function: Kernel) -> Kernel:
    """Narrow floats are computed in f32, and rounded once."""
    result = element_of(op.results[0].type)
    if result.bits >= 32:
        return function
    return lambda *values: result.array(function(*(value.astype(np.float32) for value in values)))


def integer_kernel(op: Operation, function: Kernel, *, unsigned: bool = False) -> Kernel:
    source, result = types_of(op)
    if result.is_native and not unsigned:
        return lambda *values: result.array(function(*values))
    read = source.unsigned if unsigned else source.signed
    return lambda *values: result.wrap(function(*map(read, values)))


def _unless_unknown(code: Code, op: Operation) -> AbstractContextManager[None]:
    unknown = code.bind(UNKNOWN)
    with code.under(f"if {' or '.join(f'{name} is {unknown}' for name in code.names(op.operands))}:"):
        code.assign(code.names(op.results), [unknown] * len(op.results))
    return code.under("else:")


def _emit_inline(code: Code, op: Operation, expression: str, exact: bool) -> bool:
    target, result = code.name(op.results[0]), element_of(op.results[0].type)
    value = expression.format(*code.names(op.operands))
    if exact or result.name == "f64":
        code.line(f"{target} = {value}")
    elif result.name == "f32":
        cell = code.bind(array("f", [0]))  # storing into it rounds
        code.line(f"{cell}[0] = {value}; {target} = {cell}[0]")
    elif result.is_float:
        code.line(f"{target} = float({code.bind(result.dtype.type)}({value}))")
    elif result.dtype.kind in "ub":
        return False
    else:
        half = 1 << (result.bits - 1)
        code.line(f"{target} = {value}")
        code.line(
            f"if not {-half} <= {target} < {half}: {target} = ({target} + {half}) % {2 * half} - {half}"
        )
    return True


def _emit_on_scalars(code: Code, op: Operation, kernel: Kernel) -> None:
    types = [element_of(operand.type) for operand in op.operands]

    def run(*scalars: Scalar) -> object:
        results = kernel(*map(Element.array, types, scalars))
        return list(map(as_scalar, results)) if is_many else as_scalar(results)

    is_many = len(op.results) > 1
    code.call(op, run)


def _emit_on_arrays(code: Code, op: Operation, kernel: Kernel) -> None:
    types = [element_of(operand.type) for operand in op.operands]
    results = [element_of(result.type) for result in op.results]

    def run(*values: Array | Scalar) -> Array | list[Array]:
        computed = kernel(*map(Element.array, types, values))
        return list(map(Element.array, results, computed)) if len(results) > 1 else results[0].array(computed)

    code.call(op, run)
