"""A diagram's nodes and boxes as a tree."""

from collections import defaultdict
from collections.abc import Iterator

from irlens.core.records.diagram import Box, Diagram, Node


class Tree:
    """The root is None. Siblings are in the order of the text where they all have a site."""

    def __init__(self, diagram: Diagram) -> None:
        self.items: dict[str, Node | Box] = {box.id: box for box in diagram.boxes}
        self.items |= {node.id: node for node in diagram.nodes}
        self.parent: dict[str, str | None] = {}
        self.children: dict[str | None, list[str]] = defaultdict(list)
        for id, item in self.items.items():
            parent = item.box if isinstance(item, Node) else item.parent
            self.parent[id] = parent if parent in self.items else None
            self.children[self.parent[id]].append(id)
        for siblings in self.children.values():
            places = {id: site.op for id in siblings if (site := self.items[id].site)}
            if len(places) == len(siblings):
                siblings.sort(key=places.__getitem__)

    def ancestors(self, id: str) -> Iterator[str]:
        """Innermost first."""
        parent = self.parent[id]
        while parent is not None:
            yield parent
            parent = self.parent[parent]

    def descendants(self, id: str | None) -> Iterator[str]:
        """Each box before what it holds."""
        pending = self.children[id][::-1]
        while pending:
            yield (child := pending.pop())
            pending += self.children.get(child, [])[::-1]

    def ops(self, id: str) -> tuple[int, ...]:
        """The ops that one item stands for."""
        item = self.items[id]
        return ((item.site.op,) if item.site else ()) + item.covers
