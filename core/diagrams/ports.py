"""Stops edges at the border of an open layer, so that each layer is laid out alone."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from irlens.core.diagrams.tree import Tree
from irlens.core.records.diagram import Box, Diagram, Edge, Node, Role

_SIDES = ("mask", "positions")


def with_ports(diagram: Diagram, shapes: Mapping[str, str], entries: Mapping[str, str]) -> Diagram:
    """Inside, a port stands for what comes in or goes out. A layer with one way in or out needs none there.

    `shapes` are those of what each node or box gives. `entries` are those of what a layer takes, where
    that is not what the box before it gives.
    """
    tree = Tree(diagram)
    edges: dict[Edge, None] = {}
    entering: dict[str, dict[str, dict[Edge, None]]] = defaultdict(lambda: defaultdict(dict))
    leaving: dict[str, dict[str, None]] = defaultdict(dict)

    def layers_around(id: str) -> list[str]:
        return [each for each in tree.ancestors(id) if isinstance(box := tree.items[each], Box) and box.layer]

    for edge in diagram.edges:
        left, entered = layers_around(edge.source), layers_around(edge.target)
        while left and entered and left[-1] == entered[-1]:
            del left[-1], entered[-1]
        if not left and not entered:
            edges[edge] = None
        elif edge.style != "invisible" and edge.target not in left and edge.source not in entered:
            source, target = edge.source, edge.target
            label = "" if edge.role in (Role.PLAIN, Role.MEMORY) else edge.label
            for layer in left:
                leaving[layer][source], source = None, layer
            for layer in entered:
                entering[layer][edge.source][replace(edge, target=target, label=label)], target = None, layer
            edges[Edge(source, target, ranks=edge.ranks)] = None
    ports = []
    for layer, origins in entering.items():
        inside = [edge for each in origins.values() for edge in each]
        titles = {origin: tree.items[origin].title.removeprefix("from ") for origin in origins}
        # In any repeat but the first, the main input is not from what stands before the run.
        main = [origin for origin, title in titles.items() if title not in _SIDES and title[:1] != "%"]
        for origin, inner in origins.items() if len(inside) > 1 or inside[0].label else ():
            is_main = len(origins) == 1 or main == [origin]
            name = f"in {entries.get(layer, shapes.get(origin, ''))}" if is_main else f"from {titles[origin]}"
            ports.append(Node(f"{layer} in {origin}", name.strip(), role=Role.BOUNDARY, box=layer))
            edges |= dict.fromkeys(replace(edge, source=ports[-1].id) for edge in inner)
    for layer, sources in leaving.items():
        for source in sources if len(sources) > 1 else ():
            name = f"out {shapes.get(source, '')}".strip()
            ports.append(Node(f"{layer} out {source}", name, role=Role.BOUNDARY, box=layer))
            edges[Edge(source, ports[-1].id)] = None
    return replace(diagram, nodes=(*diagram.nodes, *ports), edges=tuple(edges))
