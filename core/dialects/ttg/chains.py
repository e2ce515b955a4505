"""Triton's layout conversions as chains, for the Layouts view."""

import re
from dataclasses import dataclass, replace

from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import expand_aliases, function_name_around, ops_in
from irlens.core.reading.types import ShapedType, element_bytes, shaped_type
from irlens.core.reading.value_types import type_at, type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.records.diagram import Diagram, Edge, Line, Node, Role
from irlens.core.records.explanation import Explanation, Finding, Mark, ViewRequest
from irlens.core.support.phrasing import at_most, counted, format_bytes, format_shape

_CONVERSIONS = ("ttg.convert_layout", "triton_gpu.convert_layout")
_MENTION = re.compile(r"\b(?:ttg|triton_gpu)\.|\btt\.func\b")
_KIND = re.compile(r"#\w+\.(\w+)")
_PARAMETER = re.compile(r"\b(sizePerThread|threadsPerWarp|warpsPerCTA|order|opIdx|dim) = (\[[\d, ]*\]|\d+)")
_ROLES = {"needed": Role.MEMORY, "removable": Role.WARNING}
_LEGEND = ((Role.MEMORY, "needed as written"), (Role.WARNING, "removable"), (Role.BOUNDARY, "source or user"))
_NONE = "There is no ttg.convert_layout here. The pass convert-triton-to-tritongpu adds the first ones."
_CAVEAT = "irlens does not know whether Triton could give the ops around a needed chain one layout."


@dataclass(frozen=True, slots=True)
class Chain:
    """Conversions in a row, each the only user of the one before."""

    source: Value
    ops: list[Op]
    types: list[ShapedType | None]  # the source's, and then each result's
    users: list[Op]

    @property
    def layouts(self) -> list[str | None]:
        return ["".join((each.layout or "").split()) if each else None for each in self.types]

    @property
    def comes_back(self) -> bool:
        return self.layouts[0] is not None and self.layouts[0] == self.layouts[-1]

    @property
    def verdict(self) -> str:
        return "removable" if self.comes_back or len(self.ops) > 1 or not self.users else "needed"

    @property
    def reason(self) -> str:
        if not self.users:
            return "Nothing uses the result."
        if self.comes_back:
            return "The tensor ends in the layout that it started in."
        if len(self.ops) > 1:
            return "Nothing else uses the layouts in between, so one conversion would do."
        return f"`{self.users[0].name}` on line {self.users[0].line} takes it in another layout."

    @property
    def bytes_each(self) -> int | None:
        """An element of no known size is a pointer."""
        if (type := self.types[0]) is None:
            return None
        return (type if element_bytes(type.element) else replace(type, element="i64")).bytes

    @property
    def bytes_moved(self) -> int | None:
        return self.bytes_each and self.bytes_each * len(self.ops)


def mentions_triton(text: str) -> bool:
    return _MENTION.search(text) is not None


def find_chains(outline: Outline, function: str | None) -> list[Chain]:
    values, chains, followers = values_of(outline), [], set[Op]()

    def is_conversion(op: Op) -> bool:
        return op.name in _CONVERSIONS and bool(values.operands[op.index] and values.results[op.index])

    for first in ops_in(outline, function):
        if not is_conversion(first) or first in followers:
            continue
        ops = [first]
        while len(uses := values.results[ops[-1].index][0].uses) == 1 and is_conversion(uses[0].op):
            if uses[0].op.index <= ops[-1].index:
                break
            ops.append(uses[0].op)
        followers.update(ops)
        # A conversion spells its operand's type, which the op that made it may only imply.
        text = outline.own_text(first)
        given = expand_aliases(outline, type_at(text, max(text.find("tensor<"), 0)) or "")
        made = (type_of(outline, values.results[op.index][0]) or "" for op in ops)
        types = list(map(shaped_type, (given, *made)))
        chains.append(Chain(values.operands[first.index][0].value, ops, types, [use.op for use in uses]))
    return chains


