"""Edges between two structured ops, with a verdict on merging them into one `linalg.generic`."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from irlens.core.dialects.linalg.tile import plain_loops
from irlens.core.dialects.tensor.reshapes import RESHAPES
from irlens.core.fusion.figures import largest_shape
from irlens.core.fusion.producers import is_producer
from irlens.core.fusion.verdicts import Figures, Level, Obstacle, Verdict, illegal, mention, unsupported
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.effects import is_pure
from irlens.core.ir.semantics.index_values import trip_counts
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.semantics.windows import result_number
from irlens.core.ir.types import bytes_of
from irlens.core.reading.types import element_count
from irlens.core.support.phrasing import format_bytes


@dataclass(frozen=True, slots=True)
class Pair:
    value: SSAValue
    producer: Operation
    consumer: Operation
    position: int  # among the consumer's operands
    level: Level


def pairs_into(program: Program, consumer: Operation) -> Iterator[Pair]:
    """One for each operand of a linalg op or pad that another one produces."""
    for position, value in enumerate(consumer.operands if _computes(consumer) else ()):
        producer = value.owner
        if isinstance(producer, Operation) and _computes(producer) and producer.operands:
            yield Pair(value, producer, consumer, position, _judge(program, producer, consumer, position))


def producer_loops(producer: Structured, result: int, read: AffineMap) -> AffineMap:
    """From the consumer's loops to the producer's, given the map by which the consumer reads the result."""
    written = plain_loops(producer.output_map(result)) or []
    indices = tuple(read.results[written.index(loop)] for loop in range(len(written)))
    return AffineMap(read.num_dims, 0, indices)


def operands_read(model: Structured) -> list[int]:
    """The inputs, and those outputs whose old values the body uses."""
    return [n for n, argument in enumerate(model.body.args) if n < len(model.inputs) or argument.first_use]


def _computes(op: Operation) -> bool:
    return op.name not in RESHAPES and is_producer(op)


def _judge(program: Program, producer: Operation, consumer: Operation, position: int) -> Level:
    value = consumer.operands[position]
    shape = largest_shape(value)
    size = bytes_of(shape, value.type)
    if obstacle := _obstacle(producer, consumer, position):
        return Level(0, obstacle.verdict, f"{obstacle.reason}.", consumer, shape, Figures(size))

    made, reads = element_count(shape), element_count([count.most for count in trip_counts(consumer) or ()])
    others = [use.operation for use in value.uses if use.operation is not consumer]
    others += [use.operation for result in producer.results if result is not value for use in result.uses]
    others = [op for op in others if op.name != "tensor.dim"]
    recompute = reads / made if made and reads is not None else None
    figures = Figures(size, recompute, 0 if others else size)
    if others:
        verdict = Verdict.NOT_WORTH_IT
        reason = f"{mention(program, others[0])} needs the result too, so it would be computed twice"
    elif producer.parent is not consumer.parent:
        verdict, reason = Verdict.NOT_WORTH_IT, "The consumer is in another region, which may run many times"
    elif _is_reread(consumer, position):
        often = f"{recompute:.3g} times" if recompute else "many times"
        verdict = Verdict.NOT_WORTH_IT
        reason = f"`{consumer.name}` reads each element {often}, and each read would compute it again"
    else:
        saving = f"the {format_bytes(figures.saved_bytes)}" if figures.saved_bytes else "the"
        verdict, reason = Verdict.LEGAL, f"One op can do both, without {saving} intermediate"
    return Level(0, verdict, f"{reason}.", consumer, shape, figures)


def _is_reread(consumer: Operation, position: int) -> bool:
    """As in a contraction, where merging would also hide the op from libraries and tilers."""
    model = structured(consumer)
    assert model is not None
    loops = plain_loops(model.indexing_maps[position])
    return "reduction" in model.iterators and len(loops or ()) < len(model.iterators)


def _obstacle(producer: Operation, consumer: Operation, position: int) -> Obstacle | None:
    first, second = structured(producer), structured(consumer)
    if first is None or second is None:
        other = consumer if first else producer
        return unsupported(f"`{other.name}` is not a structured op, so it has no body to merge")
    if position >= len(second.inputs):
        return unsupported(
            f"This is the destination of `{consumer.name}`; tile that op, and `fuse-producers` can move it in"
        )
    if "reduction" in first.iterators:
        return unsupported(
            f"`{producer.name}` is a reduction, so an element is final only at its end; tile and fuse instead"
        )
    on_buffers = any(isinstance(value.type, MemRefType) for value in producer.operands)
    if on_buffers or not is_pure(producer):
        return illegal(f"`{producer.name}` touches memory, so it cannot be moved")
    result = result_number(consumer.operands[position])
    if len(plain_loops(first.output_map(result)) or ()) != len(first.iterators):
        return unsupported(f"`{producer.name}` does not write each element of its result exactly once")
    through = producer_loops(first, result, second.indexing_maps[position])
    maps = [first.indexing_maps[n].compose(through) for n in operands_read(first)]
    maps += [indexing for n, indexing in enumerate(second.indexing_maps) if n != position]
    sized = {index.position for each in maps for index in each.results if isinstance(index, AffineDimExpr)}
    if len(sized) < len(second.iterators):
        return unsupported(f"This operand alone gives the size of a loop of `{consumer.name}`")
    return None
