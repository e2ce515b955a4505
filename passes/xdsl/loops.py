"""What xDSL's passes on scf get wrong."""

from xdsl.dialects import arith, cf, memref, scf
from xdsl.dialects.builtin import DenseIntElementsAttr, IndexType, IntegerAttr, VectorType, i64
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from irlens.core.ir.building.motion import is_inside
from irlens.core.ir.semantics.constants import integer_of
from irlens.core.ir.semantics.effects import own_effects
from irlens.core.ir.semantics.loops import as_loop
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.overlap import Overlap
from irlens.core.ir.semantics.speculation import always_runs
from irlens.passes.xdsl.mending import Attempt, guards, mends

_UNSIGNED = "the pass would take its bounds as signed"
_LOWERED = ("scf.for", "scf.if", "scf.index_switch")
_ONE_BLOCK = ("scf.", "affine.", "linalg.", "tensor.", "memref.", "vector.")
_CANONICAL = "xdsl.transforms.canonicalization_patterns.scf"
_FAR = 2**31  # sums and products of smaller numbers fit in an index


def needs_unsigned(loop: Operation) -> bool:
    """Whether it is an unsigned loop that would run otherwise as a signed one."""
    numbers = map(integer_of, loop.operands[:3])
    return "unsignedCmp" in loop.properties and not all(each is not None and each >= 0 for each in numbers)


def _wrapping(loop: scf.ForOp) -> str | None:
    if "unsignedCmp" in loop.properties:
        return _UNSIGNED
    is_far = any(abs(integer_of(bound) or 0) >= _FAR for bound in loop.operands[:3])
    return (
        f"its new bounds might not fit in `{loop.lb.type}`" if is_far or loop.lb.type != IndexType() else None
    )


@guards("scf-for-loop-unroll", "UnrollLoopPattern", "scf.for")
@guards("apply-individual-rewrite", f"{_CANONICAL}:SimplifyTrivialLoops", "scf.for")
def _by_constant_bounds(loop: scf.ForOp, overlap: Overlap) -> str | None:
    return _UNSIGNED if needs_unsigned(loop) else None


@guards("scf-for-loop-range-folding", "ScfForLoopRangeFolding", "scf.for")
def _fold_range(loop: scf.ForOp, overlap: Overlap) -> str | None:
    value: SSAValue = loop.body.block.args[0]
    if not isinstance(value.get_user_of_unique_use(), arith.AddiOp | arith.MuliOp):
        return None
    factors = 1
    while isinstance(user := value.get_user_of_unique_use(), arith.AddiOp | arith.MuliOp):
        factors *= max(abs(integer_of(each) or 1) for each in user.operands)
        value = user.result
    return _wrapping(loop) or ("its new bounds might not fit in `index`" if factors >= _FAR else None)


@guards("scf-for-loop-flatten", "FlattenNestedLoopsPattern", "scf.for")
def _flatten(outer: scf.ForOp, overlap: Overlap) -> str | None:
    inner = outer.body.block.first_op
    if not isinstance(inner, scf.ForOp) or inner.next_op is not outer.body.block.last_op:
        return None
    if cause := _wrapping(outer) or _wrapping(inner):
        return cause
    if not all(value.has_one_use() for value in as_loop(outer).carried):
        return "the inner loop reads a value that only the outer one updates"
    return None


@guards("loop-hoist-memref", "LoopHoistMemRef", "scf.for")
def _hoist_accesses(loop: scf.ForOp, overlap: Overlap) -> str | None:
    from xdsl.transforms.loop_hoist_memref import find_same_target_store, is_loop_dependent

    pairs = [
        (load, store)
        for load in loop.body.block.ops
        if isinstance(load, memref.LoadOp) and (store := find_same_target_store(load))
        if not any(is_loop_dependent(index, loop) for index in load.indices)
    ]
    if not pairs:
        return None
    if loop.results or "unsignedCmp" in loop.properties:
        return "the pass would drop what it carries" if loop.results else _UNSIGNED
    if not always_runs(loop):
        return "it may be empty, and then the element need not exist"
    for load, store in pairs:
        if any(is_inside(value, loop) for value in load.operands):
            return "the place of an element that it updates is computed inside it"
        others = (own_effects(op) for op in loop.walk() if op not in (load, store))
        for effects in others:
            touched = (*effects.reads, *effects.writes, *effects.frees)
            if effects.unknown or any(overlap.possible(each, load.memref) for each in touched):
                return "another op in it may reach an element that it updates"
    return None


@mends("scf-parallel-loop-tiling", "ScfParallelLoopTilingPattern", "scf.parallel")
def _tile_parallel(attempt: Attempt) -> str | None:
    if attempt.op.results:
        return "the pass would drop its reductions"
    body = attempt.op.body
    attempt.rewrite()
    if (inner := body.parent_op()) is not attempt.op:
        # xDSL ends a tile after as many indices as it should have steps.
        outer = inner.parent_op()
        ends = [op for op in outer.body.block.ops if op.name == "affine.min"]
        for end, step in zip(ends, outer.step, strict=True):
            end.operands[0] = step
    return None


@mends("convert-scf-to-cf", "ForLowering", "scf.for")
@mends("convert-scf-to-cf", "IfLowering", "scf.if")
@mends("convert-scf-to-cf", "SwitchLowering", "scf.index_switch")
def _to_branches(attempt: Attempt) -> str | None:
    op = attempt.op
    holder = next(outer for outer in ancestors(op) if outer.name not in _LOWERED)
    if holder.name.startswith(_ONE_BLOCK) and holder.name != "scf.execute_region":
        return f"the `{holder.name}` around it cannot hold branches"
    start, header = op.parent, op.regions[0].first_block
    attempt.rewrite()
    if "unsignedCmp" in op.properties:
        test = header.last_op.prev_op
        test.properties["predicate"] = IntegerAttr(arith.CMPI_COMPARISON_OPERATIONS.index("ult"), i64)
    if isinstance(switch := start.last_op, cf.SwitchOp):  # xDSL cuts the index to 32 bits
        cases = op.cases.get_values()
        Rewriter.replace_value_with_new_type(switch.flag, i64)
        switch.properties["case_values"] = DenseIntElementsAttr.from_list(
            VectorType(i64, [len(cases)]), cases
        )
    return None
