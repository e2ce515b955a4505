"""Which loads and stores of a parallel loop cannot race, and so need not be logged.

Logging takes longer than a scalar access does, and most loops plainly give each iteration its own elements.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.nesting import arguments_of
from irlens.core.ir.types import is_buffer
from irlens.core.simulator.memrefs import MemRef


class RaceGuards:
    """For an outermost parallel loop of a function, and the memrefs that it takes from outside."""

    def __init__(self, loop: Operation) -> None:
        self._uses = Counter[SSAValue]()  # less those that turn out to be loads and stores
        self._reaches_globals = False
        self._written: set[SSAValue] = set()
        self._own_axes: dict[SSAValue, dict[str, set[int]]] = defaultdict(dict)
        inside = set[SSAValue]()
        for op in loop.walk():
            self._reaches_globals |= is_call(op) or op_name(op).endswith(("get_global", "global.load"))
            inside.update(op.results, arguments_of(op))
            self._uses.update(each for each in op.operands if is_buffer(each.type) and each not in inside)
        self.memrefs = list(self._uses)

    def add(self, memref: SSAValue, indices: Sequence[str], variables: Sequence[str], writes: bool) -> None:
        """A load or a store. `variables` are those of the parallel loops around it, as in the code."""
        self._uses[memref] -= 1
        self._written |= {memref} if writes else set()
        known = self._own_axes[memref]
        for variable in variables:
            axes = {axis for axis, index in enumerate(indices) if index == variable}
            known[variable] = known.get(variable, axes) & axes

    def need_logs(self, given: Sequence[MemRef], is_nested: bool) -> list[bool]:
        """Called when the loop starts, since only then is it known which memrefs share a buffer."""
        if is_nested or self._reaches_globals:
            return [True] * len(given)
        sharing = defaultdict(list)
        for value, memref in zip(self.memrefs, given, strict=True):
            sharing[memref.allocation].append(value)
        return [not self._is_safe(sharing[memref.allocation]) for memref in given]

    def _is_safe(self, values: Sequence[SSAValue]) -> bool:
        if any(self._uses[each] for each in values):
            return False
        if self._written.isdisjoint(values):
            return True
        has_plain_layout = isinstance(getattr(values[0].type, "layout", None), NoneAttr)
        return len(values) == 1 and has_plain_layout and all(self._own_axes[values[0]].values())


def is_call(op: Operation) -> bool:
    return op.get_attr_or_prop("callee") is not None
