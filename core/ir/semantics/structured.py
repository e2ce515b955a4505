"""One view of every structured linalg op, named or generic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from irlens.core.ir.assembly.syntax import segment_sizes
from irlens.core.ir.semantics.nesting import end_of
from irlens.core.ir.types import shape_of
from irlens.core.support.op_table import OpTable


@dataclass(frozen=True, slots=True)
class Structured:
    op: Operation
    inputs: tuple[SSAValue, ...]
    outputs: tuple[SSAValue, ...]
    indexing_maps: tuple[AffineMap, ...]  # for the inputs, then the outputs
    iterators: tuple[str, ...]  # "parallel" or "reduction"
    body: Block  # has an argument for each input and output, and ends with `linalg.yield`

    def loop_ranges(self) -> tuple[int | None, ...]:
        """The size of each loop, or None where no operand fixes it."""
        return loop_ranges((*self.inputs, *self.outputs), self.indexing_maps)

    @property
    def yielded(self) -> Sequence[SSAValue]:
        return end_of(self.body).operands

    def output_map(self, number: int) -> AffineMap:
        return self.indexing_maps[len(self.inputs) + number]


STRUCTURES: OpTable[Callable[[Operation], Structured]] = OpTable("indexing")


def structured(op: Operation) -> Structured | None:
    describe = STRUCTURES.get(op.name) if op.regions else None
    return describe(op) if describe else None


def loop_ranges(operands: Sequence[SSAValue], maps: Sequence[AffineMap]) -> tuple[int | None, ...]:
    sizes: list[int | None] = [None] * (maps[0].num_dims if maps else 0)
    for operand, map in zip(operands, maps, strict=True):
        for size, result in zip(shape_of(operand), map.results, strict=False):
            if isinstance(result, AffineDimExpr) and sizes[result.position] is None:
                sizes[result.position] = size
    return tuple(sizes)


def clone_with(op: Operation, inputs: Sequence[SSAValue], outputs: Sequence[SSAValue]) -> Operation:
    """The same op on other tensors or buffers, with a result for each output that is a tensor."""
    properties = dict(op.properties)
    if "operandSegmentSizes" in properties:
        properties["operandSegmentSizes"] = segment_sizes((len(inputs), len(outputs)))
    return op.create(
        operands=[*inputs, *outputs],
        result_types=[output.type for output in outputs if isinstance(output.type, TensorType)],
        properties=properties,
        attributes=op.attributes,
        location=op.location,
        regions=[region.clone() for region in op.regions],
    )


def is_linear(expression: AffineExpr) -> bool:
    if not isinstance(expression, AffineBinaryOpExpr):
        return not isinstance(expression, AffineSymExpr)
    sides = (expression.lhs, expression.rhs)
    is_scaled = expression.kind == AffineBinaryOpKind.Mul and not all(side.used_dims() for side in sides)
    return (is_scaled or expression.kind == AffineBinaryOpKind.Add) and all(map(is_linear, sides))
