"""How the Dispatches view words a dispatch and a boundary."""

import re
from collections.abc import Iterator
from dataclasses import replace

from irlens.core.iree.dispatches.kernels import Dispatch
from irlens.core.iree.dispatches.reasons import LEGAL, NOT_KNOWN, NOT_WORTH_IT, Boundary
from irlens.core.iree.dispatches.survey import Survey, survey_of
from irlens.core.iree.dispatches.tile_sizes import tile_lines
from irlens.core.reading.kernel_findings import WORKGROUP_MEMORY, usage_finding
from irlens.core.reading.layers.hierarchy import drawn_in_layers, layers_of
from irlens.core.reading.logs.phases import end_of_flow
from irlens.core.records.diagram import Role
from irlens.core.records.dispatches import DispatchRow
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.steps import Timeline
from irlens.core.support.phrasing import at_most, counted, format_bytes, format_shape

ROLES = {LEGAL: Role.GOOD, NOT_WORTH_IT: Role.WARNING, NOT_KNOWN: Role.MUTED}
INFERRED = "A compiler does not record why it keeps two dispatches apart, so the reasons are inferred."
NOTHING = (
    "There are no dispatches here. IREE forms them in iree-dispatch-creation-form-dispatch-regions; "
    "choose that step or a later one, or the output of iree-compile --compile-to=flow."
)

_NAMED_AFTER = re.compile(r"_dispatch_\d+_(.+)")
_LASTING = ("layer", "shape", "iterations", "bytes_in", "bytes_out")
_MOST_WORDS, CARD_WORDS = 16, 6


def ops_in_words(dispatch: Dispatch, most: int = _MOST_WORDS) -> str:
    """Such as `conv, relu`."""
    if dispatch.is_copy:
        return "copy"
    if dispatch.is_lowered:
        count = "lowered to " * bool(dispatch.executable) + counted(len(dispatch.inside), "op")
        return count if dispatch.has_body else "no body here"
    words = [each.word for each in dispatch.work if each.op.name != "linalg.fill"] or ["fill"]
    return ", ".join(at_most(most, ", ".join(words).split(", ")))


def title_of(dispatch: Dispatch) -> str:
    """Its name without the function's, and without the sizes that IREE adds."""
    rest = _NAMED_AFTER.search(dispatch.name)
    kind = re.split(r"_[\dD]", rest[1])[0].replace("_", " ") if rest else ""
    return f"{dispatch.short_name} {kind}".strip()


def shapes(dispatch: Dispatch, written: bool) -> list[str]:
    types = (port.type for port in dispatch.ports or () if (port.writes if written else port.reads))
    return [f"{format_shape(each.shape or ())} {each.element}".strip() if each else "?" for each in types]


def layer_of(survey: Survey, dispatch: Dispatch) -> str:
    """That of its first launch. Once launches are recorded in command buffers, the layers are gone."""
    first = next(iter(survey.launches_of[dispatch]), None)
    if first is None or first.op.parent is None or first.op.parent.dialect == "stream":
        return ""
    layers = layers_of(survey.outline)
    found = layers.vertex_of(first.op.index)
    around = found[0].around(found[1]) if found and found[0] in drawn_in_layers(layers) else []
    return around[-1].path if around else ""


def rows_of(survey: Survey, log_step: tuple[Timeline, int] | None = None) -> list[DispatchRow]:
    """Lowering loses a dispatch's layer and size, which a log still has at the end of flow."""
    rows = [_row(survey, dispatch) for dispatch in survey.dispatches]
    flow = end_of_flow(log_step[0].steps) if log_step and rows else None
    if log_step is None or flow is None or flow >= log_step[1]:
        return rows
    earlier = {row.name: row for row in rows_of(survey_of(log_step[0].text(flow)))}
    return [_completed(row, earlier.get(row.name, row)) for row in rows]


def _completed(row: DispatchRow, earlier: DispatchRow) -> DispatchRow:
    lost = [name for name in _LASTING if getattr(row, name) in (None, "")]
    return replace(row, **{name: getattr(earlier, name) for name in lost})


def _row(survey: Survey, dispatch: Dispatch) -> DispatchRow:
    outline, memory, usages = survey.outline, dispatch.memory, dispatch.usages
    ops = {kind.capitalize(): usage.buffers[0].op for kind, usage in usages.items() if usage.buffers}
    ops |= {"Tile sizes": dispatch.tiling[0]}
    ops |= dict.fromkeys(("Iterations", "Ops"), dispatch.root.op) if dispatch.root else {}
    ops |= {"Launches": launches[0].op} if (launches := survey.launches_of[dispatch]) else {}
    return DispatchRow(
        dispatch.name,
        dispatch.is_exported,
        outline.site(dispatch.op),
        dispatch.op.index + len(dispatch.inside),
        tuple(outline.site(each.op) for each in launches),
        ops_in_words(dispatch),
        ", ".join(at_most(3, shapes(dispatch, written=True))),
        layer_of(survey, dispatch),
        dispatch.iterations,
        dispatch.bytes(written=False),
        dispatch.bytes(written=True),
        "; ".join(tile_lines(dispatch.tiling[1])),
        memory.stack.total if memory else None,
        memory.shared.total if memory else None,
        any(usage.fits is False for usage in usages.values()),
        {title: outline.site(op) for title, op in ops.items()},
    )


def summary(survey: Survey) -> str:
    words = f"{counted(len(survey.dispatches), 'dispatch', 'dispatches')}"
    words += f", launched {counted(len(survey.launches), 'time')}" * bool(survey.launches)
    tensors = {
        (each.crossing.producer, each.crossing.written): each.crossing.bytes for each in survey.boundaries
    }
    if any(tensors.values()):
        at_least = "at least " * (None in tensors.values())
        words += f"; {at_least}{format_bytes(sum(filter(None, tensors.values())))} cross between them"
    if len(survey.launches) > 1 and (untraced := sum(not each.is_traced for each in survey.launches)):
        words += f". What feeds {counted(untraced, 'launch', 'launches')} is not known at this step"
    return f"{words}. {INFERRED * bool(tensors)}".strip()


def boundary_finding(survey: Survey, boundary: Boundary) -> Finding:
    crossing = boundary.crossing
    ends = {"consumer": crossing.consumer, "producer": crossing.producer}
    names = " → ".join(f"`{each.dispatch.short_name}`" for each in (crossing.producer, crossing.consumer))
    marks = tuple(Mark(survey.outline.site(launch.op), label) for label, launch in ends.items())
    size = format_bytes(crossing.bytes) if crossing.bytes is not None else "a dynamic number of bytes"
    sentence = f"{names} are apart, and {size} cross. {boundary.reason}"
    return Finding(boundary.verdict, ROLES[boundary.verdict], sentence, marks, crossing.bytes)


def memory_findings(survey: Survey) -> Iterator[Finding]:
    for dispatch in survey.dispatches:
        for kind, usage in reversed(dispatch.usages.items()):
            words = WORKGROUP_MEMORY if kind == "shared" else kind
            yield usage_finding(survey.outline, dispatch.op, f"`{dispatch.name}`", words, usage)
