"""The arith dialect, and the kernels that the index dialect shares with it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.ir import Operation

from irlens.core.dialects.arith.ops import FLOAT_PREDICATES, INTEGER_PREDICATES
from irlens.core.ir.attributes import attribute, numbers_of
from irlens.core.ir.semantics.constants import CONSTANTS
from irlens.core.simulator.code import EXECUTION, ONLY_MAKES_VALUES, QUIETS_NAN, Code
from irlens.core.simulator.elements import Array, Element, element_of, is_scalar, read_constant
from irlens.core.simulator.emitting.combiners import KIND_OF_OP, maximum, minimum
from irlens.core.simulator.emitting.elementwise import (
    KERNELS,
    Inline,
    Kernel,
    KernelMaker,
    elementwise,
    float_kernel,
    integer_kernel,
    types_of,
)
from irlens.core.simulator.stop import UNKNOWN, Stop, unsupported
from irlens.core.simulator.weights import constant_value

ONLY_MAKES_VALUES.register("arith.*")(True)
for _name in ("addf", "addi", "mulf", "muli", "andi", "ori", "xori"):
    KIND_OF_OP.register(f"arith.{_name}")(_name[:-1])
for _name in (extreme + how for extreme in ("min", "max") for how in ("si", "ui", "numf", "imumf")):
    KIND_OF_OP.register(f"arith.{_name}")(_name)
QUIETS_NAN.register("arith.addf", "arith.subf", "arith.mulf")(True)

_AS_IN_PYTHON = ("oeq", "olt", "ole", "ogt", "oge", "une")
_COMPARISONS: dict[str, tuple[Kernel, str]] = {
    "eq": (np.equal, "=="),
    "ne": (np.not_equal, "!="),
    "lt": (np.less, "<"),
    "le": (np.less_equal, "<="),
    "gt": (np.greater, ">"),
    "ge": (np.greater_equal, ">="),
}


@EXECUTION.register(*CONSTANTS)
def _constant(code: Code, op: Operation) -> None:
    value = constant_value(code.machine, attribute(op, "value"))
    code.assign(code.names(op.results), [code.bind(value)])


@KERNELS.register(*CONSTANTS)
def _constant_kernel(op: Operation) -> Kernel:
    value = element_of(op.results[0].type).array(read_constant(attribute(op, "value")))
    return lambda: value


def _divisor(value: Array) -> Array:
    if not np.all(value):
        raise Stop("undefined", "divides by zero")
    return value


def _truncating_remainder(left: Array, right: Array) -> Array:
    if left.dtype.kind != "O":
        return np.fmod(left, _divisor(right))
    return np.sign(left) * (abs(left) % abs(_divisor(right)))


def _ceiling_quotient(left: Array, right: Array) -> Any:
    return left // _divisor(right) + np.asarray(left % right != 0).astype(left.dtype)


def _shift_left(value: Array, amount: Array) -> Any:
    # An amount past the width is poison, but must not make a Python integer without end.
    return value << (amount % 8192 if amount.dtype.kind == "O" else amount)


def _unless_boolean(expression: str) -> Inline:
    """As a signed number, i1's true is -1, which an expression on 0 and 1 would miss."""
    return lambda op: expression if types_of(op)[0].bits > 1 else None


def _integer(name: str, function: Kernel, inline: Inline = None, *, unsigned: bool = False) -> None:
    """The index dialect has the same op, without the `i` at the end of its name."""
    exact = name in ("andi", "ori", "xori", "minsi", "maxsi")
    register = elementwise(f"arith.{name}", f"index.{name[:-1]}", inline=inline, exact=exact)
    register(lambda op: integer_kernel(op, function, unsigned=unsigned))


