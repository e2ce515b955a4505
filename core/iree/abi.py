"""The tensors behind the `!hal.buffer_view`s that the functions of an imported model take and return."""

from collections.abc import Iterator

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation, SSAValue

from irlens.core.ir.assembly.symbol_tables import symbol_named
from irlens.core.ir.attributes import callee_name
from irlens.core.ir.opaque import OpaqueOp, op_name

BUFFER_VIEW = "!hal.buffer_view"


def is_buffer_view(value: SSAValue) -> bool:
    return str(value.type) == BUFFER_VIEW


def imported(view: SSAValue) -> SSAValue | None:
    """The tensor that is made of it, here or in a function that it is passed to."""
    users = (each for each in _users(view, set()) if op_name(each) == "hal.tensor.import")
    return next((each.results[0] for each in users), None) if is_buffer_view(view) else None


def dimension_asked(op: Operation) -> int:
    """The N of `hal.buffer_view.dim<%view : !hal.buffer_view>[N]`."""
    assert isinstance(op, OpaqueOp)
    index = op.get_attr_or_prop("index")
    return index.value.data if isinstance(index, IntegerAttr) else int(op.text.split("[")[1].split("]")[0])


def callee_of(call: Operation) -> Operation | None:
    """The function that a call names, if it has a body."""
    callee = symbol_named(call, name) if (name := callee_name(call)) else None
    return callee if callee and callee.regions and callee.regions[0].blocks else None


def _users(value: SSAValue, seen: set[SSAValue]) -> Iterator[Operation]:
    seen.add(value)
    for use in value.uses:
        yield use.operation
        callee = callee_of(use.operation)
        for parameter in callee.regions[0].blocks[0].args[use.index : use.index + 1] if callee else ():
            if parameter not in seen:
                yield from _users(parameter, seen)
