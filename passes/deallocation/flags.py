"""Whether a buffer is owned, as a formula. Only what cannot be decided here is computed at run time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import BoolAttr, IndexType, i1
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import add_result, append_operand
from irlens.passes.deallocation.joins import Join, Receiver

Truths: TypeAlias = tuple[bool, bool]  # whether it can be true, and whether it can be false


@dataclass(eq=False)
class Slot:
    """Whether ownership comes with one of the values of a join."""

    join: Join
    sent: "dict[Operation, Flag]" = field(default_factory=dict)
    truths: Truths = (False, False)
    values: dict[Receiver, SSAValue] = field(default_factory=dict)  # if it is needed at run time


@dataclass(frozen=True, eq=False)
class Received:
    slot: Slot
    receiver: Receiver


@dataclass(frozen=True, eq=False)
class Same:
    """Two values are views of one allocation."""

    first: SSAValue
    second: SSAValue


@dataclass(frozen=True, eq=False)
class Not:
    flag: "Flag"


@dataclass(frozen=True, eq=False)
class Both:
    first: "Flag"
    second: "Flag"


@dataclass(frozen=True, eq=False)
class Either:
    first: "Flag"
    second: "Flag"


Flag: TypeAlias = bool | Received | Same | Not | Both | Either


class Flags:
    """Decides the slots, hoping for constants until a sender shows otherwise, and builds the rest."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self._truths: dict[Flag, Truths] = {}
        self._built: dict[object, SSAValue] = {}
        self._unsent: list[Slot] = []
        changed = True
        while changed:
            changed, self._truths = False, {}
            for slot in slots:
                found = [self._truths_of(slot.sent.get(sender, False)) for sender in slot.join.senders]
                truths = any(each[0] for each in found), any(each[1] for each in found)
                changed, slot.truths = changed or truths != slot.truths, truths

    def constant(self, flag: Flag) -> bool | None:
        can_be_true, can_be_false = self._truths_of(flag)
        return None if can_be_true and can_be_false else can_be_true

    def _truths_of(self, flag: Flag) -> Truths:
        match flag:
            case bool():
                return flag, not flag
            case Received():
                return flag.slot.truths
            case Same():
                return True, True
            case Not():
                return self._truths_of(flag.flag)[::-1]
        if flag not in self._truths:
            (a, not_a), (b, not_b) = self._truths_of(flag.first), self._truths_of(flag.second)
            self._truths[flag] = (
                (a and b, not_a or not_b) if isinstance(flag, Both) else (a or b, not_a and not_b)
            )
        return self._truths[flag]

    def value(self, flag: Flag, user: Operation) -> SSAValue:
        """A formula belongs to one terminator, and is built before it."""
        if isinstance(flag, bool) or self.constant(flag) is not None:
            return self._truth(bool(self.constant(flag)), user)
        if isinstance(flag, Received):
            return self._values_of(flag.slot)[flag.receiver]
        if flag not in self._built:
            self._built[flag] = self._build(flag, user)
        return self._built[flag]

    def _build(self, flag: Same | Not | Both | Either, user: Operation) -> SSAValue:
        build = Builder.before(user)
        if isinstance(flag, Same):
            pointers = self._pointer(flag.first, user), self._pointer(flag.second, user)
            return build.add(arith.CmpiOp(*pointers, "eq"), "same").result
        if isinstance(flag, Not):
            return build.add(arith.XOrIOp(self.value(flag.flag, user), self._truth(True, user))).result
        parts = [self.value(each, user) for each in (flag.first, flag.second) if self.constant(each) is None]
        kind = arith.AndIOp if isinstance(flag, Both) else arith.OrIOp
        return parts[0] if len(parts) == 1 else build.add(kind(parts[0], parts[1])).result

    def _pointer(self, buffer: SSAValue, user: Operation) -> SSAValue:
        if (buffer, user) not in self._built:
            op = memref.ExtractAlignedPointerAsIndexOp.create(operands=[buffer], result_types=[IndexType()])
            self._built[buffer, user] = Builder.before(user).add(op, "address").results[0]
        return self._built[buffer, user]

    def _truth(self, truth: bool, user: Operation) -> SSAValue:
        while (outer := user.parent_op()) and outer.name.startswith(("scf.", "affine.")):
            user = outer
        region = user.parent_region()
        assert region is not None
        if (truth, region) not in self._built:
            constant = arith.ConstantOp(BoolAttr.from_bool(truth))
            Rewriter.insert_op(constant, InsertPoint.at_start(region.blocks[0]))
            self._built[truth, region] = constant.result
        return self._built[truth, region]

    def _values_of(self, slot: Slot) -> dict[Receiver, SSAValue]:
        if not slot.values:
            for each in slot.join.receivers:
                value = (
                    each.insert_arg(i1, len(each.args)) if isinstance(each, Block) else add_result(each, i1)
                )
                value.name_hint = "owned"
                slot.values[each] = value
            self._unsent.append(slot)
        return slot.values

    def finish(self) -> None:
        """Has the senders pass the flags that were asked for, in the order in which they are received."""
        for slot in self._unsent:  # which grows meanwhile
            for sender in slot.join.senders:
                append_operand(sender, self.value(slot.sent.get(sender, False), sender))
