"""Scalar constants and identities. What is undefined or poison in MLIR is left as it is."""

import math
import operator
from collections.abc import Callable
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import FloatAttr, IndexType, IntegerType, i1
from xdsl.ir import Attribute, Operation

from irlens.core.ir.folding.folder import FOLDS, Folder
from irlens.core.ir.semantics.constants import constant_of, integer_of, made_by
from irlens.core.ir.semantics.windows import Index
from irlens.core.support.rounding import ceil_div, truncating_div, truncating_rem

_DIVISIONS: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("divsi", "divui"), truncating_div),
    **dict.fromkeys(("ceildivsi", "ceildivui"), ceil_div),
    **dict.fromkeys(("remsi", "remui"), truncating_rem),
    "floordivsi": operator.floordiv,
}
_SHIFTS = {"shli": operator.lshift, "shrsi": operator.rshift, "shrui": operator.rshift}
_COMMUTATIVE: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "minsi": min,
    "minui": min,
    "maxsi": max,
    "maxui": max,
}
_INTEGER_OPS = {**_DIVISIONS, **_SHIFTS, **_COMMUTATIVE, "subi": operator.sub}
_NEUTRAL = {  # the right operand that gives the left one back
    **dict.fromkeys(("addi", "subi", "ori", "xori", "maxui", *_SHIFTS), 0),
    **dict.fromkeys(("muli", "divsi", "divui", "ceildivsi", "ceildivui", "floordivsi"), 1),
    **dict.fromkeys(("andi", "minui"), -1),
}
_ABSORBING = {("muli", 0): 0, ("andi", 0): 0, ("minui", 0): 0, ("ori", -1): -1, ("maxui", -1): -1}
_ABSORBING |= {("remsi", 1): 0, ("remui", 1): 0}
_IDEMPOTENT = ("andi", "ori", "minsi", "minui", "maxsi", "maxui")
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)
_INTEGER_PREDICATES = (operator.eq, operator.ne, *_ORDERINGS, *_ORDERINGS)  # the last four are unsigned
_FLOAT_PREDICATES = (operator.eq, operator.gt, operator.ge, operator.lt, operator.le, operator.ne)
_FLOAT_OPS = {  # with the right operand that gives the left one back
    "arith.addf": (operator.add, -0.0),
    "arith.subf": (operator.sub, 0.0),
    "arith.mulf": (operator.mul, 1.0),
    "arith.divf": (operator.truediv, 1.0),
}
_PLAIN_FLOATS = ("f16", "bf16", "f32", "f64")  # rounding a double's result once more is exact for these


def width_of(type: Attribute) -> int | None:
    return 64 if isinstance(type, IndexType) else type.bitwidth if isinstance(type, IntegerType) else None


