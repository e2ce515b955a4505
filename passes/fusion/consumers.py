"""`fuse-consumers`."""

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from irlens.core.dialects.linalg.tile import StructuredTile
from irlens.core.fusion.consumers import Entry, entry_of, follower, is_consumer, ops_to_move
from irlens.core.fusion.updates import Carry, Update, update_of
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import remove
from irlens.core.ir.building.loops import add_carried, drop_carried, hand_on, store_tile, terminator
from irlens.core.ir.building.motion import (
    ask_sizes_earlier,
    erase_if_dead,
    erase_maker_if_dead,
    inputs_of,
    move_before,
)
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.structured import Structured, structured
from irlens.core.ir.semantics.windows import Span, Window, kept_dims, result_number, window_of
from irlens.core.ir.tiling import as_follower
from irlens.passes.base import Notes, Pass, option
from irlens.passes.fusion.choice import check_level, level_at
from irlens.passes.fusion.hoisting import hoist_tile
from irlens.passes.targets import LAYER_HELP, NAMED_BY, ops_in_layer, ops_named


@dataclass(frozen=True, kw_only=True)
class FuseConsumers(Pass):
    """Pulls the ops that follow a tiled loop nest into it, as deep as their input tile is complete."""

    level: int | None = option(None, help="Counted from 1, outermost first; else the deepest legal one")
    consumer: str | None = option(None, help=f"Only this consumer, {NAMED_BY}")
    layer: str | None = option(None, help=LAYER_HELP)

    def __post_init__(self) -> None:
        check_level(self.level)

    def run(self, program: Program, notes: Notes) -> None:
        candidates = [op for op in ops_in_layer(program, self.layer) if is_consumer(op)]
        for op in ops_named(program, self.consumer, candidates, "consumer"):
            found = follower(program, op) if op.parent else None
            if found is None:
                continue
            level = level_at(found.levels, self.level) if self.level else found.default or found.levels[0]
            if not level.is_legal:
                notes.decline(op, f"`{op.name}` is not fused. {level.reason}")
                continue
            for _ in range(level.number):
                if entry := entry_of(program, op):
                    op = _enter(op, entry)


def _enter(consumer: Operation, entry: Entry) -> Operation:
    """Moves the consumer into the nest, and gives its tile."""
    for position, update in entry.updates.items():
        cast, consumer.operands[position] = consumer.operands[position], update.carries[0].result
        erase_maker_if_dead(cast)
    model, loop = structured(consumer), entry.update.carries[0].loop
    for value in loop.results:
        ask_sizes_earlier(value)
    move_before(ops_to_move(loop, [v for v in inputs_of(consumer) if v.owner is not loop], consumer), loop)
    hoisted = {update: hoist_tile(update) for update in dict.fromkeys(entry.updates.values())}
    updates = {position: hoisted[update] for position, update in entry.updates.items()}
    nest = [carry.loop for carry in next(iter(updates.values())).carries]

    build = Builder.before(terminator(nest[-1]), consumer)
    ready = {position: build.full_rank(update.tile, update.window) for position, update in updates.items()}
    if model is None:
        tiled = _follow(build, consumer, nest, ready[0], updates[0].window)
    else:
        tiled = _tile(build, model, nest, updates, entry.spans, ready)
    inputs = {value for value in consumer.operands if value.owner is nest[0]}
    remove(consumer)
    _drop_unused(nest[0], set(map(result_number, inputs)))
    return tiled


def _follow(
    build: Builder, consumer: Operation, nest: list[Operation], tile: SSAValue, window: Window
) -> Operation:
    rule = as_follower(consumer)
    assert rule is not None
    carries = _carry_through(nest, rule.destination(Builder.before(nest[0], consumer)))
    made, part = rule.follow(build, tile, window, carries[-1].argument)
    store_tile(nest[-1], carries[-1].number, made, part)
    consumer.results[0].replace_all_uses_with(carries[0].result)
    assert isinstance(made.owner, Operation)
    return made.owner


def _tile(
    build: Builder,
    model: Structured,
    nest: list[Operation],
    updates: Mapping[int, Update],
    spans: Mapping[int, Span],
    ready: Mapping[int, SSAValue],
) -> Operation:
    consumer = model.op
    # Inside the nest, a result's size has to be asked of the tensor that it starts from.
    operands = [updates[n].carries[0].init if n in updates else v for n, v in enumerate(consumer.operands)]
    targets: list[Update | list[Carry]] = []
    for position in range(len(model.inputs), len(operands)):
        if position in updates and _is_updated_in_place(consumer, position):
            targets.append(updates[position])
        else:
            targets.append(carries := _carry_through(nest, operands[position]))
            operands[position] = carries[-1].argument

    whole = StructuredTile(model, tuple(operands), {})
    tiled = whole.restricted(build, spans, ready).emit_op(build)
    for number, target in enumerate(targets):
        position = len(model.inputs) + number
        if isinstance(target, Update):
            _store_instead(build, target, tiled.results[number])
            result = consumer.operands[position]
        else:
            window = whole.window(build, position, spans)
            store_tile(nest[-1], target[-1].number, tiled.results[number], window)
            result = target[0].result
        consumer.results[number].replace_all_uses_with(result)
    return tiled


def _is_updated_in_place(consumer: Operation, position: int) -> bool:
    value = consumer.operands[position]
    outputs = consumer.operands[len(consumer.operands) - len(consumer.results) :]
    return all(use.operation is consumer for use in value.uses) and list(outputs).count(value) == 1


def _carry_through(nest: list[Operation], init: SSAValue) -> list[Carry]:
    carries: list[Carry] = []
    for loop in nest:
        add_carried(loop, carries[-1].argument if carries else init)
        carry = Carry(loop, len(loop.results) - 1)
        carry.argument.name_hint = "out"
        if carries:
            hand_on(carries[-1].loop, carries[-1].number, carry.result)
        carries.append(carry)
    return carries


def _store_instead(build: Builder, update: Update, tile: SSAValue) -> None:
    insert = update.insert
    insert.operands[0] = build.fit(tile, update.window, kept_dims(insert), update.tile.type)
    if insert.results and insert.parent and insert.parent.last_op:
        move_before([insert], insert.parent.last_op)


def _drop_unused(loop: Operation, numbers: set[int]) -> None:
    """A result that only the consumer needed no longer has to be put together."""
    for number in sorted(numbers, reverse=True):
        update = update_of(Carry(loop, number))
        if update is None or loop.results[number].first_use:
            continue
        init = update.carries[0].init
        for read in update.reads:
            # No iteration has written this tile yet, so it is still the initial one.
            build, window = Builder.before(read), window_of(read)
            tile = build.fit(build.slice(init, window), window, kept_dims(read), read.results[0].type)
            read.results[0].replace_all_uses_with(tile)
            erase_if_dead(read)
        for carry in update.carries:
            ask_sizes_earlier(carry.argument)
            ask_sizes_earlier(carry.result)
            if carry.loop.name == "scf.for":
                hand_on(carry.loop, carry.number, init)
        for result in update.insert.results:
            ask_sizes_earlier(result)
        remove(update.insert)
        for carry in reversed(update.carries):
            drop_carried(carry.loop, [carry.number])
        erase_maker_if_dead(init)
