"""Which ops a quiet graph leaves out."""

import re
from collections import Counter

from irlens.core.diagrams.layer_wording import shape_of, weight_line
from irlens.core.reading.kinds import LOOPS, is_constant, is_terminator
from irlens.core.reading.layers.graph import Graph, Vertex
from irlens.core.reading.layers.hierarchy import Layers, drawn_in_layers
from irlens.core.reading.layers.paths import weights_of
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import values_of
from irlens.core.support.phrasing import at_most

_ARITHMETIC = re.compile(r"(arith|index)\.|affine\.(apply|min|max|\w*linearize_index)$|\w+\.(dim|rank)$")
_SCALAR_BODIES = re.compile(
    r"(linalg|iree_linalg_ext|linalg_ext)\.|tensor\.(pad|generate)$|scf\.reduce$|memref\.generic_atomic_rmw$"
    r"|(stablehlo|mhlo)\.(\w*reduce\w*|\w*scatter|sort|map)$"
)
_MAX_DRAWN_USES = 3  # a constant with more would tie distant parts of the graph together


def has_scalar_body(op: Op) -> bool:
    return bool(op.regions and _SCALAR_BODIES.match(op.name)) and op.name not in LOOPS


class Quiet:
    """Weights, new tensors, frees and what is made of constants alone, which their users stand for.

    A kernel keeps its buffers in view, since it is opened to see them.
    """

    def __init__(self, layers: Layers, ops: list[Op], function: str | None) -> None:
        self.ops: set[Op] = set()
        self.arguments: dict[int, bool] = {}  # by offset: whether a model's argument is quiet
        self.argument_lines: dict[int, list[str]] = {}
        self._vertices: dict[Op, tuple[Graph, Vertex]] = {}
        wanted, large = set(ops), {model.graph for model in drawn_in_layers(layers, function)}
        bodies = [body for body in layers.bodies if body.region.owner in wanted or not body.region.owner]
        self.graphs = list(map(layers.graph, bodies))
        for graph in self.graphs:
            for vertex in (each for each in graph.vertices if each.op in wanted):
                self._vertices[vertex.op] = graph, vertex
                is_memory = vertex.buffer or vertex.op.dialect in ("memref", "bufferization")
                is_view = vertex.action.word == "view"
                if vertex.owner and not is_view and (graph in large or not is_memory):
                    self.ops.add(vertex.op)
            for argument in graph.arguments:
                if graph in large or not argument.is_data:
                    self.arguments[argument.start] = not argument.users
                if graph in large and argument.users and (type := graph.type_of(argument)):
                    self.argument_lines[argument.start] = [
                        f"{shape_of(graph, argument)} {type.element}".strip()
                    ]

    def owner(self, op: Op) -> list[Op]:
        owner = self._vertices[op][1].owner if op in self.ops else None
        return [owner.op] if owner else []

    def lines(self, op: Op) -> list[str]:
        """One for each of its weights."""
        weights = weights_of(*self._vertices[op]) if op in self._vertices else []
        counts = Counter(map(weight_line, weights))
        return at_most(5, (f"{count} × {line}" if count > 1 else line for line, count in counts.items()))

    def producers(self) -> set[int]:
        """The indices of the ops whose results these use."""
        return {each.op.index for _, vertex in self._vertices.values() for each in vertex.operands}


def folded_ops(outline: Outline, ops: list[Op]) -> set[Op]:
    """Constants, and the index arithmetic that only serves to address or to bound something else."""
    values, folded, addressing = values_of(outline), set(), set()
    for op in reversed(ops):
        results = values.results[op.index]
        users = [use.op for value in results for use in value.uses]
        if op.regions or not users:
            continue
        if is_constant(op.name):
            is_shaped = "<" in (type_of(outline, results[0]) or "")
            if not is_shaped or len(users) > _MAX_DRAWN_USES:
                folded.add(op)
        elif _ARITHMETIC.match(op.name) and type_of(outline, results[0]) == "index":
            computes = (
                is_terminator(user) or (_ARITHMETIC.match(user.name) and user not in addressing)
                for user in users
            )
            if not any(computes):
                addressing.add(op)
    return folded | addressing
