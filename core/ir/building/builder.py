"""Builds index arithmetic and slices, folding what is already known."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import TypeVar

from xdsl.dialects import arith, memref, tensor
from xdsl.dialects.builtin import (
    IndexType,
    IntegerAttr,
    TensorType,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr, AffineMap
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import IsolatedFromAbove

from irlens.core.ir.building.generic import create_affine, create_slice
from irlens.core.ir.building.types import resized, subview_type
from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.index_formulas import Unknown
from irlens.core.ir.semantics.index_sources import extent_formula, index_formula, updated_value
from irlens.core.ir.semantics.slices import padding_of, reassociation
from irlens.core.ir.semantics.windows import Index, Span, Window, kept_dims, window_of
from irlens.core.ir.types import shape_of

AnyOp = TypeVar("AnyOp", bound=Operation)
Expressions = Callable[..., AffineExpr | int | Sequence[AffineExpr | int]]


class Builder:
    """Adds ops one after another at one place. They take the location of the op that they stand for."""

    def __init__(self, place: InsertPoint, origin: Operation) -> None:
        self._place, self._origin = place, origin
        self._built: dict[Hashable, SSAValue] = {}

    @classmethod
    def before(cls, op: Operation, origin: Operation | None = None) -> "Builder":
        return cls(InsertPoint.before(op), origin or op)

    @classmethod
    def after(cls, op: Operation, origin: Operation | None = None) -> "Builder":
        return cls(InsertPoint.after(op), origin or op)

    def add(self, op: AnyOp, name: str | None = None) -> AnyOp:
        op.location = self._origin.location
        if name:
            op.results[0].name_hint = name
        Rewriter.insert_op(op, self._place)
        return op

    def value(self, index: Index) -> SSAValue:
        """Constants gather at the top of the function, where they are shared."""
        if not isinstance(index, int):
            return index
        wanted, block = IntegerAttr(index, IndexType()), _constants_block(self._place.block)
        op = block.first_op
        while isinstance(op, arith.ConstantOp) and op is not self._place.insert_before:
            if op.value == wanted:
                return op.result
            op = op.next_op
        constant = arith.ConstantOp(wanted)
        constant.result.name_hint = f"c{index}"
        Rewriter.insert_op(constant, InsertPoint(block, op))
        return constant.result

    def apply(self, expression: Expressions, *indices: Index) -> Index:
        """`apply(lambda a, b: a + b * 2, x, 3)`: an `affine.apply`, unless it folds."""
        return self._affine("affine.apply", expression, indices)

    def minimum(self, expressions: Expressions, *indices: Index) -> Index:
        return self._affine("affine.min", expressions, indices)

    def maximum(self, expressions: Expressions, *indices: Index) -> Index:
        return self._affine("affine.max", expressions, indices)

    def _affine(self, name: str, expressions: Expressions, indices: Sequence[Index]) -> Index:
        folded = list(map(fold_index, indices))
        values = list(dict.fromkeys(index for index in folded if not isinstance(index, int)))
        arguments = [
            AffineExpr.constant(index)
            if isinstance(index, int)
            else AffineExpr.dimension(values.index(index))
            for index in folded
        ]
        made = expressions(*arguments)
        results = [
            _simplified(each, len(values)) for each in (made if isinstance(made, Sequence) else [made])
        ]
        if all(isinstance(each, AffineConstantExpr) for each in results):
            return (max if name == "affine.max" else min)(each.eval([], []) for each in results)
        if len(results) == 1 and isinstance(results[0], AffineDimExpr):
            return values[results[0].position]
        mapping = AffineMap(len(values), 0, tuple(results))
        operands = [value for dim, value in enumerate(values) if dim in mapping.used_dims()]
        mapping = mapping.drop_dims(mapping.unused_dims_bit_vector())
        key = (name, mapping, *operands)
        if key not in self._built:
            self._built[key] = self.add(create_affine(name, mapping, operands)).results[0]
        return self._built[key]

    def extent(self, shaped: SSAValue, dim: int) -> Index:
        """One size of a tensor or buffer, taken from the earliest value that is known to have it."""
        formula, op = extent_formula(shaped, dim), shaped.owner
        if isinstance(formula, int):
            return formula
        if isinstance(op, tensor.ExtractSliceOp | memref.SubviewOp):
            return window_of(op)[kept_dims(op)[dim]].size
        if isinstance(op, tensor.EmptyOp):
            return op.operands[shape_of(shaped)[:dim].count(None)]
        if isinstance(op, tensor.ExpandShapeOp) and len(op.operands) > 1:
            return op.operands[1 + shape_of(shaped)[:dim].count(None)]
        if isinstance(op, tensor.CollapseShapeOp):
            sizes = [self.extent(op.operands[0], each) for each in reassociation(op)[dim]]
            return reduce(self._product, sizes)
        if isinstance(op, tensor.PadOp):
            low, high = padding_of(op)
            return self.apply(lambda a, n, b: a + n + b, low[dim], self.extent(op.source, dim), high[dim])
        earlier = updated_value(shaped)
        if earlier is not None and formula != Unknown((shaped, dim)):
            return self.extent(earlier, dim)
        if (shaped, dim) not in self._built:
            dim_op = tensor.DimOp if isinstance(shaped.type, TensorType) else memref.DimOp
            self._built[shaped, dim] = self.add(dim_op(shaped, self.value(dim)), "dim").results[0]
        return self._built[shaped, dim]

    def _product(self, first: Index, second: Index) -> Index:
        if isinstance(first, int) or isinstance(second, int):
            return self.apply(lambda a, b: a * b, first, second)
        return self.add(arith.MuliOp(first, second)).result

    def whole(self, shaped: SSAValue, dim: int) -> Span:
        return Span(0, self.extent(shaped, dim))

    def sizes(self, shaped: SSAValue) -> list[Index]:
        return [self.extent(shaped, dim) for dim in range(len(shape_of(shaped)))]

    def empty(self, sizes: Sequence[Index], like: Attribute) -> SSAValue:
        """A `tensor.empty` with the element type and encoding of `like`."""
        dynamic = [size for size in sizes if not isinstance(size, int)]
        return self.add(tensor.EmptyOp(dynamic, resized(like, sizes)), "empty").tensor

    def slice(self, source: SSAValue, window: Window) -> SSAValue:
        """A part of a tensor or buffer, of the same rank."""
        if all(span.is_all_of(source, dim) for dim, span in enumerate(window)):
            return source
        if (source, window) not in self._built:
            self._built[source, window] = self._new_slice(source, window)
        return self._built[source, window]

    def _new_slice(self, source: SSAValue, window: Window) -> SSAValue:
        sizes, whole = [span.size for span in window], source.type
        if isinstance(source.owner, tensor.EmptyOp):
            tile = self.empty(sizes, whole)
            tile.name_hint = tile_name(source)
            return tile
        if isinstance(whole, TensorType):
            op = create_slice(tensor.ExtractSliceOp, [source], window, resized(whole, sizes))
        else:
            op = create_slice(memref.SubviewOp, [source], window, subview_type(whole, window))
        return self.add(op, tile_name(source)).results[0]

    def insert(self, tile: SSAValue, destination: SSAValue, window: Window) -> SSAValue:
        op = create_slice(tensor.InsertSliceOp, [tile, destination], window, destination.type)
        return self.add(op).results[0]

    def fit(self, value: SSAValue, window: Window, dims: Sequence[int], wanted: Attribute) -> SSAValue:
        """A tile of `window`'s full rank, given the type of a slice that keeps only `dims`."""
        if len(dims) < len(window):
            sizes = [span.size for span in window]
            value = self.cast(value, resized(value.type, sizes))
            everything = tuple(Span(0, size) for size in sizes)
            return self.add(create_slice(tensor.ExtractSliceOp, [value], everything, wanted)).results[0]
        return self.cast(value, wanted)

    def full_rank(self, value: SSAValue, window: Window) -> SSAValue:
        """The reverse of `fit`: a rank-reduced tile with its dimensions of size 1 put back."""
        if len(shape_of(value)) == len(window):
            return value
        sizes = [span.size for span in window]
        return self.insert(value, self.empty(sizes, value.type), tuple(Span(0, size) for size in sizes))

    def cast(self, value: SSAValue, wanted: Attribute) -> SSAValue:
        assert isinstance(wanted, TensorType)
        return value if value.type == wanted else self.add(tensor.CastOp(value, wanted)).dest


def fold_index(index: Index) -> Index:
    formula = index_formula(index)
    return formula if isinstance(formula, int) else index


def tile_name(whole: SSAValue) -> str:
    stem = (whole.name_hint or "").removesuffix("_tile")
    return f"{stem}_tile" if stem else "tile"


def _simplified(expression: AffineExpr | int, dims: int) -> AffineExpr:
    if isinstance(expression, int):
        return AffineExpr.constant(expression)
    try:
        return expression.simplify(dims, 0)
    except NotImplementedError:  # xDSL simplifies only sums
        return expression


def _constants_block(block: Block) -> Block:
    while (
        (op := block.parent_op()) and op.parent and not is_opaque(op) and not op.has_trait(IsolatedFromAbove)
    ):
        block = op.parent
    return block.parent.blocks[0] if block.parent else block
