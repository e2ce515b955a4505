"""When two buffer values are the same elements, and when they may share some."""

import re

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.index_formulas import combine, difference
from irlens.core.ir.semantics.windows import Span, kept_dims, same_window, window_of
from irlens.core.ir.verbatim import TextAttr
from irlens.core.reading.traits import Traits, traits_of

_L1_SPACE = re.compile(r"^1(?: : \w+)?$|(?<![a-z0-9])(?:l1|workgroup)(?![a-z0-9])", re.IGNORECASE)


def names_l1(memory_space: Attribute) -> bool:
    """`1`, an `l1` attribute, or a GPU's workgroup memory."""
    spelled = memory_space.data.meaning if isinstance(memory_space, TextAttr) else str(memory_space)
    return bool(_L1_SPACE.search(spelled))


def root_of(buffer: SSAValue) -> SSAValue:
    """The buffer that this one is a view of."""
    while isinstance(buffer, OpResult) and not buffer.index and traits_of(buffer.op.name).view:
        buffer = buffer.owner.operands[0]
    return buffer


def same_view(first: SSAValue, second: SSAValue) -> bool:
    first, second = _uncast(first), _uncast(second)
    a, b = made_by(first, "memref.subview"), made_by(second, "memref.subview")
    if first is second or a is None or b is None:
        return first is second
    return kept_dims(a) == kept_dims(b) and same_window(window_of(a), window_of(b)) and _same_source(a, b)


def may_overlap(first: SSAValue, second: SSAValue) -> bool:
    """A function's arguments are taken to be separate buffers, as MLIR's own loop passes take them."""
    roots = root_of(first), root_of(second)
    if roots[0] is not roots[1]:
        owners = [root.owner for root in roots]
        if all(isinstance(op, Operation) and traits_of(op.name).storage == "global" for op in owners):
            return len({str(op.properties) for op in owners if isinstance(op, Operation)}) == 1
        return not all(map(_has_own_memory, roots))
    for a in _subviews_behind(first):
        for b in _subviews_behind(second):
            if _same_source(a, b) and any(map(_are_apart, window_of(a), window_of(b))):
                return False
    return True


def _are_apart(first: Span, second: Span) -> bool:
    """Only constant spans count, since the two may belong to different iterations."""
    a, b = first.formulas(), second.formulas()
    if not all(isinstance(each, int) for each in (*a, *b)):
        return False
    gaps = [
        difference(q[0], combine("+", p[0], combine("*", difference(p[1], 1), p[2])))
        for p, q in ((a, b), (b, a))
    ]
    return any(isinstance(gap, int) and gap > 0 for gap in gaps)


def _has_own_memory(root: SSAValue) -> bool:
    if isinstance(root.owner, Block):
        function = root.owner.parent_op()
        return bool(function and function.name == "func.func" and root.owner.prev_block is None)
    return _is_own(traits_of(root.owner.name))


def _is_own(traits: Traits) -> bool:
    """An op that frees a buffer, as a `realloc` does, may give the same memory back."""
    return traits.storage is not None and traits.effects is not None and not traits.effects.frees


def _uncast(buffer: SSAValue) -> SSAValue:
    while isinstance(buffer.owner, Operation) and traits_of(buffer.owner.name).view == "same":
        buffer = buffer.owner.operands[0]
    return buffer


def _subviews_behind(buffer: SSAValue) -> list[Operation]:
    op = made_by(_uncast(buffer), "memref.subview")
    return [op, *_subviews_behind(op.operands[0])] if op else []


def _same_source(first: Operation, second: Operation) -> bool:
    return same_view(first.operands[0], second.operands[0])
