"""Where a value comes from, followed back through branches, loops, calls and mutable globals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from irlens.core.ir.attributes import is_private
from irlens.core.ir.building.editing import BRANCHES
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.region_flow import forwarded_operands
from irlens.core.iree.inventory import DEVICE, Inventory, referenced, symbol_name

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
            return self._passed_to(value)
        assert isinstance(value, OpResult)
        op, name = value.op, op_name(value.op)
        if name in _CALLS:
            callee = self._inventory.symbols.get(referenced(op, "callee"))
            return _passed(_returns(callee), value.index) if callee else None
        if name == "util.global.load":
            symbol = referenced(op, "global")
            declared = self._inventory.symbols.get(symbol)
            is_mutable = declared is not None and "is_mutable" in declared.properties
            return _passed(self.stores[symbol], 0) if is_mutable else ()
        if name in _RESULTS:
            return _RESULTS[name](op, value.index)
        unchanged = loop.inits[value.index : value.index + 1] if (loop := loop_of(op)) else ()
        return [*unchanged, *_handed_to(value, [op])] or None

    def _passed_to(self, argument: BlockArgument) -> Sources:
        block, holder = argument.block, argument.block.parent_op()
        assert holder is not None and block.parent is not None
        if block is not block.parent.first_block:
            branches = [use.operation for use in block.uses]
            return _handed_to(argument, branches) if all(op.name in BRANCHES for op in branches) else None
        if holder.name in _FUNCTIONS:
            callers = self._callers[symbol_name(holder)]
            return _passed(callers, argument.index) if is_private(holder) else None
        return _handed_to(argument, [holder]) or None


def loaded_global(value: SSAValue) -> str:
    """The global that the value is a load of, or nothing."""
    op = value.owner
    return referenced(op, "global") if isinstance(op, Operation) and op.name == "util.global.load" else ""


def _returns(function: Operation) -> list[Operation]:
    lasts = (block.last_op for region in function.regions for block in region.blocks)
    return [last for last in lasts if last and last.name in _RETURNS]


def _passed(ops: Sequence[Operation], index: int) -> Sources:
    is_whole = ops and all(index < len(op.operands) for op in ops)
    return [op.operands[index] for op in ops] if is_whole else None


def _handed_to(target: SSAValue, givers: Iterable[Operation]) -> list[SSAValue]:
    return [each.source for op in givers for each in forwarded_operands(op) if each.target is target]


def _device_operands(op: Operation, _: int) -> Sources:
    return [value for value in op.operands if value.type == DEVICE] or None


_RESULTS: dict[str, Callable[[Operation, int], Sources]] = {
    "arith.select": lambda op, _: op.operands[1:],
    "util.null": lambda *_: (),
    "util.optimization_barrier": lambda op, index: _passed([op], index),
    # A command buffer stands for the device that it was made on.
    "hal.command_buffer.device": lambda op, _: op.operands,
    "hal.command_buffer.create": _device_operands,
    "hal.allocator.select": _device_operands,
}
