"""What the Buffers view says of GPU kernels: each one's workgroup memory against its limit."""

import textwrap
from collections.abc import Iterator

from irlens.core.bufferization.view.sketch import Sketch
from irlens.core.bufferization.view.survey import Survey
from irlens.core.reading.kernel_findings import WORKGROUP_MEMORY, buffer_in_words, usage_data, usage_finding
from irlens.core.reading.kernel_memory import Usage, is_gpu_kernel, kernel_memory
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import symbol_of
from irlens.core.records.diagram import Line, Node, Role
from irlens.core.records.explanation import Finding
from irlens.core.support.phrasing import at_most

_WIDTH, _MOST_BUFFERS = 48, 8


def kernel_findings(survey: Survey) -> Iterator[Finding]:
    for op, name, usage in _using_some(survey):
        yield usage_finding(survey.outline, op, name, WORKGROUP_MEMORY, usage)


def kernel_data(survey: Survey) -> list[dict[str, object]]:
    return [
        {"name": symbol_of(survey.outline, op) or op.name, "line": op.line, **usage_data(usage)}
        for op, usage in _kernels(survey)
    ]


def draw_kernels(sketch: Sketch) -> None:
    for op, name, usage in _using_some(sketch.survey):
        total = (Line(each, True) for each in textwrap.wrap(usage.in_words(), _WIDTH))
        buffers = at_most(_MOST_BUFFERS, (buffer_in_words(each).replace("`", "") for each in usage.buffers))
        role, site = Role.BAD if usage.fits is False else Role.PLAIN, sketch.survey.outline.site(op)
        lines, box = (*total, *map(Line, buffers)), sketch.function_box(site)
        tooltip = f"Of {name.replace('`', '')}"
        sketch.add(Node(f"kernel{op.index}", "Workgroup memory", lines, role, site, box, tooltip=tooltip))


def _kernels(survey: Survey) -> Iterator[tuple[Op, Usage]]:
    outline = survey.outline
    for op in outline.ops:
        if op.regions and op.index in survey.shown and is_gpu_kernel(outline, op):
            yield op, kernel_memory(outline, op).shared


def _using_some(survey: Survey) -> Iterator[tuple[Op, str, Usage]]:
    for op, usage in _kernels(survey):
        if usage.buffers or usage.known:
            symbol = symbol_of(survey.outline, op)
            yield op, f"`@{symbol}`" if symbol else f"the `{op.name}` on line {op.line}", usage
