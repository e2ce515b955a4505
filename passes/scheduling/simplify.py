"""`simplify-linalg`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from xdsl.dialects import tensor
from xdsl.dialects.builtin import TensorType
from xdsl.dialects.linalg.ops import IndexOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from irlens.core.dialects.linalg.tile import overwrites, plain_loops
from irlens.core.dialects.tensor.reshapes import before_reshapes
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import redirect
from irlens.core.ir.building.generic import create_generic
from irlens.core.ir.building.motion import erase_if_dead, erase_maker_if_dead, inputs_of, makers_of
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.types import shape_of
from irlens.core.reading.types import element_count
from irlens.core.scheduling.groups import only_moves_data
from irlens.passes.base import Notes, Pass
from irlens.passes.scheduling.decompose import decompose, expand


@dataclass(frozen=True, kw_only=True)
class SimplifyLinalg(Pass):
    """Unties linalg ops from each other, so that each can be tiled and fused by itself."""

    def run(self, program: Program, notes: Notes) -> None:
        for op in list(program.module.walk()):
            if len(op.results) > 1 and (model := structured(op)) and is_pure(op):
                _separate_outputs(model)
            elif not _expand_instead(op):
                decompose(op)
        for op in reversed(list(program.module.walk())):
            for copy in _one_for_each_user(op) if op.parent and op.results else ():
                if model := structured(copy):
                    _own_destinations(model)


def _expand_instead(op: Operation) -> bool:
    """A broadcast that only adds dimensions of size 1 needs no copy."""
    model = structured(op) if len(op.operands) == 2 and op.results else None
    if model is None or list(next(iter(model.body.ops)).operands) != [model.body.args[0]]:
        return False
    source, shape, kept = model.inputs[0], shape_of(op.results[0]), plain_loops(model.indexing_maps[0])
    is_copy = len(model.body.ops) == 1 and model.indexing_maps[1] == AffineMap.identity(len(shape))
    if not is_copy or not kept or kept != sorted(kept) or len(kept) == len(shape) or None in shape:
        return False
    if element_count(shape_of(source)) != element_count(shape) or not isinstance(source.type, TensorType):
        return False
    groups = [range(*ends) for ends in pairwise([0, *kept[1:], len(shape)])]
    redirect(op.results[0], expand(Builder.before(op), source, groups, [size or 0 for size in shape]))
    erase_if_dead(op)
    return True


def _one_for_each_user(op: Operation) -> list[Operation]:
    """A fill, pad or broadcast costs less again in each user's tiles than its result does in DRAM."""
    if len(op.results) != 1 or not only_moves_data(op) or not is_pure(op):
        return [op]
    value, model = op.results[0], structured(op)
    inputs = [each for each in model.inputs if isinstance(each.type, TensorType)] if model else []
    is_computed = any(getattr(before_reshapes(each).owner, "regions", None) for each in inputs)
    size = element_count(shape_of(value))
    if is_computed and all(element_count(shape_of(each)) == size for each in inputs):
        return [op]
    copies = [op]
    for use in [use for use in value.uses if structured(use.operation)]:
        if not value.has_one_use() and use.operation.parent is op.parent:
            copies.append(Builder.before(use.operation, op).add(op.clone(), value.name_hint))
            use.operation.operands[use.index] = copies[-1].results[0]
    return copies


def _own_destinations(model: Structured) -> None:
    """An op that only writes its destination should not have to wait for the one that made it."""
    op = model.op
    for number, old in enumerate(model.outputs):
        is_shared_empty = isinstance(old.owner, tensor.EmptyOp) and not old.has_one_use()
        is_made = isinstance(old.owner, Operation) and structured(old.owner) is not None
        if is_shared_empty or (is_made and overwrites(model, number)):
            build = Builder.before(op)
            empty = build.empty(build.sizes(old), old.type)
            op.operands[len(model.inputs) + number] = build.cast(empty, old.type)
            erase_maker_if_dead(old)


def _separate_outputs(model: Structured) -> None:
    """Drops results that nothing uses, and parts those that are written along different loops."""
    op, parts = model.op, dict[frozenset[int], list[int]]()
    if len(op.results) != len(model.outputs):
        return
    for number, result in enumerate(op.results):
        if result.first_use:
            loops = model.output_map(number).used_dims()
            parts.setdefault(frozenset(loops), []).append(number)
    if [len(numbers) for numbers in parts.values()] == [len(op.results)]:
        return
    made = [(numbers, plan) for numbers in parts.values() if (plan := _Part.of(model, numbers))]
    if len(made) == len(parts):
        for numbers, part in made:
            for number, result in zip(numbers, part.build(model, numbers).results, strict=True):
                result.name_hint = op.results[number].name_hint
                redirect(op.results[number], result)
        erase_if_dead(op)


@dataclass(frozen=True)
class _Part:
    """What some outputs of a structured op need of it."""

    operands: list[int]
    loops: list[int]
    body: list[Operation]

    @classmethod
    def of(cls, model: Structured, numbers: Sequence[int]) -> "_Part | None":
        block, maps, first = model.body, model.indexing_maps, len(model.inputs)
        yielded = [model.yielded[number] for number in numbers]
        body = makers_of(yielded, lambda value: getattr(value.owner, "parent", None) is block)
        values = {*yielded, *(value for op in body for value in inputs_of(op))}
        read, outputs = {each.index for each in block.args if each in values}, {first + n for n in numbers}
        if any(position >= first for position in read - outputs):
            return None
        operands = read | outputs
        loops = {loop for position in operands for loop in maps[position].used_dims()}
        loops |= {inner.dim.value.data for op in body for inner in op.walk() if isinstance(inner, IndexOp)}
        # Any other loop only writes the same value again, provided that it runs.
        loops |= {loop for loop, size in enumerate(model.loop_ranges()) if not size or read & outputs}
        for loop in sorted(loops):
            sizing = [n for n in (*operands, *range(first)) if AffineDimExpr(loop) in maps[n].results]
            if not sizing or not maps[sizing[0]].used_dims() <= loops:
                return None
            operands.add(sizing[0])
        return cls(sorted(operands), sorted(loops), body)

    def build(self, model: Structured, numbers: Sequence[int]) -> Operation:
        old = model.body
        block = Block(arg_types=[old.args[position].type for position in self.operands])
        values: dict[SSAValue, SSAValue] = {}
        for position, argument in zip(self.operands, block.args, strict=True):
            argument.name_hint, values[old.args[position]] = old.args[position].name_hint, argument
        block.add_ops([op.clone(values) for op in self.body])
        for op in [op for op in block.walk() if isinstance(op, IndexOp)]:
            op.properties["dim"] = IndexOp(self.loops.index(op.dim.value.data)).dim
        yielded = [model.yielded[number] for number in numbers]
        block.add_op(YieldOp(*(values.get(value, value) for value in yielded)))
        dropped = [loop not in self.loops for loop in range(len(model.iterators))]
        operands = [model.op.operands[position] for position in self.operands]
        maps = [model.indexing_maps[position].drop_dims(dropped) for position in self.operands]
        kinds = [model.iterators[loop] for loop in self.loops]
        generic = create_generic(operands, len(numbers), Region(block), maps, kinds)
        return Builder.before(model.op).add(generic)
