"""The loops of a text. The outline says where they are, and the loaded program how often they run."""

from dataclasses import dataclass
from functools import lru_cache

from xdsl.ir import Operation, SSAValue

from irlens.core.ir import live
from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.index_values import Count, trip_counts
from irlens.core.ir.semantics.structured import structured
from irlens.core.reading.kinds import LOOPS, PARALLEL_LOOPS, is_slice, may_loop
from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import ops_in
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.support.phrasing import format_shape


@dataclass(frozen=True, slots=True)
class NestedLoop:
    """A loop, or the implicit loops of one structured op."""

    op: Op
    depth: int
    trips: tuple[Count, ...]
    iterators: tuple[str, ...]  # "parallel", "reduction" or "sequential", for each of the trips

    @property
    def is_implicit(self) -> bool:
        return self.op.name not in LOOPS


class Nest:
    def __init__(self, text: str, function: str | None) -> None:
        self.outline = outline_of(text)
        self.ops = ops_in(self.outline, function)
        self.failure: Diagnostic | None = None
        self.loops: dict[Op, NestedLoop] = {}
        self._program = None
        candidates = [op for op in self.ops if may_loop(op)]
        try:
            self._program = (
                live.shared(text, function) if candidates or any(map(is_slice, self.ops)) else None
            )
        except InputError as error:
            self.failure = error.diagnostic
        for op in candidates:
            loaded = self.loaded(op)
            if op.name in LOOPS or loaded is None or structured(loaded):
                self.loops[op] = self._describe(op)

    def loaded(self, op: Op) -> Operation | None:
        """The op in the loaded program, if it is understood there."""
        found = self._program.op_at(op.index) if self._program else None
        return None if found is None or is_opaque(found) else found

    def name(self, value: SSAValue) -> str:
        return self._program.value_name(value) if self._program else ""

    def around(self, op: Op) -> list[NestedLoop]:
        """The loops that enclose an op, outermost first."""
        return [self.loops[outer] for outer in op.ancestors() if outer in self.loops][::-1]

    def _describe(self, op: Op) -> NestedLoop:
        loaded = self.loaded(op)
        trips = trip_counts(loaded) if loaded else None
        if trips is None:
            trips = (Count(),) if op.name in LOOPS else ()
        if loaded and (model := structured(loaded)):
            iterators = tuple(map(str, model.iterators))
        else:
            iterators = ("parallel" if op.name in PARALLEL_LOOPS else "sequential",) * len(trips)
        return NestedLoop(op, len(self.around(op)), trips, iterators)


@lru_cache(maxsize=2)
def nest_of(text: str, function: str | None) -> Nest:
    return Nest(text, function)


def format_counts(counts: tuple[Count, ...]) -> str:
    """`8×8`, `up to 4×8` where some vary, and `?` for one that has no known bound."""
    varies = any(count.exact is None and count.most is not None for count in counts)
    return "up to " * varies + format_shape(count.most for count in counts)
