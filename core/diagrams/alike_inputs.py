"""Draws inputs of one type that go to the same places, such as a decoder's caches, as one."""

from collections import defaultdict
from dataclasses import replace

from irlens.core.records.diagram import Diagram, Node, Role
from irlens.core.support.phrasing import at_most

_FEW_INPUTS = 4


def with_alike_inputs_joined(diagram: Diagram) -> Diagram:
    targets: dict[str, set[str]] = defaultdict(set)
    for edge in diagram.edges:
        targets[edge.source].add(edge.target)
    fed = {edge.target for edge in diagram.edges}
    inputs = [node for node in diagram.nodes if node.role is Role.BOUNDARY and node.id not in fed]
    if len(inputs) <= _FEW_INPUTS:
        return diagram
    alike: dict[object, list[Node]] = defaultdict(list)
    for node in inputs:
        alike[node.box, node.lines, frozenset(targets[node.id])].append(node)
    groups = [group for group in alike.values() if len(group) > 1 and group[0].lines]
    joined = {group[0].id: _joined(group) for group in groups}
    dropped = {node.id for group in groups for node in group[1:]}
    return replace(
        diagram,
        nodes=tuple(joined.get(node.id, node) for node in diagram.nodes if node.id not in dropped),
        edges=tuple(edge for edge in diagram.edges if edge.source not in dropped),
    )


def _joined(group: list[Node]) -> Node:
    names = [node.title for node in group]
    title = ", ".join(names if len(names) == 2 else [names[0], "…"])
    return replace(group[0], title=title, badge=f"×{len(group)}", tooltip=", ".join(at_most(32, names)))
