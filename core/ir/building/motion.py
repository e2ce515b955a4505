"""Moves, copies and removes pure ops."""

from collections.abc import Callable, Iterable, Iterator

from xdsl.dialects import tensor
from xdsl.ir import Block, Operation, SSAValue

from irlens.core.ir.building.builder import Builder, fold_index
from irlens.core.ir.building.editing import remove
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.index_formulas import Unknown
from irlens.core.ir.semantics.index_sources import extent_formula


def is_inside(value: SSAValue, op: Operation) -> bool:
    """Whether the value is defined in one of the op's regions."""
    return value.owner is not op and op.is_ancestor(value.owner)


def inputs_of(op: Operation) -> Iterator[SSAValue]:
    """Its operands, and the outer values that its regions use."""
    for inner in op.walk():
        yield from (value for value in inner.operands if inner is op or not is_inside(value, op))


def makers_of(values: Iterable[SSAValue], is_wanted: Callable[[SSAValue], bool]) -> list[Operation]:
    """The ops that make the wanted values, and the wanted values that those need, each after its inputs."""
    ordered: dict[Operation, None] = {}
    stack: list[tuple[Operation | None, Iterator[SSAValue]]] = [(None, iter(values))]
    while stack:
        op, needs = stack[-1]
        value = next(needs, None)
        if value is None:
            stack.pop()
            ordered.update({op: None} if op else {})
        elif isinstance(value.owner, Operation) and value.owner not in ordered and is_wanted(value):
            stack.append((value.owner, inputs_of(value.owner)))
    return list(ordered)


def is_invariant(values: Iterable[SSAValue], loop: Operation) -> bool:
    """Whether the values could be computed before the loop."""
    values = list(values)
    makers = makers_of(values, lambda value: is_inside(value, loop))
    needed = [*values, *(value for op in makers for value in inputs_of(op))]
    varies = any(isinstance(value.owner, Block) and is_inside(value, loop) for value in needed)
    return not varies and all(map(is_pure, makers))


def hoist(values: Iterable[SSAValue], loop: Operation) -> None:
    """Moves the computation of invariant values before the loop."""
    move_before(makers_of(values, lambda value: is_inside(value, loop)), loop)


def move_before(ops: Iterable[Operation], anchor: Operation) -> None:
    assert anchor.parent is not None
    for op in ops:
        assert op.parent is not None
        op.parent.detach_op(op)
        anchor.parent.insert_op_before(op, anchor)


def ask_sizes_earlier(value: SSAValue) -> None:
    """Points each `tensor.dim` of the value at whatever it has its size from, so that it can die."""
    for op in [use.operation for use in value.uses if isinstance(use.operation, tensor.DimOp)]:
        dim = fold_index(op.operands[1])
        if isinstance(dim, int) and extent_formula(value, dim) != Unknown((value, dim)):
            build = Builder.before(op)
            op.results[0].replace_all_uses_with(build.value(build.extent(value, dim)))
            erase_if_dead(op, with_inputs=False)


def erase_if_dead(op: Operation, *, with_inputs: bool = True) -> None:
    """Erases a pure op whose results nothing needs, and then each op that only it needed."""
    work = [op]
    while work:
        op = work.pop()
        if op.parent is None or not op.results:
            continue
        if all(isinstance(use.operation, tensor.DimOp) for result in op.results for use in result.uses):
            for result in op.results:
                ask_sizes_earlier(result)
        if not any(result.first_use for result in op.results) and is_pure(op):
            makers = [value.owner for value in inputs_of(op) if isinstance(value.owner, Operation)]
            remove(op)
            work += makers if with_inputs else []


def erase_maker_if_dead(value: SSAValue) -> None:
    if isinstance(value.owner, Operation):
        erase_if_dead(value.owner)
