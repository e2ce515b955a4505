"""Notices arithmetic on integers that were never written. Unlike a NaN, their mark would not survive it."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from xdsl.dialects.builtin import IntegerType, VectorType
from xdsl.ir import Operation, SSAValue
from xdsl.utils.type import get_element_type_or_self as element_type

from irlens.core.ir.semantics.structured import structured
from irlens.core.reading.traits import traits_of
from irlens.core.simulator.elements import Element, element_of, is_scalar
from irlens.core.simulator.memrefs import MemRef, Shaped

if TYPE_CHECKING:
    from irlens.core.simulator.code import Code

_RARE_BITS = 32  # so many bits of the mark are no accident


def watch(code: "Code", op: Operation) -> None:
    """Writes a test of each integer operand that the op computes with."""
    for value in _computed_with(op):
        if not isinstance(element_type(value.type), IntegerType):
            continue
        element, name = element_of(value.type), code.name(value)
        if not is_scalar(value.type):
            is_vector = isinstance(value.type, VectorType)  # its masked lanes may hold the mark in vain
            test = f"{code.bind(partial(_is_marked, element, is_vector))}({name})"
        elif element.bits >= _RARE_BITS:
            test = f"{name} == {code.bind(element.unwritten.item())}"
        else:
            continue
        code.line(f"if {test}: {code.bind(partial(_warn, code, op, value))}()")


def _computed_with(op: Operation) -> Iterator[SSAValue]:
    if traits_of(op.name).is_arithmetic:
        for value in op.operands:
            if not isinstance(value.owner, Operation) or not traits_of(value.owner.name).is_arithmetic:
                yield value
    elif model := structured(op):
        for value, argument in zip(op.operands, model.body.args, strict=True):
            users = (use.operation for use in argument.uses)
            if any(each is not model.body.last_op and not traits_of(each.name).selects for each in users):
                yield value


def _is_marked(element: Element, needs_all: bool, value: Shaped) -> bool:
    array, mark = value.array if isinstance(value, MemRef) else value, element.unwritten
    if np.may_share_memory(array, mark):
        return True
    if element.bits >= _RARE_BITS and not needs_all:
        return bool((array == mark).any())
    is_telling = element.bits >= 8 and array.size * element.bits >= _RARE_BITS
    return bool(is_telling and array.flat[0] == mark and (array == mark).all())


def _warn(code: "Code", op: Operation, value: SSAValue) -> None:
    name = code.machine.program.value_name(value)
    code.machine.report(op, f"{op.name} computes with {name}, from memory that was never written", "warning")
