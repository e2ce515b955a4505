"""Keeps what irlens writes from destroying what it was given."""

import os
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from irlens.app.session.format import is_session
from irlens.core.records.source import InputError

Kind = Literal["IR", "session", "other"]
_NO_INPUTS = ("output", "function", "notes", "view", "views", "theme", "layer")


def check_target(path: str, kind: Kind, inputs: Iterable[str | None]) -> None:
    """Raises `InputError` if writing that kind of file would replace an input, or a session, of another."""
    if not os.path.isfile(path):
        return
    sources = [name for name in inputs if name and _holds(name, path)]
    if is_session(path):
        what = "" if kind == "session" else "a session"
    elif any(map(os.path.isdir, sources)):
        what = "a part of the input"
    elif sources and kind == "IR":
        what = "" if _is_plain_ir(path) else "an input that holds more than plain IR"
    else:
        what = "an input" if sources else ""
    if what:
        raise InputError(f"it is {what}, which writing here would destroy; choose another name", file=path)


def check_output(arguments: Namespace, kind: Kind, path: str | None = None) -> None:
    """For a command's `--output`. Any other argument that names a file is an input."""
    given = (value for name, value in vars(arguments).items() if name not in _NO_INPUTS)
    words = [word for value in given for word in (value if isinstance(value, list) else [value])]
    check_target(path or arguments.output, kind, [word for word in words if isinstance(word, str)])


def _holds(source: str, path: str) -> bool:
    """Under any name: through a link, in a dump folder, or as standard input."""
    with suppress(OSError, ValueError):
        status = os.fstat(0) if source == "-" else os.stat(source)
        target = Path(path).resolve()
        places = [target, *target.parents] if target.suffix == ".mlir" else [target]
        return any(os.path.samestat(status, place.stat()) for place in places)
    return False


def _is_plain_ir(path: str) -> bool:
    """Not a log, nor compressed, nor bytecode, nor IR inside other text."""
    from irlens.app.jobs.opening import Encoding
    from irlens.core.reading.logs.log import is_log

    return not is_log(path) and Encoding.of(Path(path).read_bytes()) is not None
