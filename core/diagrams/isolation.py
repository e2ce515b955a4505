"""Cuts a diagram down to one op's neighbourhood."""

from dataclasses import replace

import networkx as nx

from irlens.core.diagrams.tree import Tree
from irlens.core.records.diagram import Diagram

_STEPS = 2


def isolate(diagram: Diagram, op: int) -> Diagram | None:
    """The op, what it holds, and its producers and users two steps out. None if it is not drawn."""
    tree = Tree(diagram)
    centres = [id for id in tree.items if op in tree.ops(id)]
    if not centres:
        return None
    core = {*centres, *(id for centre in centres for id in tree.descendants(centre))}
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(tree.items)
    graph.add_edges_from((edge.source, edge.target) for edge in diagram.edges if edge.style != "invisible")
    near = set(core)
    for direction in (graph, graph.reverse(copy=False)):
        near.update(nx.multi_source_dijkstra_path_length(direction, core, cutoff=_STEPS))
    kept = near.union(*(tree.ancestors(id) for id in near & tree.items.keys()))
    return replace(
        diagram,
        nodes=tuple(node for node in diagram.nodes if node.id in kept),
        boxes=tuple(box for box in diagram.boxes if box.id in kept),
        edges=tuple(edge for edge in diagram.edges if edge.source in near and edge.target in near),
        note=f"Only the neighbourhood of {tree.items[centres[0]].title} is shown. {diagram.note}".strip(),
    )
