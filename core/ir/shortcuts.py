"""Quicker forms of the methods that every walk over xDSL's IR calls. Each does what xDSL's own does."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from xdsl.ir import Block, BlockOps, Operation, Region, RegionBlocks, SSAValue, SSAValues, Use
from xdsl.ir.core import OpOperands, OpSuccessors
from xdsl.irdl import IRDLOperation

_OF_TUPLE: Any = tuple.__getitem__
_XDSL_WALK = Region.walk
_XDSL_OPERANDS, _XDSL_SUCCESSORS = vars(Operation)["operands"], vars(Operation)["successors"]


def _ops(ops: BlockOps) -> Iterator[Operation]:
    return _ops_from(ops.block._first_op)


def _ops_from(op: Operation | None) -> Iterator[Operation]:
    while op is not None:
        following = op._next_op  # the loop's body may move or erase the op
        yield op
        op = following


def _blocks(blocks: RegionBlocks) -> Iterator[Block]:
    return _blocks_from(blocks._region._first_block)


def _blocks_from(block: Block | None) -> Iterator[Block]:
    while block is not None:
        following = block._next_block
        yield block
        block = following


def _walk(region: Region, *, reverse: bool = False, region_first: bool = False) -> Iterator[Operation]:
    return (
        _XDSL_WALK(region, reverse=reverse, region_first=region_first)
        if reverse or region_first
        else _down(region)
    )


def _down(region: Region) -> Iterator[Operation]:
    for block in _blocks_from(region._first_block):
        for op in _ops_from(block._first_op):
            yield op
            for inner in op.regions:
                yield from _down(inner)


def _item(values: Any, at: Any) -> Any:
    return SSAValues(_OF_TUPLE(values, at)) if type(at) is slice else _OF_TUPLE(values, at)


def _operand(operands: OpOperands, at: Any) -> Any:
    return _item(operands._op._operands, at) if type(at) is slice else _OF_TUPLE(operands._op._operands, at)


def _set_successors(op: Operation, new: Sequence[Block]) -> None:
    if new or op._successors:
        _XDSL_SUCCESSORS.fset(op, new)


def _fields(names: str) -> dict[str, object]:
    return {name: property(attrgetter(f"_{name}")) for name in names.split()}


_BY_IDENTITY = {"__hash__": object.__hash__, "__eq__": object.__eq__}
_SHORTCUTS: dict[type, dict[str, object]] = {
    Operation: {
        **_BY_IDENTITY,
        **_fields("next_op prev_op"),
        "operands": property(OpOperands, _XDSL_OPERANDS.fset),
        "successors": property(OpSuccessors, _set_successors),
    },
    IRDLOperation: {**_BY_IDENTITY},
    Block: {**_BY_IDENTITY, **_fields("args first_op last_op"), "ops": property(BlockOps)},
    Region: {
        **_BY_IDENTITY,
        **_fields("first_block last_block"),
        "blocks": property(RegionBlocks),
        "walk": _walk,
    },
    SSAValue: {**_BY_IDENTITY, **_fields("type")},
    Use: {**_BY_IDENTITY, **_fields("operation index")},
    BlockOps: {"__iter__": _ops},
    RegionBlocks: {"__iter__": _blocks},
    OpOperands: {"__getitem__": _operand},
    SSAValues: {"__getitem__": _item},
}


def install_shortcuts() -> None:
    for kind, members in _SHORTCUTS.items():
        for name, member in members.items():
            setattr(kind, name, member)
