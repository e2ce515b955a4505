"""What the loops view adds to the inspector."""

from collections.abc import Iterator

from irlens.core.reading.kinds import is_slice, may_loop
from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Section


def sections(request: ViewRequest, op_index: int) -> Iterator[Section]:
    op = outline_of(request.text).ops[op_index]
    if is_slice(op) or any(map(may_loop, (op, *op.ancestors()))):
        # Imported late: for any other op the inspector answers without loading xDSL.
        from irlens.core.explain.loops.description import describe

        yield from describe(request.text, op)
