"""The table of what `irlens export` can write. Qt is imported late, once it is known to load."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from irlens.app.commands.options import inputs_of, view_settings
from irlens.app.subject import Subject
from irlens.core.explain.catalog import VIEWS, View
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.writing import write_atomically
from irlens.core.records.diagram import without_actions
from irlens.core.records.layout import Focus
from irlens.core.records.source import Diagnostic, InputError

if TYPE_CHECKING:
    from irlens.core.records.trace import Run
    from irlens.views.export.picture import Picture

Drawn = tuple["Picture", tuple[Diagnostic, ...]]


@dataclass(frozen=True)
class Export:
    """`write` makes the file that `arguments.output` names, and gives what there is to report."""

    write: Callable[[Subject, Namespace], tuple[Diagnostic, ...]]
    extensions: tuple[str, ...] = (".png", ".svg", ".pdf")
    has_before: bool = False  # whether it shows one step, so that `--before` can set another beside it
    reads_earlier_steps: bool = True


def _picture(
    draw: Callable[[Subject, Namespace], Drawn], has_before: bool = False, reads_earlier_steps: bool = True
) -> Export:
    def write(subject: Subject, arguments: Namespace) -> tuple[Diagnostic, ...]:
        from irlens.views.export.output import save_picture

        picture, diagnostics = draw(subject, arguments)
        if arguments.before is not None:
            picture = _beside_earlier(picture, draw, subject, arguments)
        remark = save_picture(picture, arguments.output, subject.caption())
        notes = [Diagnostic(remark, file=arguments.output, severity="note")] if remark else []
        return (*(each.in_file(subject.text_name(subject.index)) for each in diagnostics), *notes)

    return Export(write, has_before=has_before, reads_earlier_steps=reads_earlier_steps)


def _beside_earlier(
    picture: "Picture", draw: Callable[[Subject, Namespace], Drawn], subject: Subject, arguments: Namespace
) -> "Picture":
    from irlens.views.compare.before_after import before_after
    from irlens.views.export.picture import message_picture

    if not 0 <= arguments.before < subject.index:
        raise InputError(f"--before needs a step that comes before step {subject.index}", file=subject.file)
    try:
        earlier, _ = draw(subject.at_step(arguments.before), arguments)
    except InputError as error:
        earlier = message_picture(picture.title, error.diagnostic.message)
    steps = subject.timeline.steps
    first, last = (f"step {index}: {steps[index].name}" for index in (arguments.before, subject.index))
    return before_after(earlier, picture, first, last)


def _graph(view: View, subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.core.diagrams.layout import lay_out
    from irlens.core.explain.pictures import diagram_of
    from irlens.views.export.picture import message_picture
    from irlens.views.graph.scene import GraphScene

    request = subject.request(view_settings(view, arguments))
    diagram = diagram_of(view.name, request, Focus(layer=arguments.layer, figure=arguments.colour_by))
    layout = lay_out(without_actions(diagram))
    faults = tuple(outline_of(request.text).faults[:3])
    if layout.cards:
        return GraphScene(layout).picture(), faults
    if faults:
        raise InputError.of(faults[0])
    why = layout.empty or "There is nothing to draw."
    return message_picture(layout.title, why), (Diagnostic(why, severity="note"),)


def _simulated(subject: Subject, arguments: Namespace) -> tuple["Run", tuple[Diagnostic, ...]]:
    from irlens.core.simulator.run import simulate

    run = simulate(
        subject.text, arguments.function, arguments.device, inputs_of(arguments), not arguments.no_values
    )
    return run, tuple(fault.diagnostic for fault in run.faults)


def _l1(subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.core.simulator.layer_spans import with_layer_spans
    from irlens.views.device.moment import Moment
    from irlens.views.device.poster import poster

    run, faults = _simulated(subject, arguments)
    return poster(Moment.most_telling(with_layer_spans(run, subject.text))), faults


def _roofline(subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.views.device.roofline import roofline_picture

    run, faults = _simulated(subject, arguments)
    return roofline_picture(run), faults


def _ops(subject: Subject, arguments: Namespace) -> tuple[Diagnostic, ...]:
    from irlens.core.simulator.ops_table import as_csv, with_l1_use

    run, faults = _simulated(subject, arguments)
    write_atomically(arguments.output, as_csv(with_l1_use(run).ops))
    return tuple(each.in_file(subject.text_name(subject.index)) for each in faults)


def _diff(subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.core.reading.changes.diff import diff_texts
    from irlens.views.export.diff import diff_picture

    if subject.index == 0:
        raise InputError(
            "step 0 has no step before it to differ from; give a pipeline with -p, or a later --step"
        )
    after, before = subject.text, subject.timeline.text(subject.index - 1)
    title = f"What {subject.timeline.steps[subject.index].name} changed"
    return diff_picture(diff_texts(before, after), before, after, title), ()


def _costs(subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.app.commands.costing import costs_of
    from irlens.views.costs.curves import Curves

    subject.text  # noqa: B018 (it raises if the pipeline failed)
    return Curves(subject.timeline.steps, costs_of(subject)).picture(subject.index), ()


def _check(subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.app.commands.costing import check_choices
    from irlens.core.costs.wording import check_sentence
    from irlens.passes.inquiry.check import Setup, check_steps
    from irlens.views.compare.error_map import error_picture
    from irlens.views.export.picture import message_picture

    subject.text  # noqa: B018 (it raises if the pipeline failed)
    check_choices(subject)
    setup = Setup(arguments.function, arguments.device, inputs=inputs_of(arguments))
    verdicts = list(check_steps(subject.timeline, setup, subject.index))
    sentence = check_sentence(subject.timeline.steps, verdicts)
    wrong = next((each for each in verdicts if each.status == "differs"), None)
    found = wrong.difference if wrong else None
    picture = error_picture(found, sentence) if found else message_picture("Check", sentence)
    return picture, (Diagnostic(sentence, file=subject.file),) if wrong else ()


def _report(subject: Subject, arguments: Namespace) -> tuple[Diagnostic, ...]:
    from irlens.app.export.report import write_report

    return write_report(subject, arguments)


def _session(subject: Subject, arguments: Namespace) -> tuple[Diagnostic, ...]:
    from irlens.app.export.session import export_session

    return export_session(subject, arguments)


def _window(subject: Subject, arguments: Namespace) -> Drawn:
    from irlens.app.window.snapshot import window_picture

    if subject.file != "-":
        return window_picture(arguments, subject.module), ()
    # Standard input cannot be read twice.
    if not isinstance(subject.source, str):
        raise InputError("the window cannot be drawn from a piped log; save the log to a file first")
    return window_picture(arguments, text=subject.source), ()


EXPORTS = {
    **{
        name: _picture(partial(_graph, view), has_before=True, reads_earlier_steps=view.reads_earlier_steps)
        for name, view in VIEWS.items()
    },
    "l1": _picture(_l1, has_before=True, reads_earlier_steps=False),
    "roofline": _picture(_roofline, has_before=True, reads_earlier_steps=False),
    "ops": Export(_ops, (".csv",), reads_earlier_steps=False),
    "diff": _picture(_diff),
    "costs": _picture(_costs),
    "check": _picture(_check),
    "window": _picture(_window),
    "report": Export(_report, (".html", ".htm")),
    "session": Export(_session, (".irlens",)),
}
