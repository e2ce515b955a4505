"""The ops directly in one function as a graph, with those set apart that only serve others.

It reads names straight from the text, and resolves values only where there are buffers, so it costs about
as much as the outline does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from irlens.core.reading.kinds import is_terminator
from irlens.core.reading.layers.actions import Action, Kind, action_of
from irlens.core.reading.layers.buffers import BufferUses
from irlens.core.reading.outline import Block, Op, Outline
from irlens.core.reading.symbols import expand_aliases, is_function
from irlens.core.reading.tokens import STRING, VALUE
from irlens.core.reading.types import ShapedType, shaped_type
from irlens.core.reading.value_types import type_at

_VALUE = re.compile(VALUE)
_ARGUMENT = re.compile(rf"{STRING}|({VALUE})\s*+:")
_SHAPED = re.compile(r"(?:!torch\.v?)?tensor<|memref<")
_NO_DATA = re.compile(r"argument_type<(?:parameter|constant)>|: !\w++\.(?:fence|device)")
_NUMBER = re.compile(r"(?: |.{0,200}?(?:dense<|value = ))(\d)(?:\.0+(?:e\+00)?)?(?![\w.])")
_ARGUMENT_ACTION = Action(Kind.SOURCE, "argument")
_FEW_PRODUCTS = 2  # with any more, a function is taken for a model, whose arguments may be weights
_FEW_ARGUMENTS = 4  # of no more, only the factors of products are taken for weights
_MOST_SOURCES = 8
FEWEST_OPS = 16  # a function with no more is a kernel, which is drawn op by op


@dataclass(eq=False, slots=True, repr=False)
class Vertex:
    """An op with all that is in its regions, or an argument, whose `op` is the function."""

    op: Op
    start: int  # in the text
    end: int
    last: int  # the outline index of the last op inside it
    action: Action
    operands: list[Vertex]  # on buffers, the last writers
    is_argument: bool = False
    is_data: bool = False  # whether it depends on the function's inputs
    inputs: Sequence[Vertex] = ()  # the operands that are data
    users: list[Vertex] = field(default_factory=list)  # of data, the data that is made of it
    owner: Vertex | None = None  # of a quiet op, the first op that it serves
    is_shared: bool = False  # whether it serves others too
    buffer: Vertex | None = None  # where the buffer that it writes was made


class Graph:
    def __init__(self, outline: Outline, block: Block) -> None:
        self.outline, self.block, self.function = outline, block, block.region.owner
        self.arguments: list[Vertex] = []
        self.vertices: list[Vertex] = []  # of the block's ops
        start = self.function.start if self.function else 0
        self.has_buffers = outline.text.find("memref", start, block.region.end) >= 0
        self._read()
        self._choose_inputs()
        self.data = self._follow_data()  # the ops that compute, in order, without the terminator
        self._find_owners()

    def _read(self) -> None:
        outline, text, block = self.outline, self.outline.text, self.block
        named = self._read_arguments()
        names_in = _VALUE.findall
        buffers = BufferUses(outline) if self.has_buffers else None
        writers: dict[Vertex, Vertex] = {}
        stops = [op.index for op in block.ops[1:]]
        stops += [outline.subtree(op)[-1].index + 1 for op in block.ops[-1:]]
        for op, stop in zip(block.ops, stops, strict=True):
            action = action_of(outline, op, outline.ops[op.index + 1 : stop] if op.regions else ())
            operands = [named[name] for name in names_in(text, op.name_end, op.end) if name in named]
            vertex = Vertex(op, op.start, op.end, stop - 1, action, operands)
            self.vertices.append(vertex)
            if buffers and (use := buffers.of(op)):
                read = [writers.get(named[name], named[name]) for name in use.read if name in named]
                vertex.operands = read + [each for each in operands if not each.is_argument or not read]
                if use.is_view:
                    vertex.action = Action(Kind.SHAPE, "view")
                for name in use.written:
                    if name in named and action.kind is not Kind.UPKEEP:
                        vertex.buffer, writers[named[name]] = named[name], vertex
            elif op.start == op.name_start and operands and op.name.endswith("_cache"):
                named[names_in(text, op.name_end, op.end)[0]] = vertex  # it updates a tensor in place
            for name in names_in(text, op.start, op.name_start):
                named[name] = vertex

    def _read_arguments(self) -> dict[str, Vertex]:
        function, block = self.function, self.block
        if function is None:
            return {}
        start, end = (
            (block.start, block.header_end) if block.label else (function.name_end, block.region.start)
        )
        found = [each for each in _ARGUMENT.finditer(self.outline.text, start, end) if each[1]]
        ends = [each.start() for each in found[1:]] + [end]
        self.arguments = [
            Vertex(function, each.start(), stop, function.index, _ARGUMENT_ACTION, [], is_argument=True)
            for each, stop in zip(found, ends, strict=False)
        ]
        return {each[1]: vertex for each, vertex in zip(found, self.arguments, strict=True)}

    def _choose_inputs(self) -> None:
        """Arguments are data, unless they are marked as weights or are used as a model uses them."""
        text = self.outline.text
        unmarked = [each for each in self.arguments if not _NO_DATA.search(text, each.start, each.end)]
        shaped = {each: type for each in unmarked if (type := self.type_of(each))}
        guesses = len(unmarked) == len(self.arguments) and len(shaped) > 1
        weights = self._guess_weights(shaped) if guesses else set()
        for argument in unmarked:
            argument.is_data = argument not in weights

    def _guess_weights(self, types: dict[Vertex, ShapedType]) -> set[Vertex]:
        """A product that no data has reached yet takes it as its first operand. Indices are data too."""
        data = {each for each, type in types.items() if re.match(r"[su]?i(1|32|64)$|index", type.element)}
        if sum([vertex.action.kind >= Kind.MATMUL for vertex in self.vertices]) <= _FEW_PRODUCTS:
            return set()
        for vertex in self.vertices:
            if not data.isdisjoint(vertex.operands):
                data.add(vertex)
            elif vertex.action.kind >= Kind.MATMUL and vertex.operands:
                cone = [vertex.operands[0]]
                for each in cone:
                    cone += each.operands if len(cone) < 200 else ()
                if sources := [each for each in cone if each in types]:
                    data.update([max(sources, key=lambda each: types[each].bytes or 1 << 60), vertex])
                    data.update(each for each in reversed(cone) if not data.isdisjoint(each.operands))
        if len(types) > _FEW_ARGUMENTS:
            return types.keys() - data
        products = (vertex for vertex in self.vertices if vertex.action.kind >= Kind.MATMUL)
        factors = [each for vertex in products for each in vertex.operands[1:2] if each not in data]
        return (types.keys() - data) & {source for each in factors for source in (each, *each.operands)}

    def _follow_data(self) -> list[Vertex]:
        has_inputs = any(each.is_data for each in self.arguments)
        # A program without inputs makes its own data.
        least = Kind.ATTENTION + 1 if has_inputs else Kind.ARITHMETIC
        if not has_inputs and sum(each.action.kind >= Kind.MATMUL for each in self.vertices) > _FEW_PRODUCTS:
            least = Kind.MATMUL
        data, upkeep = [], Kind.UPKEEP
        for vertex in self.vertices:
            kind = vertex.action.kind
            if kind <= upkeep:
                continue
            inputs = vertex.inputs = [each for each in vertex.operands if each.is_data]
            if len(inputs) > 1:
                inputs = vertex.inputs = list(dict.fromkeys(inputs))
            if inputs or kind >= least:
                vertex.is_data = True
                for each in inputs:
                    each.users.append(vertex)
                if vertex.action.word in ("max", "min", "clamp") and kind is not Kind.REDUCTION:
                    vertex.action = self._bounded(vertex)
                data.append(vertex)
        return data[:-1] if data and is_terminator(data[-1].op) else data

    def _bounded(self, vertex: Vertex) -> Action:
        """A maximum with zero is a relu, and a bound of six makes it relu6."""
        if len(vertex.inputs) > 1:
            return vertex.action
        text = self.outline.text
        bounds = {
            found[1]
            for each in self.sources(vertex)
            if (found := _NUMBER.match(text, each.op.name_end, each.end))
        }
        is_relu = vertex.action.word == "max" and "0" in bounds
        return Action(Kind.ACTIVATION, "relu6" if "6" in bounds else "relu" if is_relu else "clamp")

    def _find_owners(self) -> None:
        """An op that is not data is quiet if it serves one that is."""
        terminator = next((each for each in self.vertices[-1:] if is_terminator(each.op)), None)
        upkeep = Kind.UPKEEP
        for vertex in reversed(self.vertices):
            if not vertex.operands or vertex.action.kind is upkeep or vertex is terminator:
                continue
            owner = vertex if vertex.is_data else vertex.owner
            for operand in vertex.operands if owner else ():
                if not operand.is_data:
                    operand.is_shared |= vertex.is_shared or operand.owner not in (None, owner)
                    operand.owner = owner
        latest = self.data[0] if self.data else None
        returned = self.vertices[-1].operands if self.vertices else []
        for vertex in self.vertices[:-1]:
            if vertex.is_data:
                latest = vertex
            elif vertex.action.kind is upkeep:
                vertex.owner = latest
            elif vertex.owner is None and len(self.data) > FEWEST_OPS and vertex not in returned:
                vertex.owner, vertex.is_shared = latest, True  # it is dead, or only feeds an assertion

    def sources(self, vertex: Vertex) -> list[Vertex]:
        """The constants, globals and weights that reach an op through quiet ops."""
        found: dict[Vertex, None] = {}
        pending = [each for each in vertex.operands if not each.is_data]
        for each in pending:
            if each.operands and each.action.kind:  # a source's operands are only its sizes or its device
                if each.action.kind is Kind.SHAPE and each.action.word != "view":
                    continue
                pending += [one for one in each.operands if not one.is_data] if len(pending) < 64 else ()
            elif each.action.word != "empty":
                found[each] = None
        return list(found)[:_MOST_SOURCES]

    def type_of(self, vertex: Vertex) -> ShapedType | None:
        """The type of an argument, or of an op's last shaped result, or of the buffer that it writes."""
        if vertex.buffer:
            return self.type_of(vertex.buffer)
        types = self.types_in(vertex)
        if not types and vertex.is_argument and vertex.users and vertex.users[0].action.word == "import":
            return self.type_of(vertex.users[0])
        return types[0 if vertex.is_argument else -1] if types else None

    def types_in(self, vertex: Vertex) -> tuple[ShapedType, ...]:
        """The shaped types that the op's own text spells, in order."""
        text, op = self.outline.text, vertex.op
        if vertex.is_argument or not op.regions:
            own = text[max(vertex.start, vertex.end - 20_000) : vertex.end]
        else:
            own = self.outline.own_text(op)
        own = own.partition(" loc(")[0]
        if "!" in own and "<" not in own:
            own = expand_aliases(self.outline, own)
        first = _SHAPED.search(own)
        return _types_in(own[first.start() :]) if first else ()


@lru_cache(maxsize=4096)
def _types_in(text: str) -> tuple[ShapedType, ...]:
    types, position = [], 0
    while found := _SHAPED.search(text, position):
        written = type_at(text, found.start()) or found[0]
        position = found.start() + len(written)
        types.append(shaped_type(written))
    return tuple(filter(None, types))


def bodies_in(outline: Outline) -> list[Block]:
    """One for each function of a single block, or for the text itself if it is a fragment."""
    blocks, pending = [], list(outline.top.blocks)
    for block in pending:
        owner = block.region.owner
        holders = [] if owner and is_function(owner) else [op for op in block.ops if op.regions]
        is_body = is_function(owner) if owner else not any(map(_holds_symbols, holders))
        if is_body and len(block.region.blocks) == 1:
            blocks.append(block)
        elif not is_body:
            pending += [inner for op in holders for region in op.regions for inner in region.blocks]
    return sorted(blocks, key=lambda block: block.start)


def _holds_symbols(op: Op) -> bool:
    return is_function(op) or op.name.endswith(("module", "executable"))
