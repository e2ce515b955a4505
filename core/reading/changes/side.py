"""One of two texts whose ops are being matched."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.statements import Aliases, meaning_of
from irlens.core.reading.symbols import is_function, location_start, symbol_of

_PLACE = re.compile(r'"[^"\n]*+":\d++:\d++|#[A-Za-z_][\w$]*+(?![.<])')
_SHAPE = re.compile(r"(?:tensor|memref)<\[?((?:[\d?]+[x,\]])+)")
_NAMED = re.compile(r'"[^"\n]*+"')


class Side:
    """What matching asks of its ops is worked out on demand."""

    def __init__(self, text: str) -> None:
        self.outline = outline_of(text)
        self.has_locations = "loc(" in text
        self._meanings: dict[Op, str] = {}
        self._places: dict[str, frozenset[str]] = {}
        self._locations: dict[Op, frozenset[str]] = {}

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.outline.text)

    @cached_property
    def ops_by_line(self) -> dict[int, list[Op]]:
        ops = defaultdict(list)
        for op in self.outline.ops:
            ops[op.line].append(op)
        return ops

    def meaning(self, op: Op) -> str:
        if op not in self._meanings:
            self._meanings[op] = op.name + meaning_of(self.outline.own_text(op), self.aliases)
        return self._meanings[op]

    def is_only_one(self, op: Op) -> bool:
        """Whether no other op of its function has its name."""
        return self._name_counts[self.function(op), op.name] == 1

    @cached_property
    def _name_counts(self) -> Counter[tuple[str, str]]:
        return Counter((self.function(op), op.name) for op in self.outline.ops)

    def role(self, op: Op) -> str:
        """The op's name, or for a generic that reduces nothing, the name of what it amounts to."""
        is_map = op.name == "linalg.generic" and "reduction" not in self.meaning(op)
        return "linalg.map" if is_map else op.name

    def shape(self, op: Op) -> list[str]:
        """The sizes of the last shaped type, which is the result's, without the ones."""
        shapes = _SHAPE.findall(self.meaning(op))
        return [size for size in re.findall(r"[\d?]+", shapes[-1]) if size != "1"] if shapes else []

    def symbol(self, op: Op) -> str | None:
        return symbol_of(self.outline, op) if op.start == op.name_start else None

    def function(self, op: Op) -> str:
        """The name of the function around the op."""
        return self._functions[op.index]

    @cached_property
    def _functions(self) -> list[str]:
        around: list[str] = []
        inside: dict[Op | None, str] = {None: ""}
        for op in self.outline.ops:
            around.append(inside[op.parent])
            inside[op] = self.symbol(op) or op.name if is_function(op) else around[-1]
        return around

    def location(self, op: Op) -> frozenset[str]:
        """The places in the source that the op's location names."""
        if self.has_locations and op not in self._locations:
            written = self.outline.text[location_start(self.outline, op) : op.end]
            self._locations[op] = self._places_in(written)
        return self._locations.get(op, frozenset())

    def _places_in(self, written: str, depth: int = 0) -> frozenset[str]:
        if written not in self._places:
            self._places[written] = frozenset()
            places: set[str] = set()
            # The callers in a call site are shared by all the ops of a function.
            own = written.partition(" at ")[0] if written.startswith("loc(callsite(") else written
            for place in _PLACE.findall(own) or _NAMED.findall(own):
                if place[0] == '"':
                    places.add(place)
                elif depth < 100:
                    places |= self._places_in(self.aliases.written.get(place, ""), depth + 1)
            self._places[written] = frozenset(places)
        return self._places[written]
