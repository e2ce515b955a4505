"""What the Dispatches view adds to the inspector."""

from collections.abc import Iterator

from irlens.core.reading.scanner import outline_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Section

_HOLDERS = ("dispatch", ".executable", "gpu.launch", "gpu.func")


def sections(request: ViewRequest, op_index: int) -> Iterator[Section]:
    op = outline_of(request.text).ops[op_index]
    if any(word in each.name for each in (op, *op.ancestors()) for word in _HOLDERS):
        # Imported late: for any other op the inspector answers without loading xDSL.
        from irlens.core.iree.view.dispatches.description import describe

        yield from describe(request.text, op)
