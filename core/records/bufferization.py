"""What the bufferization analysis found. Plain records: the pass and the views read the same ones."""

from dataclasses import dataclass
from typing import Literal

from irlens.core.records.source import Diagnostic, Site

Cause = Literal["conflict", "not writable", "parallel", "loop-carried", "returned", "not analysed"]
Assumption = Literal["", "declaration", "recursive", "filtered", "boundary"]
NewBuffer = Literal["none", "allocation", "copy"]


@dataclass(frozen=True, slots=True)
class Value:
    """A tensor. `site` is the op that defines it, or whose block it is an argument of."""

    name: str
    site: Site | None
    op: str
    is_argument: bool


@dataclass(frozen=True, slots=True)
class Use:
    """An operand, numbered as in the op's generic form."""

    site: Site | None
    op: str
    operand: int
    value: Value
    assumed: bool = False  # nothing is known of the op, so it is taken to read and write


@dataclass(frozen=True, slots=True)
class Conflict:
    """In place, `write` would overwrite what `definition` left there before `read` has seen it."""

    definition: Value
    write: Use
    read: Use
    loop: Site | None = None  # the loop in whose next iteration the read comes, if only there


@dataclass(frozen=True, slots=True)
class Decision:
    """Whether one tensor operand uses its own buffer.

    `in_place` is the answer that mlir-opt's `test-analysis-only` gives, and `new_buffer` is what the rewrite
    does. They differ twice: an op that stays on tensors needs no buffer even out of place, and a terminator
    is always in place, although it may have to yield a copy.
    """

    use: Use
    reads: bool
    writes: bool
    in_place: bool
    new_buffer: NewBuffer
    reason: str  # one sentence; `code` stands in backticks
    cause: Cause | None = None
    conflict: Conflict | None = None
    culprit: Value | None = None  # the tensor that is not writable, or that parallel iterations share


@dataclass(frozen=True, slots=True)
class Argument:
    """What a call may do to one tensor argument."""

    index: int
    name: str
    read: bool
    written: bool
    returned_as: tuple[int, ...]  # the results that may share its buffer
    equivalent_to: tuple[int, ...]  # those of them that are exactly its buffer


@dataclass(frozen=True, slots=True)
class Call:
    site: Site | None
    callee: str


@dataclass(frozen=True, slots=True)
class Function:
    """Where `assumed` gives a reason, callers take every argument to be read, written and returned.

    As upstream, "recursive" includes the functions that call a recursive one.
    """

    name: str
    site: Site | None
    analysed: bool
    assumed: Assumption
    arguments: tuple[Argument, ...]
    calls: tuple[Call, ...]


@dataclass(frozen=True, slots=True)
class Analysis:
    """Everything is in the order of the text. With any `errors`, the pass would fail."""

    decisions: tuple[Decision, ...]
    functions: tuple[Function, ...]
    errors: tuple[Diagnostic, ...]


@dataclass(frozen=True, slots=True)
class CopyCause:
    """Why the pass made a copy. The sites are in the text that the pass was given."""

    site: Site | None  # the op that needed it
    reason: str
    decision: Decision | None = None  # None where the op itself copies, as `tensor.insert_slice` does
