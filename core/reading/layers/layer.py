"""A layer: some of a function's ops, under a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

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

    @classmethod
    def around(cls, name: str, parts: Sequence[Layer], *, is_block: bool = False) -> Layer:
        """Without a name, it is called by what it holds."""
        units = [unit for part in parts for unit in part.units]
        return cls(name or contents_of(units), units, lambda: parts, is_block=is_block)

    @cached_property
    def children(self) -> list[Layer]:
        """A group of one op dissolves, unless its name says more than the op does."""
        children = [each for each in self.split() if each.is_named or self.repeats > 1 or each.size > 1]
        seen: Counter[str] = Counter()
        for child in children:
            seen[child.name] += 1
            child.parent = self
            child.label = child.name if seen[child.name] == 1 else f"{child.name} ({seen[child.name]})"
        return children

    @cached_property
    def vertices(self) -> list[Vertex]:
        """The ops that compute, at any depth, in the order of the text."""
        found = [vertex for unit in self.units for vertex in unit.vertices + unit.extras]
        return sorted(found, key=lambda vertex: vertex.start)

    @property
    def size(self) -> int:
        return sum([len(unit.vertices) + len(unit.extras) for unit in self.units])

    @cached_property
    def kind(self) -> Kind:
        return max([unit.action.kind for unit in self.units])

    @cached_property
    def signature(self) -> int:
        """Equal for layers with the same ops and edges, whatever their shapes, weights and layouts."""
        units = [unit for unit in self.units if unit.signature]
        places = {unit: place for place, unit in enumerate(units)}
        edges = [tuple(sorted([places[each] for each in unit.inputs if each in places])) for unit in units]
        return hash((*[(unit.action, unit.signature) for unit in units], *edges))

    @cached_property
    def path(self) -> str:
        """From its function down, such as `encoder/layer.2/attention`. It names no other layer."""
        parent = self.parent
        if parent and parent.repeats > 1:
            parent = parent.parent
        return f"{parent.path}/{self.label}".lstrip("/") if parent else ""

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
    return summary([unit.action for unit in units if unit.action.kind > Kind.MOVE] or [units[0].action])
