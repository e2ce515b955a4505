"""Writes DOT. It holds numbered rectangles, never any of the diagram's text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil

import networkx as nx

from irlens.core.diagrams.blocks import Size, ranks_of
from irlens.core.diagrams.metrics import BOX_PAD, label_rows, label_size
from irlens.core.records.diagram import Edge

_POINTS_PER_INCH = 72
_MOST_TOPS = 6
# dot's time goes with the number of ranks that edges pass, more than with the number of nodes.
_PASSES_AT_FULL_EFFORT, _MOST_PASSES = 250, 900
_HURRY = "nslimit=1 mclimit=0.1"


@dataclass(frozen=True)
class Graph:
    """Rectangles of fixed size, and clusters that grow around theirs under a header."""

    members: Sequence[str]
    clusters: Mapping[str, Sequence[str]]
    sizes: Mapping[str, Size]  # of a cluster, its header's
    edges: Sequence[Edge]
    direction: str


class DotSource:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names: dict[str, str] = {}
        self.leaves: dict[str, list[str]] = {}
        self.holders: dict[str, tuple[str, ...]] = {}
        for id in graph.members:
            self._name(id, ())
        plain = [id for id in self.names if id not in graph.clusters]
        pairs = [(e.source, e.target) for e in graph.edges if e.ranks]
        self.ranks = ranks_of(plain, [pair for pair in pairs if not any(id in graph.clusters for id in pair)])
        self.flow: nx.DiGraph[str] = nx.DiGraph(pairs)
        self.anchored: set[str] = set()
        self.reversed: set[int] = set()
        self.passes = 0
        self.unrouted: set[int] = set()  # the longest edges of a tangle, which dot would take minutes over
        spans = [abs(self._rank(edge.source, max) - self._rank(edge.target, min)) for edge in graph.edges]
        for index in sorted(range(len(spans)), key=spans.__getitem__):
            self.passes += max(spans[index] - 1, 0)
            if self.passes > _MOST_PASSES:
                self.unrouted.add(index)

    def _rank(self, id: str, pick: Callable[[Iterator[int]], int]) -> int:
        return pick(self.ranks[leaf] for leaf in self.leaves[id])

    def _name(self, id: str, holders: tuple[str, ...]) -> None:
        inside = self.graph.clusters.get(id, ())
        self.names[id], self.holders[id] = f"{'cluster' if inside else 'n'}{len(self.names)}", holders
        for child in inside:
            self._name(child, (*holders, id))
        self.leaves[id] = [leaf for child in inside for leaf in self.leaves[child]] or [id]

    def text(self, attempt: str) -> str:
        edges = [self._edge(*each) for each in enumerate(self.graph.edges) if each[0] not in self.unrouted]
        effort = _HURRY if self.passes + len(self.ranks) > _PASSES_AT_FULL_EFFORT else ""
        has_arrows = any(edge.style != "invisible" for edge in self.graph.edges)
        rankdir = "LR" if self.graph.direction == "right" else "TB"
        return "\n".join(
            [
                f"digraph {{ graph [compound=true nodesep=0.25 ranksep={0.36 if has_arrows else 0.17}]",
                f"graph [rankdir={rankdir} {effort} {attempt}]",
                'node [shape=box fixedsize=true label=""] edge [arrowsize=0.7]',
                *map(self._member, self.graph.members),
                *edges,
                "}",
            ]
        )

    def _member(self, id: str) -> str:
        name, (width, height) = self.names[id], self.graph.sizes[id]
        if id not in self.graph.clusters:
            return f"{name} [width={width / _POINTS_PER_INCH:.4f} height={height / _POINTS_PER_INCH:.4f}]"
        anchor = f"a{name} [shape=point width=0.01]" if id in self.anchored else ""
        inside = "\n".join(map(self._member, self.graph.clusters[id]))
        return (
            f"subgraph {name} {{ margin={BOX_PAD} label={_spacer((width, height - 6))}\n{anchor}\n{inside} }}"
        )

    def _leads(self, start: str, end: str) -> bool:
        return start != end and start in self.flow and end in self.flow and nx.has_path(self.flow, start, end)

    def _edge(self, index: int, edge: Edge) -> str:
        options = ["style=invis" if edge.style == "invisible" else f"id={index}"]
        if edge.style != "invisible" and (rows := label_rows(edge.label)):
            options.append(f"label={_spacer(label_size(rows))}")
        # dot lets an unconstrained edge wander, so one that the flow already orders is given as part of it.
        if not edge.ranks and self._leads(edge.target, edge.source):
            self.reversed.add(index)
            edge = replace(edge, source=edge.target, target=edge.source)
            options.append("dir=back")
        elif not edge.ranks and not self._leads(edge.source, edge.target):
            options.append("constraint=false")
        ends = []
        for id, other, clip, pick in (
            (edge.source, edge.target, "ltail", max),
            (edge.target, edge.source, "lhead", min),
        ):
            if id not in self.graph.clusters:
                ends.append(self.names[id])
            elif id == other or id in self.holders[other]:  # dot cannot clip an edge that stays inside
                self.anchored.add(id)
                ends.append(f"a{self.names[id]}")
            else:
                ends.append(self.names[pick(self.leaves[id], key=self.ranks.__getitem__)])
                options.append(f"{clip}={self.names[id]}")
        statement = f"{ends[0]} -> {ends[1]} [{' '.join(options)}]"
        if edge.ranks and f"lhead={self.names[edge.target]}" in options:
            statement += "".join(
                f"\n{ends[0]} -> {top} [style=invis weight=0]"
                for top in self._tops(edge.target)
                if top != ends[1]
            )
        return statement

    def _tops(self, cluster: str) -> list[str]:
        """Where a cluster's flow starts. What feeds the cluster as a whole has to lie before them."""
        inside = set(self.leaves[cluster])
        tops = (
            id for id in self.leaves[cluster] if id not in self.flow or inside.isdisjoint(self.flow.pred[id])
        )
        return [self.names[id] for id in islice(tops, _MOST_TOPS)]


def _spacer(size: Size) -> str:
    width, height = (min(ceil(length), 65535) for length in size)
    return (
        f'<<table border="0" fixedsize="true" width="{width}" height="{height}"><tr><td></td></tr></table>>'
    )
