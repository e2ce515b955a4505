"""What every part of the layout analysis asks about a text."""

from dataclasses import dataclass
from itertools import accumulate

from irlens.core.reading.outline import Op
from irlens.core.tenstorrent.decomposition import Decomposition, Request, decompose
from irlens.core.tenstorrent.flow import Conversion, Flow, Tensor
from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import (
    CPU_CALL_MARK,
    DEALLOCATIONS,
    EMPTIES,
    LAYOUT_OPS,
    RULE_ATTRIBUTE,
    TTIR_CAST,
    Move,
)
from irlens.core.tenstorrent.sizes import tensor_bytes
from irlens.core.tenstorrent.syntax import Rules

_NOT_WORK = {*LAYOUT_OPS, TTIR_CAST, *DEALLOCATIONS, *EMPTIES, "ttnn.get_device"}


@dataclass(frozen=True, slots=True)
class Hop:
    """One primitive step: an op of the text, or part of what an all-in-one op will become."""

    conversion: Conversion
    name: str
    source: TensorSpec
    result: TensorSpec
    is_preview: bool = False

    @property
    def bytes_moved(self) -> int:
        """Each step writes a whole new tensor, unless it has nothing to do."""
        return 0 if self.source == self.result else tensor_bytes(self.result)


class Context:
    def __init__(self, flow: Flow, rules: Rules | None = None) -> None:
        self.flow = flow
        self.rules: Rules = rules or flow.syntax.rules
        self._work_before = [0, *accumulate(op.name not in _NOT_WORK for op in flow.outline.ops)]

    def work_between(self, first: Op, last: Op) -> int:
        """How many ops between the two compute something."""
        return self._work_before[last.index] - self._work_before[first.index + 1]

    def is_beside_cpu_call(self, source: Tensor, result: Tensor) -> bool:
        users = self.flow.users(result)
        neighbours = [self.flow.producer(source), users[0] if len(users) == 1 else None]
        calls = (op for op in neighbours if op and op.name == "func.call")
        return any(CPU_CALL_MARK in key for op in calls for key in self.flow.attributes(op))

    def plan(self, source: Tensor, result: Tensor) -> Decomposition:
        """The primitive ops that would turn the one into the other."""
        beside_call = self.is_beside_cpu_call(source, result)
        return decompose(Request(source.real, result.real, beside_call, source.value.is_argument), self.rules)

    def needs_splitting(self, conversion: Conversion) -> bool:
        """For most of tt-mlir's history `to_layout` was the all-in-one op too, even if it only retiles."""
        if conversion.move is not Move.TO_LAYOUT:
            return conversion.move is Move.ALL_IN_ONE
        is_settled = RULE_ATTRIBUTE in self.flow.attributes(conversion.op)
        return not is_settled and len(self.plan(conversion.source, conversion.result).steps) > 1

    def hops(self, conversion: Conversion) -> list[Hop]:
        source, result = conversion.source, conversion.result
        steps = self.plan(source, result).steps if conversion.move is Move.ALL_IN_ONE else ()
        states = [source.real, *(step.result for step in steps)]
        previews = [Hop(conversion, str(s.name), states[n], s.result, True) for n, s in enumerate(steps)]
        return previews or [Hop(conversion, conversion.op.name, source.real, result.real)]
