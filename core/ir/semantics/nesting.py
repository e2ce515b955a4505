"""The way from an op or a value to what holds it, and to what it holds."""

from collections.abc import Iterator

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from irlens.core.ir.program import Program
from irlens.core.records.source import Site


def ancestors(op: Operation) -> Iterator[Operation]:
    """The innermost first."""
    while outer := op.parent_op():
        yield (op := outer)


def blocks_of(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def arguments_of(op: Operation) -> list[BlockArgument]:
    """Those of all its blocks."""
    return [each for region in op.regions for block in region.blocks for each in block.args]


def children(op: Operation) -> Iterator[Operation]:
    return (inner for region in op.regions for block in region.blocks for inner in block.ops)


def end_of(block: Block) -> Operation:
    assert block.last_op is not None
    return block.last_op


def returns_of(function: Operation) -> list[Operation]:
    ends = (block.last_op for block in function.regions[0].blocks)
    return [op for op in ends if op and op.name == "func.return"]


def owner_of(value: SSAValue) -> Operation:
    """The op that defines the value, or whose block it is an argument of."""
    owner = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
    assert owner is not None
    return owner


def nearest_site(program: Program, op: Operation) -> Site | None:
    """That of the op, or where it is not in the text, of the op around it."""
    return program.site(op) or next(filter(None, map(program.site, ancestors(op))), None)


def block_of(value: SSAValue) -> Block | None:
    """Where the value is defined."""
    return value.owner if isinstance(value.owner, Block) else value.owner.parent
