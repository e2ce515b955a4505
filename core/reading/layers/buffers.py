"""Which of a function's buffers an op reads and writes, counting all that is in its regions."""

from dataclasses import dataclass, field

from irlens.core.reading.accesses import may_write
from irlens.core.reading.kinds import role_of
from irlens.core.reading.layers.actions import Kind, action_of
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.records.diagram import Role

_OVERWRITING = (Kind.MOVE, Kind.ARITHMETIC, Kind.ACTIVATION, Kind.EMBEDDING)


@dataclass(slots=True)
class BufferUse:
    """Buffers go by the name of the value that they are all views of."""

    read: dict[str, None] = field(default_factory=dict)
    written: dict[str, None] = field(default_factory=dict)
    is_view: bool = False


class BufferUses:
    """Asked about the ops of a block in their order."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.values = outline, values_of(outline)
        self._roots: dict[Value, Value | None] = {}
        self._parts: set[Value] = set()

    def of(self, statement: Op) -> BufferUse | None:
        found = BufferUse()
        for op in self.outline.subtree(statement):
            uses = [use for use in self.values.operands[op.index] if self._root(use.value)]
            results = self.values.results[op.index]
            if uses and results and role_of(op.name) is Role.VIEW and self._root(results[0]):
                self._roots[results[0]] = self._root(uses[0].value)
                if op is statement:
                    found.is_view = True
                    if op.name.endswith("subview") or uses[0].value in self._parts:
                        self._parts.add(results[0])
                continue
            for use in uses:
                name = (self._root(use.value) or use.value).name.partition("#")[0]
                writes = may_write(self.outline, use)
                reads = not writes or use.value in self._parts or self._accumulates(op)
                if reads and name not in found.written:
                    found.read[name] = None
                if writes:
                    found.written[name] = None
        return found if found.read or found.written or found.is_view else None

    def _accumulates(self, op: Op) -> bool:
        """Whether what it writes may depend on what was there."""
        if op.name.endswith(".store"):
            return False
        return action_of(self.outline, op, self.outline.subtree(op)[1:]).kind not in _OVERWRITING

    def _root(self, value: Value) -> Value | None:
        if value not in self._roots:
            self._roots[value] = value if (type_of(self.outline, value) or "").startswith("memref") else None
        return self._roots[value]
