"""Where a value comes from, followed back through branches, loops, calls and mutable globals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from irlens.core.building.editing import BRANCHES, branch_operands
from irlens.core.dialects.hal import DEVICE
from irlens.core.engine.opaque import op_name
from irlens.core.iree.inventory import Inventory, referenced, symbol_name

Sources = Sequence[SSAValue] | None  # None where the trail ends

_CALLS = ("util.call", "func.call")
_FUNCTIONS = ("util.func", "func.func")
_RETURNS = ("util.return", "func.return")


class Origins:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._known: dict[SSAValue, list[SSAValue]] = {}
        self._callers: dict[str, list[Operation]] = defaultdict(list)
        self.stores: dict[str, list[Operation]] = defaultdict(list)
        for op in inventory.host_ops(*_CALLS):
            self._callers[referenced(op, "callee")].append(op)
        for op in inventory.host_ops("util.global.store"):
            self.stores[referenced(op, "global")].append(op)

    def of(self, value: SSAValue) -> list[SSAValue]:
        """The loads of globals that it may be, and the values beyond which it cannot be followed."""
        if value not in self._known:
            found, seen, waiting = [], {value}, [value]
            while waiting:
                sources = self._sources(each := waiting.pop())
                if sources is None or loaded_global(each):
                    found.append(each)
                waiting += (source for source in dict.fromkeys(sources or ()) if source not in seen)
                seen.update(sources or ())
            self._known[value] = found
        return self._known[value]

    def _sources(self, value: SSAValue) -> Sources:
        if isinstance(value, BlockArgument):
            return self._passed_to(value.block, value.index)
        assert isinstance(value, OpResult)
        op, name = value.op, op_name(value.op)
        if name in _CALLS:
            callee = self._inventory.symbols.get(referenced(op, "callee"))
            return _passed(_ends(callee, _RETURNS), value.index) if callee else None
        if name == "util.global.load":
            symbol = referenced(op, "global")
            declared = self._inventory.symbols.get(symbol)
            is_mutable = declared is not None and "is_mutable" in declared.properties
            return _passed(self.stores[symbol], 0) if is_mutable else ()
        return _RESULTS[name](op, value.index) if name in _RESULTS else None

    def _passed_to(self, block: Block, index: int) -> Sources:
        holder = block.parent_op()
        assert holder is not None and block.parent is not None
        if block is not block.parent.first_block:
            groups = [_branch_operands(use.operation, use.index) for use in block.uses]
            return [group[index] for group in groups] if all(index < len(each) for each in groups) else None
        if holder.name in _FUNCTIONS:
            return _passed(self._callers[symbol_name(holder)], index) if is_private(holder) else None
        if holder.name == "scf.for" and index:
            return _for_result(holder, index - 1)
        if holder.name == "scf.while" and block.parent is holder.regions[0]:
            return _passed([holder, *_ends(holder, ["scf.yield"])], index)
        return _while_result(holder, index) if holder.name == "scf.while" else None


def loaded_global(value: SSAValue) -> str:
    """The global that the value is a load of, or nothing."""
    op = value.owner
    return referenced(op, "global") if isinstance(op, Operation) and op.name == "util.global.load" else ""


def is_private(function: Operation) -> bool:
    visibility: Any = function.get_attr_or_prop("sym_visibility")
    return visibility is not None and visibility.data == "private"


def _ends(op: Operation, names: Iterable[str]) -> list[Operation]:
    lasts = (block.last_op for region in op.regions for block in region.blocks)
    return [last for last in lasts if last and last.name in names]


def _passed(ops: Sequence[Operation], index: int) -> Sources:
    is_whole = ops and all(index < len(op.operands) for op in ops)
    return [op.operands[index] for op in ops] if is_whole else None


def _branch_operands(op: Operation, successor: int) -> Sequence[SSAValue]:
    return branch_operands(op)[successor] if op.name in BRANCHES else ()


def _yielded(op: Operation, index: int) -> Sources:
    return _passed(_ends(op, ["scf.yield"]), index)


def _for_result(op: Operation, index: int) -> Sources:
    yielded = _yielded(op, index)
    return yielded and [op.operands[3 + index], *yielded]


def _while_result(op: Operation, index: int) -> Sources:
    return _passed(_ends(op, ["scf.condition"]), index + 1)


def _device_operands(op: Operation, _: int) -> Sources:
    return [value for value in op.operands if value.type == DEVICE] or None


_RESULTS: dict[str, Callable[[Operation, int], Sources]] = {
    **dict.fromkeys(("scf.if", "scf.index_switch", "scf.execute_region"), _yielded),
    "scf.for": _for_result,
    "scf.while": _while_result,
    "arith.select": lambda op, _: op.operands[1:],
    "util.null": lambda *_: (),
    "util.optimization_barrier": lambda op, index: _passed([op], index),
    # A command buffer stands for the device that it was made on.
    "hal.command_buffer.device": lambda op, _: op.operands,
    "hal.command_buffer.create": _device_operands,
    "hal.allocator.select": _device_operands,
}
