"""The dataflow view. It reads only the outline, so it takes any dialect, fragments and broken text."""

from irlens.core.explain.dataflow.graph import GraphBuilder
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import ops_in
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.explanation import Explanation, ViewRequest
from irlens.core.support.collector import collector_paused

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
        ops = ops_in(outline_of(request.text), request.function)
        indents: dict[object, str] = {}
        lines = []
        for op in ops:
            indent = indents.get(op.block.region, "")
            for region in op.regions:
                indents[region] = (indent + "  ")[:_MAX_INDENT]
            lines.append(f"{op.line:>6}  {indent}{op.name}")
        return Explanation({"ops": [{"name": op.name, "line": op.line} for op in ops]}, tuple(lines))


def draw(request: ViewRequest) -> Diagram:
    outline = outline_of(request.text)
    with collector_paused():
        graph = GraphBuilder(outline, ops_in(outline, request.function))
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
        note=" ".join(notes),
        empty="" if drawn else "There are no ops in this text. Open or type some MLIR to see its graph.",
    )
