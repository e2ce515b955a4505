"""`dce`, and the removal of dead ops and blocks for other passes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from xdsl.ir import Block, Operation, Region

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.building.editing import (
    BRANCHES,
    branch_operands,
    drop_arguments,
    remove,
    set_branch_operands,
)
from irlens.core.ir.control_flow import reachable_blocks
from irlens.core.ir.semantics.nesting import children
from irlens.core.ir.semantics.regions import has_fixed_body, is_removable
from irlens.passes.base import Notes, Pass

# The operand that is the buffer, of the ops that do not keep an allocation alive.
_BLIND_USES = {"memref.dealloc": 0, "memref.store": 1, "affine.store": 1}


@dataclass(frozen=True, kw_only=True)
class EliminateDeadCode(Pass):
    """Removes unused ops that change no memory, buffers that nothing reads, and unreachable blocks."""

    def needs_text(self, program: Program) -> bool:
        return False

    def run(self, program: Program, notes: Notes) -> None:
        remove_dead_code(program.module)


def remove_dead_code(
    top: Operation, trim: Callable[[Operation], bool] | None = None, simplify_blocks: bool = True
) -> bool:
    """Whether anything was removed. `trim` may take unused results from an op that has to stay."""
    changed = False
    work = list(_inside(top))
    for region in [region for op in work for region in op.regions] if simplify_blocks else ():
        if region.first_block is not region.last_block:
            changed |= remove_unreachable_blocks(region)
    if changed:
        work = list(_inside(top))
    while work:
        op = work.pop()
        if op.parent is None:
            continue
        for dead in _dead_with(op):
            work += (x.owner for each in dead.walk() for x in each.operands if isinstance(x.owner, Operation))
            work += filter(None, [dead.parent_op()] if dead is not op else [])
            remove(dead)
            changed = True
        if not (op.parent and op.regions):
            continue
        if (trim and trim(op)) or (simplify_blocks and _drop_unused_arguments(op)):
            work += _inside(op)
            changed = True
    return changed


def remove_unreachable_blocks(region: Region) -> bool:
    reached = set(reachable_blocks(region))
    dead = [block for block in region.blocks if block not in reached]
    for block in dead:
        region.erase_block(block, safe_erase=False)
    return bool(dead)


def _inside(op: Operation) -> Iterator[Operation]:
    """The op and those in it, in the order of the text."""
    stack = [op]
    while stack:
        yield (op := stack.pop())
        if op.regions and not has_fixed_body(op):
            stack += reversed(list(children(op)))


def _dead_with(op: Operation) -> list[Operation]:
    if op.name in ("memref.alloc", "memref.alloca"):
        uses = list(op.results[0].uses)
        is_dead = all(_BLIND_USES.get(use.operation.name) == use.index for use in uses)
        return [*(use.operation for use in uses), op] if is_dead else []
    for result in op.results:
        if result.first_use:
            return []
    return [op] if is_removable(op) else []


def _drop_unused_arguments(op: Operation) -> bool:
    regions = [region for region in op.regions if region.first_block is not region.last_block]
    blocks = (block for region in regions for block in reversed(region.blocks) if block.prev_block)
    return sum(map(_drop_unused_arguments_of, blocks)) > 0


def _drop_unused_arguments_of(block: Block) -> bool:
    unused = {argument.index for argument in block.args if argument.first_use is None}
    branches = {use.operation for use in block.uses}
    if not unused or any(branch.name not in BRANCHES for branch in branches):
        return False
    for branch in branches:
        passed = zip(branch.successors, branch_operands(branch), strict=True)
        kept = [[x for at, x in enumerate(xs) if to is not block or at not in unused] for to, xs in passed]
        set_branch_operands(branch, kept)
    drop_arguments(block, unused)
    return True
