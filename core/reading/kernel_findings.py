"""A kernel's use of one kind of memory, as a finding and as data."""

from irlens.core.reading.kernel_memory import KernelBuffer, Usage
from irlens.core.reading.outline import Op, Outline
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.support.phrasing import at_most, format_bytes

WORKGROUP_MEMORY = "workgroup memory"
_MOST_BUFFERS = 4


def buffer_in_words(buffer: KernelBuffer) -> str:
    size = "dynamic size" if buffer.bytes is None else format_bytes(buffer.bytes)
    return f"`{buffer.name}` ({buffer.type}, {size})"


def usage_finding(outline: Outline, kernel: Op, name: str, kind: str, usage: Usage) -> Finding:
    buffers = ", ".join(at_most(_MOST_BUFFERS, map(buffer_in_words, usage.buffers)))
    sentence = f"The {kind} of {name} is {usage.in_words()}." + f" Largest first: {buffers}." * bool(buffers)
    if kind == WORKGROUP_MEMORY and usage.limit is None and usage.known > 48 * 1024:
        sentence += " CUDA allows 48 KiB unless it is dynamic, and most AMD GPUs 64 KiB."
    marks = [Mark(outline.site(each.op), each.name) for each in usage.buffers]
    role = Role.BAD if usage.fits is False else Role.MEMORY
    return Finding(kind, role, sentence, (*marks, Mark(outline.site(kernel), "kernel")), usage.known or None)


def usage_data(usage: Usage) -> dict[str, object]:
    buffers = [{"name": each.name, "line": each.op.line, "bytes": each.bytes} for each in usage.buffers]
    return {"bytes": usage.total, "limit": usage.limit, "fits": usage.fits, "buffers": buffers}
