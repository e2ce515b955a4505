"""A view's picture as the user has chosen to see it: in layers, with the findings counted on each."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from irlens.core.diagrams.layering import Remark, in_layers
from irlens.core.diagrams.sight import Sight
from irlens.core.explain.catalog import FIGURES, VIEWS
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.hierarchy import Layers, drawn_in_layers, layers_of
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import Diagram, Line, Role
from irlens.core.records.explanation import Finding, ViewRequest
from irlens.core.records.layout import Focus
from irlens.core.records.source import InputError
from irlens.core.support.collector import collector_paused
from irlens.core.support.phrasing import at_most, format_bytes

_FEW_ITEMS, _FEW_FINDINGS = 40, 12  # a view that has no more to show needs no layers
_CONCERNS = (Role.BAD, Role.WARNING, Role.LOSSY, Role.MEMORY)


@lru_cache(maxsize=4)
def _drawn(view: str, request: ViewRequest) -> Diagram:
    return VIEWS[view].load().draw(request)


@lru_cache(maxsize=4)
def findings_of(view: str, request: ViewRequest) -> tuple[Finding, ...]:
    return () if view == "dataflow" else VIEWS[view].load().explain(request).findings


def diagram_of(view: str, request: ViewRequest, focus: Focus | None = None) -> Diagram:
    """Raises InputError if the layer in focus is not there."""
    focus, is_dataflow = focus or Focus(), view == "dataflow"
    with collector_paused():
        layers = layers_of(outline_of(request.text))
        is_flat = focus.isolate is not None or (VIEWS[view].is_summary and not (focus.layer or focus.figure))
        if is_flat or not (focus.layer or drawn_in_layers(layers, request.function)):
            return _drawn(view, request)
        marked = (each for each in findings_of(view, request) if each.marks)
        findings = layers.by_vertex((each.marks[0].site.op, each) for each in marked)
        if focus.layer:
            layers.named(focus.layer, request.function)
        if not is_dataflow and len(findings) <= _FEW_FINDINGS:
            flat, is_asked_for = _drawn(view, request), focus.layer or focus.figure
            if _items_in_models(flat, layers) <= (0 if is_asked_for else _FEW_ITEMS):
                return flat
        costs = {vertex: sum(map(_cost, found)) for vertex, found in findings.items()}
        sight = Sight(layers, focus, request.function, costs, is_detailed=not is_dataflow)
        diagram = _drawn(view, replace(request, in_sight=sight.ops()))
        lines = {layer: _counted(layer, findings) for layer in sight.boxes}
        values: dict[Layer, float] = {layer: sight.cost(layer) for layer in sight.boxes}
        note = "The stronger a layer's colour, the costlier its findings." * any(values.values())
        if focus.figure:
            note = _read_figure(focus.figure, request, sight, lines, values)
        most = max((value for layer, value in values.items() if layer not in sight.open), default=0)
        remarks = {
            layer: Remark(lines[layer], value / most if most and layer not in sight.open else None)
            for layer, value in values.items()
        }
        return in_layers(replace(diagram, note=f"{diagram.note} {note}".strip()), sight, remarks)


def _read_figure(
    name: str, request: ViewRequest, sight: Sight, lines: dict[Layer, list[Line]], values: dict[Layer, float]
) -> str:
    """Puts it in place of the findings' costs, and gives a sentence for under the picture."""
    from irlens.core.explain.figures import readings  # slow to import

    try:
        found = readings(name, request, sight.layers, list(sight.boxes))
    except InputError as error:
        values.update(dict.fromkeys(values, 0))
        return f"Not coloured by {FIGURES[name]}, which is not known: {error.diagnostic.message.rstrip('.')}."
    for layer, reading in found.items():
        lines[layer].insert(0, Line(reading.text, stressed=True))
        values[layer] = reading.value
    return f"Coloured by {FIGURES[name]}."


def _items_in_models(diagram: Diagram, layers: Layers) -> int:
    sites = [node.site for node in diagram.nodes] + [box.site for box in diagram.boxes]
    ops = [site.op for site in sites if site] + [op for node in diagram.nodes for op in node.covers]
    found = map(layers.vertex_of, ops)
    return sum(each is not None and bool(each[0].root.children) for each in found)


def _cost(finding: Finding) -> int:
    """Where a view offers remedies or fusions, those count; else what it warns of."""
    is_refusal = finding.kind in ("illegal", "unsupported", "not worth it")
    return 0 if is_refusal or not (finding.action or finding.role in _CONCERNS) else (finding.bytes or 0) + 1


def _counted(layer: Layer, findings: Mapping[Vertex, list[Finding]]) -> list[Line]:
    """A line for each kind of finding, the costliest first."""
    own = [finding for vertex in layer.vertices for finding in findings.get(vertex, ())] if findings else []
    counts, sizes, costs = Counter(each.kind for each in own), Counter[str](), Counter[str]()
    for finding in filter(_cost, own):
        sizes[finding.kind] += finding.bytes or 0
        costs[finding.kind] += _cost(finding)
    kinds = sorted(counts, key=lambda kind: (-costs[kind], -counts[kind]))
    texts = [
        f"{counts[kind]:,} × {kind}" + f", {format_bytes(sizes[kind])}" * bool(sizes[kind]) for kind in kinds
    ]
    return [Line(text, bool(costs[kind])) for text, kind in zip(at_most(4, texts), kinds, strict=False)]
