"""Each copy and each refused operand as one case to explain, the costliest first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from irlens.core.bufferization.view.cost import Cost
from irlens.core.bufferization.view.memory import Copy
from irlens.core.bufferization.view.origins import LATER
from irlens.core.bufferization.view.remedies import NO_REMEDY, Remedy
from irlens.core.bufferization.view.survey import Survey
from irlens.core.bufferization.view.tensors import Operand
from irlens.core.ir.bufferizable.model import UNKNOWN, model_of
from irlens.core.records.bufferization import CopyCause, Decision
from irlens.core.records.diagram import Role
from irlens.core.records.source import Site, line_of

OUTCOME_ROLES = {
    "in place": Role.GOOD,
    "copy": Role.BAD,
    "new buffer": Role.WARNING,
    "out of place": Role.OPAQUE,
}
_HEADINGS = {"copy": "Copy", "new buffer": "New buffer, no copy", "out of place": "Out of place"}


@dataclass(frozen=True, slots=True)
class Part:
    """An op's part in a case. Once the text is bufferized, `line` is still that of the text before."""

    label: str
    op: str
    text: str
    line: int | None
    site: Site | None


@dataclass(frozen=True, slots=True)
class Case:
    kind: str
    outcome: str  # a key of OUTCOME_ROLES
    role: Role
    site: Site
    reason: str
    cost: Cost
    parts: tuple[Part, ...] = ()  # definition, write and read; or the first two; or only the op itself
    is_past: bool = False  # the copy is in the text, and its cause is in an earlier one
    next_iteration: bool = False
    is_assumed: bool = False  # it rests on an op of which nothing is known
    remedy: Remedy = NO_REMEDY

    @property
    def heading(self) -> str:
        return _HEADINGS[self.outcome] + " (assumed)" * self.is_assumed

    @property
    def sentence(self) -> str:
        return f"{self.reason} {self.heading}: {self.cost}. {self.remedy.sentence}".rstrip()


def cases_of(survey: Survey) -> list[Case]:
    """What is sure comes before what is assumed, and copies before mere allocations."""
    tensors, remedy = survey.tensors, survey.remedies.of
    cases = [_refusal(survey, each, each.cost) for each in tensors.operands if each.cost]
    cases += (
        Case("copy", "copy", Role.MEMORY, each.site, each.reason, each.cost, remedy=remedy(each.cause))
        for each in tensors.own_copies
    )
    cases += (_copy(survey, each) for each in survey.memory.copies)
    order = list(OUTCOME_ROLES)
    return sorted(
        cases, key=lambda case: (case.is_assumed, order.index(case.outcome), -case.cost.weight, case.site.op)
    )


def _refusal(survey: Survey, operand: Operand, cost: Cost) -> Case:
    decision, outcome = operand.decision, operand.outcome
    uses = (decision.use, *((decision.conflict.write, decision.conflict.read) if decision.conflict else ()))
    sites = [use.site for use in uses if use.assumed]
    if decision.culprit and decision.cause == "not writable":
        sites.append(decision.culprit.site)
    ops = (survey.program.op_at(site.op) for site in sites if site)
    return Case(
        str(decision.cause),
        outcome,
        OUTCOME_ROLES[outcome],
        operand.site,
        decision.reason,
        cost,
        tuple(_parts(decision, lambda site: site)),
        next_iteration=bool(decision.conflict and decision.conflict.loop),
        is_assumed=any(op and model_of(op, survey.options) is UNKNOWN for op in ops),
        remedy=survey.remedies.of(CopyCause(operand.site, "", decision)) if outcome == "copy" else NO_REMEDY,
    )


def _copy(survey: Survey, copy: Copy) -> Case:
    name, origin = survey.outline.ops[copy.site.op].name, survey.origins.get(copy.site.op)
    plain = f"`{name}` copies `{survey.name(copy.source)}` to `{survey.name(copy.target)}`"
    if copy.is_idle:
        plain += ", which are the same elements"
    case = Case("copy", "copy", Role.MEMORY, copy.site, f"{plain}.", copy.cost)
    if origin is None:
        return case
    maker = f"`{origin.made_by}`" if origin.made_by != LATER else "a pass after bufferization"
    if origin.cause is None:
        doubt = ", for a reason that is not known" * (origin.inferred and not copy.is_idle)
        return replace(case, reason=f"{plain}; {'probably ' * origin.guessed}{maker} added it{doubt}.")
    lead = f"{'Probably because, before' if origin.guessed else 'Before'} bufferization,"
    if origin.inferred:
        given = f"the IR that {maker} was given" + f" (step {origin.step})" * (origin.step is not None)
        lead = f"Inferred{', loosely,' * origin.guessed} from {given}:"
    case = replace(case, reason=f"{lead} {origin.cause.reason}", is_past=True, remedy=Remedy(origin.remedy))
    if not (decision := origin.cause.decision):
        return case
    in_loop = bool(decision.conflict and decision.conflict.loop)
    parts = tuple(_parts(decision, origin.place))
    return replace(case, kind=str(decision.cause), role=Role.BAD, parts=parts, next_iteration=in_loop)


def _parts(decision: Decision, place: Callable[[Site | None], Site | None]) -> Iterator[Part]:
    def part(label: str, op: str, text: str, site: Site | None) -> Part:
        return Part(label, op, text, line_of(site), place(site))

    conflict, use = decision.conflict, decision.use
    if source := conflict.definition if conflict else decision.culprit:
        verb = "receives" if source.is_argument else "defines"
        yield part("definition", source.op, f"{verb} {source.name}", source.site)
    if conflict:
        write, read = conflict.write, conflict.read
        verb = "may write" if write.assumed else "writes"
        yield part("write", write.op, f"{verb} {write.value.name} (operand {write.operand})", write.site)
        verb = "may read" if read.assumed else "reads"
        yield part("read", read.op, f"{verb} {read.value.name} (operand {read.operand})", read.site)
    else:
        label, verb = ("write", "writes") if decision.writes else ("use", "passes on")
        yield part(label, use.op, f"{verb} {use.value.name} (operand {use.operand})", use.site)
