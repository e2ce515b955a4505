"""The options that commands share. The window parses them before it appears, so little is imported here."""

from __future__ import annotations

from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any

from irlens.core.explain.catalog import VIEWS, View
from irlens.core.records.source import InputError

if TYPE_CHECKING:
    from irlens.app.subject import Choices
    from irlens.core.records.arrays import Arrays
    from irlens.core.records.steps import PassSpec
    from irlens.core.simulator.elements import Array

INPUT_HELP = "an IR file, a dump log, a dump folder, a saved session, or - for standard input"


class _NoPipeline(tuple["PassSpec", ...]):
    """No `-p` at all, which unlike `-p ''` leaves a session its own."""


class _AddPasses(Action):
    """A second `-p` goes on from the first."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, passes: Any, option: Any = None) -> None:
        namespace.pipeline = (*namespace.pipeline, *passes)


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
    add("--run-reproducer", action="store_true", help="run the pipeline that a crash reproducer records")
    add("--tool", metavar="PATH", help="run the pipeline with this *-opt program")
    add("--timeout", type=_seconds, metavar="SECONDS", help="for each tool run")
    add("--step", type=int, metavar="N", help="the step to use (default: the last; 0 is the input)")
    add("--function", metavar="NAME", help="only this function")
    add("--device", metavar="NAME|FILE.toml", help="the simulated device (default: wormhole)")
    parser.set_defaults(session=None, is_one_of_several=False, reads_every_step=False, prints_steps=True)
    if with_json:
        add("--full-errors", action="store_true", help="print all that a failing tool says, however long")
        add("--json", action="store_true", help="print one JSON object for each module")


def add_array_options(parser: ArgumentParser) -> None:
    add_input_option(parser, "once for each argument, in order; the rest are random")
    help = "once for each result, in order, to compare it with"
    parser.add_argument("--expect", action="append", default=[], metavar="Y.npy", help=help)


def add_input_option(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("--input", dest="arrays", action="append", default=[], metavar="A.npy", help=help)


def add_comparing_options(parser: ArgumentParser, flag: str) -> None:
    add = parser.add_argument
    add("--tolerance", type=_tolerance, metavar="R", help=f"for {flag}, relative (default: by the types)")
    add(
        "--seed",
        type=_seed,
        default=0,
        metavar="N",
        help="for random arguments and stand-in weights (default: 0)",
    )


def inputs_of(arguments: Namespace) -> tuple[Array | None, ...]:
    """Those of `--input`, or else the session's."""
    from irlens.core.simulator.array_files import read_arrays

    return tuple(
        read_arrays(arguments.arrays or (arguments.session.arrays.inputs if arguments.session else ()))
    )


def arrays_of(arguments: Namespace) -> Arrays:
    from irlens.core.records.arrays import ArrayFile, Arrays

    return Arrays(*(tuple(map(ArrayFile.at, getattr(arguments, name, ()))) for name in ("arrays", "expect")))


def is_given(arguments: Namespace, option: str) -> bool:
    return not isinstance(getattr(arguments, option), _NoPipeline | None)


def changed(arguments: Namespace, **changes: object) -> Namespace:
    return Namespace(**{**vars(arguments), **changes})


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
    from irlens.app.subject import Choices
    from irlens.passes.stages import DEFAULT_TIMEOUT, Engine

    steps = arguments.reads_every_step, arguments.prints_steps
    engine = Engine(arguments.tool or None, arguments.timeout or DEFAULT_TIMEOUT, *steps)
    chosen = arguments.step, arguments.function, arguments.device, arguments.run_reproducer
    return Choices(tuple(arguments.pipeline), engine, *chosen)


def usage_error(message: str) -> ArgumentError:
    """Raise it for exit status 2."""
    return ArgumentError(None, message)


def pipeline_argument(text: str) -> tuple[PassSpec, ...]:
    from irlens.passes.pipeline import parse_pipeline

    try:
        return parse_pipeline(text)
    except InputError as error:
        raise ArgumentTypeError(f"at column {error.diagnostic.column}, {error.diagnostic.message}") from None


def _seconds(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds <= 1e6:
        raise ArgumentTypeError("it has to be above 0 and at most 1000000")
    return seconds


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("it has to be a whole number from 0 up")
    return int(text)


def _tolerance(text: str) -> float:
    if not 0 <= float(text) < float("inf"):
        raise ArgumentTypeError("it has to be a number from 0 up")
    return float(text)
