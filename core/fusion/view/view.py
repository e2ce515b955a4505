"""The Fusion view."""

from irlens.core.fusion.verdicts import Level
from irlens.core.fusion.view.candidates import Candidates, Route, candidates_in
from irlens.core.fusion.view.picture import FusionPicture
from irlens.core.fusion.view.wording import exceeds_l1, figures_of, role_of_level
from irlens.core.ir.opaque import op_name
from irlens.core.records.device import Device
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.explanation import Explanation, Finding, Mark, ViewRequest
from irlens.core.simulator.device import DEFAULT_DEVICE, load_device

_LEGEND = (
    (Role.GOOD, "legal"),
    (Role.WARNING, "legal, but not worth it or too large"),
    (Role.BAD, "illegal"),
    (Role.PARALLEL, "parallel loop"),
    (Role.SEQUENTIAL, "sequential loop"),
)
_OWN_VERDICTS = "These verdicts are irlens's own; another compiler may decide otherwise."
_EMPTY = (
    "Nothing is left to fuse here. Candidates are linalg ops on tensors that feed each other, "
    "or that stand before or after a tiled loop."
)


def explain(request: ViewRequest) -> Explanation:
    device = load_device(request.device or DEFAULT_DEVICE)
    candidates = candidates_in(request.text, request.function, device.l1.capacity)
    rows = [(route, level) for route in candidates.routes for level in route.levels]
    data = {"candidates": [_data(candidates, device, *row) for row in rows], "note": _OWN_VERDICTS}
    lines = (_note(request) if rows else _EMPTY,)
    return Explanation(
        data, tuple(filter(None, lines)), tuple(_finding(candidates, device, *row) for row in rows)
    )


def draw(request: ViewRequest) -> Diagram:
    device = load_device(request.device or DEFAULT_DEVICE)
    candidates = candidates_in(request.text, request.function, device.l1.capacity)
    if not candidates.routes and not candidates.joined:
        return Diagram("Fusion", empty=_EMPTY)
    picture = FusionPicture(candidates, device)
    nodes, boxes = tuple(picture.nodes.values()), tuple(picture.boxes.values())
    return Diagram("Fusion", nodes, boxes, tuple(picture.edges), _LEGEND, note=_note(request))


def _note(request: ViewRequest) -> str:
    return "" if request.made_by else _OWN_VERDICTS


def _data(candidates: Candidates, device: Device, route: Route, level: Level) -> dict[str, object]:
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
        "line": site.line if site else None,
        "default": level is route.default,
        "tile_bytes": level.figures.tile_bytes,
        "exceeds_l1": exceeds_l1(level, device),
        "recompute": level.figures.recompute,
        "recompute_is_bound": level.figures.is_estimate,
        "saved_bytes": level.figures.saved_bytes,
        "pipeline": action.spelling if action else None,
    }


def _finding(candidates: Candidates, device: Device, route: Route, level: Level) -> Finding:
    program = candidates.program
    ends = " → ".join(
        f"`{op_name(op)}` (line {candidates.line(op)})" for op in (route.producer, route.consumer)
    )
    where = f", level {level.number}" if level.number else ""
    figures = "; ".join(figures_of(level, device))
    sentence = f"{ends}{where}: {level.reason}" + (f" ({figures})" if figures else "")
    sites = {"level": candidates.site(route, level)} if level.number else {}
    sites |= {"producer": program.site(route.producer), "consumer": program.site(route.consumer)}
    marks = tuple(Mark(site, label) for label, site in sites.items() if site)
    action = candidates.action(route, level)
    return Finding(
        str(level.verdict), role_of_level(level, device), sentence, marks, level.figures.tile_bytes, action
    )