def _signed(number: int, width: int) -> int:
    return (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def integer_result(name: str, op: Operation) -> Index | None:
    """What a binary op comes to, by the name that it has in this dialect."""
    (left, right), width = op.operands, width_of(op.results[0].type)
    if left is right and name in _IDEMPOTENT:
        return left
    if not width:
        return None
    if left is right and name in ("subi", "xori"):
        return 0
    a, b = integer_of(left), integer_of(right)
    if b is None:
        return None
    if a is None:
        return left if _NEUTRAL.get(name) == b else _ABSORBING.get((name, b))
    if name.endswith("ui"):
        a, b = a % (1 << width), b % (1 << width)
    if name in _SHIFTS and not 0 <= b < width:
        return None
    if name in _DIVISIONS and (b == 0 or (a, b) == (-(1 << width - 1), -1)):
        return None
    return _signed(_INTEGER_OPS[name](a, b), width)


@FOLDS.register(*(f"arith.{name}" for name in _INTEGER_OPS))
def _integer_op(op: Operation, folder: Folder) -> bool:
    name = op.name.removeprefix("arith.")
    if (result := integer_result(name, op)) is not None:
        return folder.replace(op, result)
    return (
        (name in _COMMUTATIVE and _constant_to_the_right(op)) or _cancel(op, folder) or _regroup(op, folder)
    )


def _constant_to_the_right(op: Operation) -> bool:
    left, right = op.operands
    if is_swapped := constant_of(left) is not None and constant_of(right) is None:
        op.operands = [right, left]
    return is_swapped


def _cancel(op: Operation, folder: Folder) -> bool:
    """`(a + b) - b` and `(a - b) + b`."""
    left, right = op.operands
    if op.name == "arith.subi" and (added := made_by(left, "arith.addi")) and right in added.operands:
        return folder.replace(op, added.lhs if added.rhs is right else added.rhs)
    for first, second in ((left, right), (right, left)) if op.name == "arith.addi" else ():
        if (taken := made_by(first, "arith.subi")) and taken.rhs is second:
            return folder.replace(op, taken.lhs)
    return False


def _regroup(op: Operation, folder: Folder) -> bool:
    """`(a + 1) + 2` and `(a * 2) * 3`. No promise about overflow survives that."""
    inner = made_by(op.operands[0], op.name) if op.name in ("arith.addi", "arith.muli") else None
    if inner is None:
        return False
    a, b = integer_of(inner.rhs), integer_of(op.operands[1])
    if a is None or b is None or not (width := width_of(type := op.results[0].type)):
        return False
    both = _signed(_COMMUTATIVE[op.name.removeprefix("arith.")](a, b), width)
    op.operands = [inner.lhs, folder.value(both, type)]
    op.properties["overflowFlags"] = arith.IntegerOverflowAttr("none")
    return True


@FOLDS.register("arith.cmpi")
def _compare_integers(op: arith.CmpiOp, folder: Folder) -> bool:
    predicate, width = op.predicate.value.data, width_of(op.lhs.type)
    a, b = (0, 0) if op.lhs is op.rhs else map(integer_of, op.operands)
    if a is None or b is None or not width:
        return False
    if predicate >= len(_INTEGER_PREDICATES) - len(_ORDERINGS):
        a, b = a % (1 << width), b % (1 << width)
    return folder.replace(op, int(_INTEGER_PREDICATES[predicate](a, b)))


@FOLDS.register("arith.select")
def _select(op: Operation, folder: Folder) -> bool:
    condition, first, second = op.operands
    truth = integer_of(condition)
    if truth is not None or first is second:
        return folder.replace(op, first if truth else second)
    is_condition = first.type == i1 and integer_of(first) and integer_of(second) == 0
    return bool(is_condition) and folder.replace(op, condition)


@FOLDS.register("arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui", "arith.trunci")
def integer_cast(op: Operation, folder: Folder) -> bool:
    source, result = op.operands[0], op.results[0]
    before, after = width_of(source.type), width_of(result.type)
    if not before or not after:
        return False
    if (number := integer_of(source)) is not None:
        is_unsigned = op.name.endswith(("ui", "castu"))
        return folder.replace(op, _signed(number % (1 << before) if is_unsigned else number, after))
    widened = made_by(source, "arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui")
    is_undone = widened and before >= after and widened.operands[0].type == result.type
    return bool(is_undone) and folder.replace(op, widened.operands[0])


def _float_of(op: Operation, number: int) -> float | None:
    constant = constant_of(op.operands[number])
    if not isinstance(constant, FloatAttr) or str(constant.type) not in _PLAIN_FLOATS:
        return None
    return constant.value.data if math.isfinite(constant.value.data) else None


def _replace_by_float(op: Operation, folder: Folder, number: float) -> bool:
    type: Any = op.results[0].type
    if str(type) not in _PLAIN_FLOATS:
        return False
    try:
        constant = FloatAttr(number, type)
    except OverflowError:
        return False
    return math.isfinite(constant.value.data) and folder.replace(op, folder.constant(constant))


@FOLDS.register(*_FLOAT_OPS)
def _float_op(op: Operation, folder: Folder) -> bool:
    (compute, neutral), a, b = _FLOAT_OPS[op.name], _float_of(op, 0), _float_of(op, 1)
    if b is not None and b.hex() == neutral.hex():
        return folder.replace(op, op.operands[0])
    if a is not None and b is not None and (b or op.name != "arith.divf"):
        return _replace_by_float(op, folder, compute(a, b))
    return op.name in ("arith.addf", "arith.mulf") and _constant_to_the_right(op)


@FOLDS.register("arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf")
def _float_extreme(op: Operation, folder: Folder) -> bool:
    (left, right), a, b = op.operands, _float_of(op, 0), _float_of(op, 1)
    if a is None or b is None or a == b:
        return left is right and folder.replace(op, left)
    return folder.replace(op, left if (a > b) == ("max" in op.name) else right)


@FOLDS.register("arith.cmpf")
def _compare_floats(op: arith.CmpfOp, folder: Folder) -> bool:
    """Without a NaN, the ordered predicates 1 to 6 are the unordered 8 to 13."""
    predicate, a, b = op.predicate.value.data, _float_of(op, 0), _float_of(op, 1)
    if a is None or b is None:
        return False
    holds = (
        predicate in (7, 15) if predicate in (0, 7, 14, 15) else _FLOAT_PREDICATES[predicate % 7 - 1](a, b)
    )
    return folder.replace(op, int(holds))


@FOLDS.register("arith.negf", "arith.extf")
def _unary_float(op: Operation, folder: Folder) -> bool:
    if (number := _float_of(op, 0)) is not None:
        return _replace_by_float(op, folder, -number if op.name == "arith.negf" else number)
    inner = made_by(op.operands[0], "arith.negf") if op.name == "arith.negf" else None
    return inner is not None and folder.replace(op, inner.operands[0])


@FOLDS.register("arith.sitofp")
def _to_float(op: Operation, folder: Folder) -> bool:
    number = integer_of(op.operands[0])
    return number is not None and abs(number) < 1 << 24 and _replace_by_float(op, folder, float(number))
