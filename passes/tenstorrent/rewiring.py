"""Gives tensors new users, and keeps the ops that free them in the right places."""

from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.constants import made_by
from irlens.core.tenstorrent.flow import Conversion, Tensor
from irlens.core.tenstorrent.lifetimes import is_terminator, sharing_of
from irlens.core.tenstorrent.ops import DEALLOCATIONS, EMPTIES
from irlens.passes.tenstorrent.emitter import Emitter


class Rewiring:
    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self._extended: list[tuple[Tensor, ...]] = []
        self._removed: list[Operation] = []

    def read_later(self, tensor: Tensor) -> SSAValue:
        """The tensor's value, for a user that may come after the op that frees it."""
        self._extended.append((tensor,))
        return self._emitter.value(tensor.value)

    def forward(self, tensor: Tensor, conversion: Conversion) -> None:
        """Gives the users of the conversion's result the tensor instead."""
        result = self._emitter.operation(conversion.op).results[0]
        for free in frees_of(result):
            Rewriter.erase_op(free)
        self._extended.append((tensor, conversion.result))
        self._emitter.replace(result, self._emitter.value(tensor.value))

    def remove(self, conversion: Conversion) -> None:
        """By `finish`, nothing may use its result but ops that free it or are removed too."""
        self._removed.append(self._emitter.operation(conversion.op))

    def finish(self) -> None:
        emitter = self._emitter
        for op in self._removed:
            for free in frees_of(op.results[0]):
                Rewriter.erase_op(free)
        # Besides its input, a layout op may take a destination or the device, which is then left over.
        others = (operand for op in self._removed for operand in op.operands[1:])
        leftovers = {made_by(each, *EMPTIES, "ttnn.get_device") for each in others} - {None}
        for op in self._removed:
            op.operands = ()
        for op in self._removed:
            Rewriter.erase_op(op)
        for owner in leftovers:
            if not owner.results[0].first_use:
                Rewriter.erase_op(owner)
        if self._extended and any(op.name in DEALLOCATIONS for op in emitter.flow.outline.ops):
            sharing = sharing_of(emitter.flow)
            positions = {op: number for number, op in enumerate(emitter.program.module.walk())}
            for tensors in self._extended:
                group = {value for each in tensors for value in sharing.get(each.value, (each.value,))}
                _free_after_last_use({emitter.value(value) for value in group}, positions)


def frees_of(value: SSAValue) -> list[Operation]:
    return [use.operation for use in value.uses if use.operation.name in DEALLOCATIONS]


def _free_after_last_use(group: set[SSAValue], positions: dict[Operation, int]) -> None:
    users = [
        use.operation for value in group for use in value.uses if use.operation.name not in DEALLOCATIONS
    ]
    for free in sorted((free for value in group for free in frees_of(value)), key=positions.__getitem__):
        block = free.parent
        assert block is not None
        beside = [block.find_ancestor_op_in_block(user) for user in users]
        later = [op for user, op in zip(users, beside, strict=True) if positions[user] > positions[free]]
        if None in later or any(is_terminator(op_name(user)) for user in users):
            Rewriter.erase_op(free)
        elif last := max(filter(None, later), key=positions.__getitem__, default=None):
            block.detach_op(free)
            block.insert_op_after(free, last)
            positions[free] = positions[last]
