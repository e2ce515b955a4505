"""The inspector's rows on the buffers of one op."""

from collections.abc import Iterable, Iterator
from itertools import islice

from xdsl.ir import Operation, SSAValue

from irlens.core.bufferization.view import wording
from irlens.core.bufferization.view.cases import OUTCOME_ROLES, cases_of
from irlens.core.bufferization.view.survey import Survey, survey_of
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Link, Row, Section

_MOST_LINKS, _MOST_ROWS = 12, 40


def describe(request: ViewRequest, op_index: int) -> Iterator[Section]:
    survey = survey_of(request)
    if (op := survey.program.op_at(op_index)) and op_index in survey.shown:
        rows = (*_cases(survey, op_index), *_tensors(survey, op, op_index), *_memrefs(survey, op))
        yield Section("Buffers", rows[:_MOST_ROWS])


def _cases(survey: Survey, index: int) -> Iterator[Row]:
    for case in cases_of(survey):
        if case.site.op == index:
            links = (
                Link(f"{part.label}: {part.op}, line {part.site.line}", part.site)
                for part in case.parts
                if part.site
            )
            words = tuple(each.replace("`", "") for each in (case.reason, case.remedy.sentence) if each)
            yield Row(case.outcome, str(case.cost), words, tuple(links), case.role)


def _tensors(survey: Survey, op: Operation, index: int) -> Iterator[Row]:
    tensors = survey.tensors
    if function := tensors.functions.get(survey.outline.site(survey.outline.ops[index])):
        if function.arguments and (assumed := wording.assumption(function)):
            yield Row("assumed", f"It {assumed}.", role=Role.OPAQUE)
        yield from (Row(each.name, wording.argument_effects(each)) for each in function.arguments)
    for operand in tensors.operands:
        if operand.op is op:
            role = OUTCOME_ROLES[operand.outcome] if operand.decision.writes or operand.cost else Role.PLAIN
            yield Row(survey.name(operand.value), f"{wording.access(operand)}; {operand.outcome}", role=role)
    for shared in tensors.buffers:
        for result in (each for each in op.results if each in shared.values):
            links = _links(survey, (each for each in shared.values if each is not result))
            text = "shares its buffer with" if links else "has its own buffer"
            yield Row(survey.name(result), text, links=links)


def _memrefs(survey: Survey, op: Operation) -> Iterator[Row]:
    arguments = (each for region in op.regions for block in islice(region.blocks, 1) for each in block.args)
    for value in dict.fromkeys((*op.results, *arguments, *op.operands)):
        storages = survey.memory.behind.get(value, [])
        if storages and storages[0].value is value:
            storage = storages[0]
            text = f"{storage.kind}, {wording.storage_size(storage)}"
            ends = (Link(f"freed on line {site.line}", site) for site in storage.frees[:_MOST_LINKS])
            yield Row(survey.name(value), text, (wording.lifetime(storage),), tuple(ends))
        elif storages:
            text = "a view of" if len(storages) == 1 else "one of"
            yield Row(survey.name(value), text, links=_links(survey, (each.value for each in storages)))


def _links(survey: Survey, values: Iterable[SSAValue]) -> tuple[Link, ...]:
    sites = ((value, survey.site(value)) for value in islice(values, _MOST_LINKS))
    return tuple(Link(f"{survey.name(value)}, line {site.line}", site) for value, site in sites if site)
