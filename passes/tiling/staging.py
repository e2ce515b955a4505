"""Decides which buffers are staged in L1, and around which ops."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from xdsl.dialects.arith import CMPI_COMPARISON_OPERATIONS
from xdsl.dialects.builtin import MemRefType, NoneAttr
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.dialects.linalg.tile import output_loops, overwrites
from irlens.core.ir.building.motion import is_inside, is_invariant
from irlens.core.ir.semantics.buffer_views import names_l1, root_of, same_view
from irlens.core.ir.semantics.constants import made_by
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.loops import Loop, is_on_a_core, loop_of
from irlens.core.ir.semantics.nesting import ancestors, children
from irlens.core.ir.semantics.overlap import Overlap, overlaps_itself
from irlens.core.ir.semantics.speculation import always_runs
from irlens.core.ir.semantics.structured import Structured, structured

Operand = tuple[Operation, int]
_SEQUENTIAL_LOOPS = ("scf.for", "affine.for")


@dataclass(eq=False)
class Staging:
    """One buffer's stay in L1: from before `first` until after `last`, which are in one block."""

    view: SSAValue
    first: Operation
    last: Operation
    copies_in: bool
    uses: list[Operand]  # those that the copy in L1 replaces

    @property
    def copies_back(self) -> bool:
        return bool(_outputs(self.uses))


@dataclass(frozen=True, slots=True)
class Stagings:
    stagings: list[Staging]
    refusals: list[tuple[Operation, str]]
    unguarded: list[Operation]  # loops that a staging would leave if they were known to run


def plan_staging(root: Operation, overlap: Overlap) -> Stagings:
    planner = _Planner(overlap)
    for op in root.walk():
        if (model := structured(op)) and _loops_around(op):
            planner.add(model)
    return planner.plan


def is_written(view: SSAValue, op: Operation, overlap: Overlap) -> bool:
    return _interferes([op], view, (), overlap, is_changed=False)


class _Planner:
    def __init__(self, overlap: Overlap) -> None:
        self.plan, self.overlap = Stagings([], [], []), overlap
        self.taken: set[Operand] = set()
        self.by_block: dict[Block | None, list[Staging]] = {}

    def add(self, model: Structured) -> None:
        op = model.op
        for position, view in enumerate(op.operands):
            if (op, position) in self.taken or not isinstance(view.type, MemRefType) or _is_in_l1(view):
                continue
            uses = _uses_in([op], view)
            self.taken.update(uses)
            reads = any(
                n < len(model.inputs) or not overwrites(model, n - len(model.inputs)) for _, n in uses
            )
            staging = Staging(view, op, op, reads, uses)
            if cause := _obstacle([op], view, uses, self.overlap):
                self.plan.refusals.append(
                    (op, f"operand {position} of `{op.name}` stays where it is: {cause}")
                )
                continue
            self._widen(staging)
            siblings = self.by_block.setdefault(staging.first.parent, [])
            if not any(self._absorb(earlier, staging) for earlier in reversed(siblings)):
                siblings.append(staging)
                self.plan.stagings.append(staging)

    def _widen(self, staging: Staging) -> None:
        """Leaves each sequential loop that the buffer does not depend on. L1 belongs to one core."""
        while (loop := staging.first.parent_op()) and loop.name in _SEQUENTIAL_LOOPS:
            uses = _uses_in([loop], staging.view)
            is_shared = any(use in self.taken and use not in staging.uses for use in uses)
            if is_shared or not is_invariant([staging.view], loop):
                return
            if _obstacle([loop], staging.view, uses, self.overlap):
                return
            if is_inside(staging.view, loop) and not _always_runs(loop):
                # The view may be out of bounds just when the loop is empty, as at the tip of a triangle.
                if _can_guard(loop) and loop not in self.plan.unguarded:
                    self.plan.unguarded.append(loop)
                return
            self.taken.update(uses)
            staging.first, staging.last, staging.uses = loop, loop, uses
            staging.copies_in = True  # the loop might not run, and the copy back would still happen

    def _absorb(self, earlier: Staging, later: Staging) -> bool:
        """Keeps a tile in L1 from one op to the next, if nothing between them needs it in its own place."""
        if not _loops_around(later.first) or not same_view(earlier.view, later.view):
            return False
        ops = [earlier.first]
        while ops[-1] is not later.last and ops[-1].next_op:
            ops.append(ops[-1].next_op)
        if _obstacle(ops, earlier.view, earlier.uses + later.uses, self.overlap):
            return False
        earlier.last, earlier.uses = later.last, earlier.uses + later.uses
        return True


