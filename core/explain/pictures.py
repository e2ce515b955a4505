"""A view's picture as the user has chosen to see it: in layers, with the findings counted on each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from irlens.core.diagrams.layering import in_layers
from irlens.core.diagrams.sight import Sight, drawn_in_layers
from irlens.core.explain.catalog import VIEWS
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.hierarchy import Layers, layers_of
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import Diagram, Line, Role
from irlens.core.records.explanation import Finding, ViewRequest
from irlens.core.records.layout import Focus
from irlens.core.support.collector import collector_paused
from irlens.core.support.phrasing import at_most, format_bytes

_FEW_ITEMS = 40  # a view that has no more to show needs no layers
_CONCERNS = (Role.BAD, Role.WARNING, Role.LOSSY)


@lru_cache(maxsize=4)
def _drawn(view: str, request: ViewRequest) -> Diagram:
    return VIEWS[view].load().draw(request)


@lru_cache(maxsize=4)
def _findings(view: str, request: ViewRequest) -> tuple[Finding, ...]:
    return VIEWS[view].load().explain(request).findings


def diagram_of(view: str, request: ViewRequest, focus: Focus | None = None) -> Diagram:
    focus = focus or Focus()
    with collector_paused():
        layers = layers_of(outline_of(request.text))
        if focus.isolate is not None or not (focus.layer or drawn_in_layers(layers, request.function)):
            return _drawn(view, request)
        if view == "dataflow":  # it has a node for every op, so it draws only those in sight
            sight = Sight(layers, focus, request.function)
            return in_layers(_drawn(view, replace(request, in_sight=sight.ops())), sight, {})
        diagram = _drawn(view, request)
        if not focus.layer and _items_in_models(diagram, layers) <= _FEW_ITEMS:
            return diagram
        findings = _by_vertex(layers, _findings(view, request))
        costs = {vertex: sum(map(_cost, found)) for vertex, found in findings.items()}
        sight = Sight(layers, focus, request.function, costs)
        return in_layers(diagram, sight, {layer: _counted(layer, findings) for layer in sight.boxes})


def _items_in_models(diagram: Diagram, layers: Layers) -> int:
    models = drawn_in_layers(layers)
    sites = [node.site for node in diagram.nodes] + [box.site for box in diagram.boxes]
    found = (layers.vertex_of(site.op) for site in sites if site)
    return sum(each is not None and each[0] in models for each in found)


def _by_vertex(layers: Layers, findings: Sequence[Finding]) -> dict[Vertex, list[Finding]]:
    found: dict[Vertex, list[Finding]] = {}
    for finding in findings:
        if finding.marks and (place := layers.vertex_of(finding.marks[0].site.op)):
            found.setdefault(place[1].owner or place[1], []).append(finding)
    return found


def _cost(finding: Finding) -> int:
    return (finding.bytes or 0) + 1 if finding.role in _CONCERNS else 0


def _counted(layer: Layer, findings: dict[Vertex, list[Finding]]) -> list[Line]:
    """A line for each kind of finding, the costliest first."""
    own = [finding for vertex in layer.vertices for finding in findings.get(vertex, ())]
    counts, sizes, costs = Counter(each.kind for each in own), Counter[str](), Counter[str]()
    for finding in own:
        sizes[finding.kind] += finding.bytes or 0
        costs[finding.kind] += _cost(finding)
    kinds = sorted(counts, key=lambda kind: (-costs[kind], -sizes[kind], -counts[kind]))
    texts = [
        f"{counts[kind]:,} × {kind}" + f", {format_bytes(sizes[kind])}" * bool(sizes[kind]) for kind in kinds
    ]
    return [Line(text, bool(costs[kind])) for text, kind in zip(at_most(4, texts), kinds, strict=False)]
