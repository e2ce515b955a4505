"""Turns what was decided into records."""

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.bufferization import reasons
from irlens.core.bufferization.flow import Operand
from irlens.core.bufferization.sharing import Refusal, Sharing
from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.records.bufferization import Cause, Conflict, Decision, NewBuffer, Use, Value


class Recorder:
    def __init__(self, program: Program, sharing: Sharing, function: str) -> None:
        self._program, self._sharing, self._function = program, sharing, function
        self._flow = sharing.flow
        self._values: dict[SSAValue, Value] = {}

    def decision(self, operand: Operand, forced: Cause | None) -> Decision:
        use, refusal = self._use(operand), self._sharing.refusals.get(operand)
        if forced and not refusal:
            refusal = Refusal(forced)
        reads, writes = operand.reads, operand.access.writes
        if refusal is None:
            return Decision(use, reads, writes, True, "none", reasons.in_place(use, reads, writes))
        conflict = self._conflict(refusal)
        culprit = self._value(refusal.culprit) if refusal.culprit else None
        write = self._use(refusal.write) if refusal.write else use
        return Decision(
            use,
            reads,
            writes,
            in_place=operand.access.deferred or operand not in self._sharing.refusals,
            new_buffer="copy" if forced else self._new_buffer(operand),
            reason=reasons.refusal(refusal.cause, self._function, use, write, conflict, culprit),
            cause=refusal.cause,
            conflict=conflict,
            culprit=culprit,
        )

    def _new_buffer(self, operand: Operand) -> NewBuffer:
        if operand.is_assumed or operand.access.always_writes_in_place:
            return "none"
        is_needed = self._flow.needs_contents(operand) and self._flow.definitions(operand.value)
        return "copy" if is_needed else "allocation"

    def _conflict(self, refusal: Refusal) -> Conflict | None:
        conflict = refusal.conflict
        if conflict is None:
            return None
        loop = self._program.site(conflict.loop.op) if conflict.loop else None
        return Conflict(
            self._value(conflict.definition), self._use(conflict.write), self._use(conflict.read), loop
        )

    def _use(self, operand: Operand) -> Use:
        op, site = operand.op, self._program.site(operand.op)
        if site is None and op.next_op is None:  # a terminator that the text leaves out
            site = self._program.site(op.parent_op() or op)
        return Use(site, op_name(op), operand.index, self._value(operand.value), operand.is_assumed)

    def _value(self, value: SSAValue) -> Value:
        if value not in self._values:
            owner: Operation = self._flow.order.owner(value).op
            self._values[value] = Value(
                self._program.value_name(value),
                self._program.site(owner),
                op_name(owner),
                isinstance(value.owner, Block),
            )
        return self._values[value]
