"""The Buffers view."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from irlens.core.bufferization.view import wording
from irlens.core.bufferization.view.cases import Case, cases_of
from irlens.core.bufferization.view.cost import format_sum
from irlens.core.bufferization.view.data import data_of
from irlens.core.bufferization.view.kernels import draw_kernels, kernel_findings
from irlens.core.bufferization.view.memory_picture import draw_memory
from irlens.core.bufferization.view.remedies import unused_results
from irlens.core.bufferization.view.sketch import Sketch
from irlens.core.bufferization.view.summary_picture import draw_calls, draw_cases
from irlens.core.bufferization.view.survey import Survey, survey_of
from irlens.core.bufferization.view.tensor_picture import TensorPainter
from irlens.core.reading.memory_spaces import WORKGROUP
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import symbol_of
from irlens.core.records.diagram import AddPass, Diagram, Role
from irlens.core.records.explanation import Explanation, Finding, Mark, ViewRequest
from irlens.core.records.source import Site
from irlens.core.records.steps import BUFFERIZE
from irlens.core.support.phrasing import counted

_LEGEND = (
    (Role.BAD, "forced copy, or over a limit"),
    (Role.WARNING, "new buffer, no copy"),
    (Role.GOOD, "written in place"),
    (Role.MEMORY, "copy or empty tensor"),
    (Role.BOUNDARY, "argument or result"),
    (Role.COMPUTE, "computes"),
    (Role.VIEW, "slice, reshape or cast"),
    (Role.OPAQUE, "assumed to read and write"),
    (Role.MUTED, "only read"),
)
_EMPTY = (
    "There are no tensors or memrefs here. Choose a step before they are lowered away, or another function."
)


def explain(request: ViewRequest) -> Explanation:
    survey = survey_of(request)
    cases = cases_of(survey)
    findings = (
        *_errors(survey),
        *kernel_findings(survey),
        *map(_finding, cases),
        *unused_results(survey.program, survey.tensors),
        *_unanalysed(survey),
        *_unfreed(survey),
    )
    lines = (_EMPTY,) if _is_empty(survey) else (*_listing(survey), _note(survey, cases))
    return Explanation(data_of(survey), lines, findings)


def draw(request: ViewRequest) -> Diagram:
    survey = survey_of(replace(request, in_sight=None))  # the one that `explain` has made
    if _is_empty(survey):
        return Diagram("Buffers", empty=_EMPTY)
    cases, sketch = cases_of(survey), Sketch(survey, request.in_sight)
    left_out = draw_cases(sketch, cases)
    draw_kernels(sketch)
    draw_calls(sketch)
    draw_memory(sketch, cases)
    TensorPainter(sketch).draw()
    notes = [_note(survey, cases), *(each.sentence.replace("`", "") for each in _errors(survey))][:2]
    if left_out:
        notes.append(f"The findings explain {left_out:,} more.")
    boxes = tuple(sorted(sketch.boxes.values(), key=lambda box: box.site.op if box.site else -1))
    nodes, edges = tuple(sketch.nodes.values()), tuple(sketch.edges.values())
    return Diagram("Buffers", nodes, boxes, edges, _LEGEND, note=" ".join(notes))


def _is_empty(survey: Survey) -> bool:
    return not (survey.tensors.buffers or survey.tensors.operands or survey.memory.storages)


def _note(survey: Survey, cases: list[Case]) -> str:
    return f"{wording.summary(survey, cases)} {wording.basis(survey)}".strip()


def _finding(case: Case) -> Finding:
    marks = [Mark(part.site, part.label) for part in case.parts if part.site]
    marks.sort(key=lambda mark: mark.label != "write")
    if case.is_past or all(mark.site != case.site for mark in marks):
        marks.insert(0, Mark(case.site, case.outcome))
    return Finding(
        case.kind, case.role, case.sentence, tuple(marks), case.cost.total.most, case.remedy.action
    )


def _errors(survey: Survey) -> Iterator[Finding]:
    """The rewrite's objections count only if the pipeline is going to ask for it."""
    tensors = survey.tensors
    for error in filter(None, (*tensors.errors, tensors.rewrite_error if survey.spec else None)):
        op = next((op.index for op in survey.outline.ops if op.line == error.line), -1)
        marks = (Mark(Site(op, error.line, error.column)),) if error.line else ()
        name = survey.spec.name if survey.spec else BUFFERIZE
        yield Finding("would fail", Role.BAD, f"`{name}` would fail here: {error.message}.", marks)


def _unanalysed(survey: Survey) -> Iterator[Finding]:
    for site, function in survey.tensors.shown_functions.items():
        is_assumed = function.arguments and function.assumed in ("declaration", "recursive")
        if is_assumed or not function.analysed:
            sentence = f"`@{function.name}` {wording.assumption(function)}."
            kind = "assumed" if is_assumed else "not analysed"
            yield Finding(kind, Role.OPAQUE, sentence, (Mark(site, "function"),))


def _unfreed(survey: Survey) -> Iterator[Finding]:
    """One for each function. A buffer that an unknown op sees may be freed there."""
    heap = (each for each in survey.memory.storages if each.kind == "heap" and each.space != WORKGROUP)
    kept = [
        each for each in heap if not (each.frees or each.returns or any(use.assumed for use in each.touches))
    ]
    for _, group in groupby(kept, lambda each: survey.function_at(each.site)):
        storages = list(group)
        one = len(storages) == 1
        subject = f"`{survey.name(storages[0].value)}`" if one else counted(len(storages), "allocation")
        size = format_sum([each.cost.total for each in storages])
        yield Finding(
            "not freed",
            Role.MUTED,
            f"{subject} ({size}) {'is' if one else 'are'} neither freed nor returned.",
            tuple(Mark(each.site, "allocation") for each in storages),
            action=AddPass("buffer-deallocation", "Free them after their last use"),
        )


def _listing(survey: Survey) -> Iterator[str]:
    """Function by function: arguments, buffers, then operands."""
    rows: dict[Op | None, list[str]] = {}

    def add(site: Site | None, text: str) -> None:
        rows.setdefault(survey.function_at(site), []).append(f"  {text}")

    for site, function in survey.tensors.shown_functions.items():
        for argument in function.arguments:
            add(site, f"argument {argument.name}: {wording.argument_effects(argument)}")
        if callees := dict.fromkeys(f"@{call.callee}" for call in function.calls):
            add(site, f"calls {', '.join(callees)}")
    for shared in survey.tensors.buffers:
        names = " ".join(map(survey.name, shared.values))
        add(survey.site(shared.values[0]), f"buffer ({wording.buffer_facts(shared)}): {names}")
    for site, operands in groupby(survey.tensors.operands, lambda each: each.site):
        uses = (
            f"{survey.name(each.value)} {wording.access(each)}"
            + (f" ({each.outcome})" if each.decision.writes or each.cost else "")
            for each in operands
        )
        add(site, f"line {site.line}, {survey.outline.ops[site.op].name}: {', '.join(uses)}")
    for storage in survey.memory.storages:
        views = f"; views {' '.join(map(survey.name, storage.views))}" if storage.views else ""
        name = f"{survey.name(storage.value)} ({storage.kind}, {wording.storage_size(storage)})"
        add(storage.site, f"line {storage.site.line}, {name}: {wording.lifetime(storage)}{views}")
    for op in sorted(rows, key=lambda op: op.index if op else -1):
        yield f"@{symbol_of(survey.outline, op) or ''}" if op else "module"
        yield from rows[op]
