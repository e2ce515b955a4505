"""What is worth saying about a module's devices, a sentence each."""

from collections.abc import Iterator

from xdsl.ir import Operation

from irlens.core.iree.needs import Need
from irlens.core.iree.view.devices import wording
from irlens.core.iree.view.devices.survey import Stage, Status, Survey
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.records.source import Site

_MOST_MARKS = 8


def findings_of(survey: Survey, needs: list[Need]) -> Iterator[Finding]:
    for problem in survey.problems:
        yield Finding("error", Role.BAD, problem.message, _marks(survey, (problem.op, "")))
    if survey.fault and not survey.problems:
        yield _failure(survey)
    for device in survey.inventory.devices.values():
        if (fallback := survey.fallback_taken(device)) and device.choices[0].kind != "fallback":
            sentence = (
                f"`@{device.name}` does not find {device.choices[0]} and falls back to `@{fallback}`, "
                f"which is {survey.physical(fallback)}."
            )
            marks = _marks(survey, (device.op, "device"), (survey.inventory.devices[fallback].op, "fallback"))
            yield Finding("fallback", Role.WARNING, sentence, marks)
    for need in needs:
        if survey.outcome(need).creation:
            yield _loaded(survey, need)
    for note in survey.start_up.skipped:
        yield Finding("not run", Role.MUTED, note.message, (Mark(Site(-1, note.line, note.column)),))


def _failure(survey: Survey) -> Finding:
    assert survey.fault is not None
    sentence = survey.start_up.failure or survey.fault.message
    marks: tuple[Mark, ...] = (Mark(survey.fault.site),) if survey.fault.site else ()
    for need in survey.needs:
        if survey.outcome(need).status is Status.FAILED:
            reasons = "; ".join(wording.rejections(survey, need, quote="`")) or "it has no variants"
            sentence += f". It is {survey.physical(need.device)}: {reasons}."
            marks += _need_marks(survey, need)
    return Finding("start-up fails", Role.BAD, sentence, marks)


def _loaded(survey: Survey, need: Need) -> Finding:
    outcome = survey.outcome(need)
    assert outcome.creation is not None
    would = survey.stage is Stage.LOOKUPS
    if outcome.status is Status.SHARED:
        sentence = (
            f"`@{need.device}` {'would share' if would else 'shares'} `@{need.executable}` with "
            f"`@{outcome.shared_with}`, since both are {outcome.creation.device}."
        )
    else:
        constants = wording.constants(survey, outcome.creation)
        rejections = wording.rejections(survey, need, quote="`")
        noun = "constant" if len(outcome.creation.constants) == 1 else "constants"
        sentence = (
            f"`@{need.device}` {'would create' if would else 'creates'} `@{need.executable}` from "
            f"`@{outcome.creation.variant}`{constants and f' with the {noun} {constants}'}"
            f"{' (' + '; '.join(rejections) + ')' if rejections else ''}."
        )
        if not need.uses and need.on_behalf_of:
            others = wording.symbols(need.on_behalf_of)
            sentence += f" It does so only in case `{others}` should fall back to it."
    role = wording.STATUS_ROLES[outcome.status]
    return Finding(outcome.status.value, role, sentence, _need_marks(survey, need))


def _need_marks(survey: Survey, need: Need) -> tuple[Mark, ...]:
    cache = survey.inventory.executable_globals.get(need.cache)
    uses = [(use, "use") for use in need.uses[:_MOST_MARKS]]
    return _marks(survey, (cache, "cache"), *uses, (survey.inventory.devices[need.device].op, "device"))


def _marks(survey: Survey, *ops: tuple[Operation | None, str]) -> tuple[Mark, ...]:
    return tuple(Mark(site, label) for op, label in ops if (site := survey.site(op)))