def explain(request: ViewRequest) -> Explanation:
    outline = outline_of(request.text)
    chains = find_chains(outline, request.function)
    lines, findings = [], []
    for chain in chains:
        names = [_name(outline, each) for each in chain.types]
        way = f"`{chain.source.name}`: {' → '.join(names)}"
        lines.append(f"{chain.ops[0].line:>6}  {way.replace('`', '')} [{chain.verdict}]")
        marks = tuple(Mark(outline.site(op), "conversion") for op in chain.ops)
        sentence = f"{way}, {format_bytes(chain.bytes_moved)} in all. {chain.reason}"
        findings.append(Finding(chain.verdict, _ROLES[chain.verdict], sentence, marks, chain.bytes_moved))
    findings.sort(key=lambda each: (each.kind != "removable", -(each.bytes or 0)))
    data = {"chains": [_data(outline, chain) for chain in chains]}
    return Explanation(data, (*lines, _summary(chains)), tuple(findings))


def draw(request: ViewRequest) -> Diagram:
    outline = outline_of(request.text)
    chains = find_chains(outline, request.function)
    nodes: dict[str, Node] = {}
    edges: list[Edge] = []
    for chain in chains:
        source, type = chain.source, chain.types[0]
        maker = source.op or chain.ops[0]
        shape = f"{format_shape(type.shape or ())} {type.element}" if type else ""
        title = "argument" if source.is_argument else maker.name
        lines = (Line(f"{source.name}  {shape}", True), *_layout_lines(outline, type))
        last = f"op{maker.index}" if maker.name in _CONVERSIONS else f"from{source.start}"
        nodes.setdefault(last, Node(last, title, lines, Role.BOUNDARY, outline.site(maker)))
        for op, made in zip(chain.ops, chain.types[1:], strict=True):
            id, role, tip = f"op{op.index}", _ROLES[chain.verdict], chain.reason.replace("`", "")
            lines = _layout_lines(outline, made)
            nodes[id] = Node(id, op.name, lines, role, outline.site(op), None, chain.verdict, tip)
            edges.append(Edge(last, last := id, format_bytes(chain.bytes_each)))
        if users := [op for op in chain.users if op.name not in _CONVERSIONS]:
            first, *rest = at_most(4, (f"{op.name}, line {op.line}" for op in users))
            id = f"to{chain.ops[-1].index}"
            nodes[id] = Node(id, first, tuple(map(Line, rest)), Role.BOUNDARY, outline.site(users[0]))
            edges.append(Edge(last, id))
    note = _summary(chains) if chains else ""
    return Diagram(
        "Layouts", tuple(nodes.values()), (), tuple(edges), _LEGEND, "right", note=note, empty=_NONE
    )


def _summary(chains: list[Chain]) -> str:
    if not chains:
        return _NONE
    count, removable = sum(len(each.ops) for each in chains), sum(e.verdict == "removable" for e in chains)
    words = (
        f"{counted(count, 'layout conversion')} in {counted(len(chains), 'chain')}, {removable:,} removable."
    )
    return f"{words} {_CAVEAT}" if removable < len(chains) else words


def _name(outline: Outline, type: ShapedType | None) -> str:
    """The layout's alias, or else its kind."""
    layout = (type and type.layout) or ""
    aliases = (name for name in outline.aliases if expand_aliases(outline, name).strip() == layout)
    kind = _KIND.match(layout)
    return next(aliases, kind[1] if kind else layout or "no layout")


def _layout_lines(outline: Outline, type: ShapedType | None) -> tuple[Line, ...]:
    own = ((type and type.layout) or "").partition("parent")[0]
    return Line(_name(outline, type), True), *(Line(" ".join(each)) for each in _PARAMETER.findall(own))


def _data(outline: Outline, chain: Chain) -> dict[str, object]:
    steps = [
        {"op": op.name, "line": op.line, "bytes_moved": chain.bytes_each, "layout": _name(outline, type)}
        for op, type in zip(chain.ops, chain.types[1:], strict=True)
    ]
    return {
        "function": function_name_around(outline, chain.ops[0]),
        "ops": [op.name for op in chain.ops],
        "lines": [op.line for op in chain.ops],
        "verdict": chain.verdict,
        "reason": chain.reason,
        "bytes_moved": chain.bytes_moved,
        "from": {"layout": _name(outline, chain.types[0])},
        "steps": steps,
    }
