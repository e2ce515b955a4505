"""The costs of a subject's steps, for the commands that show them."""

from irlens.app.subject import Subject
from irlens.core.costs.series import timeline_costs
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import functions
from irlens.core.records.costs import Costs
from irlens.core.records.source import InputError


def check_choices(subject: Subject) -> None:
    """A wrong function or a broken file is an error, where measuring would only say "unknown"."""
    choices = subject.choices
    if isinstance(subject.source, str):
        outline = outline_of(subject.source)
        for fault in outline.faults[:1]:
            raise InputError.of(fault.in_file(subject.file))
        if not choices.pipeline:
            functions(outline, choices.function)
    if choices.function and not any(
        choices.function.lstrip("@") in subject.timeline.text(step.index)
        for step in subject.timeline.steps
        if step.changed or not step.index
    ):
        functions(outline_of(subject.timeline.text(subject.index)), choices.function)


def costs_of(subject: Subject) -> list[Costs]:
    check_choices(subject)
    run = subject.timeline
    return list(timeline_costs(run, subject.choices.function, run.device, run.passes_after(run.start)))
