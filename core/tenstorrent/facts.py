"""What a row of a Tenstorrent dialect's `facts.py` says of an op."""

from dataclasses import dataclass
from enum import Enum, auto

from irlens.core.support.op_table import dialect_module


class Kind(Enum):
    UNARY = auto()
    BINARY = auto()  # with NumPy's broadcasting
    CREATION = auto()
    IN_PLACE = auto()  # it changes its first operand
    COLLECTIVE = auto()  # it passes data between chips
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Facts:
    """Operands are counted from 0. Those that no field names are tiled, and on the device."""

    inputs: int | None = None  # how many tensors it reads, unless that varies
    kind: Kind = Kind.OTHER
    on_host: tuple[int, ...] = ()  # weights, which the op prepares itself
    row_major: tuple[int, ...] = ()  # read as rows, from DRAM
    unsigned: tuple[int, ...] = ()  # indices that the kernel takes as u32
    row_major_result: bool = False
    flops: int = 0  # for each element of its first operand; a unary or binary op has one for each result
    shards: bool = False  # its kernel takes sharded operands and results of any kind


def rows(names: str, facts: Facts) -> dict[str, Facts]:
    return dict.fromkeys(names.split(), facts)


def rows_of(dialect: str) -> dict[str, Facts]:
    """By the op's name without its dialect."""
    found: dict[str, Facts] = getattr(dialect_module(dialect, "facts"), dialect.upper())
    return found
