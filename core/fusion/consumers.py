"""The ops that follow a tiled loop nest, with a verdict for each level at which they could join it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from irlens.core.dialects.linalg.tile import cut_obstacle, output_loops
from irlens.core.dialects.tensor.reshapes import RESHAPES
from irlens.core.fusion.coverage import Coverage, Flaw, coverage_of
from irlens.core.fusion.figures import largest_tile, tile_figures
from irlens.core.fusion.updates import (
    TILED_LOOPS,
    Update,
    before_casts,
    carry_ending_in,
    element_uses,
    is_accumulated,
    update_of,
)
from irlens.core.fusion.verdicts import Level, Verdict, mention
from irlens.core.ir.assembly.affine_syntax import format_expr
from irlens.core.ir.building.loops import terminator
from irlens.core.ir.building.motion import inputs_of, makers_of
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.assertions import first_effect
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.semantics.windows import Span
from irlens.core.ir.tiling import UNCUT, ConsumerRule, as_follower
from irlens.core.ir.types import shape_of


@dataclass(frozen=True, slots=True)
class Entry:
    """How a consumer enters one loop nest."""

    updates: Mapping[int, Update]  # for each of its operands that the nest makes, by position
    coverage: Coverage  # of the first of those; it enters the spreading loops
    spans: Mapping[int, Span]  # the part of each of its own loops that one tile covers

    @property
    def update(self) -> Update:
        return next(iter(self.updates.values()))


@dataclass(frozen=True, slots=True)
class Follower:
    loop: Operation
    levels: tuple[Level, ...]

    @property
    def default(self) -> Level | None:
        return next((level for level in reversed(self.levels) if level.is_legal), None)


class _RefusalError(Exception):
    """Holds the reason, as a sentence without its full stop."""

    verdict = Verdict.ILLEGAL


class _LimitError(_RefusalError):
    verdict = Verdict.UNSUPPORTED


def is_consumer(op: Operation) -> bool:
    """A linalg op on tensors, or a reshape on the way to nothing but such ops."""
    if op.name in RESHAPES:
        users = [use.operation for use in element_uses(op.results[0])]
        return bool(users) and all(map(is_consumer, users))
    return op.name.startswith("linalg.") and bool(op.results)


def follower(program: Program, consumer: Operation) -> Follower | None:
    """None unless the op is a consumer that uses the result of a tiled loop nest."""
    operands = _operands(consumer)
    loop = _last_loop(operands, consumer) if is_consumer(consumer) else None
    return Follower(loop, tuple(_levels(program, loop, consumer))) if loop else None


def entry_of(program: Program, consumer: Operation) -> Entry | None:
    """How the op enters the outermost nest that it follows, if it may."""
    operands = _operands(consumer)
    loop = _last_loop(operands, consumer)
    try:
        return _enter(program, loop, consumer, operands, consumer) if loop else None
    except _RefusalError:
        return None


def ops_to_move(loop: Operation, values: list[SSAValue], end: Operation) -> list[Operation]:
    """The ops between the loop and `end` that make these values."""
    between, op = set(), loop.next_op
    while op is not None and op is not end:
        between.add(op)
        op = op.next_op
    return makers_of(values, lambda value: value.owner in between)


def _operands(consumer: Operation) -> dict[int, SSAValue]:
    return _past_casts(consumer, dict(enumerate(consumer.operands)))


def _past_casts(consumer: Operation, operands: Mapping[int, SSAValue]) -> dict[int, SSAValue]:
    """An input can do without a cast of a loop's result. An output cannot: it gives the result its type."""
    inputs = 1 if as_follower(consumer) else len(consumer.operands) - len(consumer.results)
    return {
        at: source if at < inputs and carry_ending_in(source := before_casts(value)) else value
        for at, value in operands.items()
    }


