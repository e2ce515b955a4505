"""One view of every structured linalg op, named or generic."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineMap

from irlens.core.dialects.linalg import indexing
from irlens.core.ir.assembly.syntax import segment_sizes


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
        return indexing.loop_ranges((*self.inputs, *self.outputs), self.indexing_maps)


def structured(op: Operation) -> Structured | None:
    if op.name not in indexing.STRUCTURED:
        return None
    operands, count = tuple(op.operands), indexing.input_count(op)
    maps, iterators = indexing.indexing_maps(op), indexing.iterators(op)
    return Structured(op, operands[:count], operands[count:], maps, iterators, op.regions[0].block)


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
