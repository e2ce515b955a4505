"""Builds the dataflow diagram."""

import re
from dataclasses import replace
from itertools import chain

from irlens.core.diagrams import op_wording as wording
from irlens.core.explain.dataflow.carrying import initial_values, leaving_ops
from irlens.core.explain.dataflow.folding import Quiet, folded_ops, has_scalar_body
from irlens.core.reading.accesses import Memory, may_write, only_inspects
from irlens.core.reading.kinds import LOOPS, is_terminator, role_of
from irlens.core.reading.layers.actions import Kind, action_named
from irlens.core.reading.outline import Block, Op, Outline
from irlens.core.reading.symbols import is_function
from irlens.core.reading.types import short_type
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Use, Value, values_of
from irlens.core.records.diagram import Box, Edge, Line, Node, Role

_LABEL = re.compile(r"\^[\w$.\-]++")
_REGION_NAMES = {"scf.if": ("then", "else"), "affine.if": ("then", "else"), "scf.while": ("while", "do")}
_TOOLTIP_WIDTH = 300
_MAX_BADGE = 14  # a longer name, such as `%extracted_slice_1`, only repeats the op's
_MAX_ORIGINS = 4  # of one folded value


def _op_id(op: Op) -> str:
    return f"op{op.index}"


class GraphBuilder:
    """Walks the ops in the order of the text. Edges come last, as a use may precede its definition."""

    def __init__(self, outline: Outline, ops: list[Op], quiet: Quiet) -> None:
        self.outline, self.values = outline, values_of(outline)
        self.nodes: dict[str, Node] = {}
        self.boxes: list[Box] = []
        self.edges: dict[tuple[str, str], Edge] = {}
        self._quiet = quiet
        self._folded = folded_ops(outline, ops) | quiet.ops
        self._memory = Memory()
        self._box_of: dict[Block, str | None] = {}
        self._argument_ids: dict[Value, str] = {}
        self._origins: dict[Value, list[Value]] = {}  # the drawn values that a folded one is made of
        self._flows: list[tuple[Value, str]] = []
        self._seen_views: set[Value] = set()
        self._covers: dict[str, list[int]] = {}
        self._types: dict[Value, str] = {}
        self._walk(ops)
        for value, target in self._flows:
            self._draw_flow(value, target)
        self._cover_folded_ops()

    def _walk(self, ops: list[Op]) -> None:
        skip_until = -1
        for op in ops:
            if op.index <= skip_until:
                continue
            if op in self._folded:
                self._fold(op)
                skip_until = self.outline.subtree(op)[-1].index
            elif has_scalar_body(op) or not op.regions:
                inner = self.outline.subtree(op)
                skip_until = inner[-1].index
                self._add_node(op, inner)
            else:
                self._add_box(op)

    def _fold(self, op: Op) -> None:
        stands_alone = op in self._quiet.ops or op.name.endswith((".dim", ".rank"))
        uses = [] if stands_alone else self.values.operands[op.index]
        origins = dict.fromkeys(each for use in uses for each in self._origins.get(use.value, [use.value]))
        for result in self.values.results[op.index]:
            self._origins[result] = list(origins)[:_MAX_ORIGINS]

    def _add_node(self, op: Op, subtree: list[Op]) -> None:
        outline, own_uses = self.outline, self.values.operands[op.index]
        if is_terminator(op) and not own_uses and len(op.block.region.blocks) == 1:
            return
        inside = set(subtree)
        uses = [
            use for each in subtree for use in self.values.operands[each.index] if use.value.op not in inside
        ]
        hidden = [
            use.value for use in own_uses if self._is_hidden(use.value) and self._is_worth_naming(use.value)
        ]
        title = wording.title_of(outline, op)
        lines = [*wording.details(outline, op, hidden), *self._quiet.lines(op)]
        if op.regions and (formula := wording.body_summary(outline, op)) not in ("a", title):
            lines.insert(0, formula)
        names = wording.result_names(outline, op)
        is_onnx_move = title.startswith("onnx.") and action_named(title).kind is Kind.MOVE
        self.nodes[_op_id(op)] = Node(
            _op_id(op),
            title,
            tuple(Line(line) for line in lines if line),
            Role.VIEW if is_onnx_move else role_of(op.name),
            outline.site(op),
            self._box_of.get(op.block),
            names if len(names) <= _MAX_BADGE else "",
            f"line {op.line}: {op.name} {wording.plain_text(outline, op)}"[:_TOOLTIP_WIDTH],
        )
        self._covers[_op_id(op)] = [each.index for each in subtree[1:]]
        buffers = [use for use in uses if self._is_buffer(use.value) and not only_inspects(outline, use.op)]
        self._flows += [(use.value, _op_id(op)) for use in uses if use not in buffers]
        self._access_buffers(op, buffers)

    def _access_buffers(self, op: Op, uses: list[Use]) -> None:
        """A buffer reaches an op from its last writer, and not from where it was allocated."""
        results = self.values.results[op.index]
        is_view = role_of(op.name) is Role.VIEW and results and self._is_buffer(results[0])
        accesses = []
        for use in uses:
            value, writes = use.value, not is_view and may_write(self.outline, use)
            writers, readers = self._memory.before(value, op)
            is_part = self._memory.root(value) is not value
            if is_part and value.op:
                writers = [writer for writer in writers if writer.index > value.op.index]
            if not writers or (is_part and value not in self._seen_views):
                self._flows.append((value, _op_id(op)))
            self._seen_views.add(value)
            for writer in writers:
                label = short_type(self._type(value)).removeprefix("memref ")
                self._connect(_op_id(writer), _op_id(op), f"{value.name}: {label}", Role.MEMORY)
            for reader in readers if writes else ():
                edge = Edge(_op_id(reader), _op_id(op), role=Role.MUTED, style="dashed")
                self.edges.setdefault((edge.source, edge.target), edge)
            accesses.append((value, writes))
        if is_view and uses:
            self._memory.add_view(results[0], uses[0].value)
        else:
            for value, writes in accesses:
                self._memory.record(value, op, writes)

    def _add_box(self, op: Op) -> None:
        outline, parent = self.outline, self._box_of.get(op.block)
        is_whole_text = op.name == "builtin.module" and op.parent is None and len(op.block.ops) == 1
        if not is_whole_text and not op.name.endswith(".in_parallel"):
            title, bounds = wording.box_heading(outline, op)
            role = role_of(op.name) if op.name in LOOPS else Role.PLAIN
            lines = tuple(Line(line) for line in (bounds, *self._quiet.lines(op)) if line)
            badge = wording.result_names(outline, op)
            self.boxes.append(Box(_op_id(op), title, lines, role, outline.site(op), parent, badge))
            parent = _op_id(op)
        self._add_blocks(op, parent)
        initial = initial_values(outline, op)
        for argument, start in initial.items():
            self._add_carried(op, argument, start)
        started = set(initial.values())
        if parent == _op_id(op):
            operands = [use.value for use in self.values.operands[op.index]]
            self._flows += [(value, parent) for value in operands if value not in started]

    def _add_blocks(self, op: Op, box: str | None) -> None:
        site, regions = self.outline.site(op), [region for region in op.regions if region.blocks]
        names = _REGION_NAMES.get(op.name, ())
        induction = self.values.entry_arguments(op) if op.name in LOOPS else []
        carried = initial_values(self.outline, op)
        for number, region in enumerate(regions):
            region_box = box
            if len(regions) > 1:
                region_box = f"{_op_id(op)}r{number}"
                title = names[number] if number < len(names) else f"region {number}"
                self.boxes.append(Box(region_box, title, role=Role.MUTED, site=site, parent=box))
            for position, block in enumerate(region.blocks):
                self._box_of[block] = region_box
                if len(region.blocks) > 1:
                    self._box_of[block] = block_box = f"{_op_id(op)}r{number}b{position}"
                    title = block.label or "entry"
                    self.boxes.append(Box(block_box, title, role=Role.MUTED, site=site, parent=region_box))
                for argument in self.values.arguments(block):
                    is_used = argument.uses or argument.start in self._quiet.arguments
                    if argument in carried or (is_used and argument not in induction):
                        self._add_argument(op, argument, self._box_of[block])
            if len(region.blocks) > 1:
                self._add_branches(region.blocks)

    def _add_argument(self, op: Op, argument: Value, box: str | None) -> None:
        is_quiet = self._quiet.arguments.get(argument.start)
        if is_quiet is None:
            is_quiet = is_function(op) and all(use.op in self._folded for use in argument.uses)
        if is_quiet:
            self._origins[argument] = []
            return
        self._argument_ids[argument] = node = wording.argument_id(op, argument.start)
        site, tooltip = self.outline.site(op), self._type(argument)[:_TOOLTIP_WIDTH]
        lines = tuple(map(Line, self._quiet.argument_lines.get(argument.start, ())))
        self.nodes[node] = Node(node, argument.name, lines, Role.BOUNDARY, site, box, tooltip=tooltip)

    def _add_carried(self, op: Op, argument: Value, start: Value) -> None:
        node = self._argument_ids[argument]
        self._flows.append((start, node))
        self._memory.add_view(argument, start)
        if self._is_hidden(start):
            literal = wording.literal_of(self.outline, start) or start.name
            self.nodes[node] = replace(self.nodes[node], lines=(Line(f"starts as {literal}"),))
        if op.name not in LOOPS:
            return
        is_sequential = role_of(op.name) is Role.SEQUENTIAL
        self.nodes[node] = replace(self.nodes[node], badge="carried" if is_sequential else "shared")
        last_ops = [last for block in op.regions[-1].blocks for last in block.ops[-1:] if is_terminator(last)]
        for last in last_ops if is_sequential else ():
            edge = Edge(_op_id(last), node, "", Role.SEQUENTIAL, "dashed", ranks=False)
            self.edges[edge.source, node] = edge

    def _add_branches(self, blocks: list[Block]) -> None:
        labelled = {block.label: block for block in blocks}
        for block in blocks:
            for last in block.ops[-1:]:
                labels = _LABEL.findall(wording.plain_text(self.outline, last))
                names = ("true", "false") if last.name.endswith("cond_br") else ()
                for number, label in enumerate(labels):
                    target = labelled.get(label)
                    if target and (box := self._box_of[target]):
                        name = names[number] if number < len(names) else ""
                        is_onward = target.start > block.start
                        edge = Edge(_op_id(last), box, name, Role.SEQUENTIAL, ranks=is_onward)
                        self.edges[edge.source, box] = edge

    def _draw_flow(self, value: Value, target: str) -> None:
        for origin in self._origins.get(value, [value]):
            for source in self._sources(origin):
                self._connect(source, target, short_type(self._type(origin)))

    def _sources(self, value: Value) -> list[str]:
        op = value.op
        if op is None:
            node = f"undefined{value.name}"
            site = self.outline.site(value.uses[0].op)
            self.nodes[node] = Node(node, value.name, (Line("not defined here"),), Role.OPAQUE, site)
            return [node]
        if value.is_argument:
            return [self._argument_ids[value]] if value in self._argument_ids else []
        if _op_id(op) in self.nodes or not op.regions:
            return [_op_id(op)]
        return [_op_id(inner) for inner in leaving_ops(self.outline, op, value.number)] or [_op_id(op)]

    def _connect(self, source: str, target: str, label: str, role: Role = Role.PLAIN) -> None:
        earlier = self.edges.get((source, target))
        if earlier and earlier.label and label not in earlier.label.split("\n"):
            label = f"{earlier.label}\n{label}" if earlier.label.count("\n") < 2 else earlier.label
        if source != target:
            self.edges[source, target] = Edge(source, target, label, role)

    def _cover_folded_ops(self) -> None:
        """Selecting a folded op lights the first node that it serves."""
        served: dict[Op, str] = {}
        for op in sorted(self._folded, key=lambda op: -op.index):
            users = (use.op for value in self.values.results[op.index] for use in value.uses)
            nodes = (served.get(user, _op_id(user)) for user in chain(self._quiet.owner(op), users))
            if node := next((node for node in nodes if node in self.nodes), None):
                served[op] = node
                self._covers[node] += (each.index for each in self.outline.subtree(op))
        for node, indices in self._covers.items():
            if indices:
                self.nodes[node] = replace(self.nodes[node], covers=tuple(indices))

    def _is_worth_naming(self, value: Value) -> bool:
        """Weights have their own lines, and an empty tensor says nothing."""
        if value.is_argument:
            return value.start not in self._quiet.arguments
        literal = wording.literal_of(self.outline, value)
        return value.op not in self._quiet.ops or not (literal is None or literal.startswith("dense"))

    def _is_hidden(self, value: Value) -> bool:
        return value in self._origins or (value.is_argument and value not in self._argument_ids)

    def _is_buffer(self, value: Value) -> bool:
        return self._type(value).startswith("memref")

    def _type(self, value: Value) -> str:
        if value not in self._types:
            self._types[value] = type_of(self.outline, value) or ""
        return self._types[value]
