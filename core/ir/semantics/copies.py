"""The two buffers of a copy."""

from xdsl.ir import Operation, SSAValue

from irlens.core.ir.program import Program
from irlens.core.ir.semantics.types import is_buffer
from irlens.core.reading.copies import TARGET_FIRST, is_buffer_copy


def copy_ends(program: Program, op: Operation) -> tuple[SSAValue, SSAValue] | None:
    """The source and the target, or None if the op is no copy in the program's text."""
    buffers = [each for each in (*op.operands, *op.results) if is_buffer(each.type)]
    site = program.site(op) if len(buffers) >= 2 else None
    if site is None or not is_buffer_copy(program.outline, written := program.outline.ops[site.op]):
        return None
    return (buffers[1], buffers[0]) if written.name == TARGET_FIRST else (buffers[0], buffers[1])
