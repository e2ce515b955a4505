"""Each chain as a box, its tensor travelling through lanes for the host, DRAM and L1."""

from collections import defaultdict
from collections.abc import Sequence

from irlens.core.analyses.layouts.chains import Chain, Verdict
from irlens.core.analyses.layouts.context import Context, Hop
from irlens.core.analyses.layouts.findings import FOLD, VERDICT_ROLES
from irlens.core.analyses.layouts.wording import contrast, joined, short_name
from irlens.core.phrasing import counted, format_bytes, format_shape
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import is_function, symbol_of
from irlens.core.records.diagram import AddPass, Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.explanation import Finding
from irlens.core.tenstorrent.flow import Conversion
from irlens.core.tenstorrent.layout import Place, TensorSpec

DECOMPOSE = AddPass("ttnn-decompose-layouts", "Decompose")
_LEGEND = (
    (Role.BOUNDARY, "where it starts"),
    (Role.PLAIN, "layout op"),
    (Role.MUTED, "preview"),
    (VERDICT_ROLES[Verdict.NEEDED], "needed"),
    (VERDICT_ROLES[Verdict.REMOVABLE], "removable, or flagged"),
    (VERDICT_ROLES[Verdict.LOSSY], "lossy"),
    (VERDICT_ROLES[Verdict.SPILL], "spill"),
    (Role.BAD, "cannot run"),
)
_FLAGS = {
    "constraint": "cannot run",
    "host tilize": "the device could tilize",
    "host untilize": "the device could untilize",
    "round trip": "round trip",
    "untrue type": "untrue type",
    "shard too small": "shard too small",
}


class Picture:
    def __init__(self, context: Context, findings: Sequence[Finding]) -> None:
        self._context, self._outline = context, context.flow.outline
        self._nodes: list[Node] = []
        self._boxes: dict[str, Box] = {}
        self._edges: list[Edge] = []
        self._flags: dict[int, list[Finding]] = defaultdict(list)
        for finding in (each for each in findings if each.kind in _FLAGS):
            for mark in finding.marks:
                self._flags[mark.site.op].append(finding)

    def draw(self, chains: Sequence[Chain], empty: str) -> Diagram:
        homes = [next(filter(is_function, chain.conversions[0].op.ancestors()), None) for chain in chains]
        has_several = len(set(homes)) > 1
        for chain, function in zip(chains, homes, strict=True):
            self._add_chain(chain, self._function_box(function) if function and has_several else None)
        notes = [f"Under the {self._context.rules} rules. Edges show the bytes that each op writes."]
        if any(hop.is_preview for chain in chains for hop in chain.hops):
            notes.append("Dashed steps are what an all-in-one op will be decomposed into.")
        return Diagram(
            "Layouts",
            tuple(self._nodes),
            tuple(self._boxes.values()),
            tuple(self._edges),
            _LEGEND,
            direction="right",
            lanes=tuple(place.value for place in Place),
            note=" ".join(notes) if chains else "",
            empty=empty,
        )

    def _function_box(self, function: Op) -> str:
        id, name = f"function{function.index}", symbol_of(self._outline, function)
        self._boxes.setdefault(id, Box(id, f"@{name}", site=self._outline.site(function)))
        return id

    def _add_chain(self, chain: Chain, parent: str | None) -> None:
        first, source = chain.conversions[0].op, chain.source
        box, site = f"chain{first.index}", self._outline.site(first)
        title = f"{source.value.name} → {self._users(chain)}"
        last = chain.conversions[-1].op
        facts = (
            format_shape(source.real.shape) or "scalar",
            f"{format_bytes(chain.bytes_moved)} moved",
            f"line {first.line}" if first is last else f"lines {first.line}–{last.line}",
        )
        reason = chain.reason[0].upper() + chain.reason[1:] + "."
        lines = (Line(" · ".join(facts)), Line(reason.replace("`", "")))
        self._boxes[box] = Box(
            box, title, lines, VERDICT_ROLES[chain.verdict], site, parent, chain.verdict.value
        )
        maker = self._context.flow.producer(source)
        self._nodes.append(
            Node(
                previous := f"{box}.0",
                short_name(maker.name) if maker else source.value.name,
                _state(source.real, source.real),
                Role.BOUNDARY,
                self._outline.site(maker) if maker else None,
                box,
                lane=source.real.place.value,
            )
        )
        removed = chain.removed
        for number, hop in enumerate(chain.hops, start=1):
            is_first = number == 1 or chain.hops[number - 2].conversion is not hop.conversion
            node = self._node(f"{box}.{number}", box, hop, removed, is_first)
            label = format_bytes(hop.bytes_moved) if hop.bytes_moved else "nothing"
            self._nodes.append(node)
            self._edges.append(Edge(previous, node.id, label, style="dashed" if hop.is_preview else "solid"))
            previous = node.id

    def _users(self, chain: Chain) -> str:
        users = self._context.flow.users(chain.result)
        names = list(dict.fromkeys(short_name(op.name).removeprefix("func.") for op in users))
        return joined(names) if 0 < len(names) < 3 else counted(len(users), "user")

    def _node(self, id: str, box: str, hop: Hop, removed: Sequence[Conversion], is_first: bool) -> Node:
        op = hop.conversion.op
        flags = self._flags[op.index] if is_first else []
        lines = [*_state(hop.source, hop.result)]
        if hop.is_preview:
            lines.append(Line(f"from {short_name(op.name)}"))
        lines += map(Line, dict.fromkeys(_flag_text(flag, hop) for flag in flags))
        role, badge, action = Role.PLAIN, "", None
        if hop.is_preview:
            role, action = Role.MUTED, DECOMPOSE if is_first and op.dialect == "ttnn" else None
        if flags:
            role = Role.WARNING
        if hop.conversion in removed:
            role, badge = Role.WARNING, "goes"
            action = FOLD if is_first and hop.conversion is removed[0] else None
        if any(flag.role is Role.BAD for flag in flags):
            role = Role.BAD
        tooltip = [f"{op.name}, line {op.line}", f"from {hop.source}", f"to {hop.result}"]
        if hop.is_preview:
            plan = self._context.plan(hop.conversion.source, hop.conversion.result)
            tooltip.append(f"rule {plan.rule}: {plan.reason}")
        tooltip += [flag.sentence.replace("`", "") for flag in flags]
        return Node(
            id,
            short_name(hop.name),
            tuple(lines),
            role,
            self._outline.site(op),
            box,
            badge,
            "\n".join(tooltip),
            action,
            lane=hop.result.place.value,
        )


def _flag_text(flag: Finding, hop: Hop) -> str:
    if flag.kind == "untrue type":
        result = hop.conversion.result
        return f"! typed {contrast(result.typed.spec, result.real)[0]}"
    return f"! {_FLAGS[flag.kind]}"


def _state(before: TensorSpec, spec: TensorSpec) -> tuple[Line, ...]:
    """With what changed stressed."""
    lines = [
        Line(str(spec.memory), spec.memory != before.memory),
        Line(spec.layout, spec.tiled != before.tiled),
        Line(spec.dtype.name, spec.dtype != before.dtype),
    ]
    if spec.shape != before.shape:
        lines.append(Line(format_shape(spec.shape), stressed=True))
    return tuple(lines)
