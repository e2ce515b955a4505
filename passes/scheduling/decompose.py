"""Spells out softmax and the ops that move slices as structured ops, which can be tiled and fused."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import prod

from xdsl.dialects import arith, bufferization, math, tensor
from xdsl.dialects.builtin import AnyFloat, ArrayAttr, FloatAttr, IntegerAttr, TensorType, i64
from xdsl.dialects.linalg.ops import CopyOp, FillOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.utils.type import get_element_type_or_self

from irlens.core.dialects.linalg.packing import Packing
from irlens.core.ir.attributes import numbers_of, string_of
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import replace_op
from irlens.core.ir.building.generic import create_generic
from irlens.core.ir.building.loops import terminator
from irlens.core.ir.building.motion import is_inside
from irlens.core.ir.building.types import resized
from irlens.core.ir.semantics.constants import looking_through
from irlens.core.ir.semantics.slices import padding_of
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.semantics.windows import Index, Span, window_of
from irlens.core.ir.types import shape_of

Body = Callable[..., Sequence[Operation]]


def decompose(op: Operation) -> None:
    rule = _RULES.get(op.name) if op.results and isinstance(op.results[0].type, TensorType) else None
    if rule and (made := rule(Builder.before(op), op)):
        made.name_hint = op.results[0].name_hint
        replace_op(op, [made])


def _softmax(build: Builder, op: Operation) -> SSAValue | None:
    source, destination = op.operands
    assert isinstance(source.type, TensorType)
    element, rank = source.type.element_type, len(shape_of(source))
    if not isinstance(element, AnyFloat):
        return None
    axis, sizes = numbers_of(op, "dimension"), build.sizes(source)
    every = AffineMap.identity(rank)
    rows = every.drop_results([dim == axis for dim in range(rank)])

    def reduced(values: SSAValue, start: float, combine: Callable[..., Operation]) -> SSAValue:
        empty = build.empty([*sizes[:axis], *sizes[axis + 1 :]], source.type)
        filled = _fill(build, build.add(arith.ConstantOp(FloatAttr(start, element))).result, empty)
        return _generic(build, [values, filled], [every, rows], lambda value, total: [combine(value, total)])

    largest = reduced(source, float("-inf"), arith.MaxnumfOp)
    powers = _generic(
        build,
        [source, largest, build.empty(sizes, source.type)],
        [every, rows, every],
        lambda value, most, _: [shifted := arith.SubfOp(value, most), math.ExpOp(shifted)],
    )
    operands = [powers, reduced(powers, 0, arith.AddfOp), destination]
    return _generic(
        build, operands, [every, rows, every], lambda power, total, _: [arith.DivfOp(power, total)]
    )


def _concat(build: Builder, op: Operation) -> SSAValue | None:
    """The op that makes a part can then write it straight into its place."""
    result, axis = op.results[0], numbers_of(op, "dim")
    parts = [looking_through(each, "tensor.cast") for each in op.operands]
    if any(None in shape_of(value) for value in (result, *parts)):
        return None
    # Slices of a `tensor.empty` would fold into tensors of their own, which are then copied once more.
    whole: SSAValue = build.add(bufferization.AllocTensorOp(result.type, []), "joined").tensor
    start: list[Index] = [0] * len(shape_of(result))
    for part in parts:
        whole = _copy_into(build, part, whole, start)
        start[axis] = build.apply(lambda a, b: a + b, start[axis], build.extent(part, axis))
    return whole


def _insert_slice(build: Builder, op: Operation) -> SSAValue | None:
    """Left alone, it is a copy on one core. A tile that goes back where it came from needs none."""
    part, whole = op.operands[:2]
    is_tile = any(use.operation.name == "tensor.extract_slice" for use in whole.uses)
    is_static = len(op.operands) == 2 and len(shape_of(part)) == len(shape_of(whole))
    if is_tile or not is_static or not (holder := op.parent_op()) or not string_of(holder, "sym_name"):
        return None
    copy = build.add(CopyOp([part], [build.slice(whole, window_of(op))]))
    return build.insert(copy.results[0], whole, window_of(op))


def _pad(build: Builder, op: Operation) -> SSAValue | None:
    """One that only structured ops read is better left for fusion."""
    result, source, end = op.results[0], op.operands[0], terminator(op)
    is_fusable = all(structured(use.operation) for use in result.uses)
    if is_fusable or is_inside(end.operands[0], op) or None in shape_of(result) + shape_of(source):
        return None
    empty = build.empty([size or 0 for size in shape_of(result)], result.type)
    return _copy_into(build, source, _fill(build, end.operands[0], empty), padding_of(op)[0])


def _pack(build: Builder, op: Operation) -> SSAValue | None:
    packing = Packing.of(op)
    if packing is None or any(None in shape_of(value) for value in op.operands[:2]):
        return None
    source, (groups, sizes, order) = op.operands[0], _blocked(packing, op.results[0])
    padded = [prod(sizes[dim] for dim in group) for group in groups]
    if packing.is_ragged:
        filled = _fill(build, op.operands[2], build.empty(padded, source.type))
        source = _copy_into(build, source, filled, [0] * len(padded))
    return _permuted(build, expand(build, source, groups, sizes), op.operands[1], order)


def _unpack(build: Builder, op: Operation) -> SSAValue | None:
    packing = Packing.of(op)
    if packing is None or any(None in shape_of(value) for value in op.operands[:2]):
        return None
    source, (groups, sizes, order) = op.operands[0], _blocked(packing, op.operands[0])
    blocked = _permuted(build, source, build.empty(sizes, source.type), list(map(order.index, sorted(order))))
    padded = resized(source.type, [prod(sizes[dim] for dim in group) for group in groups])
    properties = {"reassociation": _reassociation(groups)}
    plain = build.add(
        tensor.CollapseShapeOp.create(operands=[blocked], result_types=[padded], properties=properties)
    )
    return build.slice(plain.results[0], tuple(Span(0, size or 0) for size in shape_of(op.results[0])))


def _blocked(packing: Packing, packed: SSAValue) -> tuple[list[range], list[int], list[int]]:
    """The plain tensor with each block's dimension beside its own: its groups, its shape, and where in it
    each dimension of the packed tensor is.
    """
    starts = accumulate((1 + (dim in packing.blocks) for dim in range(len(packing.order))), initial=0)
    groups = [range(*ends) for ends in pairwise(starts)]
    order = [groups[dim][0] for dim in packing.order] + [groups[dim][1] for dim in packing.blocks]
    return groups, [shape_of(packed)[order.index(dim)] or 0 for dim in sorted(order)], order


def expand(build: Builder, source: SSAValue, groups: Sequence[range], sizes: Sequence[int]) -> SSAValue:
    op = tensor.ExpandShapeOp(source, [], _reassociation(groups), sizes, resized(source.type, sizes))
    return build.add(op, "expanded").results[0]


def _reassociation(groups: Sequence[range]) -> ArrayAttr[ArrayAttr[IntegerAttr]]:
    return ArrayAttr(ArrayAttr(IntegerAttr(dim, i64) for dim in group) for group in groups)


def _permuted(build: Builder, source: SSAValue, destination: SSAValue, order: Sequence[int]) -> SSAValue:
    """Each dimension of the destination is that of the source which `order` names."""
    read = AffineMap(len(order), 0, tuple(AffineDimExpr(order.index(dim)) for dim in sorted(order)))
    return _generic(build, [source, destination], [read, AffineMap.identity(len(order))], lambda *_: [])


def _copy_into(build: Builder, part: SSAValue, whole: SSAValue, start: Sequence[Index]) -> SSAValue:
    window = tuple(Span(offset, build.extent(part, dim)) for dim, offset in enumerate(start))
    copy = build.add(CopyOp([part], [build.slice(whole, window)]))
    return build.insert(copy.results[0], whole, window)


def _fill(build: Builder, value: SSAValue, destination: SSAValue) -> SSAValue:
    return build.add(FillOp([value], [destination])).results[0]


def _generic(build: Builder, operands: Sequence[SSAValue], maps: Sequence[AffineMap], body: Body) -> SSAValue:
    """The last operand is the output. It gets what the body's last op gives, or else the first input."""
    block = Block(arg_types=[get_element_type_or_self(operands[-1].type)] * len(operands))
    ops = body(*block.args)
    block.add_ops([*ops, YieldOp(ops[-1].results[0] if ops else block.args[0])])
    kinds = ["parallel" if n in maps[-1].used_dims() else "reduction" for n in range(maps[0].num_dims)]
    return build.add(create_generic(operands, 1, Region(block), maps, kinds)).results[0]


_RULES = {
    "linalg.softmax": _softmax,
    "linalg.pack": _pack,
    "linalg.unpack": _unpack,
    "tensor.concat": _concat,
    "tensor.insert_slice": _insert_slice,
    "tensor.pad": _pad,
}