def _last_loop(operands: Mapping[int, SSAValue], end: Operation) -> Operation | None:
    """Of the loops in `end`'s block that make these operands, the one that runs last."""
    loops = {carry.loop for value in operands.values() if (carry := carry_ending_in(value))}
    op = end.prev_op if any(loop.parent is end.parent for loop in loops) else None
    while op is not None and op not in loops:
        op = op.prev_op
    return op


def _levels(program: Program, first: Operation, consumer: Operation) -> Iterator[Level]:
    operands, end, number = _operands(consumer), consumer, 0
    whole = next(value for value in operands.values() if value.owner is first)
    is_sole_user = all(use.operation is consumer for use in element_uses(whole))
    loop: Operation | None = first
    entered: list[Operation] = []
    while loop is not None:
        number += 1
        try:
            entry = _enter(program, loop, consumer, operands, end)
        except _RefusalError as refusal:
            yield Level(number, refusal.verdict, f"{refusal}.", terminator(loop))
            return
        entered += [carry.loop for carry in entry.update.carries[: entry.coverage.spreading]]
        window, end = entry.coverage.window, terminator(entered[-1])
        figures = tile_figures(whole, window, entered, frees_whole=is_sole_user)
        reason = f"Each tile is complete here, so `{consumer.name}` can follow at once"
        kept = "" if is_sole_user else "; the whole value stays for its other user"
        yield Level(number, Verdict.LEGAL, f"{reason}{kept}.", end, largest_tile(window), figures)
        for carry in entry.update.carries[entry.coverage.spreading :][:1]:
            reason = _unfinished(program, carry.loop)
            yield Level(number + 1, Verdict.ILLEGAL, f"{reason}.", terminator(carry.loop))
            return
        if any(len(shape_of(update.tile)) < len(update.window) for update in entry.updates.values()):
            return
        operands = _past_casts(consumer, {at: update.tile for at, update in entry.updates.items()})
        loop = _last_loop(operands, end)


def _enter(
    program: Program, loop: Operation, consumer: Operation, operands: Mapping[int, SSAValue], end: Operation
) -> Entry:
    model, rule = structured(consumer), as_follower(consumer)
    if model is None and rule is None:
        raise _LimitError(f"`{consumer.name}` is not a structured op, so it cannot work on a tile")
    if first_effect(consumer) or (model and len(model.outputs) != len(consumer.results)):
        raise _RefusalError(f"`{consumer.name}` touches memory, so it cannot be moved")
    updates = {at: _update(program, value) for at, value in operands.items() if value.owner is loop}
    nests = {
        tuple(carry.loop for carry in update.carries[: coverage.spreading])
        for update, coverage in updates.values()
    }
    if len(nests) > 1:
        raise _LimitError(f"The {mention(program, loop)} finishes its operands in different inner loops")
    others = [value for value in operands.values() if value.owner is not loop]
    captured = list(inputs_of(consumer))[len(consumer.operands) :]
    _check_available(program, loop, [*others, *captured], end)
    found = {at: update for at, (update, _) in updates.items()}
    if rule:
        _check_follows(consumer, rule, updates)
    return Entry(found, updates[min(updates)][1], _spans(consumer, model, updates) if model else {})


def _check_follows(
    consumer: Operation, rule: ConsumerRule, updates: Mapping[int, tuple[Update, Coverage]]
) -> None:
    if list(updates) != [0]:
        raise _LimitError(f"`{consumer.name}` would write into the loop's result")
    update, coverage = updates[0]
    whole = update.carries[0].init
    spans = {dim: span for dim, span in enumerate(coverage.window) if not span.is_all_of(whole, dim)}
    if any(span.formulas()[2] != 1 for span in spans.values()):
        raise _LimitError(f"The tiles are strided, and `{consumer.name}` can follow only contiguous ones")
    if cause := rule.obstacle({dim: UNCUT.narrowed(span) for dim, span in spans.items()}):
        raise _LimitError(f"`{consumer.name}` cannot work on this tile: {cause}")


