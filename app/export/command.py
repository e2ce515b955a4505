"""`irlens export`: a view as a file, with or without a display."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from irlens.app.commands.answers import Answer, answer_each
from irlens.app.commands.options import (
    INPUT_HELP,
    add_array_options,
    add_common_options,
    add_view_settings,
    changed,
    usage_error,
)
from irlens.app.export.table import EXPORTS
from irlens.app.overwriting import check_output
from irlens.app.qt import start_qt
from irlens.app.subject import Subject
from irlens.core.explain.catalog import FIGURES, VIEWS
from irlens.core.records.source import Diagnostic


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("view", choices=EXPORTS, metavar="VIEW", help=", ".join(EXPORTS))
    add("input", metavar="INPUT", help=INPUT_HELP)
    add(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help=".png, .svg or .pdf; .csv for ops; .html for a report; .irlens",
    )
    add("--theme", choices=("light", "dark"), default="light", help="default: light")
    add(
        "--no-values",
        action="store_true",
        help="for l1, roofline and ops: account for memory without computing values",
    )
    add("--before", type=int, metavar="N", help="set the same view of step N beside it")
    add("--layer", metavar="NAME", help="for a graph: that layer of the model alone, opened")
    add("--colour-by", choices=FIGURES, metavar="FIGURE", help=f"for a graph's layers: {', '.join(FIGURES)}")
    add("--notes", default="", metavar="TEXT", help="for report and session: your own words")
    add(
        "--view",
        dest="views",
        action="append",
        choices=VIEWS,
        metavar="VIEW",
        help="for report: once for each view to include (default: dataflow, and those with findings)",
    )
    add_common_options(parser)
    add_array_options(parser)
    add_view_settings(parser)


def run(arguments: Namespace) -> int:
    export, output = EXPORTS[arguments.view], Path(arguments.output)
    if output.suffix.lower() not in export.extensions:
        raise usage_error(f"cannot write '{output}': its name has to end in {' or '.join(export.extensions)}")
    if arguments.before is not None and not export.has_before:
        raise usage_error(f"--before is for the graphs, l1 and roofline, not for {arguments.view}")
    if (arguments.layer or arguments.colour_by) and arguments.view not in (*VIEWS, "report"):
        raise usage_error(f"--layer and --colour-by are for graphs and reports, not for {arguments.view}")
    arguments.prints_steps = bool(
        export.reads_earlier_steps or arguments.before is not None or arguments.colour_by == "copied-bytes"
    )
    if arguments.view in VIEWS:
        VIEWS[arguments.view].load()  # first, since PySide reads the source of each module imported after it
    start_qt(offscreen=True, theme=arguments.theme)

    def write(subject: Subject) -> Answer:
        # The first module gets the name that was given, and the others `name.1.png` and so on.
        path = output.with_suffix(f".{subject.module}{output.suffix}") if subject.module else output
        if subject.module and arguments.view != "session":
            check_output(arguments, "other", str(path))
        diagnostics = export.write(subject, changed(arguments, output=str(path)))
        if subject.module:
            diagnostics += (
                Diagnostic(f"module {subject.module} is in {path}", file=subject.file, severity="note"),
            )
        return Answer({"step": subject.index, "output": str(path)}, (), diagnostics)

    return answer_each([arguments.input], arguments, write)
