"""What the Buffers view adds to the inspector."""

from collections.abc import Iterator

from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import is_function
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import values_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Section

_OWN_RULES = ("ttir", "ttnn")  # their tensors are placed by layouts, not by bufferization


def sections(request: ViewRequest, op_index: int) -> Iterator[Section]:
    outline = outline_of(request.text)
    op, values = outline.ops[op_index], values_of(outline)
    involved = [*values.results[op_index], *(use.value for use in values.operands[op_index])]
    if is_function(op):
        involved += values.entry_arguments(op)
    is_shaped = any((type_of(outline, each) or "").startswith(("tensor<", "memref<")) for each in involved)
    if is_shaped and op.dialect not in _OWN_RULES:
        # Imported late: for any other op the inspector answers without loading xDSL.
        from irlens.core.bufferization.view.description import describe

        yield from describe(request, op_index)
