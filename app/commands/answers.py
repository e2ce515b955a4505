"""The loop over a command's inputs, which prints each answer and keeps going after a failure."""

import json
import sys
from argparse import ArgumentError, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from irlens.app.commands.options import choices_of
from irlens.app.inputs import open_subjects
from irlens.app.subject import Subject
from irlens.core.explain.catalog import VIEWS
from irlens.core.records.explanation import Finding
from irlens.core.records.failures import diagnostic_of
from irlens.core.records.source import Diagnostic
from irlens.core.support.phrasing import counted, shortened
from irlens.passes.reproducer import FLAG, recorded_pipeline
from irlens.passes.runner import input_step

MOST_FAULTS = 3
_MOST_LINES, _LONGEST_LINE = 12, 400  # of a tool's error, which may quote the whole module
_MOST_OPS_RESOLVED = 20_000  # looking for undefined values takes longer than the outline itself


@dataclass(frozen=True)
class Answer:
    """What a command says about one subject. Any error in `diagnostics` makes the exit status 1."""

    data: Mapping[str, Any] = field(default_factory=dict)
    lines: Iterable[str] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    is_open: bool = False  # it could not look at everything, which makes the status 3


def answer_each(names: Sequence[str], arguments: Namespace, answer: Callable[[Subject], Answer]) -> int:
    """Prints the answer for each module of each input, and gives the exit status."""
    failed = is_open = False
    for name in names:
        try:
            subjects = open_subjects(name, choices_of(arguments))
        except Exception as error:
            failed |= report_failure(error, name, arguments)
            continue
        for subject in subjects:
            heading = name if len(subjects) == 1 else f"{name}, module {subject.module}"
            needs_heading = len(names) > 1 or len(subjects) > 1 or arguments.is_one_of_several
            identity = {"file": name, "module": subject.module}
            given = _attempt(answer, subject, arguments)
            failed |= _show(given, identity, arguments.json, heading if needs_heading else "")
            is_open |= given.is_open
    return 1 if failed else 3 if is_open else 0


def report_failure(error: Exception, name: str, arguments: Namespace) -> bool:
    return _show(_failure(diagnostic_of(error).in_file(name)), {"file": name}, arguments.json)


def finding_data(finding: Finding) -> dict[str, Any]:
    marks = [{"line": mark.site.line, "label": mark.label} for mark in finding.marks]
    return {"kind": finding.kind, "sentence": finding.sentence, "marks": marks, "bytes": finding.bytes}


def finding_line(finding: Finding, text_name: str) -> str:
    place = "".join(f":{mark.site.line}:{mark.site.column}" for mark in finding.marks[:1])
    return f"{text_name}{place}: {finding.kind}: {finding.sentence}"


def _attempt(answer: Callable[[Subject], Answer], subject: Subject, arguments: Namespace) -> Answer:
    try:
        _check_device(subject.choices.device)
        subject.timeline  # noqa: B018 (an error in choosing the step has no step to be reported in)
    except Exception as error:
        return _failure(diagnostic_of(error).in_file(subject.file))
    _report_pipeline(subject, arguments.full_errors)
    recorded = _offer_reproducer(subject)
    try:
        given = answer(subject)
        lines = () if arguments.json else list(given.lines)  # making them can fail too
        return replace(
            given,
            data={**given.data, **recorded},
            lines=lines,
            diagnostics=(*given.diagnostics, *_unreported_faults(subject, given)),
        )
    except ArgumentError:
        raise
    except Exception as error:
        cause = diagnostic_of(error)
    if any(cause.file == setting.name for view in VIEWS.values() for setting in view.settings):
        cause = replace(cause, file=getattr(arguments, cause.file, None) or cause.file)  # views get only text
    return _failure(cause.in_file(subject.text_name(subject.index) if cause.line else subject.file))


def _unreported_faults(subject: Subject, given: Answer) -> list[Diagnostic]:
    """What is broken in IR that no pass has read. It may be a fragment, so an undefined value only warns."""
    has_error = any(each.severity == "error" for each in given.diagnostics)
    if has_error or subject.index or not isinstance(subject.source, str):
        return []
    # Compiling the scanner's patterns would add a quarter to the time of listing a log.
    from irlens.core.reading.scanner import outline_of
    from irlens.core.reading.values import faults_of

    outline = outline_of(subject.source)
    faults = outline.faults
    if not faults and len(outline.ops) <= _MOST_OPS_RESOLVED:
        faults = [replace(each, severity="warning") for each in faults_of(outline)]
    return [each.in_file(subject.file) for each in faults[:MOST_FAULTS]]


def _offer_reproducer(subject: Subject) -> dict[str, str]:
    source = subject.source
    if subject.choices.pipeline or not (recorded := isinstance(source, str) and recorded_pipeline(source)):
        return {}
    offer = f"this crash reproducer records the pipeline {recorded!r}; add {FLAG} to replay it"
    print(Diagnostic(offer, file=subject.file, severity="note"), file=sys.stderr)
    return {"reproducer": recorded}


def _check_device(device: str | None) -> None:
    """A mistyped one is an error also where the answer happens not to need it."""
    if device:
        from irlens.core.simulator.device import load_device

        load_device(device)


def _report_pipeline(subject: Subject, in_full: bool) -> None:
    """What the passes that have just run had to say, apart from the error that the answer will give."""
    for step in subject.timeline.steps[subject.start + 1 : subject.index + 1]:
        if said := step.tool_output.rstrip():
            given = subject.text_name(input_step(step.command))
            print(_abridged(said, step.failed and not in_full).replace("<stdin>", given), file=sys.stderr)
        for diagnostic in subject.diagnostics(step):
            if diagnostic.severity == "note":
                print(diagnostic, file=sys.stderr)


def _abridged(said: str, may_cut: bool) -> str:
    lines = said.split("\n")
    first = [shortened(line, _LONGEST_LINE) for line in lines[:_MOST_LINES]]
    if not may_cut or first == lines:
        return said
    return "\n".join([*first, f"… add --full-errors to see all of its {counted(len(lines), 'line')}"])


def _failure(cause: Diagnostic) -> Answer:
    return Answer({"error": str(cause)}, (), (cause,))


def _show(answer: Answer, identity: Mapping[str, Any], as_json: bool, heading: str = "") -> bool:
    if as_json:
        print(json.dumps({**identity, **answer.data}))
    elif lines := list(answer.lines):
        print("\n".join([f"// ----- {heading}", *lines] if heading else lines), flush=True)
    for diagnostic in answer.diagnostics:
        print(diagnostic, file=sys.stderr)
    return any(diagnostic.severity == "error" for diagnostic in answer.diagnostics)
