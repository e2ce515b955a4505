"""The Fusion view."""

from irlens.core.fusion.verdicts import Level
from irlens.core.fusion.view.candidates import Candidates, Route, candidates_in
from irlens.core.fusion.view.picture import FusionPicture
from irlens.core.fusion.view.wording import exceeds_l1, figures_of, role_of_level
from irlens.core.ir.opaque import op_name
from irlens.core.iree.dispatches.reasons import Boundary, ends_of
from irlens.core.iree.view.dispatches.wording import INFERRED, boundary_finding
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.explanation import Explanation, Finding, Mark, ViewRequest
from irlens.core.records.source import line_of
from irlens.core.simulator.device import load_device

_LEGEND = (
    (Role.GOOD, "legal, or fused"),
    (Role.WARNING, "legal, but not worth it or too large"),
    (Role.BAD, "illegal: it would change the result"),
    (Role.OPAQUE, "irlens cannot do it"),
    (Role.PARALLEL, "parallel loop"),
    (Role.SEQUENTIAL, "sequential loop"),
)
_OWN_VERDICTS = "These verdicts are irlens's own; another compiler may decide otherwise."
_EMPTY = (
    "Nothing is left to fuse here. Candidates are linalg ops on tensors that feed each other, "
    "or that stand before or after a tiled loop."
)
_NOT_TRACED = (
    "What these dispatches pass to each other is not known at this step, so neither is why they are apart. "
    "Choose a step before their executables are lowered."
)


def explain(request: ViewRequest) -> Explanation:
    candidates = candidates_in(request.text, request.function, load_device(request.device))
    rows = [(route, level) for route in candidates.routes for level in route.levels]
    boundaries = candidates.dispatches.boundaries
    listed = [*(_data(candidates, *row) for row in rows), *map(_boundary_data, boundaries)]
    findings = [boundary_finding(candidates.dispatches, each) for each in boundaries]
    findings += [_finding(candidates, *row) for row in rows]
    line = _note(request, candidates) if listed else _why_empty(candidates)
    return Explanation({"candidates": listed, "note": _OWN_VERDICTS}, (line,) * bool(line), tuple(findings))


def draw(request: ViewRequest) -> Diagram:
    candidates = candidates_in(request.text, request.function, load_device(request.device))
    if not (candidates.routes or candidates.joined or candidates.dispatches.boundaries):
        return Diagram("Fusion", empty=_why_empty(candidates))
    picture = FusionPicture(candidates)
    nodes, boxes = tuple(picture.nodes.values()), tuple(picture.boxes.values())
    return Diagram("Fusion", nodes, boxes, tuple(picture.edges), _LEGEND, note=_note(request, candidates))


def _why_empty(candidates: Candidates) -> str:
    launches = candidates.dispatches.launches
    return _NOT_TRACED if len(launches) > 1 and not all(each.is_traced for each in launches) else _EMPTY


def _note(request: ViewRequest, candidates: Candidates) -> str:
    if candidates.dispatches.boundaries:
        return INFERRED
    return "" if request.made_by else _OWN_VERDICTS


def _data(candidates: Candidates, route: Route, level: Level) -> dict[str, object]:
    site, action = candidates.site(route, level), candidates.action(route, level)
    return {
        "producer": op_name(route.producer),
        "consumer": op_name(route.consumer),
        "level": level.number,
        "verdict": str(level.verdict),
        "reason": level.reason,
        "kind": route.kind,
        "producer_line": candidates.line(route.producer),
        "consumer_line": candidates.line(route.consumer),
        "line": line_of(site),
        "default": level is route.default,
        "tile_bytes": level.figures.tile_bytes,
        "exceeds_l1": exceeds_l1(level, candidates.device),
        "recompute": level.figures.recompute,
        "recompute_is_bound": level.figures.is_estimate,
        "saved_bytes": level.figures.saved_bytes,
        "pipeline": action.spelling if action else None,
    }


def _boundary_data(boundary: Boundary) -> dict[str, object]:
    crossing, (producer, consumer) = boundary.crossing, ends_of(boundary.crossing)
    return dict.fromkeys(("tile_bytes", "recompute", "saved_bytes", "pipeline")) | {
        "producer": producer.name,
        "consumer": consumer.name,
        "level": 0,
        "verdict": boundary.verdict,
        "reason": boundary.reason,
        "kind": "dispatch",
        "producer_line": producer.line,
        "consumer_line": consumer.line,
        "line": crossing.consumer.op.line,
        "default": False,
        "exceeds_l1": False,
        "recompute_is_bound": False,
        "bytes": crossing.bytes,
    }


def _finding(candidates: Candidates, route: Route, level: Level) -> Finding:
    program, device = candidates.program, candidates.device
    ends = " → ".join(
        f"`{op_name(op)}` (line {candidates.line(op)})" for op in (route.producer, route.consumer)
    )
    where = f", level {level.number}" if level.number else ""
    figures = "; ".join(figures_of(level, device))
    sentence = f"{ends}{where}: {level.reason}" + (f" ({figures})" if figures else "")
    sites = {"level": candidates.site(route, level)} if level.number else {}
    sites |= {"producer": program.site(route.producer), "consumer": program.site(route.consumer)}
    marks = tuple(Mark(site, label) for label, site in sites.items() if site)
    role, action = role_of_level(level, device), candidates.action(route, level)
    return Finding(str(level.verdict), role, sentence, marks, level.figures.tile_bytes, action)