def _loops_around(op: Operation) -> list[Loop]:
    return list(filter(None, map(loop_of, ancestors(op))))


def _always_runs(loop: Operation) -> bool:
    if always_runs(loop):
        return True
    guard = loop.parent_op()
    if guard is None or guard.name != "scf.if" or loop.parent_region() is not guard.regions[0]:
        return False
    test = made_by(guard.operands[0], "arith.cmpi")
    return bool(
        _can_guard(loop)
        and test
        and test.predicate.value.data == CMPI_COMPARISON_OPERATIONS.index("slt")
        and tuple(test.operands) == tuple(loop.operands[:2])
    )


def _can_guard(loop: Operation) -> bool:
    return loop.name == "scf.for" and not loop.results and "unsignedCmp" not in loop.properties


def _is_in_l1(view: SSAValue) -> bool:
    """By its memory space, or because a core allocated it for itself."""
    assert isinstance(view.type, MemRefType)
    if not isinstance(view.type.memory_space, NoneAttr):
        return names_l1(view.type.memory_space)
    maker = root_of(view).owner
    return isinstance(maker, Operation) and bool(own_effects(maker).allocates) and is_on_a_core(maker)


def _uses_in(ops: Iterable[Operation], view: SSAValue) -> list[Operand]:
    """The operands of structured ops that are this view, on the core that runs these ops."""
    uses = []
    for op in ops:
        if structured(op):
            buffers = [
                (n, value) for n, value in enumerate(op.operands) if isinstance(value.type, MemRefType)
            ]
            uses += [(op, n) for n, value in buffers if same_view(value, view)]
        elif op.name in (*_SEQUENTIAL_LOOPS, "scf.if"):
            uses += _uses_in(children(op), view)
    return uses


def _outputs(uses: Iterable[Operand]) -> list[tuple[Structured, int]]:
    models = [(structured(op), position) for op, position in uses]
    return [(model, n - len(model.inputs)) for model, n in models if model and n >= len(model.inputs)]


def _obstacle(ops: list[Operation], view: SSAValue, uses: list[Operand], overlap: Overlap) -> str | None:
    written = _outputs(uses)
    if _interferes(ops, view, uses, overlap, is_changed=bool(written)):
        return "the op may reach the same memory in another way too"
    if written and overlaps_itself(view):
        return "its strides let two indices name one element"
    if is_on_a_core(ops[0]) and any(output_loops(*each) is None for each in written):
        return "the op writes only some of it, and copying all of it back could undo another core's work"
    return None


def _interferes(
    ops: list[Operation], view: SSAValue, uses: Container[Operand], overlap: Overlap, *, is_changed: bool
) -> bool:
    """Whether, apart from `uses`, the ops may write the view, or read it while its copy is changed."""
    for op in (inner for outer in ops for inner in outer.walk()):
        if op.name == "memref.copy" and same_view(*op.operands):
            continue  # what bufferization leaves of an `insert_slice`
        if op.name == "cf.assert":
            continue
        effects = own_effects(op)
        ours = [value for position, value in enumerate(op.operands) if (op, position) in uses]
        touched = [*effects.writes, *effects.frees, *(effects.reads if is_changed else ())]
        if effects.unknown or any(each not in ours and overlap.possible(each, view) for each in touched):
            return True
    return False
