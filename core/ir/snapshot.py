"""What a pass has touched, so that the rest need not be verified or printed again."""

from typing import Any

from xdsl.ir import Operation

from irlens.core.ir.context import know_dialect
from irlens.core.ir.program import Program


class Snapshot:
    def __init__(self, program: Program) -> None:
        self._states = {op: _state(op) for op in program.module.walk(region_first=True)}
        self.op_names = [op.name for op in self._states]

    def touched_since(self, earlier: "Snapshot") -> list[Operation]:
        """The ops that are new, changed or moved, and those around them; inner ones first."""
        touched: dict[Operation | None, bool] = {}
        for op, state in self._states.items():
            if touched.pop(op, False) or state != earlier._states.get(op):
                touched[op] = touched[op.parent_op()] = True
        return [op for op in self._states if op in touched]

    def verify(self, program: Program, touched: list[Operation], earlier: "Snapshot") -> None:
        """Raises xDSL's `VerifyException`. An op that is no longer the same symbol concerns all its users."""
        for dialect in {op.name.partition(".")[0] for op in touched} - {"irlens"}:
            know_dialect(program.context, dialect)
        for op in touched if self._symbols() == earlier._symbols() else self._states:
            op.verify(verify_nested_ops=False)

    def _symbols(self) -> list[tuple[object, ...]]:
        return [(op, state[:2]) for op, state in self._states.items() if "sym_name" in state[0]]


def _state(op: Operation) -> tuple[Any, ...]:
    blocks = [block for region in op.regions for block in region.blocks]
    values = (*op._operands, *op.results, *(argument for block in blocks for argument in block.args))
    return (
        dict(op.properties),
        dict(op.attributes),
        op.location,
        op.next_op is None,
        values,
        tuple([value.type for value in values]),
        op._successors,
        [(block, list(block.ops)) for block in blocks],
    )