_integer("addi", np.add, "{0} + {1}")
_integer("subi", np.subtract, "{0} - {1}")
_integer("muli", np.multiply, "{0} * {1}")
_integer("andi", np.bitwise_and, "{0} & {1}")
_integer("ori", np.bitwise_or, "{0} | {1}")
_integer("xori", np.bitwise_xor, "{0} ^ {1}")
_integer("minsi", np.minimum, _unless_boolean("{0} if {0} < {1} else {1}"))
_integer("maxsi", np.maximum, _unless_boolean("{0} if {0} > {1} else {1}"))
_integer("minui", np.minimum, unsigned=True)
_integer("maxui", np.maximum, unsigned=True)
_integer("shli", _shift_left, unsigned=True)
_integer("shrsi", np.right_shift)
_integer("shrui", np.right_shift, unsigned=True)
_integer("divui", lambda a, b: a // _divisor(b), unsigned=True)
_integer("remui", lambda a, b: a % _divisor(b), unsigned=True)
_integer("ceildivui", _ceiling_quotient, unsigned=True)
_integer("ceildivsi", _ceiling_quotient, "-(-{0} // {1})")
_integer("floordivsi", lambda a, b: a // _divisor(b), "{0} // {1}")
_integer("remsi", _truncating_remainder, "{0} % abs({1}) if {0} >= 0 else -(-{0} % abs({1}))")
_integer(
    "divsi",
    lambda a, b: (a - _truncating_remainder(a, b)) // b,
    "{0} // {1} if ({0} ^ {1}) >= 0 else -(-{0} // {1})",
)


def _extended(function: Kernel, read: Callable[[Element, Array], Array]) -> KernelMaker:
    """Both halves of a result that needs up to twice the width."""

    def make(op: Operation) -> Kernel:
        low, high = (element_of(result.type) for result in op.results)
        wide_type = object if low.bits > 31 else np.int64

        def run(*values: Array) -> tuple[Array, Array]:
            wide = function(*(read(low, value).astype(wide_type) for value in values))
            return low.wrap(wide), high.wrap(wide >> low.bits)

        return run

    return make


elementwise("arith.addui_extended")(_extended(np.add, Element.unsigned))
elementwise("arith.mului_extended")(_extended(np.multiply, Element.unsigned))
elementwise("arith.mulsi_extended")(_extended(np.multiply, Element.signed))


def _float(name: str, function: Kernel, inline: Inline = None) -> None:
    elementwise(f"arith.{name}", inline=inline)(lambda op: float_kernel(op, function))


_float("addf", np.add, "{0} + {1}")
_float("subf", np.subtract, "{0} - {1}")
_float("mulf", np.multiply, "{0} * {1}")
elementwise("arith.negf", inline="-{0}", exact=True)(lambda op: np.negative)
# Python refuses to divide by zero, and shows the sign of one only in its text.
_float("divf", np.divide, "{0} / {1} if {1} else {0} * (-1e999 if str({1})[0] == '-' else 1e999)")
_float("remf", np.fmod)
_float(
    "maximumf",
    maximum,
    "{0} if {0} > {1} or {0} == {1} != 0 else {1} if {1} > {0} else {0} + {1}",  # the sum settles NaN and ±0
)
_float(
    "minimumf",
    minimum,
    "{0} if {0} < {1} or {0} == {1} != 0 else {1} if {1} < {0} else -(-{0} - {1})",
)
_float("maxnumf", np.fmax)
_float("minnumf", np.fmin)


def integer_comparison(op: Operation, predicate: str) -> Kernel:
    source, compare = types_of(op)[0], _COMPARISONS[predicate[-2:]][0]
    read = source.unsigned if predicate[0] == "u" else source.signed
    return lambda left, right: compare(read(left), read(right))


def _inline_comparison(op: Operation) -> str | None:
    predicate, bits = INTEGER_PREDICATES[numbers_of(op, "predicate")], types_of(op)[0].bits
    symbol = _COMPARISONS[predicate[-2:]][1]
    if predicate[0] == "u":
        return f"{{0}} % {1 << bits} {symbol} {{1}} % {1 << bits}"
    return f"{{0}} {symbol} {{1}}" if bits > 1 else None


@elementwise("arith.cmpi", inline=_inline_comparison, exact=True)
def _compare_integers(op: Operation) -> Kernel:
    return integer_comparison(op, INTEGER_PREDICATES[numbers_of(op, "predicate")])


def _inline_float_comparison(op: Operation) -> str | None:
    predicate = FLOAT_PREDICATES[numbers_of(op, "predicate")]
    return f"{{0}} {_COMPARISONS[predicate[1:]][1]} {{1}}" if predicate in _AS_IN_PYTHON else None


@elementwise("arith.cmpf", inline=_inline_float_comparison, exact=True)
def _compare_floats(op: Operation) -> Kernel:
    predicate = FLOAT_PREDICATES[numbers_of(op, "predicate")]
    if predicate in _AS_IN_PYTHON:
        return _COMPARISONS[predicate[1:]][0]

    def compare(left: Array, right: Array) -> Any:
        unordered = np.isnan(left) | np.isnan(right)
        if predicate[1:] not in _COMPARISONS:
            return np.where(unordered, predicate in ("uno", "true"), predicate in ("ord", "true"))
        return np.where(unordered, predicate[0] == "u", _COMPARISONS[predicate[1:]][0](left, right))

    return compare


KERNELS.register("arith.select")(lambda op: np.where)


@EXECUTION.register("arith.select")
def _select(code: Code, op: Operation) -> None:
    """A scalar condition chooses between whole values of any type."""
    condition, *choices = op.operands
    if not is_scalar(condition.type):
        code.call(op, np.where, code.names(op.operands))
        return
    (first, second), holds = code.kept(op, choices), code.name(condition)
    chosen = f"{first} if {holds} else {second}"
    if not code.machine.values and is_scalar(op.results[0].type):
        chosen = f"{holds} if {holds} is {code.bind(UNKNOWN)} else {chosen}"
    code.assign(code.names(op.results), [chosen])


@elementwise("arith.extsi", "arith.trunci", "arith.index_cast", "index.casts", inline=_unless_boolean("{0}"))
def _resize_signed(op: Operation) -> Kernel:
    source, result = types_of(op)
    return lambda value: result.wrap(source.signed(value))


@elementwise("arith.extui", "arith.index_castui", "index.castu")
def _resize_unsigned(op: Operation) -> Kernel:
    source, result = types_of(op)
    return lambda value: result.wrap(source.unsigned(value))


@elementwise(
    "arith.extf",
    "arith.truncf",
    "arith.convertf",
    inline=lambda op: None if op.properties.get("roundingmode") else "{0}",
)
def _resize_float(op: Operation) -> Kernel:
    if numbers_of(op, "roundingmode"):
        raise unsupported("only rounding to the nearest even number is simulated")
    return types_of(op)[1].array


@elementwise("arith.sitofp", "arith.uitofp")
def _to_float(op: Operation) -> Kernel:
    source, result = types_of(op)
    read = source.unsigned if op.name == "arith.uitofp" else source.signed
    is_direct = result.bits >= 32 and source.bits <= 64
    return lambda value: result.array(read(value) if is_direct else read(value).astype(np.float64))


@elementwise("arith.fptosi", "arith.fptoui")
def _to_integer(op: Operation) -> Kernel:
    result = types_of(op)[1]
    if result.bits > 64:
        return lambda value: result.wrap(np.frompyfunc(int, 1, 1)(np.nan_to_num(value.astype(np.float64))))
    wide = np.uint64 if op.name == "arith.fptoui" else np.int64
    return lambda value: result.wrap(value.astype(wide))


@elementwise("arith.bitcast")
def _bitcast(op: Operation) -> Kernel:
    dtype = types_of(op)[1].dtype
    return lambda value: value.view(dtype)
