"""Stops a run where it overflows or makes poison, after which a pass is free to change its result."""

from collections.abc import Callable, Sequence
from operator import add, lshift, mul, sub
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.structured import structured
from irlens.core.simulator.elements import Array, Element, element_if_held, element_of
from irlens.core.simulator.memrefs import MemRef
from irlens.core.simulator.observer import Watch
from irlens.core.simulator.stop import Stop

Test = Callable[..., Any]

_EXACT: dict[str, Test] = {
    "arith.addi": add,
    "arith.subi": sub,
    "arith.muli": mul,
    "arith.shli": lshift,
    "arith.trunci": lambda x: x,
}
_LARGEST_INDEX = 2**31  # passes take arithmetic on indices never to wrap


def overflow_observer(op: Operation) -> Watch | None:
    if test := _poison_test(op):
        return Watch(lambda operands: _refuse(test(*map(np.asarray, operands))), None, ())
    made = [each for each in (*op.results, *own_effects(op).writes) if _is_float(each)]
    if not made or not op.operands or (op.regions and not structured(op)):
        return None
    floats = [place for place, each in enumerate(op.operands) if _is_float(each)]
    was_finite = [True]

    def before(operands: Sequence[Any]) -> None:
        was_finite[0] = not any(_has_infinity(operands[place]) for place in floats)

    return Watch(before, lambda values: _refuse(was_finite[0] and any(map(_has_infinity, values))), made)


def _refuse(overflows: Any) -> None:
    if np.any(overflows):
        raise Stop("undefined", "overflows")


def _is_float(value: SSAValue) -> bool:
    return (element := element_if_held(value.type)) is not None and element.is_float


def _has_infinity(value: Any) -> bool:
    return bool(np.isinf(value.array if isinstance(value, MemRef) else np.asarray(value)).any())


def _poison_test(op: Operation) -> Test | None:
    if not op.name.startswith(("arith.", "index.")) or not op.operands or not op.results:
        return None
    word = op.name.partition(".")[2]
    source, result = element_of(op.operands[0].type), element_of(op.results[0].type)
    flags = str(op.properties.get("overflowFlags", ""))
    if result.name == "index" and "cast" in word:
        return lambda x: abs(x.astype(float)) >= _LARGEST_INDEX
    if word in ("fptosi", "fptoui"):
        low, high = _range(result, signed=word == "fptosi")
        return lambda x: ~((x.astype(float) > low - 1) & (x.astype(float) < high))
    if word in ("divsi", "remsi", "ceildivsi", "floordivsi"):
        return lambda x, y: (x == _range(source, signed=True)[0]) & (y == -1)

    def test(*operands: Array) -> Any:
        if word.startswith(("shl", "shr")) and (source.unsigned(operands[1]) >= source.bits).any():
            return True
        return any(
            _wraps(_EXACT[op.name], operands, source, result, signed=flag == "nsw")
            for flag in ("nsw", "nuw")
            if flag in flags and op.name in _EXACT
        )

    return test if word.startswith(("shl", "shr")) or "nsw" in flags or "nuw" in flags else None


def _range(element: Element, signed: bool) -> tuple[int, int]:
    return (-(1 << element.bits - 1), 1 << element.bits - 1) if signed else (0, 1 << element.bits)


def _wraps(compute: Test, operands: Sequence[Array], source: Element, result: Element, signed: bool) -> bool:
    exact = compute(*((each if signed else source.unsigned(each)).astype(object) for each in operands))
    low, high = _range(result, signed)
    return bool(np.any((exact < low) | (exact >= high)))
