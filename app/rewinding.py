"""A subject at another of its steps."""

from dataclasses import replace

from irlens.app.subject import Subject


def at_step(subject: Subject, index: int) -> Subject:
    if isinstance(subject.source, str):
        return replace(subject, choices=replace(subject.choices, step=index))
    # On a log, the chosen step is where the pipeline starts.
    if not subject.passes or index <= subject.start:
        return replace(subject, choices=replace(subject.choices, step=index, pipeline=()))
    done = tuple(step.spec for step in subject.timeline.steps[subject.start + 1 : index + 1] if step.spec)
    return replace(subject, choices=replace(subject.choices, pipeline=done))
