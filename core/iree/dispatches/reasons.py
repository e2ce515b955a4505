"""Why two dispatches are apart. A compiler does not record that, so it is inferred from what they do."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from irlens.core.iree.dispatches.kernels import Dispatch, Work
from irlens.core.iree.dispatches.launches import Crossing
from irlens.core.iree.dispatches.ports import is_stored_into, uses_of
from irlens.core.reading.layers.actions import Kind
from irlens.core.reading.outline import Op
from irlens.core.reading.types import element_count
from irlens.core.reading.values import Use, values_of
from irlens.core.support.phrasing import format_shape

LEGAL, NOT_WORTH_IT, NOT_KNOWN = "legal", "not worth it", "not known"

_PADS_IN_CONSUMER = "--iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops"
_MOST_REASONS = 2


class _Cause(NamedTuple):
    verdict: str
    name: str
    sentence: str


@dataclass(frozen=True, slots=True)
class Boundary:
    """`verdict` is on joining the two."""

    crossing: Crossing
    verdict: str
    cause: str  # in a word or two
    reason: str


def ends_of(crossing: Crossing) -> tuple[Op, Op]:
    """The op that makes the tensor and the first that reads it, or else the dispatches themselves."""
    producer, consumer = crossing.producer.dispatch, crossing.consumer.dispatch
    outline, work = producer.outline, [each.op for each in (*producer.work, *consumer.work)]
    stores = [use.op for use in uses_of(outline, producer.op, crossing.written.value)]
    stored = (use.value.op for op in stores for use in values_of(outline).operands[op.index][:1])
    makers = (crossing.written.value.op, *(op for op in stores if op in work), *stored)
    readers = (use.op for use in uses_of(outline, consumer.op, crossing.read.value))
    return (
        next((op for op in makers if op and op in work), producer.root.op if producer.root else producer.op),
        next((op for op in readers if op in work), consumer.root.op if consumer.root else consumer.op),
    )


def judge(crossing: Crossing) -> Boundary:
    causes = sorted(dict.fromkeys(_causes(crossing)), key=lambda cause: cause.verdict != NOT_WORTH_IT)
    siblings = (each for each in crossing.consumer.inputs if each.producer is crossing.producer)
    if not causes and (other := next((cause for each in siblings for cause in _causes(each)), None)):
        words = f"Another tensor between the two keeps them apart. {other.sentence}"
        causes = [other._replace(sentence=words)]
    elif not causes and crossing.consumer.is_at_start_up:
        words = "Both run only at start-up, where IREE gives each hoisted constant an initializer of its own"
        causes = [_Cause(NOT_WORTH_IT, "start-up", words)]
    elif not causes and (crossing.producer.dispatch.is_lowered or crossing.consumer.dispatch.is_lowered):
        causes = [_Cause(NOT_KNOWN, "lowered", "Their ops are already lowered; an earlier step shows why")]
    elif not causes:
        causes = [_Cause(LEGAL, "no obstacle", "irlens sees nothing that keeps them apart")]
    reason = " ".join(f"{cause.sentence}." for cause in causes[:_MOST_REASONS])
    return Boundary(crossing, causes[0].verdict, causes[0].name, reason)


def _causes(crossing: Crossing) -> Iterator[_Cause]:
    producer, consumer = crossing.producer.dispatch, crossing.consumer.dispatch
    is_in_one_block = crossing.producer.op.block is crossing.consumer.op.block
    if crossing.producer.op.dialect == "flow" and not is_in_one_block:
        words = "The consumer is in another block, which may not run as often"
        yield _Cause(NOT_WORTH_IT, "control flow", words)
    yield from _copies(crossing)
    uses = uses_of(consumer.outline, consumer.op, crossing.read.value)
    for use in () if producer.is_copy else uses:  # to repeat a copy costs no arithmetic
        yield from _reads(crossing, use)
    if not (producer.is_lowered or consumer.is_lowered):
        first, second = _reduction(producer), _reduction(consumer)
        if first and second:
            words = f"Each has a reduction of its own ({first.word}, then {second.word})"
            yield _Cause(LEGAL, "two reductions", f"{words}, and IREE tiles a dispatch around one such root")
    others = [each.consumer for each in crossing.producer.outputs if each.written is crossing.written]
    if other := next((each for each in others if each is not crossing.consumer), None):
        words = f"`{other.dispatch.short_name}` (line {other.op.line}) needs the tensor too"
        yield _Cause(NOT_WORTH_IT, "other users", f"{words}, so it would still be stored, or computed twice")
    readers = {use.op for use in uses if not is_stored_into(consumer.outline, use)}
    if len(readers := readers & {each.op for each in consumer.work}) > 1 and not producer.is_copy:
        words = f"{len(readers)} ops of the consumer read it, so each tile would be kept or computed again"
        yield _Cause(LEGAL, "several readers", words)
    yield from _between(crossing)


def _reduction(dispatch: Dispatch) -> Work | None:
    return max((each for each in dispatch.work if each.reduces), key=lambda e: e.action.kind, default=None)


def _copies(crossing: Crossing) -> Iterator[_Cause]:
    producer, consumer = crossing.producer.dispatch, crossing.consumer.dispatch
    if consumer.is_copy and crossing.read.reads:
        words = "pads or concatenates it" if _grows(consumer) else "copies it, or a slice of it"
        yield _Cause(LEGAL, "copy", f"The consumer only {words}, which the producer could do as it writes")
    if producer.is_copy and producer.ports is None:
        return
    if producer.is_copy and _grows(producer):
        words = "The producer only pads or concatenates, which would cost the consumer a test in each tile"
        yield _Cause(LEGAL, "padding", f"{words}; for padding, IREE does that with `{_PADS_IN_CONSUMER}`")
    elif producer.is_copy:
        yield _Cause(LEGAL, "copy", "The producer only copies a slice, which the consumer could read itself")


def _grows(copy: Dispatch) -> bool:
    written, read = copy.bytes(written=True) or 0, copy.bytes(written=False) or 0
    return written > read or any(op.name == "tensor.insert_slice" for op in copy.inside)


def _reads(crossing: Crossing, use: Use) -> Iterator[_Cause]:
    consumer, outline = crossing.consumer.dispatch, crossing.consumer.dispatch.outline
    by_op = {each.op: each for each in consumer.work}
    if is_stored_into(outline, use):
        if use.op not in by_op or not crossing.read.reads:
            yield _Cause(LEGAL, "same destination", "Both write into this tensor, each with its own loops")
        return
    if (reader := by_op.get(use.op)) is None:
        if any(op in by_op for op in use.op.ancestors()):
            words = "The consumer gathers from it, so which elements a tile needs is known only as it runs"
            yield _Cause(NOT_WORTH_IT, "gather", words)
        return
    if (loops := reader.loops) is None:
        if reader.reduces or reader.op.dialect == "iree_linalg_ext":
            words = f"`{use.op.name}` needs whole rows, and IREE makes it the root of a dispatch of its own"
            yield _Cause(LEGAL, "whole rows", words)
        return
    position = values_of(outline).operands[use.op.index].index(use)
    read = crossing.read.type
    size = element_count(read.shape) if read and read.shape is not None else None
    is_whole = loops.iterations and size and not consumer.is_tiled(use.op)
    times = (loops.iterations or 0) / (size or 1) if is_whole else None
    often = f"{times:{',.0f' if times >= 10 else '.2g'}} times" if times else "many times"
    again = "so tiles that share an element would each compute it again"
    if (loops.unused_by(position) or loops.slides_over(position)) and (times is None or times > 1):
        if loops.reduces and (reader.action.kind >= Kind.POOL or loops.slides_over(position)):
            yield _Cause(NOT_WORTH_IT, "reread", f"The {reader.word} reads each element {often}, {again}")
        else:
            words = f"The consumer broadcasts it, and reads each element {often}"
            yield _Cause(NOT_WORTH_IT, "broadcast", f"{words}, {again}")
    elif loops.slides_over(position):
        yield _Cause(LEGAL, "window", f"The {reader.word} reads it in windows, so their loops do not line up")
    elif times and times < 1 and not loops.reduces:
        yield _Cause(LEGAL, "slice", "The consumer reads only a part of it, so their loops do not line up")
    elif loops.transposes(position):
        yield _Cause(LEGAL, "transpose", "The consumer reads it transposed, so their loops do not line up")


def _between(crossing: Crossing) -> Iterator[_Cause]:
    named = [op for op in crossing.between if not op.name.endswith(("_shape", ".reshape", "cast"))]
    before, after = (port.type and port.type.shape for port in (crossing.written, crossing.read))
    if named:
        words = f"`{named[0].name}` on line {named[0].line} stands between them, outside any dispatch"
        yield _Cause(LEGAL, named[0].name.rpartition(".")[2].replace("_", " "), words)
    elif before and after and _without_ones(before) != _without_ones(after):
        words = f"It is written as {format_shape(before)} and read as {format_shape(after)}"
        yield _Cause(LEGAL, "reshape", f"{words}, and IREE fuses only ops whose loops line up")


def _without_ones(shape: tuple[int | None, ...]) -> list[int | None]:
    return [size for size in shape if size != 1]
