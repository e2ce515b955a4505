"""`fuse-producers`."""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from irlens.core.fusion.producers import Chain, Link, chains_from, is_producer
from irlens.core.fusion.updates import is_size_cast, update_of
from irlens.core.fusion.verdicts import Level
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import remove
from irlens.core.ir.building.loops import set_init
from irlens.core.ir.building.motion import erase_if_dead, erase_maker_if_dead
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.assertions import has_assertion
from irlens.core.ir.semantics.windows import Span, Window, kept_dims, same_window, window_of
from irlens.core.ir.tiling import Tile, tile_of
from irlens.core.simulator.device import load_device
from irlens.core.support.phrasing import format_bytes
from irlens.passes.base import Notes, Pass, option
from irlens.passes.fusion.choice import check_level, level_at
from irlens.passes.fusion.hoisting import hoist_tile
from irlens.passes.fusion.placing import follow_group, use_carried_destination
from irlens.passes.targets import LAYER_HELP, NAMED_BY, is_named, ops_in_layer, ops_named


@dataclass(frozen=True, kw_only=True)
class FuseProducers(Pass):
    """Moves producers into the loops that slice their results, through any depth of tiling."""

    level: int | None = option(None, help="Counted from 1, outermost first; else the best one for each")
    producer: str | None = option(None, help=f"Only this producer, {NAMED_BY}")
    consumer: str | None = option(None, help=f"Only the chains that end in this op, {NAMED_BY}")
    layer: str | None = option(None, help=LAYER_HELP)

    def __post_init__(self) -> None:
        check_level(self.level)

    def run(self, program: Program, notes: Notes) -> None:
        producers = [op for op in ops_in_layer(program, self.layer) if is_producer(op)]
        l1_bytes = load_device(notes.device).l1.capacity
        # Users first: a fused tile slices its own operands, which gives their producers a chain.
        for producer in reversed(ops_named(program, self.producer, producers, "producer")):
            fused = [each for each in producer.results if self._fuse_all(program, each, l1_bytes, notes)]
            if fused:
                _erase_if_replaced(producer)
            if producer.parent and self.consumer is None:
                follow_group(producer)

    def _fuse_all(self, program: Program, value: SSAValue, l1_bytes: int, notes: Notes) -> bool:
        if self.consumer is None:
            _merge_equal_slices(value)
        has_fused = False
        while True:
            chains = [
                chain
                for chain in chains_from(program, value)
                if self.consumer is None or is_named(program, chain.consumer, self.consumer)
            ]
            chosen = [(chain, level) for chain in chains if (level := self._level(chain, l1_bytes))]
            if not chosen:
                break
            # An outer level serves every chain that passes through it.
            _fuse(*min(chosen, key=lambda pair: pair[1].number))
            has_fused = True
        for chain in chains:
            refused = level_at(chain.levels, self.level or 1)
            if not refused.is_legal:
                notes.decline(chain.producer, f"`{chain.producer.name}` is not fused. {refused.reason}")
            elif chain.options:
                size = min(level.figures.tile_bytes or 0 for level in chain.options)
                notes.decline(
                    chain.producer,
                    f"`{chain.producer.name}` is not fused. Its smallest tile takes {format_bytes(size)}, "
                    f"more than the L1 of {format_bytes(l1_bytes)}; tile further, or give `level`.",
                )
        return has_fused

    def _level(self, chain: Chain, l1_bytes: int) -> Level | None:
        if self.level is None:
            return chain.default(l1_bytes)
        level = level_at(chain.levels, self.level)
        return level if level.is_legal else None


def _erase_if_replaced(producer: Operation) -> None:
    """An op that asserts is fused only where its tiles check every element, so it can go too."""
    if has_assertion(producer) and not any(result.first_use for result in producer.results):
        operands = list(producer.operands)
        remove(producer)
        for value in operands:
            erase_maker_if_dead(value)
    erase_if_dead(producer)


def _merge_equal_slices(value: SSAValue) -> None:
    """Two tiles that read the same part share one tile of its producer; else each diamond would double."""
    slices = [use.operation for use in value.uses if use.operation.name == "tensor.extract_slice"]
    kept: dict[object, list[Operation]] = {}
    for op in slices:
        siblings = kept.setdefault((op.parent, op.results[0].type), [])
        twin = next((each for each in siblings if same_window(window_of(each), window_of(op))), None)
        if twin is None:
            siblings.append(op)
            continue
        first, second = (twin, op) if twin.is_before_in_block(op) else (op, twin)
        second.results[0].replace_all_uses_with(first.results[0])
        erase_if_dead(second)
        siblings[siblings.index(twin)] = first
    for op in (op for siblings in kept.values() for op in siblings):
        _merge_equal_slices(op.results[0])


def _fuse(chain: Chain, level: Level) -> None:
    """Narrows the producer slice by slice, so that its own operands get a chain with the same levels."""
    tile = tile_of(chain.value)
    assert tile is not None
    rank = len(window_of(chain.links[0].slice))
    window: Window = ()  # empty for the whole; it keeps its full rank, though slices may drop dimensions
    dims = list(range(rank))  # those that the slice at this level keeps
    passed: list[Operation] = []
    for link in chain.links[: level.number]:
        starts = [carry.init.owner for carry in link.carries[:1]]
        passed += [op for op in starts if isinstance(op, Operation) and is_size_cast(op)]
        reads: tuple[Operation, ...] = (link.slice,)
        if link.is_destination:
            reads = _hand_over_destination(link, tile, window, dims, chain.producer)
        users = [(use, read.results[0].type) for read in reads for use in read.results[0].uses]
        # A destination's slice stays, since the tile is computed into it.
        build = (Builder.after if link.is_destination else Builder.before)(reads[0], chain.producer)
        spans = dict(zip(dims, window_of(reads[0]), strict=True))
        window = tuple(spans.get(dim, Span(0, 1)) for dim in range(rank))
        into = build.full_rank(reads[0].results[0], window) if link.is_destination else None
        dims = [dims[dim] for dim in kept_dims(reads[0])]
        tile = tile.narrowed(build, window, into)
        passed += reads
    made = tile.emit(build)
    use_carried_destination(made)
    fitted = {wanted: build.fit(made, window, dims, wanted) for wanted in {wanted for _, wanted in users}}
    for use, wanted in users:
        use.operation.operands[use.index] = fitted[wanted]
    for op in reversed(passed):
        erase_if_dead(op)


def _hand_over_destination(
    link: Link, tile: Tile, window: Window, dims: list[int], producer: Operation
) -> tuple[Operation, ...]:
    """Starts the loops from the producer's own destination, and gives the slices that read its tiles."""
    update = update_of(link.carries[0])
    assert update is not None
    update = hoist_tile(update)
    carry = update.carries[0]
    build = Builder.before(carry.loop, producer)
    set_init(carry.loop, carry.number, build.fit(tile.destination(build), window, dims, carry.init.type))
    return update.reads
