"""Makes `scf.for` and `scf.forall` loops, and changes the tensors that they carry."""

from collections.abc import Container, Sequence

from xdsl.dialects import scf
from xdsl.dialects.builtin import IndexType
from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import (
    add_result,
    append_operand,
    drop_arguments,
    drop_operands,
    drop_results,
)
from irlens.core.ir.building.generic import create_slice
from irlens.core.ir.building.types import resized
from irlens.core.ir.context import op_class
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.nesting import end_of
from irlens.core.ir.semantics.windows import Index, Window
from irlens.core.ir.types import shape_of


def terminator(loop: Operation) -> Operation:
    return end_of(loop.regions[0].block)


def new_for(build: Builder, upper: Index, step: int, inits: Sequence[SSAValue]) -> Operation:
    """A loop from 0 that hands its carried values on unchanged."""
    body = Block(arg_types=[IndexType(), *(init.type for init in inits)])
    body.add_op(scf.YieldOp(*body.args[1:]))
    return build.add(scf.ForOp(build.value(0), build.value(upper), build.value(step), inits, body))


def new_forall(
    build: Builder, upper: Sequence[Index], steps: Sequence[int], inits: Sequence[SSAValue]
) -> Operation:
    body = Block(
        [op_class("scf.forall.in_parallel")()],
        arg_types=[*(IndexType() for _ in upper), *(init.type for init in inits)],
    )
    loop: Operation = op_class("scf.forall")([0] * len(upper), upper, steps, inits, Region(body))
    return build.add(loop)


def hand_on(loop: Operation, number: int, value: SSAValue) -> None:
    """Makes an `scf.for` yield `value` as that carried value."""
    terminator(loop).operands[number] = value


def store_tile(loop: Operation, number: int, tile: SSAValue, window: Window) -> None:
    """Makes each iteration put `tile` into that carried tensor."""
    carried, end = as_loop(loop).carried[number], terminator(loop)
    build = Builder.before(end, loop)
    if len(shape_of(tile)) == len(window):
        tile = build.cast(tile, resized(tile.type, [span.size for span in window]))
    if as_loop(loop).is_parallel:
        insert = create_slice(op_class("tensor.parallel_insert_slice"), [tile, carried], window, None)
        insert.location = loop.location
        end.regions[0].block.add_op(insert)
    elif tile.type == carried.type and all(span.is_all_of(carried, n) for n, span in enumerate(window)):
        hand_on(loop, number, tile)
    else:
        hand_on(loop, number, build.insert(tile, carried, window))


def set_init(loop: Operation, number: int, value: SSAValue) -> None:
    loop.operands[len(loop.operands) - len(loop.results) + number] = value


def add_carried(loop: Operation, init: SSAValue) -> None:
    """Makes the loop also carry `init`, unchanged, as its last result."""
    body, end = loop.regions[0].block, terminator(loop)
    argument = body.insert_arg(init.type, len(body.args))
    if isinstance(end, scf.YieldOp):
        append_operand(end, argument)
    append_operand(loop, init)
    add_result(loop, init.type)


def drop_carried(loop: Operation, numbers: Container[int]) -> None:
    """Removes carried values that nothing uses any more."""
    body, end, count = loop.regions[0].block, terminator(loop), len(loop.results)
    if isinstance(end, scf.YieldOp):
        drop_operands(end, numbers)
    drop_arguments(body, numbers, first=len(body.args) - count)
    drop_operands(loop, numbers, first=len(loop.operands) - count)
    drop_results(loop, numbers)
