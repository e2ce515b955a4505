"""The first op of a step whose values differ from those of its counterpart in the step before."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from irlens.core.ir.program import Program
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.types import is_buffer
from irlens.core.reading.changes.matching import match_ops
from irlens.core.simulator.elements import Array, element_of
from irlens.core.simulator.memrefs import MemRef
from irlens.core.simulator.observer import Watch
from irlens.core.simulator.stop import Stop

_MOST_BYTES = 1 << 30

Differ = Callable[[Array, Array], bool]


class Values:
    """An observer that keeps what each op made or wrote, the first time that it ran."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.by_op: dict[Operation, list[Array]] = {}  # in the order of running
        self._bytes = 0

    def __call__(self, op: Operation) -> Watch | None:
        if any(
            each.regions and not each.get_attr_or_prop("sym_name") and each.parent for each in ancestors(op)
        ):
            return None  # it may run many times, and in another order after the pass
        values = [each for each in op.results if not is_buffer(each.type)] or _written(op)
        try:
            elements = [element_of(each.type) for each in values]
        except Stop:
            return None

        def keep(held: Sequence[Any]) -> None:
            if op not in self.by_op and self._bytes < _MOST_BYTES:
                contents = (each.array if isinstance(each, MemRef) else each for each in held)
                self.by_op[op] = [np.array(each, e.dtype) for each, e in zip(contents, elements, strict=True)]
                self._bytes += sum(each.nbytes for each in self.by_op[op])

        return Watch(None, keep, values) if values else None

    def of(self, value: SSAValue) -> Array | None:
        if not isinstance(value, OpResult) or any(is_buffer(each.type) for each in value.op.results):
            return None
        return self.by_op[value.op][value.index] if value.op in self.by_op else None


def _written(op: Operation) -> list[SSAValue]:
    """The buffers from outside it that the op writes, itself or in its regions."""
    written = dict.fromkeys(buffer for inner in op.walk() for buffer in own_effects(inner).writes)
    return [each for each in written if is_buffer(each.type) and not op.is_ancestor(each.owner)]


def first_different_op(
    before: Values, after: Values, differ: Differ, ends: tuple[Operation, Operation]
) -> Operation | None:
    """`ends` are the two returns. None where no ops can be matched."""
    matches = match_ops(before.program.outline.text, after.program.outline.text).backward

    def differs(old: Array | None, new: Array | None) -> bool:
        return old is not None and new is not None and old.shape == new.shape and differ(old, new)

    pair = ends
    for op, values in after.by_op.items():
        site = after.program.site(op)
        match = matches.get(site.op) if site else None
        partner = before.program.op_at(match.before) if match and not match.guessed else None
        if partner and any(map(differs, before.by_op.get(partner, ()), values)):
            pair = partner, op
            break
    # An op that the pass replaced has no match, but its users lead back to it.
    while len(pair[0].operands) == len(pair[1].operands):
        operands = zip(pair[0].operands, pair[1].operands, strict=True)
        differing = ((a.owner, b.owner) for a, b in operands if differs(before.of(a), after.of(b)))
        old, new = next(differing, (None, None))
        if not isinstance(old, Operation) or not isinstance(new, Operation):
            break
        pair = old, new
    return None if pair is ends else pair[1]
