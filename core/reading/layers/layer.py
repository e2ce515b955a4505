"""A layer: some of a function's ops, under a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from irlens.core.reading.kinds import LOOPS
from irlens.core.reading.layers.actions import Kind
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.units import Unit, summary


@dataclass(eq=False, repr=False)
class Layer:
    """A run is a layer too: its children are its repeats. What is inside is worked out on demand."""

    name: str
    units: list[Unit]
    split: Callable[[], Sequence[Layer]] = field(default=tuple)
    repeats: int = 1
    is_block: bool = False  # whether it is a whole that a model is built of, such as a residual block
    is_named: bool = False  # whether the name is the exporter's
    differs: str = ""  # from the blocks beside it
    parent: Layer | None = None
    label: str = ""  # its name, made unique among its siblings
    kind: Kind = field(init=False)  # of the op that says most
    size: int = field(init=False)  # the number of ops that compute

    def __post_init__(self) -> None:
        kind, size = Kind.SOURCE, 0
        for unit in self.units:
            size += len(unit.vertices) + len(unit.extras)
            if unit.action.kind > kind:
                kind = unit.action.kind
        self.kind, self.size = kind, size

    @classmethod
    def around(cls, name: str, parts: Sequence[Layer], *, is_block: bool = False) -> Layer:
        """Without a name, it is called by what it holds."""
        units = [unit for part in parts for unit in part.units]
        return cls(name or contents_of(units), units, lambda: parts, is_block=is_block)

    @cached_property
    def parts(self) -> Sequence[Layer]:
        """Its children, and a layer for each op that is directly in it."""
        parts = self.split()
        seen: Counter[str] = Counter()
        for part in parts:
            seen[part.name] += 1
            part.parent = self
            part.label = part.name if seen[part.name] == 1 else f"{part.name} ({seen[part.name]})"
        return parts

    @cached_property
    def children(self) -> list[Layer]:
        return [part for part in self.parts if not part.is_single]

    @property
    def is_single(self) -> bool:
        """A group of one op dissolves, unless it is a named module, a repeat or a nest of loops."""
        if self.size > 1 or (self.parent and self.parent.repeats > 1):
            return False
        vertex = self.units[0].vertices[0]
        is_telling = self.is_named and self.kind >= Kind.NORM and self.name != vertex.action.word
        return not is_telling and vertex.op.name not in LOOPS

    @cached_property
    def vertices(self) -> list[Vertex]:
        """The ops that compute, at any depth, in the order of the text."""
        found = [vertex for unit in self.units for vertex in unit.vertices + unit.extras]
        return sorted(found, key=attrgetter("start"))

    @cached_property
    def signature(self) -> int:
        """Equal for layers with the same ops and edges, whatever their shapes, weights and layouts."""
        places: dict[Unit, int] = {}
        facts = []
        for unit in self.units:
            if unit.signature:
                edges = (
                    sum([1 << places[each] % 61 for each in unit.inputs if each in places]) if places else 0
                )
                facts.append((unit.action, unit.signature, edges))
                places[unit] = len(places)
        return hash(tuple(facts))

    @cached_property
    def path(self) -> str:
        """From its function down, such as `encoder/layer.2/attention`. It names no other layer."""
        parent = self.parent
        if parent and parent.repeats > 1:
            parent = parent.parent
        return f"{parent.path}/{self.label}".lstrip("/") if parent else ""

    @property
    def root(self) -> Layer:
        """The layer that stands for its function."""
        return self.parent.root if self.parent else self

    def ancestors(self) -> Iterator[Layer]:
        """Innermost first, without the function."""
        layer = self.parent
        while layer and layer.parent:
            yield layer
            layer = layer.parent

    def walk(self) -> Iterator[Layer]:
        """Every layer inside, in every repeat, each before what it holds."""
        for child in self.children:
            yield child
            yield from child.walk()


def contents_of(units: Sequence[Unit]) -> str:
    """Such as `conv 3×3, norm, relu`."""
    return summary(
        tuple([each for unit in units if unit.signature for each in (unit.action, *unit.fused)])
        or (units[0].action,)
    )
