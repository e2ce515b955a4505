"""A diagram in the making, which the parts of the Buffers picture add to."""

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.view.survey import Survey
from irlens.core.diagrams.op_wording import box_heading, title_of
from irlens.core.ir.opaque import op_name
from irlens.core.records.diagram import Box, Edge, Node, Role
from irlens.core.records.source import Site


class Sketch:
    def __init__(self, survey: Survey, in_sight: frozenset[int] | None = None) -> None:
        self.survey, self.in_sight = survey, in_sight
        self.ids: dict[SSAValue | Operation, str] = {}  # the node that stands for each
        self.nodes: dict[str, Node] = {}
        self.boxes: dict[str, Box] = {}
        self.edges: dict[tuple[str, str], Edge] = {}

    def add(self, item: Node | Box) -> str:
        if isinstance(item, Node):
            self.nodes[item.id] = item
        else:
            self.boxes[item.id] = item
        return item.id

    def shows(self, site: Site) -> bool:
        return self.in_sight is None or site.op in self.in_sight

    def title(self, op: Operation) -> str:
        site, outline = self.survey.site(op), self.survey.outline
        return title_of(outline, outline.ops[site.op]) if site and self.shows(site) else op_name(op)

    def join(self, edge: Edge) -> None:
        """Of several edges between two nodes, the one that says most is kept."""
        known = self.edges.get((edge.source, edge.target), edge)
        self.edges[edge.source, edge.target] = max(known, edge, key=_importance)

    def function_box(self, inner: Site | None) -> str | None:
        function, outline = self.survey.function_at(inner), self.survey.outline
        if function is None:
            return None
        if (id := f"function{function.index}") not in self.boxes:
            self.add(Box(id, box_heading(outline, function)[0], site=outline.site(function)))
        return id


def _importance(edge: Edge) -> tuple[bool, bool, bool]:
    return edge.role is Role.BAD, edge.role is Role.WARNING, bool(edge.label)


def line_badge(site: Site | None) -> str:
    return f"line {site.line}" if site else ""
