"""Each chain as a box, its tensor travelling through lanes for the host, DRAM and L1."""

from collections import defaultdict
from collections.abc import Sequence

from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import symbol_of
from irlens.core.records.diagram import Box, Diagram, Edge, Line, Node, Role
from irlens.core.records.explanation import Finding
from irlens.core.support.phrasing import as_sentence, counted, format_bytes, format_shape, joined
from irlens.core.tenstorrent.chains.context import Context, Hop
from irlens.core.tenstorrent.chains.verdicts import Chain, Verdict
from irlens.core.tenstorrent.chains.wording import contrast, in_words, short_name
from irlens.core.tenstorrent.layout import Place, TensorSpec
from irlens.core.tenstorrent.view.findings import DECOMPOSE, FOLD, VERDICT_ROLES

_LEGEND = (
    (Role.BOUNDARY, "where it starts"),
    (Role.PLAIN, "layout op"),
    (Role.OPAQUE, "what an all-in-one op will become"),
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
_NO_LANE = "no layout"
_MOST_DRAWN_SINGLY = 12  # with more chains, those that look alike share a box


class Picture:
    def __init__(self, context: Context, findings: Sequence[Finding]) -> None:
        self._context, self._outline = context, context.flow.outline
        self._nodes: list[Node] = []
        self._boxes: dict[str, Box] = {}
        self._edges: list[Edge] = []
        self._offers_decomposition = False
        self._flags: dict[int, list[Finding]] = defaultdict(list)
        for finding in (each for each in findings if each.kind in _FLAGS):
            for mark in finding.marks:
                self._flags[mark.site.op].append(finding)

    def draw(self, chains: Sequence[Chain], empty: str, singly: bool = False) -> Diagram:
        groups: dict[object, list[Chain]] = defaultdict(list)
        singly |= len(chains) <= _MOST_DRAWN_SINGLY
        for number, chain in enumerate(chains):
            groups[number if singly else self._looks(chain)].append(chain)
        has_several = len({chain.function for chain in chains}) > 1
        for group in groups.values():
            homes = {chain.function for chain in group}
            function = homes.pop() if len(homes) == 1 and has_several else None
            self._add_chains(group, self._function_box(function) if function else None)
        note = f"Under the {self._context.rules} rules. Edges show the bytes that each op writes."
        if len(groups) < len(chains):
            note += " Chains that are alike are drawn once."
        return Diagram(
            "Layouts",
            tuple(self._nodes),
            tuple(self._boxes.values()),
            tuple(self._edges),
            _LEGEND,
            direction="right",
            lanes=tuple(dict.fromkeys(lane for chain in chains for lane in _lanes(chain))),
            note=note if chains else "",
            empty=empty,
        )

    def _looks(self, chain: Chain) -> object:
        hops = tuple((hop.name, hop.result, hop.is_preview) for hop in chain.hops)
        removed = tuple(each in chain.removed for each in chain.conversions)
        return chain.verdict, chain.source.real, hops, removed

    def _function_box(self, function: Op) -> str:
        id, name = f"function{function.index}", symbol_of(self._outline, function)
        self._boxes.setdefault(id, Box(id, f"@{name}", site=self._outline.site(function)))
        return id

    def _add_chains(self, group: Sequence[Chain], parent: str | None) -> None:
        """Draws the first, which stands for the others too."""
        chain, source = group[0], group[0].source
        box = self._box(chain, len(group), parent)
        self._boxes[box.id] = box
        maker = self._context.flow.producer(source)
        title = short_name(maker.name) if maker else source.value.name
        site, state = self._outline.site(maker) if maker else None, _state(chain, source.real, source.real)
        self._nodes.append(
            Node(f"{box.id}.0", title, state, Role.BOUNDARY, site, box.id, lane=_lane(chain, source.real))
        )
        for number, hop in enumerate(chain.hops):
            others = tuple(each.hops[number].conversion.op.index for each in group[1:])
            node = self._node(box.id, chain, number, others)
            label = format_bytes(hop.bytes_moved) if hop.bytes_moved else "nothing"
            edge = Edge(self._nodes[-1].id, node.id, label, style="dashed" if hop.is_preview else "solid")
            self._edges.append(edge)
            self._nodes.append(node)

    def _box(self, chain: Chain, count: int, parent: str | None) -> Box:
        first, last = chain.conversions[0].op, chain.conversions[-1].op
        users = self._context.flow.users(chain.result)
        names = list(dict.fromkeys(short_name(op.name).removeprefix("func.") for op in users))
        readers = joined(names) if 0 < len(names) < 3 else counted(len(users), "user")
        title = f"{chain.source.value.name} → {readers}"
        where = f"lines {first.line}–{last.line}" if first is not last else f"line {first.line}"
        shape, moved = format_shape(chain.source.real.shape) or "scalar", format_bytes(chain.bytes_moved)
        lines = [Line(f"{shape} · {moved} moved · {where}"), Line(as_sentence(chain.reason).replace("`", ""))]
        if count > 1:
            total = format_bytes(count * chain.bytes_moved)
            lines.append(Line(f"{count:,} alike, {total} in all", stressed=True))
        role, site = VERDICT_ROLES[chain.verdict], self._outline.site(first)
        return Box(f"chain{first.index}", title, tuple(lines), role, site, parent, chain.verdict.value)

    def _node(self, box: str, chain: Chain, number: int, covers: tuple[int, ...]) -> Node:
        hop, removed = chain.hops[number], chain.removed
        conversion, op = hop.conversion, hop.conversion.op
        is_first = number == 0 or chain.hops[number - 1].conversion is not conversion
        flags = self._flags[op.index] if is_first else []
        source, result = (in_words(spec, chain.has_layouts) for spec in (hop.source, hop.result))
        tooltip = [f"{op.name}, line {op.line}", f"from {source}", f"to {result}"]
        role, badge, action = Role.PLAIN, "", None
        if hop.is_preview:
            plan = self._context.plan(conversion.source, conversion.result)
            tooltip.append(f"rule {plan.rule}: {plan.reason}")
            role = Role.OPAQUE
        if flags:
            role = Role.BAD if any(flag.role is Role.BAD for flag in flags) else Role.WARNING
        if conversion in removed:
            role, badge = Role.BAD if role is Role.BAD else Role.WARNING, "to remove"
        first_to_fold = (removed or chain.conversions)[0] if chain.verdict is Verdict.REMOVABLE else None
        if is_first and conversion is first_to_fold:
            action = FOLD
        elif hop.is_preview and op.dialect == "ttnn" and not self._offers_decomposition:
            action, self._offers_decomposition = DECOMPOSE, True
        warnings = dict.fromkeys(_flag_text(flag, hop) for flag in flags)
        return Node(
            f"{box}.{number + 1}",
            short_name(hop.name),
            (*_state(chain, hop.source, hop.result), *map(Line, warnings)),
            role,
            self._outline.site(op),
            box,
            badge,
            "\n".join([*tooltip, *(flag.sentence.replace("`", "") for flag in flags)]),
            action,
            _lane(chain, hop.result),
            covers,
        )


def _flag_text(flag: Finding, hop: Hop) -> str:
    if flag.kind == "untrue type":
        result = hop.conversion.result
        return f"! typed {contrast(result.typed.spec, result.real)[0]}"
    return f"! {_FLAGS[flag.kind]}"


def _lanes(chain: Chain) -> list[str]:
    return [place.value for place in Place] if chain.has_layouts else [_NO_LANE]


def _lane(chain: Chain, spec: TensorSpec) -> str:
    return spec.place.value if chain.has_layouts else _NO_LANE


def _state(chain: Chain, before: TensorSpec, spec: TensorSpec) -> tuple[Line, ...]:
    """With what changed stressed."""
    lines = [
        Line(str(spec.memory), spec.memory != before.memory),
        Line(spec.layout, spec.tiled != before.tiled),
        Line(spec.dtype.name, spec.dtype != before.dtype),
    ]
    if spec.shape != before.shape:
        lines.append(Line(format_shape(spec.shape), stressed=True))
    return tuple(lines if chain.has_layouts else lines[2:])
