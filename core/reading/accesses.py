"""The order of reads and writes through buffers."""

import re
from dataclasses import dataclass

from irlens.core.reading.kinds import LOOPS, role_of
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.traits import PURE, is_among, traits_of
from irlens.core.reading.values import Use, Value, values_of
from irlens.core.records.diagram import Role

_READS_ONLY = re.compile(r"\.(\w*load|gather|clone|return|\w*yield|br|cond_br)$")  # for unknown ops
_SEGMENTS = re.compile(r"operand_?[sS]egment_?[sS]izes\s*=\s*array<i32:\s*(\d{1,5})")
_OUTS = re.compile(r"\bouts\s*\(")
_LOOK_BACK = 32  # accesses of one buffer; keeps a long run of reads from costing quadratic time


def only_inspects(outline: Outline, op: Op) -> bool:
    """Whether it asks about a buffer, as `memref.dim` does, and needs nothing that is in it."""
    is_query = traits_of(op.name) is PURE and role_of(op.name) is not Role.VIEW
    return is_query and bool(values_of(outline).results[op.index])


def may_write(outline: Outline, use: Use) -> bool:
    """Whether the op may change this buffer. An op that is not known may."""
    op, operands = use.op, values_of(outline).operands[use.op.index]
    traits, position = traits_of(op.name), operands.index(use) if use in operands else -1
    if (effects := traits.effects) and not traits.only_on_values:
        changed = (effects.writes, effects.frees)
        return any(isinstance(each, str) or is_among(position, len(operands), each) for each in changed)
    if _READS_ONLY.search(op.name):
        return False
    if outs := _OUTS.search(outline.text, op.name_end, op.head_end):
        return use.start > outs.start()
    if traits.destination_style and operands:
        inputs = _SEGMENTS.search(outline.own_text(op))
        return use not in operands[: int(inputs[1]) if inputs else -1]
    return True


@dataclass(frozen=True, slots=True)
class Access:
    op: Op
    writes: bool


class Memory:
    """Fed with ops in the order of the text, it tells which earlier accesses each one follows."""

    def __init__(self) -> None:
        self._roots: dict[Value, Value] = {}
        self._accesses: dict[Value, list[Access]] = {}

    def add_view(self, view: Value, source: Value) -> None:
        self._roots[view] = self.root(source)

    def root(self, value: Value) -> Value:
        return self._roots.get(value, value)

    def record(self, value: Value, op: Op, writes: bool) -> None:
        accesses = self._accesses.setdefault(self.root(value), [])
        accesses.append(Access(op, writes))
        if len(accesses) > _LOOK_BACK:
            # Forget old reads first, so that the last write stays in sight.
            half = range(_LOOK_BACK // 2 + 1)
            del accesses[next((number for number in half if not accesses[number].writes), 0)]

    def before(self, value: Value, op: Op) -> tuple[list[Op], list[Op]]:
        """The writes that `op` may see, and the reads since then."""
        regions = {outer.parent: outer.block.region for outer in (op, *op.ancestors())}
        writers: list[Op] = []
        readers: list[Op] = []
        accesses = self._accesses.get(self.root(value), [])
        for access in reversed(accesses):
            inner, is_conditional = access.op, False
            while inner.parent is not None and inner.parent not in regions:
                inner = inner.parent
                is_conditional |= inner.name not in LOOPS
            owner = inner.parent
            if owner and owner.name not in LOOPS and regions[owner] is not inner.block.region:
                continue  # in the other branch
            if not access.writes:
                readers += [] if writers else [access.op]
            elif not any(writer.block is access.op.block for writer in writers):
                writers.append(access.op)
                if not is_conditional:
                    break
        return writers, readers
