"""The `irlens` program. It imports only the command that was asked for."""

import argparse
import atexit
import errno
import gc
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from irlens.app.commands.parser import CommandParser
from irlens.app.streams import drop_pending_output, prepare_streams
from irlens.core.records.source import Diagnostic
from irlens.core.support.phrasing import as_sentence, suggestion

COMMANDS = {
    "opt": "print the IR after a pipeline",
    "steps": "list the steps of a pipeline or a dump log",
    "explain": "print the findings of a view",
    "run": "simulate a function",
    "blame": "name the pass that added a cost, and those that caused it",
    "compare": "set two pipelines or logs side by side",
    "sweep": "try several values of a pass option",
    "export": "write a view as a picture, or a report",
}
_WITH_QT = ("export", "window")  # each has a package of its own
_STATUS_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # nearly all that a command makes lives until it ends
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    atexit.register(gc.freeze)  # or else Python would take each module apart, op by op, on its way out
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _STATUS_INTERRUPTED
    except BrokenPipeError:  # as in `irlens … | head`
        drop_pending_output()
        return 0
    except Exception as error:
        from irlens.core.records.failures import diagnostic_of

        drop_pending_output()
        if isinstance(error, OSError) and error.errno in _DISK_FULL:
            print(Diagnostic(f"cannot write the output: {error.strerror}"), file=sys.stderr)
        else:
            print(diagnostic_of(error), file=sys.stderr)
        return 1
    return status


def _run(words: list[str]) -> int:
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        print(f"irlens {version('irlens')}")
        return 0
    name = words.pop(0) if words and words[0] in COMMANDS else "window"
    parser = _parser_for(name)
    is_stray_word = name == "window" and words and words[0].isalpha() and not os.path.exists(words[0])
    if is_stray_word and (hint := suggestion(words[0], COMMANDS)):
        parser.error(f"there is no command or file '{words[0]}'{hint}")
    command = import_module(
        f"irlens.app.{name}.command" if name in _WITH_QT else f"irlens.app.commands.{name}"
    )
    command.add_arguments(parser)
    try:
        arguments = parser.parse(words)
        status: int = (
            command.run(arguments) if name == "window" else _run_headless(name, command.run, arguments)
        )
    except argparse.ArgumentError as error:
        parser.error(error.message)
    return status


def _run_headless(name: str, run: Callable[[argparse.Namespace], int], arguments: argparse.Namespace) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from irlens.app.commands.sessions import run_with_sessions

    if getattr(arguments, "output", None) not in (None, "-"):
        from irlens.app.overwriting import check_output

        is_session = name == "export" and arguments.view == "session"
        check_output(arguments, "IR" if name == "opt" else "session" if is_session else "other")
    return run_with_sessions(run, arguments)


def _parser_for(name: str) -> CommandParser:
    if name in COMMANDS:
        return CommandParser(prog=f"irlens {name}", description=as_sentence(COMMANDS[name]))
    rows = "".join(f"\n  irlens {command:<8} {summary}" for command, summary in COMMANDS.items())
    return CommandParser(
        prog="irlens",
        description="Open the window: step through the passes of an MLIR compiler and see why.",
        epilog=f"without the window (each takes --help):{rows}\n  irlens --version",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
