"""`irlens explain`: what a view shows, in words or JSON."""

from argparse import ArgumentParser, Namespace
from itertools import chain

from irlens.app.commands.answers import MOST_FAULTS, Answer, answer_each, finding_data, finding_line
from irlens.app.commands.options import INPUT_HELP, add_common_options, add_view_settings, view_settings
from irlens.app.subject import Subject
from irlens.core.explain.catalog import VIEWS
from irlens.core.reading.frontends import import_offer
from irlens.core.reading.scanner import outline_of
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import is_bufferizer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("view", choices=VIEWS, metavar="VIEW", help=", ".join(VIEWS))
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=INPUT_HELP)
    add_common_options(parser)
    add_view_settings(parser)


def run(arguments: Namespace) -> int:
    view = VIEWS[arguments.view]
    settings = view_settings(view, arguments)
    arguments.prints_steps = view.reads_earlier_steps

    def explain(subject: Subject) -> Answer:
        errors: tuple[Diagnostic, ...] = ()
        if view.name == "buffers" and subject.failure and is_bufferizer(subject.failure.name):
            subject, errors = subject.at_step(subject.index - 1), subject.errors[:1]  # it can say why
        request, name = subject.request(settings), subject.text_name(subject.index)
        explanation = view.load().explain(request)
        data = {
            "step": subject.index,
            **explanation.data,
            "findings": list(map(finding_data, explanation.findings)),
        }
        lines = chain(explanation.lines, (finding_line(finding, name) for finding in explanation.findings))
        outline = outline_of(request.text)
        offers = [Diagnostic(offer, severity="note")] if (offer := import_offer(outline)) else []
        # A view shows what it can of broken text, but the command still has to fail.
        said = (*errors, *outline.faults[:MOST_FAULTS], *offers)
        return Answer(data, lines, tuple(each.in_file(name) for each in said))

    return answer_each(arguments.inputs, arguments, explain)
