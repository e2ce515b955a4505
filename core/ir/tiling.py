"""What an op has to say to be fused as a producer, or as a consumer that has no indexing maps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import gcd
from typing import Protocol

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.building.builder import Builder
from irlens.core.ir.semantics.index_values import divisor_of
from irlens.core.ir.semantics.windows import Span, Window, result_number
from irlens.core.support.op_table import OpTable


@dataclass(frozen=True, slots=True)
class Cut:
    """What is known in advance about the tiles along one loop."""

    multiple: int = 1  # every tile starts at a multiple of it
    stride: int = 1
    is_even: bool = False  # all tiles have the same, constant size
    size: int | None = None  # that of the last cut, if it is a constant

    def narrowed(self, span: Span) -> "Cut":
        """After a further cut to this span, whose stride is a constant."""
        offset, size, stride = span.formulas()
        assert isinstance(stride, int)
        multiple = gcd(self.multiple, divisor_of(offset))
        constant = size if isinstance(size, int) else None
        return Cut(multiple, self.stride * stride, self.is_even and constant is not None, constant)


UNCUT = Cut(multiple=0, is_even=True)


class Tile(Protocol):
    """An op, narrowed to part of one result, that is not built yet. It starts as the whole op."""

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        """Why it cannot be cut along these dimensions of the result; as a clause."""

    def narrowed(self, build: Builder, window: Window, into: SSAValue | None = None) -> "Tile":
        """The tile for a part of this one. `into` already holds that part of the destination."""

    def destination(self, build: Builder) -> SSAValue:
        """The tensor that it would be computed into."""

    def emit(self, build: Builder) -> SSAValue: ...


TILES: OpTable[Callable[[Operation, int], Tile | None]] = OpTable("tile")


class ConsumerRule(Protocol):
    """An op that turns each tile of its first operand into one tile of its result."""

    def obstacle(self, cuts: Mapping[int, Cut]) -> str | None:
        """Why it cannot follow tiles that are cut along these dimensions of that operand; as a clause."""

    def destination(self, build: Builder) -> SSAValue:
        """The tensor in which its tiles are put together."""

    def follow(
        self, build: Builder, tile: SSAValue, window: Window, whole: SSAValue
    ) -> tuple[SSAValue, Window]:
        """Its own tile, and where that lies in `whole`, the destination as the loop carries it."""


FOLLOWERS: OpTable[Callable[[Operation], ConsumerRule | None]] = OpTable("tile")


def as_follower(op: Operation) -> ConsumerRule | None:
    make = FOLLOWERS.get(op.name)
    return make(op) if make else None


def tile_of(value: SSAValue) -> Tile | None:
    op = value.owner
    start = TILES.get(op.name) if isinstance(op, Operation) else None
    return start(op, result_number(value)) if start and isinstance(op, Operation) else None
