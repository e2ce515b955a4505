"""Draws each producer, its levels inside the nested loops, and its consumer."""

import textwrap
from itertools import pairwise

from xdsl.ir import Operation

from irlens.core.diagrams.op_wording import body_summary, box_heading, result_names, title_of
from irlens.core.fusion.figures import largest_shape
from irlens.core.fusion.updates import before_casts, carry_ending_in, update_of
from irlens.core.fusion.verdicts import Level, Verdict
from irlens.core.fusion.view.candidates import Candidates, Route
from irlens.core.fusion.view.wording import figures_of, role_of_level
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.index_values import trip_counts
from irlens.core.ir.semantics.nest import format_counts
from irlens.core.iree.dispatches.launches import Launch
from irlens.core.iree.dispatches.reasons import Boundary, ends_of
from irlens.core.iree.view.dispatches.wording import CARD_WORDS, ROLES, ops_in_words
from irlens.core.reading.kinds import role_of
from irlens.core.reading.outline import Op
from irlens.core.records.diagram import Box, Edge, Line, Node, Role
from irlens.core.support.phrasing import format_bytes, format_shape

_REASON_WIDTH = 42


class FusionPicture:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates, self.program, self.device = candidates, candidates.program, candidates.device
        self.nodes: dict[object, Node] = {}
        self.boxes: dict[Operation, Box] = {}
        self.edges: dict[Edge, None] = {}
        for producer, consumer in candidates.joined:
            self.edges[Edge(self._op(producer), self._op(consumer), "same tile")] = None
        for route in candidates.routes:
            self._add(route)
        for boundary in candidates.dispatches.boundaries:
            self._add_boundary(boundary)

    def _add_boundary(self, boundary: Boundary) -> None:
        crossing, outline = boundary.crossing, self.candidates.dispatches.outline
        launch = self.program.op_at(crossing.consumer.op.index)
        self.nodes[boundary] = node = Node(
            f"apart{len(self.nodes)}",
            "Join two dispatches",
            _card_lines([f"{format_bytes(crossing.bytes)} cross"], boundary.reason),
            ROLES[boundary.verdict],
            outline.site(crossing.consumer.op),
            self._box(launch) if launch else None,
            boundary.verdict,
            boundary.reason.replace("`", ""),
        )
        source, target = map(self._end, (crossing.producer, crossing.consumer), ends_of(crossing))
        self.edges |= dict.fromkeys((Edge(source, node.id), Edge(node.id, target)))

    def _end(self, launch: Launch, inner: Op) -> str:
        """The op inside a dispatch that is not outlined yet, and else the launch."""
        if launch.op in inner.ancestors() and (op := self.program.op_at(inner.index)):
            return self._op(op)
        if launch not in self.nodes:
            op, site = self.program.op_at(launch.op.index), launch.dispatch.outline.site(launch.op)
            lines, box = (Line(ops_in_words(launch.dispatch, CARD_WORDS)),), self._box(op) if op else None
            title, badge = launch.dispatch.short_name, f"line {site.line}"
            self.nodes[launch] = Node(f"op{len(self.nodes)}", title, lines, Role.COMPUTE, site, box, badge)
        return self.nodes[launch].id

    def _add(self, route: Route) -> None:
        if route.levels[0].verdict is Verdict.FUSED:
            self.edges[Edge(self._op(route.producer), self._op(route.consumer), "fused", Role.GOOD)] = None
            return
        stops = [self._level(route, level) for level in route.levels]
        if route.kind == "consumer":
            path = [self._op(_innermost_maker(route)), *reversed(stops), self._op(route.consumer)]
        else:
            path = [self._op(route.producer), *stops, self._op(route.consumer)]
        self.edges |= dict.fromkeys(Edge(source, target) for source, target in pairwise(path))

    def _op(self, op: Operation) -> str:
        if op not in self.nodes:
            site, outline, lines = self.program.site(op), self.program.outline, []
            if site:
                written = outline.ops[site.op]
                shape = format_shape(largest_shape(op.results[0])) if op.results else ""
                summary = body_summary(outline, written) if op.name == "linalg.generic" else ""
                lines = [f"{result_names(outline, written)}  {shape}".strip(), summary]
            title = title_of(outline, outline.ops[site.op]) if site else op_name(op)
            role, badge = role_of(op_name(op)), f"line {site.line}" if site else ""
            text = tuple(Line(line) for line in lines if line)
            self.nodes[op] = Node(f"op{len(self.nodes)}", title, text, role, site, self._box(op), badge)
        return self.nodes[op].id

    def _level(self, route: Route, level: Level) -> str:
        # Chains that share their outer slices share those levels too.
        moved = route.consumer if route.kind == "consumer" else route.producer
        key = route.kind, moved, level.place, level.number
        if key not in self.nodes:
            moves = {"producer": "Producer", "consumer": "Consumer"}.get(route.kind)
            title = f"{moves} at level {level.number}" if moves else "Merge into one op"
            title += ", the default" if moves and level is route.default else ""
            lines = _card_lines(figures_of(level, self.device), level.reason)
            self.nodes[key] = Node(
                f"level{len(self.nodes)}",
                title,
                lines,
                role_of_level(level, self.device),
                self.candidates.site(route, level),
                self._box(level.place),
                str(level.verdict),
                level.reason,
                self.candidates.action(route, level),
            )
        return self.nodes[key].id

    def _box(self, inner: Operation) -> str | None:
        op = inner.parent_op()
        site = self.program.site(op) if op else None
        if op is None or site is None or op.name == "builtin.module":
            return None
        if op not in self.boxes:
            parent, trips = self._box(op), trip_counts(op)
            title, heading = box_heading(self.program.outline, self.program.outline.ops[site.op])
            badge = f"{format_counts(trips)} trips · line {site.line}" if trips else ""
            role = role_of(op_name(op)) if trips else Role.PLAIN
            lines = (Line(heading),) if heading else ()
            self.boxes[op] = Box(f"box{site.op}", title, lines, role, site, parent, badge)
        return self.boxes[op].id


def _card_lines(figures: list[str], reason: str) -> tuple[Line, ...]:
    rows = textwrap.wrap(reason.replace("`", ""), _REASON_WIDTH)
    return (*(Line(text, stressed=True) for text in figures), *map(Line, rows))


def _innermost_maker(route: Route) -> Operation:
    """The op that computes the tiles which a consumer follows, or the nearest loop that is known to."""
    value = next(each for each in map(before_casts, route.consumer.operands) if each.owner is route.producer)
    while (carry := carry_ending_in(value)) and (update := update_of(carry)):
        value = before_casts(update.tile)
    return value.owner if isinstance(value.owner, Operation) else route.producer
