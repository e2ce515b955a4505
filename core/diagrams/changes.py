"""What a pass added, changed and removed, shown on the diagram of its result."""

from dataclasses import replace

from irlens.core.records.diagram import Box, Diagram, Node, Role
from irlens.core.records.diff import Matching

_MOST_GHOSTS = 150


def change_marks(matching: Matching) -> dict[int, str]:
    changed = {op: "changed" for op, match in matching.backward.items() if match.changed}
    return changed | dict.fromkeys(matching.added, "added")


def with_removed(diagram: Diagram, earlier: Diagram, matching: Matching) -> Diagram:
    """Adds the nodes of the earlier diagram whose ops are gone, tied to the neighbours that remain."""
    removed = set(matching.removed)
    gone = [node for node in earlier.nodes if node.site and node.site.op in removed]
    if not gone or diagram.lanes != earlier.lanes:
        return diagram
    boxes = _survivors(earlier.boxes, diagram.boxes, matching)
    ids = _survivors(earlier.nodes, diagram.nodes, matching)
    parents = {box.id: box.parent for box in earlier.boxes}
    ghosts = {}
    for node in gone[:_MOST_GHOSTS]:
        box = node.box
        while box is not None and box not in boxes:
            box = parents[box]
        home = None if box is None else boxes[box]
        ghosts[node.id] = Node(
            f"removed {node.id}", node.title, node.lines, Role.BAD, None, home, "removed", lane=node.lane
        )
    ids |= {id: ghost.id for id, ghost in ghosts.items()}
    edges = [
        replace(
            edge, source=ids[edge.source], target=ids[edge.target], label="", role=Role.MUTED, style="dashed"
        )
        for edge in earlier.edges
        if edge.style != "invisible" and edge.source in ids and edge.target in ids
        if edge.source in ghosts or edge.target in ghosts
    ]
    left_out = len(gone) - len(ghosts)
    note = f"{left_out:,} more removed ops are not drawn." if left_out else ""
    return replace(
        diagram,
        nodes=(*diagram.nodes, *ghosts.values()),
        edges=(*diagram.edges, *edges),
        legend=(*diagram.legend, (Role.BAD, "removed")),
        note=f"{diagram.note} {note}".strip(),
    )


def _survivors(
    old: tuple[Node | Box, ...], new: tuple[Node | Box, ...], matching: Matching
) -> dict[str, str]:
    """Old ids to new ones. Several nodes of one op, such as a function's arguments, pair up in order."""
    waiting: dict[int, list[str]] = {}
    for each in reversed(new):
        if each.site:
            waiting.setdefault(each.site.op, []).append(each.id)
    matches = ((each.id, matching.forward.get(each.site.op)) for each in old if each.site)
    return {id: waiting[match.after].pop() for id, match in matches if match and waiting.get(match.after)}
