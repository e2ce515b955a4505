"""When a tensor may be updated in place.

An array that is writeable belongs to one SSA value alone. An op that gives it a second name either has
its last use, or makes it read-only for good. So the last use of a writeable array may overwrite it.
"""

from typing import TypeVar

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.semantics.nesting import block_of
from irlens.core.reading.traits import Flow, OpsThat, traits_of
from irlens.core.simulator.elements import Array

Value = TypeVar("Value")

_RUNS_ONE_REGION_ONCE = OpsThat(lambda traits: traits.flow is Flow.CONDITION)


def shared(tensor: Value) -> Value:
    if isinstance(tensor, np.ndarray):  # one with a layout is never updated in place
        tensor.setflags(write=False)
    return tensor


def writable(tensor: Array) -> Array:
    return tensor if tensor.flags.writeable else tensor.copy()


class Uses:
    def __init__(self) -> None:
        self._positions: dict[Operation, int] = {}

    def is_last(self, op: Operation, value: SSAValue) -> bool:
        """Whether nothing can see the value once this op, which takes it once, has started."""
        home = block_of(value)
        holder = home.parent_op() if home else None
        if value.owner is home and holder and traits_of(holder.name).flow is Flow.FORALL:
            return False  # a shared output lives on through all iterations
        path = {op.parent: op}
        while op.parent is not home:
            parent = op.parent_op()
            if parent is None or parent.name not in _RUNS_ONE_REGION_ONCE:
                return False
            op = path[parent.parent] = parent
        return sum(not self._comes_before(use.operation, path) for use in value.uses) == 1

    def _comes_before(self, user: Operation, path: dict[Block | None, Operation]) -> bool:
        """Or is in another branch."""
        ancestor: Operation | None = user
        while ancestor is not None and ancestor.parent not in path:
            ancestor = ancestor.parent_op()
        if ancestor is None:
            return False
        rival = path[ancestor.parent]
        if ancestor is rival:
            return ancestor is not user and rival.name in _RUNS_ONE_REGION_ONCE
        return self._position(ancestor) < self._position(rival)

    def _position(self, op: Operation) -> int:
        if op not in self._positions and op.parent:
            self._positions.update((each, place) for place, each in enumerate(op.parent.ops))
        return self._positions[op]
