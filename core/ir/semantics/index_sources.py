"""Traces index values and sizes back through the ops that make them, into formulas.

An unknown's key is an SSA value, or a pair of a shaped value and one of its dimensions.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import AffineMapAttr, IndexType, ShapedType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from irlens.core.ir.semantics.constants import integer_of
from irlens.core.ir.semantics.index_formulas import Formula, Unknown, combine
from irlens.core.ir.semantics.loops import AffineBound, Bound, Loop, loop_of
from irlens.core.ir.semantics.slices import padding_of, reassociation, slice_of
from irlens.core.ir.semantics.structured import structured
from irlens.core.ir.types import shape_of
from irlens.core.reading.traits import traits_of

_ARITHMETIC = {
    **dict.fromkeys(("arith.addi", "index.add"), "+"),
    **dict.fromkeys(("arith.muli", "index.mul"), "*"),
    **dict.fromkeys(("arith.divsi", "arith.divui", "index.divs", "index.divu"), "div"),
    **dict.fromkeys(("arith.remsi", "arith.remui", "index.rems", "index.remu"), "rem"),
    **dict.fromkeys(("arith.ceildivsi", "arith.ceildivui", "index.ceildivs", "index.ceildivu"), "ceildiv"),
    **dict.fromkeys(("arith.floordivsi", "index.floordivs"), "floordiv"),
    **dict.fromkeys(("arith.minsi", "arith.minui", "index.mins", "index.minu"), "min"),
    **dict.fromkeys(("arith.maxsi", "arith.maxui", "index.maxs", "index.maxu"), "max"),
}
_AFFINE_OPS = {"affine.apply": "min", "affine.min": "min", "affine.max": "max"}
AFFINE_KINDS = {"Add": "+", "Mul": "*", "Mod": "mod", "FloorDiv": "floordiv", "CeilDiv": "ceildiv"}
_SAME_ELEMENTS = {
    **dict.fromkeys(("tensor.cast", "memref.cast", "memref.memory_space_cast", "memref.assume_alignment"), 0),
    **dict.fromkeys(("bufferization.to_tensor", "bufferization.to_buffer"), 0),
    **dict.fromkeys(("tensor.insert_slice", "tensor.insert", "vector.transfer_write"), 1),
}
_WORD = 2**64  # unsigned ops see a negative index as this much larger
_MAX_STEPS = 150  # ops followed for one formula, which as a tree could otherwise grow exponentially


@dataclass(frozen=True, slots=True)
class Range:
    variable: SSAValue | None  # None for a structured op's implicit loop
    lower: Formula
    upper: Formula
    step: Formula


def index_formula(index: int | SSAValue) -> Formula:
    return _Tracer().index(index)


def extent_formula(shaped: SSAValue, dim: int) -> Formula:
    return _Tracer().extent(shaped, dim)


def loop_ranges(op: Operation) -> list[Range]:
    """The dimensions of a loop or a structured op."""
    if model := structured(op):
        sizes: dict[int, Formula] = {
            dim: size for dim, size in enumerate(model.loop_ranges()) if size is not None
        }
        for operand, indexing in zip((*model.inputs, *model.outputs), model.indexing_maps, strict=False):
            for dim, result in enumerate(indexing.results):
                if isinstance(result, AffineDimExpr) and result.position not in sizes:
                    sizes[result.position] = extent_formula(operand, dim)
        return [Range(None, 0, sizes.get(dim, Unknown((op, dim))), 1) for dim in range(len(model.iterators))]
    loop = loop_of(op)
    if loop is None:
        return []
    rows = zip(loop.induction_variables, loop.lower, loop.upper, loop.step, strict=True)
    return [Range(variable, *(_bound_formula(each, loop) for each in bounds)) for variable, *bounds in rows]


def _bound_formula(bound: Bound, loop: Loop) -> Formula:
    if isinstance(bound, AffineBound):
        return _Tracer().affine("max" if bound.is_lower else "min", bound.map, bound.operands)
    return combine("mod", index_formula(bound), loop.modulus) if loop.modulus else index_formula(bound)


def _signed(formula: Formula, modulus: int) -> Formula:
    return combine("+", combine("mod", combine("+", formula, modulus // 2), modulus), -modulus // 2)


def range_of(key: Hashable) -> Range | None:
    """The range of an unknown that is an induction variable."""
    owner = key.owner.parent_op() if isinstance(key, SSAValue) and isinstance(key.owner, Block) else None
    ranges = loop_ranges(owner) if owner and loop_of(owner) else []
    return next((each for each in ranges if each.variable is key), None)


def updated_value(value: SSAValue) -> SSAValue | None:
    """The value of the same shape and place that this one updates, carries on or casts."""
    is_argument = isinstance(value.owner, Block)
    op = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
    if op is None:
        return None
    if loop := loop_of(op):
        pairs = zip(loop.carried if is_argument else op.results, loop.inits, strict=False)
    elif not is_argument and (model := structured(op)):
        pairs = zip(op.results, model.outputs, strict=False)
    else:
        return op.operands[_SAME_ELEMENTS[op.name]] if op.name in _SAME_ELEMENTS else None
    return next((start for each, start in pairs if each is value), None)


class _Tracer:
    def __init__(self) -> None:
        self.steps = 0

    def index(self, value: int | SSAValue) -> Formula:
        if isinstance(value, int):
            return value
        op = value.owner
        if isinstance(op, Block):
            # The range of an unsigned loop's variable is unsigned, and every formula is signed.
            loop = loop_of(outer) if (outer := op.parent_op()) and value is op.args[0] else None
            return _signed(Unknown(value), loop.modulus) if loop and loop.modulus else Unknown(value)
        if (number := integer_of(value)) is not None:
            return number
        self.steps += 1
        if self.steps > _MAX_STEPS:
            return Unknown(value)
        if op.name == "arith.index_cast" and isinstance(value.type, IndexType):
            return self.index(op.operands[0])
        if not isinstance(value.type, IndexType):
            return Unknown(value)  # narrower integers wrap
        if op.name in _ARITHMETIC and op.name.endswith(("ui", "u")):
            unsigned = (combine("mod", self.index(operand), _WORD) for operand in op.operands)
            return _signed(combine(_ARITHMETIC[op.name], *unsigned), _WORD)
        if op.name in _ARITHMETIC:
            return combine(_ARITHMETIC[op.name], *map(self.index, op.operands))
        if op.name in ("arith.subi", "index.sub"):
            return combine("+", self.index(op.operands[0]), combine("*", self.index(op.operands[1]), -1))
        if op.name in _AFFINE_OPS and isinstance(mapping := op.get_attr_or_prop("map"), AffineMapAttr):
            return self.affine(_AFFINE_OPS[op.name], mapping.data, op.operands)
        if op.name in ("tensor.dim", "memref.dim") and isinstance(dim := self.index(op.operands[1]), int):
            return self.extent(op.operands[0], dim)
        return Unknown(value)

    def affine(self, extreme: str, mapping: AffineMap, operands: Sequence[SSAValue]) -> Formula:
        def convert(expression: AffineExpr) -> Formula:
            match expression:
                case AffineConstantExpr():
                    return expression.value
                case AffineDimExpr():
                    return self.index(operands[expression.position])
                case AffineSymExpr():
                    return self.index(operands[mapping.num_dims + expression.position])
                case AffineBinaryOpExpr():
                    return combine(
                        AFFINE_KINDS[expression.kind.name], convert(expression.lhs), convert(expression.rhs)
                    )
            return Unknown(expression)

        return combine(extreme, *map(convert, mapping.results))

    def extent(self, value: SSAValue, dim: int) -> Formula:
        shape = value.type.get_shape() if isinstance(value.type, ShapedType) else ()
        self.steps += 1
        if 0 <= dim < len(shape) and shape[dim] >= 0:
            return shape[dim]
        if self.steps > _MAX_STEPS or not 0 <= dim < len(shape):
            return Unknown((value, dim))
        if earlier := updated_value(value):
            return self.extent(earlier, dim) if _keeps_shape(value) else Unknown((value, dim))
        if isinstance(op := value.owner, Block):
            return Unknown((value, dim))
        if cut := slice_of(op):
            return self.index([size for at, size in enumerate(cut.sizes) if at not in cut.dropped][dim])
        if op.name == "tensor.expand_shape" and len(op.operands) > 1:
            return self.index(op.operands[1 + shape_of(value)[:dim].count(None)])
        if op.name == "tensor.collapse_shape":
            return combine("*", 1, *(self.extent(op.operands[0], each) for each in reassociation(op)[dim]))
        if op.name == "tensor.pad":
            added = (self.index(side[dim]) for side in padding_of(op))
            return combine("+", self.extent(op.operands[0], dim), *added)
        dynamic = [at for at, size in enumerate(shape) if size < 0]
        if traits_of(op.name).takes_sizes and len(op.operands) >= len(dynamic):
            size = op.operands[dynamic.index(dim)]
            if isinstance(size.type, IndexType):
                return self.index(size)
        return Unknown((value, dim))


def _keeps_shape(value: SSAValue) -> bool:
    """False for a carried value that its loop may hand on with another size."""
    op = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
    loop = loop_of(op) if op else None
    if op is None or loop is None or loop.is_parallel:
        return True
    last = op.regions[0].blocks[0].last_op
    number = list(loop.carried if isinstance(value.owner, Block) else op.results).index(value)
    handed_on = last.operands[number] if last and number < len(last.operands) else None
    while handed_on is not None and handed_on is not loop.carried[number]:
        handed_on = updated_value(handed_on)
    return handed_on is not None
