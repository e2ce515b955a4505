"""What an op does, by name: the one owner of these facts, for the outline and the engine alike.

Each dialect declares its ops in its `traits.py`. Operands are given by position, which is the same in an
op's text and in the loaded op; a negative one counts from the end.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Literal

from irlens.core.support.op_table import dialect_module

PARENT = -1  # in place of a region's number: the op's operands as a source, its results as a successor


@dataclass(frozen=True, slots=True)
class MemoryEffects:
    """The operands that are read and written if they are buffers. Ops in regions have their own effects."""

    reads: Container[int] = ()
    writes: Container[int] = ()
    frees: Container[int] | str = ()  # a string names a group of operands


class Flow(Enum):
    """How control and values go through an op's regions."""

    FOR = auto()  # counted; its last operands are carried from one iteration to the next
    WHILE = auto()
    FORALL = auto()  # parallel; all iterations share its last operands
    PARALLEL = auto()  # parallel; it reduces what the iterations yield
    CONDITION = auto()  # at most one region runs, once
    ONCE = auto()

    def successors(self, regions: int) -> dict[int, tuple[int, ...]]:
        """Where the last operands of the op, and of each region's terminators, may go."""
        if self is Flow.FOR:
            return {PARENT: (0, PARENT), 0: (0, PARENT)}
        if self is Flow.WHILE:
            return {PARENT: (0,), 0: (1, PARENT), 1: (0,)}
        return {PARENT: (0,)} if self is Flow.FORALL else dict.fromkeys(range(regions), (PARENT,))


class Copy(Enum):
    WHOLE = auto()  # its first buffer, operand or result, into its second
    WHOLE_TO_FIRST = auto()
    IF_IDENTITY = auto()  # as WHOLE, if it is on buffers and only yields its input, indexed as its output
    RANGE = auto()  # bytes that its types do not tell


@dataclass(frozen=True, slots=True)
class Traits:
    effects: MemoryEffects | None = None  # None: it may read and write anything
    # The memory of its results. A "tensor" is new too, but is not counted among the allocations.
    storage: Literal["heap", "stack", "tensor", "global"] | None = None
    view: Literal["same", "other"] | None = None  # result 0 looks at operand 0: at the same elements, or not
    copy: Copy | None = None
    flow: Flow | None = None
    yields: bool = False  # a terminator that passes its last operands to its region's successors
    selects: bool = False  # its result is one of its operands after the first
    is_arithmetic: bool = False  # it computes with its operands' values, and does not just move them
    # It loads one element from operand 0, or stores operand 0 in operand 1; the indices follow.
    element: Literal["load", "store"] | None = None
    takes_sizes: bool = False  # its first operands are the dynamic sizes of its result
    is_empty: bool = False  # its result is a tensor with no contents yet
    is_loop_index: bool = False  # the index of one of the implicit loops of the structured op around it
    converts_layout: bool = False
    destination_style: bool = False  # it writes its `outs`, and reads the operands that its body uses
    only_on_values: bool = False  # `effects` holds only if it has results, and no buffer goes in or out
    # For an op whose tensors are buffers: whether the last of that many tensors, which may be an empty one,
    # takes the result.
    has_destination: Callable[[int, bool], bool] | None = None

    @property
    def is_loop(self) -> bool:
        return self.flow in (Flow.FOR, Flow.WHILE) or self.is_parallel

    @property
    def is_parallel(self) -> bool:
        return self.flow in (Flow.FORALL, Flow.PARALLEL)

    @property
    def allocates(self) -> bool:
        return self.storage in ("heap", "stack")

    @property
    def copies_whole(self) -> bool:
        """Or may, depending on its operands and body."""
        return self.copy not in (None, Copy.RANGE)


NO_EFFECT = MemoryEffects()
UNKNOWN, PURE = Traits(), Traits(NO_EFFECT)
ARITHMETIC = Traits(NO_EFFECT, is_arithmetic=True)
YIELD = Traits(NO_EFFECT, yields=True)
LOAD = Traits(MemoryEffects(reads=(0,)), element="load")
STORE = Traits(MemoryEffects(writes=(1,)), element="store")


def reads(*operands: int) -> Traits:
    return Traits(MemoryEffects(reads=operands))


def writes(*operands: int) -> Traits:
    return Traits(MemoryEffects(writes=operands))


@cache
def declared_in(dialect: str) -> dict[str, Traits]:
    """By full name. Each key of its `TRAITS` lists ops, and `*` stands for all that no other key names."""
    rows: dict[str, Traits] = getattr(dialect_module(dialect, "traits"), "TRAITS", {})
    return {f"{dialect}.{name}": traits for names, traits in rows.items() for name in names.split()}


@cache
def traits_of(name: str) -> Traits:
    declared = declared_in(dialect := name.partition(".")[0])
    return declared.get(name) or declared.get(f"{dialect}.*", UNKNOWN)


@dataclass(frozen=True, slots=True)
class OpsThat:
    """The names of the ops whose traits pass a test."""

    test: Callable[[Traits], object]

    def __contains__(self, name: str) -> bool:
        return bool(self.test(traits_of(name)))


def is_among(position: int, count: int, positions: Container[int]) -> bool:
    """For an op with `count` operands."""
    return position in positions or position - count in positions
