"""What commands share: their options, and the loop over inputs that keeps going after a failure."""

import json
import sys
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from irlens.app.failures import diagnostic_of
from irlens.app.subject import Choices, Subject
from irlens.core.analyses.catalog import VIEWS, View
from irlens.core.records.explanation import Finding
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.runner import DEFAULT_TIMEOUT, Engine

INPUT_HELP = "an IR file, a dump log, a dump folder, a saved session, or - for standard input"


class _NoPipeline(tuple[PassSpec, ...]):
    """No `-p` at all, which unlike `-p ''` leaves a session its own."""


class _AddPasses(Action):
    """A second `-p` goes on from the first."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, passes: Any, option: Any = None) -> None:
        namespace.pipeline = (*namespace.pipeline, *passes)


class _UsualTimeout(float):
    """No `--timeout` at all."""


@dataclass(frozen=True)
class Answer:
    """What a command says about one subject. Any error in `diagnostics` makes the exit status 1."""

    data: Mapping[str, Any] = field(default_factory=dict)
    lines: Iterable[str] = ()
    diagnostics: tuple[Diagnostic, ...] = ()


def add_common_options(parser: ArgumentParser, *, with_json: bool = True) -> None:
    add = parser.add_argument
    add(
        "-p",
        "--pipeline",
        "--pass-pipeline",
        action=_AddPasses,
        type=pipeline_argument,
        default=_NoPipeline(),
        help="passes, spelled as for mlir-opt: a,b{x=1,2}",
    )
    add("--tool", metavar="PATH", help="run the pipeline with this *-opt program")
    add(
        "--timeout",
        type=_seconds,
        default=_UsualTimeout(DEFAULT_TIMEOUT),
        metavar="SECONDS",
        help="for each tool run",
    )
    add("--step", type=int, metavar="N", help="the step to use (default: the last; 0 is the input)")
    add("--function", metavar="NAME", help="only this function")
    add("--device", metavar="NAME|FILE.toml", help="the simulated device (default: wormhole)")
    parser.set_defaults(session=None, is_one_of_several=False)
    if with_json:
        add("--json", action="store_true", help="print one JSON object for each module")


def is_given(arguments: Namespace, option: str) -> bool:
    return not isinstance(getattr(arguments, option), _NoPipeline | _UsualTimeout | None)


def add_view_settings(parser: ArgumentParser) -> None:
    for view in VIEWS.values():
        for setting in view.settings:
            parser.add_argument(f"--{setting.name}", metavar="FILE", help=f"for {view.name}: {setting.help}")


def view_settings(view: View, arguments: Namespace) -> tuple[tuple[str, str], ...]:
    from irlens.core.reading.files import read_text

    files = {setting.name: getattr(arguments, setting.name) for setting in view.settings}
    stored = arguments.session.settings if arguments.session else {}
    texts = {name: read_text(file) if file else stored.get(name) for name, file in files.items()}
    return tuple((name, text) for name, text in texts.items() if text is not None)


def choices_of(arguments: Namespace) -> Choices:
    engine = Engine(arguments.tool or None, float(arguments.timeout))
    return Choices(tuple(arguments.pipeline), engine, arguments.step, arguments.function, arguments.device)


def usage_error(message: str) -> ArgumentError:
    """Raise it for exit status 2."""
    return ArgumentError(None, message)


def answer_each(names: Iterable[str], arguments: Namespace, answer: Callable[[Subject], Answer]) -> int:
    """Prints the answer for each module of each input, and gives the exit status."""
    # The window takes its options from this module too, and has to appear before any reader is loaded.
    from irlens.app.inputs import open_subjects

    names, as_json, failed = list(names), getattr(arguments, "json", False), False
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
            failed |= _show(
                _attempt(answer, subject, arguments), identity, as_json, heading if needs_heading else ""
            )
    return int(failed)


def report_failure(error: Exception, name: str, arguments: Namespace) -> bool:
    return _show(
        _failure(diagnostic_of(error).in_file(name)), {"file": name}, getattr(arguments, "json", False)
    )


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
    _report_pipeline(subject)
    try:
        given = answer(subject)
        lines = () if getattr(arguments, "json", False) else list(given.lines)  # making them can fail too
        return replace(given, lines=lines)
    except ArgumentError:
        raise
    except Exception as error:
        cause = diagnostic_of(error)
    if any(cause.file == setting.name for view in VIEWS.values() for setting in view.settings):
        cause = replace(cause, file=getattr(arguments, cause.file, None) or cause.file)  # views get only text
    return _failure(cause.in_file(subject.text_name(subject.index) if cause.line else subject.file))


def _check_device(device: str | None) -> None:
    """A mistyped one is an error also where the answer happens not to need it."""
    if device:
        from irlens.core.simulator.device import load_device

        load_device(device)


def _report_pipeline(subject: Subject) -> None:
    """What the passes that have just run had to say, apart from the error that the answer will give."""
    for step in subject.timeline.steps[subject.start + 1 : subject.index + 1]:
        if step.tool_output:
            print(
                step.tool_output.replace("<stdin>", subject.text_name(step.index - 1)).rstrip(),
                file=sys.stderr,
            )
        for diagnostic in subject.diagnostics(step):
            if diagnostic.severity == "note":
                print(diagnostic, file=sys.stderr)


def _failure(cause: Diagnostic) -> Answer:
    return Answer({"error": str(cause)}, (), (cause,))


def _show(answer: Answer, identity: Mapping[str, Any], as_json: bool, heading: str = "") -> bool:
    if as_json:
        print(json.dumps({**identity, **answer.data}))
    elif lines := list(answer.lines):
        print("\n".join([f"// ----- {heading}", *lines] if heading else lines))
    for diagnostic in answer.diagnostics:
        print(diagnostic, file=sys.stderr)
    return any(diagnostic.severity == "error" for diagnostic in answer.diagnostics)


def pipeline_argument(text: str) -> tuple[PassSpec, ...]:
    try:
        return parse_pipeline(text)
    except InputError as error:
        raise ArgumentTypeError(f"at column {error.diagnostic.column}, {error.diagnostic.message}") from None


def _seconds(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds <= 1e6:
        raise ArgumentTypeError("it has to be above 0 and at most 1000000")
    return seconds
