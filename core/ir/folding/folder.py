"""The tables of folding rules, and the edits that rules make.

A rule returns whether it changed anything. It may add ops and change or erase the op that it was given,
but erases no other: those that become dead are removed later.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, IntegerAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.building.editing import redirect, replace_op
from irlens.core.ir.semantics.windows import Index
from irlens.core.support.op_table import OpTable

Rule: TypeAlias = Callable[[Any, "Folder"], bool]
FOLDS: OpTable[Rule] = OpTable("fold")
TRIMS: OpTable[Callable[[Any], bool]] = OpTable("fold")  # these drop results that nothing uses


def first_of(*rules: Rule) -> Rule:
    return lambda op, folder: any(rule(op, folder) for rule in rules)


class Folder:
    """Edits within one isolated region, whose constants stand at the top of its first block."""

    def __init__(self, entry: Block) -> None:
        self._entry = entry
        self._constants: dict[Hashable, Operation] = {}
        self._placed: set[Operation] = set()
        self._last: Operation | None = None

    def gather(self, constant: Operation) -> bool:
        """Merges the constant with its equal, or moves it to the top."""
        known = self._constants.setdefault(_identity(constant), constant)
        if known is not constant:
            return self.replace(constant, known.results[0])
        if constant in self._placed:
            return False
        is_moved = constant.parent is not self._entry or constant.prev_op is not self._last
        if is_moved:
            assert constant.parent is not None
            self._insert(constant.parent.detach_op(constant))
        self._placed.add(constant)
        self._last = constant
        return is_moved

    def constant(self, value: Any) -> SSAValue:
        made = arith.ConstantOp(value)
        known = self._constants.setdefault(_identity(made), made)
        if known is made:
            self._insert(made)
            self._placed.add(made)
            self._last = made
        return known.results[0]

    def _insert(self, constant: Operation) -> None:
        is_there = self._last and self._last.parent  # one of xDSL's patterns may have erased it
        place = (
            InsertPoint.after(self._last) if self._last and is_there else InsertPoint.at_start(self._entry)
        )
        Rewriter.insert_op(constant, place)

    def value(self, index: Index, type: Any = None) -> SSAValue:
        if not isinstance(index, int):
            return index
        return self.constant(IntegerAttr(index, type or IndexType(), truncate_bits=True))

    def add(self, new: Operation, before: Operation) -> SSAValue:
        new.location = before.location
        Rewriter.insert_op(new, InsertPoint.before(before))
        return new.results[0]

    def replace(self, op: Operation, *values: Index) -> bool:
        """A number stands for a constant of the result's type."""
        replace_op(op, [self.value(x, result.type) for result, x in zip(op.results, values, strict=True)])
        return True

    def replace_by(self, op: Operation, new: Operation) -> bool:
        """The new op takes over the name, the location and the discardable attributes."""
        new.location, new.attributes = op.location, {**op.attributes, **new.attributes}
        Rewriter.insert_op(new, InsertPoint.before(op))
        for old, result in zip(op.results, new.results, strict=True):
            result.name_hint = old.name_hint
        return self.replace(op, *new.results)

    def inline(self, op: Operation, block: Block, *arguments: SSAValue) -> bool:
        """Replaces the op by one of its blocks, and its results by what that yields."""
        for argument, value in zip(block.args, arguments, strict=True):
            redirect(argument, value)
        *body, end = block.ops
        Rewriter.insert_op([block.detach_op(inner) for inner in body], InsertPoint.before(op))
        return self.replace(op, *end.operands)


def _identity(constant: Operation) -> Hashable:
    return constant.name, constant.properties.get("value"), frozenset(constant.attributes.items())
