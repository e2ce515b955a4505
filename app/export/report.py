"""`irlens export report`."""

from argparse import Namespace

from irlens.app.commands.costing import costs_of
from irlens.app.commands.options import view_settings
from irlens.app.report.content import Report, report_command
from irlens.app.report.page import report_html
from irlens.app.report.parts import device_part, step_diffs, view_parts
from irlens.app.subject import Subject
from irlens.core.explain.catalog import VIEWS
from irlens.core.reading.writing import write_atomically
from irlens.core.records.layout import Focus
from irlens.core.records.source import Diagnostic
from irlens.passes.pipeline import format_pipeline


def write_report(subject: Subject, arguments: Namespace) -> tuple[Diagnostic, ...]:
    """A pipeline that fails still gets its report, with the views of the last step that worked."""
    timeline, failure = subject.timeline, subject.failure
    shown = subject.at_step(subject.index - 1) if failure else subject
    session = arguments.session
    requests = {x: shown.request(view_settings(VIEWS[x], arguments)) for x in arguments.views or VIEWS}
    focus = Focus(layer=arguments.layer, figure=arguments.colour_by)
    inputs = arguments.arrays or (session.arrays.inputs if session else ())
    report = Report(
        subject.file,
        _command(subject.file, arguments.given),
        format_pipeline(subject.choices.pipeline),
        tuple(timeline.steps),
        tuple(costs_of(subject)),
        tuple(step_diffs(timeline)),
        tuple(view_parts(requests, dict.fromkeys(arguments.views or ["dataflow"], focus))),
        arguments.notes or (session.notes if session else ""),
        shown.index,
        device=device_part(shown.request(()), inputs),
    )
    write_atomically(arguments.output, report_html(report))
    return subject.errors


def _command(file: str, arguments: Namespace) -> str:
    """From the options as they were typed: a session brings the rest again."""
    settings = [setting.name for view in VIEWS.values() for setting in view.settings]
    options = [
        ("-p", format_pipeline(arguments.pipeline or ()) or None),
        *(
            (f"--{name}", getattr(arguments, name))
            for name in ("tool", "step", "function", "device", "layer", *settings)
        ),
        ("--run-reproducer", arguments.run_reproducer or None),
        *(("--input", path) for path in arguments.arrays),
        ("--colour-by", arguments.colour_by),
        *(("--view", name) for name in arguments.views or ()),
    ]
    return report_command(file, options)
