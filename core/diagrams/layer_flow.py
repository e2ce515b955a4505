"""The edges of a picture in layers: the view's own, and the flow of data where it has none."""

from dataclasses import replace

from irlens.core.diagrams.layer_wording import shape_of
from irlens.core.diagrams.op_wording import argument_id
from irlens.core.diagrams.sight import Sight, layer_id
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.hierarchy import Model
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role

_MOST_PASSED = 8
_VERDICTS = (Role.GOOD, Role.WARNING, Role.BAD)


class Flow:
    """`items` are those in sight, and gain the ports of a layer that stands alone."""

    def __init__(
        self, sight: Sight, items: dict[str, Node | Box], vertices: dict[str, Vertex], diagram: Diagram
    ) -> None:
        self.sight, self.items, self._vertices = sight, items, vertices
        self.edges: dict[Edge, None] = {}
        self.shapes: dict[str, str] = {}  # of what each item gives
        self._joined: set[tuple[Vertex | str, Vertex | str]] = set()
        self._passed: dict[Vertex, list[Vertex]] = {}  # for an op that the view leaves out, what feeds it
        self._ends: dict[Vertex, str] = {}
        own = [(id, vertex) for id, vertex in vertices.items() if id in items]
        for id, vertex in sorted(own, key=lambda pair: items[pair[0]].role in _VERDICTS):
            if (site := items[id].site) and site.op == vertex.op.index:
                self._ends.setdefault(vertex, id)
        self._nodes = {node.id: node for node in diagram.nodes}
        for edge in diagram.edges:
            self._add_own(edge)
        for model in sight.models:
            self._add_flow(model)

    def _add_own(self, edge: Edge) -> None:
        sight, items = self.sight, self.items
        source, target = self._vertices.get(edge.source), self._vertices.get(edge.target)
        is_kept = edge.source in items and edge.target in items
        if is_kept and source and target and not (source.is_data and target.is_data):
            # Allocations are reused all over a model, which says nothing about the order of its layers.
            is_kept = sight.homes.get(source.owner or source) is sight.homes.get(target.owner or target)
        if is_kept:
            self.edges[edge] = None
            if edge.style != "invisible":
                self._joined.add((source or edge.source, target or edge.target))
        elif target and edge.style != "invisible" and (found := sight.layers.vertex_of(target.op.index)):
            self._redirect(found[0], edge, source, target)

    def _redirect(self, model: Model, edge: Edge, source: Vertex | None, target: Vertex) -> None:
        sight, items = self.sight, self.items
        if source is None and edge.source in items and target.is_data:
            if end := self._end(model, sight.counterpart(target), target, "to"):
                self.edges[Edge(edge.source, end)] = None
        elif source is None or edge.target not in items:
            return
        elif source in target.inputs and not self._is_between_repeats(source, target):
            self._add_edge(model, sight.counterpart(source), target, edge)
            self._joined.add((source, target))
        elif edge.role in (Role.BAD, Role.WARNING) and edge.source in self._nodes:
            # What many layers share is drawn again beside each op that it troubles.
            home = sight.homes.get(target.owner or target)
            box = layer_id(home) if home else None
            id = f"{edge.source} in {box}"
            items[id] = replace(self._nodes[edge.source], id=id, box=box)
            self.edges[replace(edge, source=id)] = None

    def _add_flow(self, model: Model) -> None:
        sight, homes = self.sight, self.sight.homes
        for vertex in sight.at_borders(model):
            home = homes.get(vertex)
            for source in vertex.inputs:
                is_inside = home and home is homes.get(source) and home not in sight.open
                key = argument_id(source.op, source.start) if source.is_argument else source
                if (key, vertex) in self._joined:
                    start = self._end(model, source, source, "from") or ""
                    self.shapes.setdefault(start, shape_of(model.graph, source))
                elif not is_inside and not self._is_between_repeats(source, vertex):
                    self._add_edge(model, sight.counterpart(source), sight.counterpart(vertex))

    def _is_between_repeats(self, source: Vertex, target: Vertex) -> bool:
        sight = self.sight
        for one, other in ((source, target), (target, source)):
            if place := sight.left_out.get(one):
                around = sight.left_out[other][0] if other in sight.left_out else sight.homes.get(other)
                if around and (place[0] is around or place[0] in around.ancestors()):
                    return True
        return False

    def _add_edge(self, model: Model, source: Vertex, target: Vertex, own: Edge | None = None) -> None:
        """`own` is the view's edge, of which only the source is out of sight."""
        homes = self.sight.homes
        if source not in homes and target not in homes:
            return
        origins = self._passed.get(source, [source])
        end = own.target if own else self._end(model, target, source, "to")
        if end is None:
            passed = dict.fromkeys([*self._passed.get(target, ()), *origins])
            self._passed[target] = list(passed)[:_MOST_PASSED]
            return
        for origin in origins:
            start = self._end(model, origin, origin, "from")
            if start and start != end and (origin in homes or target in homes or not self.sight.top):
                if start not in self.shapes:
                    self.shapes[start] = shape_of(model.graph, origin)
                self.edges[replace(own, source=start) if own else Edge(start, end)] = None

    def _end(self, model: Model, vertex: Vertex, value: Vertex, side: str) -> str | None:
        sight = self.sight
        if sight.top and vertex not in sight.homes:
            return self._port(model, vertex, value, side)
        if vertex.is_argument:
            id = argument_id(vertex.op, vertex.start)
            return id if id in self.items else None
        home = sight.homes.get(vertex)
        if home and (home not in sight.open or not (home.parts or vertex in self._ends)):
            return layer_id(home)
        return self._ends.get(vertex)

    def _port(self, model: Model, vertex: Vertex, value: Vertex, side: str) -> str:
        """Stands for what lies outside the one layer that is drawn."""
        assert self.sight.top
        ours, outline = {self.sight.top, *self.sight.top.ancestors()}, self.sight.layers.outline
        beside = next((layer for layer in model.around(vertex) if layer not in ours), None)
        name = beside.label if beside else vertex.action.word
        if vertex.is_argument:
            name = outline.text[vertex.start : vertex.end].partition(":")[0]
        id, shape = f"port {side} {value.start}", shape_of(model.graph, value)
        lines = (Line(shape),) if shape else ()
        self.items.setdefault(id, Node(id, f"{side} {name}", lines, Role.BOUNDARY, outline.site(vertex.op)))
        return id
