"""Draws tensors inside the buffers that they will share, with an edge for each operand."""

from collections import defaultdict
from dataclasses import replace

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from irlens.core.bufferization.placement import Shared
from irlens.core.bufferization.view.cases import OUTCOME_ROLES
from irlens.core.bufferization.view.sketch import Sketch, line_badge
from irlens.core.bufferization.view.tensors import Operand
from irlens.core.bufferization.view.wording import buffer_facts
from irlens.core.ir.attributes import callee_name
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.semantics.nesting import owner_of
from irlens.core.ir.semantics.region_flow import Forwarded, forwarded_operands
from irlens.core.reading.kinds import LOOPS, role_of
from irlens.core.reading.symbols import is_function
from irlens.core.reading.traits import Flow, OpsThat
from irlens.core.records.diagram import Box, Edge, Line, Node, Role

_CHOICES = OpsThat(lambda traits: traits.flow is Flow.CONDITION or traits.selects)


class TensorPainter:
    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.survey = sketch, sketch.survey
        self.ids = sketch.ids
        self.handed: defaultdict[tuple[Operation, int], list[Forwarded]] = defaultdict(list)
        for each in (each for op in self.survey.program.module.walk() for each in forwarded_operands(op)):
            self.handed[each.giver, each.operand].append(each)
        self.own_copies: dict[int, list[Line]] = {}
        for copy in self.survey.tensors.own_copies:
            self.own_copies.setdefault(copy.site.op, []).append(Line(f"copies {copy.cost}", stressed=True))

    def draw(self) -> None:
        for number, shared in enumerate(self.survey.tensors.buffers):
            self._buffer(shared, f"buffer{number}")
        for operand in self.survey.tensors.operands:
            self._operand(operand)

    def _buffer(self, shared: Shared, id: str) -> None:
        first = shared.values[0]
        box = self.sketch.function_box(self.survey.site(first))
        facts = buffer_facts(shared)
        if len(shared.values) == 1:
            self._value(first, box, facts)
            return
        lines = [Line(facts)]
        if any(owner_of(value).name in _CHOICES for value in shared.values):
            lines.append(Line("or several, where a condition chooses"))
        self.sketch.add(Box(id, f"buffer of {self.survey.name(first)}", tuple(lines), parent=box))
        for value in shared.values:
            self._value(value, id)

    def _value(self, value: SSAValue, box: str | None, remark: str = "") -> None:
        op, site = owner_of(value), self.survey.site(value)
        texts = f"{self.survey.name(value)}  {self.survey.type(value)}", remark
        lines = [Line(text) for text in texts if text]
        if isinstance(value.owner, Block):
            is_top = site is None or is_function(self.survey.outline.ops[site.op])
            is_entry = is_top and value.owner.prev_block is None
            title, role = "argument" if is_entry else f"{op_name(op)} argument", Role.BOUNDARY
        else:
            title, role = self._title(op), self._role(op)
            lines += self.own_copies.get(site.op, ()) if site else ()
        node = Node(f"value{len(self.ids)}", title, tuple(lines), role, site, box, line_badge(site))
        self.ids[value] = self.sketch.add(node)
        for buffer in op.operands if value.owner is op else ():
            for storage in self.survey.memory.behind.get(buffer, ()):
                self.sketch.join(Edge(self.ids[storage.value], node.id))

    def _title(self, op: Operation) -> str:
        if op.name == "func.call":
            return f"call @{callee_name(op)}"
        return f"{op.name} result" if op.name in LOOPS else self.sketch.title(op)

    def _role(self, op: Operation) -> Role:
        role, site = role_of(op_name(op)), self.survey.site(op)
        if is_opaque(op) and role is not Role.BOUNDARY:
            return Role.OPAQUE
        if site and site.op in self.own_copies:
            return Role.MEMORY
        if role is Role.MEMORY and op.name.startswith("vector."):
            return Role.COMPUTE
        return Role.BOUNDARY if role in (Role.PARALLEL, Role.SEQUENTIAL) else role

    def _operand(self, operand: Operand) -> None:
        source, decision, nodes = self.ids.get(operand.value), operand.decision, self.sketch.nodes
        handed = self.handed.get((operand.op, decision.use.operand), [])
        if source is None or not (decision.reads or decision.writes or operand.aliases or handed):
            return  # undefined, or only asked for its shape
        edge = Edge(source, source, ranks=not handed or not all(each.is_back_edge for each in handed))
        if operand.cost:
            size = "" if operand.outcome == "out of place" else f"\n{operand.cost}"
            edge = replace(edge, label=operand.outcome + size, role=OUTCOME_ROLES[operand.outcome])
        elif decision.use.assumed and operand.op.next_op:
            edge = replace(edge, role=Role.OPAQUE, style="dashed")
        elif decision.writes and not decision.use.assumed:
            edge = replace(edge, label="in place", role=Role.GOOD)
        elif not operand.aliases and operand.op.next_op:
            edge = replace(edge, role=Role.MUTED, style="dashed")
        for target in self._targets(operand, handed):
            if operand.cost and nodes[target].role is not Role.BAD:
                nodes[target] = replace(nodes[target], role=edge.role)
            if source != target:
                self.sketch.join(replace(edge, target=target))

    def _targets(self, operand: Operand, handed: list[Forwarded]) -> list[str]:
        """Where an operand leads: to what receives it, else to what goes on in its buffer, else to its op."""
        op, use = operand.op, operand.decision.use
        choices = (
            [each.target for each in handed if not each.is_back_edge],
            [each.target for each in handed],
            [] if use.assumed else operand.aliases,
            [each for each in op.results if each in self.ids][:1],
        )
        found = ([self.ids[each] for each in values if each in self.ids] for values in choices)
        return next(filter(None, found), None) or [self._op(operand)]

    def _op(self, operand: Operand) -> str:
        """A node for an op that has no tensor to stand for it."""
        op, site = operand.op, operand.site
        if op not in self.ids:
            lines, box = tuple(self.own_copies.get(site.op, ())), self.sketch.function_box(site)
            if result := self.ids.get(_assembled_by(op) or op):
                box = self.sketch.nodes[result].box
                self.sketch.join(Edge(f"op{site.op}", result))
            node = Node(f"op{site.op}", self._title(op), lines, self._role(op), site, box, line_badge(site))
            self.ids[op] = self.sketch.add(node)
        return self.ids[op]


def _assembled_by(op: Operation) -> SSAValue | None:
    """The result of the parallel loop that the op inserts a tile in."""
    if op.name != "tensor.parallel_insert_slice" or not isinstance(shared := op.operands[1], BlockArgument):
        return None
    loop = owner_of(shared)
    from_end = len(shared.block.args) - shared.index
    return loop.results[-from_end] if from_end <= len(loop.results) else None
