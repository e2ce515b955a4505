"""`cse`."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeAlias

from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.traits import Commutative, IsTerminator

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.building.editing import replace_op
from irlens.core.ir.control_flow import dominators
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.regions import has_fixed_body, may_be_isolated
from irlens.passes.base import Notes, Pass
from irlens.passes.cleanup.dead_code import remove_dead_code

_Known: TypeAlias = dict[Hashable, Operation]
_PURE, _READS, _ALLOCATES, _WRITES = range(4)  # an op with regions counts as the worst that is in it


@dataclass(frozen=True, kw_only=True)
class EliminateCommonSubexpressions(Pass):
    """Merges ops that compute the same, and reads with no write between them."""

    def needs_text(self, program: Program) -> bool:
        return False

    def run(self, program: Program, notes: Notes) -> None:
        remove_dead_code(program.module, simplify_blocks=False)
        _merge_in_region(program.module.body, {})


def _merge_in_region(region: Region, known: _Known) -> int:
    """Goes down the dominator tree, so that `known` holds just the ops that dominate."""
    below: dict[Block, list[Block]] = {}
    for block, above in dominators(region).items():
        below.setdefault(above, []).append(block)
    worst, outer = _PURE, len(known)
    stack = [(region.first_block, outer)] if region.first_block else []
    while stack:
        block, size = stack.pop()
        _shrink(known, size)
        worst = max(worst, _merge_in_block(block, known))
        stack += ((each, len(known)) for each in below.get(block, ()))
    _shrink(known, outer)
    return worst


def _shrink(known: _Known, size: int) -> None:
    while len(known) > size:
        known.popitem()


def _merge_in_block(block: Block, known: _Known) -> int:
    worst = _PURE
    reads: _Known = {}
    for op in list(block.ops):
        if not op.regions:
            kind = _kind(op)
        elif has_fixed_body(op):
            kind = max(map(_kind, op.walk()))
        else:
            inner = (_merge_in_region(each, {} if may_be_isolated(op) else known) for each in op.regions)
            kind = max([_kind(op), *inner])
        worst = max(worst, kind)
        if kind == _WRITES:
            reads.clear()
        elif kind != _ALLOCATES and op.results and not op.has_trait(IsTerminator):
            first = (reads if kind == _READS else known).setdefault(_signature(op, {}), op)
            if first is not op:
                replace_op(op, first.results)
    return worst


def _kind(op: Operation) -> int:
    effects = own_effects(op)
    if effects.unknown or effects.writes or effects.frees:
        return _WRITES
    return _ALLOCATES if effects.allocates else _READS if effects.reads else _PURE


def _signature(op: Operation, local: dict[SSAValue | Block, int]) -> Hashable:
    """Equal for two ops that compute the same. What is defined inside the outermost is numbered."""
    operands = tuple(map(local.get, op._operands, op._operands))
    bodies = []
    for region in op.regions:
        for block in region.blocks:
            for each in (block, *block.args, *(result for inner in block.ops for result in inner.results)):
                local[each] = len(local)
        bodies.append(
            tuple((tuple(b.arg_types), *(_signature(x, local) for x in b.ops)) for b in region.blocks)
        )
    return (
        op.name,
        frozenset(operands) if len(operands) == 2 and op.has_trait(Commutative) else operands,
        op.result_types,
        frozenset(op.properties.items()),
        frozenset(op.attributes.items()),
        tuple(map(local.get, op._successors, op._successors)),
        tuple(bodies),
        _payload_of(op, local) if op.name == "linalg.index" else None,
    )


def _payload_of(op: Operation, local: dict[SSAValue | Block, int]) -> Hashable:
    """An index means another thing in a payload that is nested in its own."""
    return op.parent and local.get(op.parent, op.parent)
