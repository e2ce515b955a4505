"""What a pass has touched, so that the rest need not be verified or printed again."""

from operator import attrgetter
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.ir.context import know_dialect
from irlens.core.ir.program import Program

_TYPE_OF = attrgetter("_type")


class Snapshot:
    def __init__(self, module: Operation) -> None:
        self._states: dict[Operation, tuple[Any, ...]] = {}  # inner ops first, as the parser makes them
        self._defined: list[SSAValue] = []
        self._add(module)

    def held(self) -> dict[Operation, tuple[Attribute, ...]]:
        """Each op's properties and attributes, and the types of the values that it uses and defines."""
        return {op: (*state[0].values(), *state[1].values(), *state[3]) for op, state in self._states.items()}

    def has_other_ops(self, earlier: "Snapshot") -> bool:
        """By their names and types, in order. If so, the two surely differ in their text."""
        pairs = zip(self._states.items(), earlier._states.items(), strict=True)
        return len(self._states) != len(earlier._states) or any(
            op.name != old.name or state[3] != was[3] for (op, state), (old, was) in pairs
        )

    def touched_since(self, earlier: "Snapshot") -> list[Operation]:
        """The ops that are new, changed or moved, and those around them; inner ones first."""
        touched, around = [], set[Operation | None]()
        for op, state in self._states.items():
            if state != earlier._states.get(op) or op in around:
                touched.append(op)
                around.add(op.parent_op())
        return touched

    def verify(self, program: Program, touched: list[Operation], earlier: "Snapshot") -> None:
        """Raises xDSL's `VerifyException`. An op that is no longer the same symbol concerns all its users."""
        if not touched:
            return
        for dialect in {op.name.partition(".")[0] for op in touched} - {"irlens"}:
            know_dialect(program.context, dialect)
        for op in touched if self._symbols() == earlier._symbols() else self._states:
            op.verify(verify_nested_ops=False)

    def order_uses(self) -> None:
        """Lists uses as the parser does, so that a pass's result does not depend on the module's past.

        This also drops the uses by ops that a pass has built or detached, and then left behind.
        """
        for value in self._defined:
            value.first_use = None
        for op in self._states:
            for value, use in zip(op._operands, op._operand_uses, strict=True):
                following = use._next_use = value.first_use  # as `add_use`
                use._prev_use, value.first_use = None, use
                if following is not None:
                    following._prev_use = use

    def _symbols(self) -> list[tuple[object, ...]]:
        return [(op, state[:2]) for op, state in self._states.items() if "sym_name" in state[0]]

    def _add(self, op: Operation) -> None:
        defined: tuple[SSAValue, ...] = op.results
        inside: list[object] = []  # each block, then its ops
        for region in op.regions:
            for block in region.blocks:
                defined += block._args
                inside.append(block)
                each = block._first_op
                while each is not None:
                    inside.append(each)
                    self._add(each)
                    each = each._next_op
        self._defined += defined
        values = op._operands + defined
        self._states[op] = (
            op.properties.copy(),
            op.attributes.copy(),
            op.location,
            tuple(map(_TYPE_OF, values)),
            op._next_op is None,
            values,
            op._successors,
            inside,
        )
