"""Draws tensors inside the buffers that they will share, with an edge for each operand."""

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.analyses.buffers.cases import OUTCOME_ROLES
from irlens.core.analyses.buffers.cost import format_size, size_of
from irlens.core.analyses.buffers.sketch import Sketch, line_badge
from irlens.core.analyses.buffers.tensors import Operand, Shared, owner_of
from irlens.core.analyses.dataflow.kinds import role_of
from irlens.core.engine.opaque import is_opaque, op_name
from irlens.core.records.diagram import Box, Edge, Line, Node, Role


def draw_tensors(sketch: Sketch) -> None:
    _Painter(sketch).draw()


class _Painter:
    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.survey = sketch, sketch.survey
        self.ids: dict[SSAValue | Operation, str] = {}
        tensors = self.survey.tensors
        self.refused = {each.op: OUTCOME_ROLES[each.outcome] for each in tensors.operands if each.cost}
        self.own_copies: dict[int, list[Line]] = {}
        for copy in tensors.own_copies:
            self.own_copies.setdefault(copy.site.op, []).append(Line(f"copies {copy.cost}", stressed=True))

    def draw(self) -> None:
        for number, shared in enumerate(self.survey.tensors.buffers):
            self._buffer(shared, f"buffer{number}")
        for operand in self.survey.tensors.operands:
            self._operand(operand)

    def _buffer(self, shared: Shared, id: str) -> None:
        first = shared.values[0]
        box = self.sketch.function_box(self.survey.site(first))
        facts = format_size(size_of(first)) + ("" if shared.writable else ", not writable")
        if len(shared.values) == 1:
            self._value(first, box, f"own buffer: {facts}")
            return
        self.sketch.add(Box(id, f"buffer of {self.survey.name(first)}", (Line(facts),), parent=box))
        for value in shared.values:
            self._value(value, id)

    def _value(self, value: SSAValue, box: str | None, remark: str = "") -> None:
        op, site = owner_of(value), self.survey.site(value)
        lines = [
            Line(f"{self.survey.name(value)}  {self.survey.type(value)}"),
            *map(Line, filter(None, [remark])),
        ]
        if isinstance(value.owner, Block):
            is_entry = self.survey.function_at(site) == site and value.owner.prev_block is None
            title, role = "argument" if is_entry else f"{op_name(op)} argument", Role.BOUNDARY
        else:
            title, role = op_name(op), self._role(op)
            lines += self.own_copies.pop(site.op, ()) if site else ()
        node = Node(f"value{len(self.ids)}", title, tuple(lines), role, site, box, line_badge(site))
        self.ids[value] = self.sketch.add(node)

    def _role(self, op: Operation) -> Role:
        role = Role.OPAQUE if is_opaque(op) else role_of(op_name(op))
        return self.refused.get(op, Role.PLAIN if role in (Role.PARALLEL, Role.SEQUENTIAL) else role)

    def _operand(self, operand: Operand) -> None:
        source, decision, op = self.ids.get(operand.value), operand.decision, operand.op
        if source is None:
            return  # the text uses a value that it does not define
        for number, target in enumerate(self._targets(operand)):
            if operand.cost and number == 0:
                size = "" if operand.outcome == "out of place" else f"\n{operand.cost}"
                edge = Edge(source, target, operand.outcome + size, OUTCOME_ROLES[operand.outcome])
            elif operand.cost:
                edge = Edge(source, target, role=OUTCOME_ROLES[operand.outcome])
            elif decision.use.assumed and op.next_op:
                edge = Edge(source, target, role=Role.OPAQUE, style="dashed")
            elif decision.writes:
                edge = Edge(source, target, "in place", Role.GOOD)
            elif operand.aliases or op.next_op is None:
                edge = Edge(source, target)
            else:
                edge = Edge(source, target, role=Role.MUTED, style="dashed")
            if source != target:
                self.sketch.join(edge)

    def _targets(self, operand: Operand) -> list[str]:
        """Where an operand leads: into a loop's body, else to what goes on in its buffer, else to its op."""
        op, known = operand.op, [each for each in operand.aliases if each in self.ids]
        inner = [
            each
            for region in op.regions[:1]
            for each in (region.blocks[0].args if region.blocks else ())
            if each in self.ids
        ]
        # A loop's inits are its last operands, and are carried in its last arguments.
        from_end = len(op.operands) - operand.decision.use.operand
        if (
            not operand.decision.use.assumed
            and inner
            and from_end <= len(arguments := op.regions[0].blocks[0].args)
        ):
            known = [each for each in [arguments[-from_end]] if each in self.ids] or known
        if operand.decision.use.assumed or not known:
            known = [each for each in op.results if each in self.ids][:1]
        return [self.ids[each] for each in known] or [self._op(operand)]

    def _op(self, operand: Operand) -> str:
        """A node for an op that has no tensor to stand for it."""
        op, site = operand.op, operand.site
        if op not in self.ids:
            lines = tuple(self.own_copies.pop(site.op, ()))
            box = self.sketch.function_box(site)
            node = Node(
                f"user{len(self.ids)}", op_name(op), lines, self._role(op), site, box, line_badge(site)
            )
            self.ids[op] = self.sketch.add(node)
        return self.ids[op]