def _update(program: Program, value: SSAValue) -> tuple[Update, Coverage]:
    carry = carry_ending_in(value)
    assert carry is not None
    update, name = update_of(carry), mention(program, carry.loop)
    if update is None and is_accumulated(carry):
        raise _RefusalError(_unfinished(program, carry.loop))
    if update is None:
        raise _LimitError(f"The {name} does not finish its result one tile at a time")
    coverage = coverage_of(update)
    if coverage.flaw:
        reason = {
            Flaw.REVISITED: _unfinished(program, coverage.loop or carry.loop),
            Flaw.OVERLAPPING: f"The tiles of the {name} overlap, so none is final when it is made",
            Flaw.PARTIAL: f"The {name} covers only part of the tensor, and the rest is needed too",
            Flaw.UNPROVEN: f"irlens cannot prove that the {name} visits each element exactly once",
        }[coverage.flaw]
        raise _LimitError(reason) if coverage.flaw is Flaw.UNPROVEN else _RefusalError(reason)
    return update, coverage


def _unfinished(program: Program, loop: Operation) -> str:
    return f"The {mention(program, loop)} comes back to each tile, so inside it the sums are not finished"


def _check_available(program: Program, loop: Operation, values: list[SSAValue], end: Operation) -> None:
    """The consumer's other inputs have to exist, or be computable, before the loop."""
    if any(value.owner is loop for value in values):
        raise _RefusalError(f"Its body reads the whole result of the {mention(program, loop)}")
    for op in ops_to_move(loop, values, end):
        needs_result = op.name != "tensor.dim" and any(value.owner is loop for value in inputs_of(op))
        if needs_result:
            cause = "needs the loop's whole result"
        elif (effect := first_effect(op)) and effect is not op:
            cause = f"cannot be moved above the loop for the {mention(program, effect)} in it"
        elif effect or op.name in TILED_LOOPS:
            cause = "cannot be moved above the loop"
        else:
            continue
        kind = _RefusalError if needs_result or effect else _LimitError
        raise kind(f"It also depends on {mention(program, op)}, which {cause}")


def _spans(
    consumer: Operation, model: Structured, updates: Mapping[int, tuple[Update, Coverage]]
) -> dict[int, Span]:
    """Each tile has to be just what one tile of the consumer's own loops reads."""
    name, spans = f"`{consumer.name}`", dict[int, Span]()
    dimensions = [
        (index, span, span.is_all_of(update.carries[0].init, dim))
        for position, (update, coverage) in updates.items()
        for dim, (index, span) in enumerate(
            zip(model.indexing_maps[position].results, coverage.window, strict=True)
        )
    ]
    for index, span, is_whole in dimensions:
        if not is_whole:
            if span.formulas()[2] != 1:
                raise _LimitError(f"The tiles are strided, and {name} can follow only contiguous ones")
            if not isinstance(index, AffineDimExpr):
                raise _RefusalError(
                    f"{name} reads at `{format_expr(index)}`, which reaches into neighbouring tiles"
                )
            spans.setdefault(index.position, span)
    for index, span, _ in dimensions:
        for loop in index.used_dims() & spans.keys():
            if not isinstance(index, AffineDimExpr) or not span.equals(spans[loop]):
                raise _RefusalError(f"{name} reads several different tiles at once")
    if any(spans.keys() - model.indexing_maps[position].used_dims() for position in updates):
        raise _RefusalError(f"{name} combines each tile with the others")
    outputs = [output_loops(model, number) for number in range(len(model.outputs))]
    if any(model.iterators[loop] == "reduction" for loop in spans):
        raise _RefusalError(f"{name} reduces along a dimension of which one tile holds only a part")
    if not all(loops is not None and spans.keys() <= set(loops) for loops in outputs):
        raise _RefusalError(f"The tiles of {name} would not each have their own part of its result")
    cuts = {loop: UNCUT.narrowed(span) for loop, span in spans.items()}
    if cause := cut_obstacle(model, cuts):
        raise _LimitError(f"{name} cannot work on this tile: {cause}")
    return spans
