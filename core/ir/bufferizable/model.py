"""The questions that the bufferization analysis asks of an op."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from xdsl.ir import BlockArgument, Operation, SSAValue

from irlens.core.ir.bufferizable.options import IreeOptions, Options
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.semantics.nesting import arguments_of
from irlens.core.ir.types import is_tensor
from irlens.core.support.op_table import OpTable


def touches_tensors(op: Operation) -> bool:
    arguments = arguments_of(op)
    return any(is_tensor(value.type) for value in (*op.operands, *op.results, *arguments))


def is_left_out(op: Operation, options: Options) -> bool:
    """Whether the options keep the op on tensors."""
    if options.bufferize_function_boundaries and not options.dialect_filter:
        return False
    dialect = op_name(op).partition(".")[0]
    if dialect == "func" and not options.bufferize_function_boundaries:
        return True
    return bool(options.dialect_filter) and dialect not in options.dialect_filter


@dataclass(frozen=True, slots=True)
class Alias:
    """A value that shares an operand's buffer if the operand is in place."""

    value: SSAValue
    equivalent: bool = True  # the whole buffer, not a part of it
    definite: bool = True  # on every path, not only on some


@dataclass(frozen=True, slots=True)
class Access:
    """What an op does with the buffer of one operand.

    A pinned operand is put in place before anything else is decided: by the op's "nature", or because the
    IR "promises" that it can be, which is an error if untrue.
    """

    reads: bool = False
    writes: bool = False
    aliases: tuple[Alias, ...] = ()
    pinned: Literal["", "nature", "promises"] = ""
    reads_if_read: SSAValue | None = None  # it reads only if this block argument is read
    writes_if_written: tuple[SSAValue, ...] = ()  # the block arguments through which a loop writes it
    deferred: bool = False  # decided after all others, and copied if it conflicts with what they chose

    @property
    def always_writes_in_place(self) -> bool:
        return self.writes and self.pinned == "nature"


@dataclass(frozen=True, slots=True)
class Carry:
    """A block argument of a loop, and the operand of that block's terminator that takes its place."""

    argument: BlockArgument
    terminator: Operation
    operand: int

    @property
    def passed_on(self) -> SSAValue:
        return self.terminator.operands[self.operand]


class Model:
    """The defaults describe an op that reads its operands and whose results are new buffers."""

    exclusive_regions = False  # at most one of its regions runs
    simultaneous = False  # the ops in its region all read before any of them writes
    separate_writes = False  # it writes its operands at different times, so no two may share a buffer
    contiguous_results = True  # a result that aliases no operand has the identity layout
    is_plain = False  # its rule takes buffers of any layout, and so neither copies by itself nor fails

    def applies(self, op: Operation) -> bool:
        return True

    def has_work(self, op: Operation) -> bool:
        """Whether there is anything to rewrite."""
        return touches_tensors(op)

    def access(self, op: Operation, index: int) -> Access:
        return Access(reads=True)

    def is_writable(self, value: SSAValue) -> bool:
        """For a result or a block argument of the op."""
        return True

    def leaves_undefined(self, op: Operation) -> bool:
        return False

    def repeats(self, op: Operation) -> bool:
        return False

    def is_parallel(self, op: Operation) -> bool:
        return False

    def is_elementwise(self, op: Operation, read: int, write: int) -> bool:
        """Whether each element of one operand is read before the same one of the other is written."""
        return False

    def inserts(self, op: Operation) -> bool:
        """Whether it puts operand 0 into a part of operand 1."""
        return False

    def is_inserted_part(self, op: Operation, value: SSAValue) -> bool:
        """Whether `value` is exactly the part of operand 1 that the op overwrites."""
        return False

    def carries(self, op: Operation, position: int) -> Sequence[Carry]:
        """How a loop passes on the value at that position of its carried values."""
        return ()

    def obstacle(self, op: Operation, written_name: str) -> str:
        """Why the analysis cannot follow the op, as the rest of a sentence that starts with its name."""
        return ""


class Unknown(Model):
    contiguous_results = False

    def access(self, op: Operation, index: int) -> Access:
        entries = [region.first_block for region in op.regions]
        values = [*op.results, *(each for block in entries if block for each in block.args)]
        aliases = tuple(Alias(value, False, False) for value in values if is_tensor(value.type))
        return Access(reads=True, writes=True, aliases=aliases)

    def is_writable(self, value: SSAValue) -> bool:
        return False

    def repeats(self, op: Operation) -> bool:
        return True


class View(Model):
    """Its result is another way to look at operand 0."""

    def access(self, op: Operation, index: int) -> Access:
        return Access(aliases=(Alias(op.results[0]),)) if index == 0 else Access(reads=True)


class ReadOnly(Model):
    def is_writable(self, value: SSAValue) -> bool:
        return False


class Untouched(Model):
    def access(self, op: Operation, index: int) -> Access:
        return Access()


def destination(result: SSAValue, reads: bool) -> Access:
    return Access(reads=reads, writes=True, aliases=(Alias(result),))


UNKNOWN = Unknown()
MODELS: OpTable[type[Model]] = OpTable("bufferize")
IREE_MODELS: OpTable[type[Model]] = OpTable("bufferize")  # of ops that are opaque to everything else


def model_of(op: Operation, options: Options | None = None) -> Model:
    is_irees = isinstance(options, IreeOptions) and is_opaque(op)
    found = IREE_MODELS.get(op_name(op)) if is_irees else MODELS.get(op.name)
    model = found() if found else UNKNOWN
    return model if model.applies(op) else UNKNOWN
