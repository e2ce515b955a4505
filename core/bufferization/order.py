"""Which op runs before which, which may run again, and which exclude each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from xdsl.ir import Block, Operation, Region, SSAValue

from irlens.core.ir.bufferizable.model import Model
from irlens.core.ir.control_flow import control_flow, dominators
from irlens.core.ir.opaque import op_name

if TYPE_CHECKING:
    import networkx

Span = tuple[int, int]  # positions, both ends included


def is_function(op: Operation) -> bool:
    return op.name == "func.func" or bool(op.regions and op_name(op).endswith((".func", ".initializer")))


@dataclass(eq=False, slots=True)
class Place:
    """An op, numbered in the order of the text. What is nested in it lies between `start` and `end`."""

    op: Operation
    model: Model
    block: "BlockPlace | None"
    start: int
    end: int = 0

    def holds(self, other: "Place") -> bool:
        return self.start <= other.start <= self.end


@dataclass(eq=False)
class RegionPlace:
    region: Region
    owner: Place
    start: int
    end: int = 0
    blocks: "dict[Block, BlockPlace]" = field(default_factory=dict)
    _reached: dict[tuple[Block, Block], set[Block]] = field(default_factory=dict)

    @cached_property
    def graph(self) -> "networkx.DiGraph[Block]":
        return control_flow(self.region)

    @cached_property
    def _dominators(self) -> dict[Block, Block]:
        return dominators(self.region)

    def dominates(self, above: Block, block: Block) -> bool:
        while block is not above and self._dominators.get(block, block) is not block:
            block = self._dominators[block]
        return block is above

    def reaches(self, source: Block, target: Block, avoiding: Block) -> bool:
        """Along at least one branch."""
        if (source, avoiding) not in self._reached:
            import networkx  # slow to import

            graph = networkx.restricted_view(self.graph, [avoiding], [])
            starts = [block for block in self.graph[source] if block is not avoiding]
            self._reached[source, avoiding] = set(chain.from_iterable(networkx.bfs_layers(graph, starts)))
        return target in self._reached[source, avoiding]


@dataclass(eq=False, slots=True)
class BlockPlace:
    block: Block
    region: RegionPlace
    start: int
    loop: RegionPlace | None  # the innermost region around it that may run more than once
    parallel: RegionPlace | None
    end: int = 0

    def outwards(self) -> "Iterator[BlockPlace]":
        block: BlockPlace | None = self
        while block:
            yield block
            block = block.region.owner.block


class Order:
    """The ops of one function, or of a module without its functions."""

    def __init__(self, root: Operation, model_of: Callable[[Operation], Model]) -> None:
        self.places: dict[Operation, Place] = {}  # each op after those nested in it
        self.blocks: dict[Block, BlockPlace] = {}
        self._model_of = model_of
        self._count = 0
        self._number(root, None)

    def _number(self, op: Operation, around: BlockPlace | None) -> None:
        self._count += 1
        place = Place(op, self._model_of(op), around, self._count)
        for region in op.regions:
            inner = RegionPlace(region, place, self._count + 1)
            loop = parallel = None  # the function itself runs once
            if around:
                loop = inner if place.model.repeats(op) else around.loop
                parallel = inner if place.model.is_parallel(op) else around.parallel
            for block in region.blocks:
                self._count += 1
                numbered = BlockPlace(block, inner, self._count, loop, parallel)
                self.blocks[block] = inner.blocks[block] = numbered
                for nested in block.ops:
                    if not is_function(nested):
                        self._number(nested, numbered)
                numbered.end = self._count
            inner.end = self._count
        place.end = self._count
        self.places[op] = place

    def knows(self, value: SSAValue) -> bool:
        """False for a value that an op which only looks like a function takes from outside."""
        return value.owner in self.places or value.owner in self.blocks

    def owner(self, value: SSAValue) -> Place:
        owner = value.owner
        return self.blocks[owner].region.owner if isinstance(owner, Block) else self.places[owner]

    def block_of(self, value: SSAValue) -> BlockPlace:
        owner = value.owner
        block = self.blocks[owner] if isinstance(owner, Block) else self.places[owner].block
        assert block is not None
        return block

    def position(self, value: SSAValue) -> int:
        owner = value.owner
        return (self.blocks[owner] if isinstance(owner, Block) else self.places[owner]).start

    def loop_between(self, definition: SSAValue, read: Place) -> RegionPlace | None:
        """The outermost repeating region that holds the read and not the definition."""
        outside = self.block_of(definition).loop
        found, loop = None, read.block and read.block.loop
        while loop and loop is not outside:
            found, loop = loop, loop.owner.block and loop.owner.block.loop
        return found

    def shares_cycle(self, definition: SSAValue, read: Place, write: Place) -> bool:
        """Whether branches lead from each to the other without passing the definition."""
        home = self.block_of(definition)
        for reading in read.block.outwards() if read.block else ():
            region = reading.region
            if len(region.blocks) > 1 and (writing := block_within(region, write)):
                ends = reading.block, writing.block
                if all(region.reaches(a, b, avoiding=home.block) for a, b in (ends, ends[::-1])):
                    return True
            if region is home.region:
                break
        return False

    def may_lie_between(self, definition: SSAValue, read: Place) -> Iterator[Span]:
        """Where a write has to be to come after the definition and before the read; generously."""
        loop, home = self.loop_between(definition, read), self.block_of(definition)
        yield self.position(definition), (loop.owner if loop else read).end
        for block in home.outwards():
            if block.region.owner.block or block.block.prev_block:
                yield block.region.owner.start, block.start
        for block in read.block.outwards() if read.block else ():
            owner = block.region.owner
            if len(block.region.blocks) > 1 and block is not home:
                yield block.region.start, owner.end
            elif block.end < owner.end and not owner.model.exclusive_regions:
                yield block.end + 1, owner.end


def block_within(region: RegionPlace, place: Place) -> BlockPlace | None:
    blocks = place.block.outwards() if place.block else ()
    return next((block for block in blocks if block.region is region), None)


def happens_before(first: Place, second: Place) -> bool:
    """Whether `first` is over when `second` starts, leaving aside that a loop may run both again."""
    while first.block and not first.holds(second):
        block, region = first.block, first.block.region
        if block.start <= second.start <= block.end:
            return first.start < second.start
        if other := block_within(region, second):
            return region.dominates(block.block, other.block)
        first = region.owner
    return False


def exclude_each_other(one: Place, other: Place) -> bool:
    for block in one.block.outwards() if one.block else ():
        region = block.region
        if region.owner.holds(other):
            elsewhere = other is not region.owner and not region.start <= other.start <= region.end
            return elsewhere and region.owner.model.exclusive_regions
    return False
