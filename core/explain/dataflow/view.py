"""The dataflow view. It reads only the outline, so it takes any dialect, fragments and broken text."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from irlens.core.explain.dataflow.folding import Quiet
from irlens.core.explain.dataflow.graph import GraphBuilder
from irlens.core.reading.layers.graph import FEWEST_OPS
from irlens.core.reading.layers.hierarchy import Layers, layers_of
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import ops_in
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.explanation import Explanation, ViewRequest
from irlens.core.support.collector import collector_paused
from irlens.core.support.phrasing import counted

_LEGEND = (
    (Role.BOUNDARY, "argument or result"),
    (Role.COMPUTE, "computes"),
    (Role.VIEW, "slice, reshape or cast"),
    (Role.MEMORY, "memory"),
    (Role.PARALLEL, "parallel loop"),
    (Role.SEQUENTIAL, "sequential loop or branch"),
    (Role.OPAQUE, "not defined"),
)
_MAX_INDENT = 40


def explain(request: ViewRequest) -> Explanation:
    with collector_paused():
        outline = outline_of(request.text)
        ops = ops_in(outline, request.function)
        indents: dict[object, str] = {}
        lines = []
        for op in ops:
            indent = indents.get(op.block.region, "")
            for region in op.regions:
                indents[region] = (indent + "  ")[:_MAX_INDENT]
            lines.append(f"{op.line:>6}  {indent}{op.name}")
        layers = list(_layer_rows(layers_of(outline), request.function))
        data = {"ops": [{"name": op.name, "line": op.line} for op in ops], "layers": layers}
        return Explanation(data, (*lines, *["", "Layers:"] * bool(layers), *map(_layer_line, layers)))


def _layer_rows(layers: Layers, function: str | None) -> Iterator[dict[str, Any]]:
    """A run is one row, which holds the layers of its first repeat."""
    count = 0
    for model in layers.models_of(function):
        pending: list[tuple[Layer, int | None, int]] = [(each, None, 0) for each in model.root.children[::-1]]
        while pending:
            layer, parent, depth = pending.pop()
            one = layer.children[0] if layer.repeats > 1 else layer
            yield {
                "name": layer.name,
                "parent": parent,
                "repeats": layer.repeats,
                "ops": len(model.own_vertices(one)),
                "first_line": layer.vertices[0].op.line,
                "last_line": layers.outline.last_line(layer.vertices[-1].op),
                "path": layer.path,
                "function": model.root.name[1:] or None,
                "depth": depth,
                "weight_bytes": model.weight_bytes(layer),
                "differs": layer.differs or None,
            }
            pending += [(each, count, depth + 1) for each in one.children[::-1]]
            count += 1


def _layer_line(row: dict[str, Any]) -> str:
    name = row["name"] + f" ×{row['repeats']}" * (row["repeats"] > 1)
    facts = filter(None, (counted(row["ops"], "op"), row["differs"]))
    return f"{row['first_line']:>6}  {'  ' * row['depth']}{name}: {'; '.join(facts)}"


def draw(request: ViewRequest) -> Diagram:
    outline = outline_of(request.text)
    with collector_paused():
        ops, layers = ops_in(outline, request.function), layers_of(outline)
        if request.in_sight is not None:
            ops = [op for op in ops if op.index in request.in_sight]
        quiet = Quiet(layers, ops, request.function)
        if request.in_sight is not None and not any(each.has_buffers for each in quiet.graphs):
            outline = replace(outline, only=request.in_sight | quiet.producers())
        graph = GraphBuilder(outline, ops, quiet)
    drawn = {*graph.nodes, *(box.id for box in graph.boxes)}
    edges = tuple(edge for edge in graph.edges.values() if edge.source in drawn and edge.target in drawn)
    notes = [f"Line {fault.line}: {fault.message}." for fault in outline.faults[:1]]
    if any(edge.role is Role.MUTED for edge in edges):
        notes.append("A grey dashed edge puts a read before the next write or free.")
    return Diagram(
        "Dataflow",
        tuple(graph.nodes.values()),
        tuple(graph.boxes),
        edges,
        _LEGEND,
        is_layered=any(len(each.data) > FEWEST_OPS for each in quiet.graphs),
        note=" ".join(notes),
        empty="" if drawn else "There are no ops in this text. Open or type some MLIR to see its graph.",
    )
